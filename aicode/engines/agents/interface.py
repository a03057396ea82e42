"""What every agent is given, what it reports while it works, and how it ends."""

import shlex
from collections.abc import Awaitable, Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct

from aicode.engines.agents.connector import Connector


class Price(Struct, frozen=True):
    """Dollars per million tokens."""

    input: float
    output: float
    cached: float | None = None


class Server(Struct, frozen=True, kw_only=True):
    """How to call a model over HTTP. The config's schema explains each field."""

    endpoint: str
    api_key_env: str | None = None
    offline: bool = False
    max_tokens: int | None = None
    temperature: float | None = None
    keep_alive: float | str | None = None
    context_size: int | None = None
    tools: bool | None = None
    price: Price | None = None


class Agent(Struct, frozen=True):
    name: str
    backend: str
    """The name of a CLI, or a type from the config."""
    command: list[str]
    """The program, as an absolute path, and the user's own arguments."""
    model: str | None = None
    timeout: float = 3600
    local: bool = False
    """It sends no code off the user's own machines."""
    max_concurrent: int = 8
    """Steps at once, across all runs."""
    server: Server | None = None
    """For a model behind an HTTP API, which has no command."""
    connectors: list[str] = []
    """The names of those that it is given."""

    @property
    def key_variable(self) -> str | None:
        return self.server.api_key_env if self.server else None

    @property
    def whereabouts(self) -> str:
        if not self.server:
            return shlex.join(self.command)
        key = f", with the key in {self.key_variable}" if self.key_variable else ""
        return f"{self.model or 'the model'} at {self.server.endpoint}{key}"

    def __str__(self) -> str:
        return f"{self.name}: {self.whereabouts}"


class Usage(Struct, frozen=True, tag="usage"):
    """What one request used. An unknown cost is None, never 0."""

    input_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float | None = None


class Request(Struct, frozen=True, kw_only=True):
    prompt: str
    root: Path
    """The top of the workspace. All of it may be read, and with `edits` written."""
    cwd: Path
    """Where the agent starts: `root` or a folder below it."""
    env: Mapping[str, str]
    scratch: Path
    """An empty folder outside the workspace, for this request's own files."""
    edits: bool
    commands: Sequence[str] = ()
    """Shell commands that an editing agent may run, with any further arguments."""
    unrestricted: bool = False
    """The user lifted the limits on editing steps."""
    project_settings: bool = False
    """Whether the repository's own settings and hooks for this CLI may load."""
    conversation: str | None = None
    """An earlier conversation to continue."""
    spent: Usage = Usage()
    """What that conversation has used so far, for CLIs that report only running totals."""
    schema: Mapping[str, Any] | None = None
    """A JSON Schema for the reply, enforced where the backend can."""
    idle_timeout: float = 600
    """Seconds with no output and no tool running."""
    retry_timeout: float = 60
    """Seconds that a CLI may spend retrying its server without progress."""
    dollars_left: float | None = None
    """Of the run's budget, for a CLI that reports its cost only at the end and can stop itself."""
    memory: Path | None = None
    """A folder that lasts as long as the run, for backends that keep their conversations themselves."""
    permit: Callable[[str], Awaitable[bool]] | None = None
    """Asks the user about something that the policy does not cover. It says no when nobody is attached."""
    run_checks: Callable[[], Awaitable[str]] | None = None
    """Runs the project's checks on the files as they are, and says how they went."""
    connectors: Sequence[Connector] = ()
    """MCP servers for this request alone. All of their tools may be called."""

    @property
    def loads_project_settings(self) -> bool:
        """A review loads none, trusted or not."""
        return self.project_settings and self.edits

    @property
    def folders(self) -> list[Path]:
        """From `cwd` up to `root`."""
        return [self.cwd, *(parent for parent in self.cwd.parents if parent.is_relative_to(self.root))]


class Conversation(Struct, frozen=True, tag="conversation"):
    """Sent as soon as the id is known, so that an interrupted step can be continued."""

    id: str


class Text(Struct, frozen=True, tag="text"):
    """A fragment of what the agent says. Fragments join with nothing between them."""

    text: str


class ToolCall(Struct, frozen=True, tag="tool_call"):
    id: str
    tool: str
    detail: str
    """The command, path or pattern."""


class ToolResult(Struct, frozen=True, tag="tool_result"):
    id: str
    ok: bool
    output: str


class Notice(Struct, frozen=True, tag="notice"):
    """Something worth knowing that the agent did not say: a warning, a retry, a refusal."""

    text: str


class Command(Struct, frozen=True, tag="command"):
    """A command line that aicode ran."""

    text: str


class Refused(Struct, frozen=True, tag="refused"):
    """A shell command that an editing agent wanted to run, and the policy did not allow."""

    command: str


AgentEvent = Refused | Conversation | Text | ToolCall | ToolResult | Notice | Command | Usage
Emit = Callable[[AgentEvent], Awaitable[None]]


class Reply(Struct, frozen=True):
    text: str
    """The agent's last message."""


FailureKind = Literal["no_login", "limit", "transient", "silent", "timeout", "lost_conversation", "crashed"]


class Failure(Struct, frozen=True):
    kind: FailureKind
    message: str
    """One line with the cause and, where there is one, the fix. It does not name the agent."""
    resets_at: float | None = None
