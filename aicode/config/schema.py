"""Every setting, with its default and its meaning."""

import re
from difflib import get_close_matches
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, field_validator, model_validator

from aicode.config.hooks import HooksConfig
from aicode.config.keys import BadKeys, keymap
from aicode.config.mcp import ConnectorConfig, ConnectorName, McpConfig
from aicode.config.memory import MemoryConfig
from aicode.config.section import Amount, AnyCase, Ignored, Seconds, Section, Text, Texts, bad_key
from aicode.config.skills import BriefingConfig, SkillsConfig
from aicode.config.team import SwarmConfig, TeamConfig, TeamLimits
from aicode.errors import suggest

TASKS = ("implement", "review", "refine", "test", "document", "plan", "debug", "approve")
_TASK_ALIASES = {
    "implementer": "implement",
    "reviewer": "review",
    "suggestions": "review",
    "refiner": "refine",
    "tester": "test",
    "writer": "document",
}
_ANSWERS = {"yes": "always", "true": "always", "no": "never", "false": "never"}

AgentType = Literal[
    "cli", "command", "acp", "ollama", "llamacpp", "localai", "text-generation-webui", "openai-compatible",
    "anthropic", "openai", "gemini-api", "groq", "cerebras", "deepseek", "openrouter",
]  # fmt: skip
_OWN_SERVERS = ("ollama", "llamacpp", "localai", "text-generation-webui", "openai-compatible")
_FOR_SERVERS = ("endpoint", "api_key_env", "max_tokens", "temperature", "keep_alive", "context_size", "tools", "price")
_LIKE_A_KEY = re.compile(r"(?=.*[a-z])(?=.*[0-9]).*[A-Za-z0-9]{24}")
Keys = Annotated[
    Text,
    BeforeValidator(
        lambda value: " ".join(map(str, value)) if isinstance(value, list) else value,
        json_schema_input_type=str | int | list[str | int],
    ),
]


class PriceConfig(Section):
    """Dollars per million tokens."""

    input: Amount
    """Dollars for a million tokens of input."""
    output: Amount
    """Dollars for a million tokens of output."""
    cached: Amount | None = None
    """For input that is read from the service's cache."""


class AgentConfig(Section):
    type: Annotated[AgentType, AnyCase] = "cli"
    """A known CLI, any command, an ACP agent, or the kind of a model's server."""
    provider: Text | None = None
    """Which CLI this is, when neither its name nor its command says."""
    adapter: Text | None = None
    """Another spelling of `provider`."""
    command: Text | None = None
    """The program and your arguments. A relative path is from the top of your checkout."""
    model: Text | None = None
    """The model's name. With none, a CLI uses its own choice."""
    enabled: bool = True
    """Whether it may be given work."""
    timeout: Seconds = 3600
    """Seconds for one step."""
    offline: bool = False
    """It sends no code off this machine."""
    max_concurrent: int = Field(default=8, ge=1, le=64)
    """Steps at once, across all runs."""
    description: str = ""
    """A note to yourself."""
    connectors: Texts = []
    """The MCP servers that it may use in editing steps."""
    endpoint: Text | None = None
    """The address of a model's server."""
    api_key_env: Text | None = None
    """The environment variable that holds the server's key."""
    max_tokens: int | None = Field(default=None, gt=0)
    """The most tokens in one reply."""
    temperature: Amount | None = None
    """How much the model's replies vary."""
    keep_alive: float | str | None = None
    """How long Ollama keeps the model loaded: seconds, or a time such as 10m."""
    context_size: int | None = Field(default=None, ge=512)
    """The model's context window, in tokens."""
    tools: bool | None = None
    """Whether the model can call tools, for when its server does not say."""
    price: PriceConfig | None = None
    """What the model costs, for budgets."""
    role: Ignored = None
    capabilities: Ignored = None
    model_path: Ignored = None

    @classmethod
    def essentials(cls, value: dict[str, Any]) -> list[str]:
        kind = str(value.get("type"))
        asked = {"cli": ["provider"], "command": ["command"], "acp": ["command"]}
        return ["type", *asked.get(kind, ["endpoint", "model"] if kind in _OWN_SERVERS else ["model"])]

    @classmethod
    def beside_the_point(cls, value: dict[str, Any]) -> list[str]:
        if (kind := str(value.get("type", "cli")).lower()) not in ("cli", "command", "acp"):
            return ["provider", "adapter", "command"]
        return ["adapter", *_FOR_SERVERS, *([] if kind == "cli" else ["provider"])]

    @field_validator("endpoint")
    @classmethod
    def _plain_address(cls, url: str | None) -> str | None:
        if url and not re.fullmatch(r"https?://(?:[\w.-]+|\[[0-9a-fA-F:.]+\])(?::[0-9]{1,5})?(?:/[^\s?#]*)?", url):
            raise ValueError(
                "should be like http://localhost:8080, with no password or query. For a key, use `api_key_env`."
            )
        return url and url.rstrip("/")

    @field_validator("api_key_env")
    @classmethod
    def _names_a_variable(cls, name: str | None) -> str | None:
        if name and (not name.isidentifier() or _LIKE_A_KEY.match(name)):
            raise ValueError("should be the name of an environment variable, such as MY_KEY, and never the key itself.")
        return name

    @field_validator("keep_alive", mode="before")
    @classmethod
    def _a_time(cls, value: Any) -> Any:
        if value is None or re.fullmatch(r"-?(?:[0-9.]+(?:ms|s|m|h))+", str(value)):
            return value
        if not re.fullmatch(r"-?[0-9]+(?:\.[0-9]+)?", str(value)):
            raise ValueError("should be a number of seconds, or a time such as 10m.")
        return float(value)  # Ollama refuses a string with no unit


class StepConfig(Section):
    agent: Text | None = None
    """Who takes this step."""
    task: Text | None = None
    """What the step does. A word of your own names an editing step."""
    role: Text | None = None
    """Another spelling of `task`."""
    fallback: Text | None = None
    """The agent to use when `agent` is not available or fails."""
    description: str = ""
    """A note to yourself."""

    @classmethod
    def essentials(cls, value: dict[str, Any]) -> list[str]:
        return ["task"] if value.get("task") == "approve" else ["task", "agent"]

    @classmethod
    def beside_the_point(cls, value: dict[str, Any]) -> list[str]:
        return ["task" if "role" in value else "role"]

    @property
    def kind(self) -> str:
        return self.task or self.role or "implement"

    @field_validator("task", "role")
    @classmethod
    def _known_or_clearly_new(cls, word: str) -> str:
        word = _TASK_ALIASES.get(word.lower(), word.lower())
        # Any other word names an editing step, so a misspelt review must not pass for one.
        if word not in TASKS and get_close_matches(word, TASKS, cutoff=0.8):
            raise ValueError(f"unknown task '{word}'. {suggest(word, TASKS)}")
        return word

    @model_validator(mode="after")
    def _has_agent(self) -> "StepConfig":
        if not self.agent and self.kind != "approve":
            raise ValueError("names no agent. Add `agent: NAME`.")
        return self


class WorkflowConfig(Section):
    steps: list[StepConfig] = Field(min_length=1)
    """They run in order, and the checks judge each edit."""
    description: str = ""
    """It is shown where you pick a workflow."""
    offline: bool = False
    """Only agents marked `offline` may take part."""

    @classmethod
    def long_form(cls, value: Any) -> Any:
        return {"steps": value} if isinstance(value, list) else value


class CheckConfig(Section):
    run: Text
    """A shell command that exits with 0 when all is well."""
    name: Text | None = None
    """What the evidence calls it."""
    cwd: str = ""
    """Where it runs, from the top of the repository."""
    paths: Texts = []
    """Globs, as in .gitignore. It runs only for a change that touches one."""
    timeout: Seconds = 1800
    """Seconds until it counts as failed."""
    junit: Text | None = None
    """A JUnit XML report that it writes, for results per test."""

    @classmethod
    def long_form(cls, value: Any) -> Any:
        return {"run": value} if isinstance(value, str) else value

    @field_validator("cwd", "junit")
    @classmethod
    def _inside_the_repository(cls, path: str) -> str:
        parts = [part for part in path.split("/") if part not in ("", ".")]
        if path.startswith(("/", "~")) or ".." in parts:
            raise ValueError("must be a relative path inside the repository.")
        return "/".join(parts)


class WorkspaceConfig(Section):
    setup: Texts = []
    """Shell commands that run once in each new workspace."""
    install: Annotated[Literal["ask", "always", "never"], AnyCase] = "ask"
    """Whether to install the dependencies that a change adds."""
    max_untracked_mb: float = Field(default=10, gt=0, allow_inf_nan=False)
    """A larger untracked file stays out of the snapshot, and so does whatever goes past ten times this in all."""

    @field_validator("install", mode="before")
    @classmethod
    def _yes_or_no(cls, value: Any) -> Any:
        return _ANSWERS.get(str(value).lower(), value)


class Permissions(Section):
    mode: Annotated[Literal["limited", "full"], AnyCase] = "limited"
    """`full` lifts the limits on what an editing agent may do."""
    allow: Texts = []
    """Commands, beyond the checks, that an editing agent may run."""


class Offline(Section):
    enabled: bool = False
    """Use only agents marked `offline`, in every run."""
    auto_detect: Ignored = None


class Fallback(Section):
    enabled: bool = True
    """Whether another agent takes over from one that fails."""
    map: dict[str, Text] = {}
    """For each agent, the one to use when it is not available or fails."""

    @classmethod
    def long_form(cls, value: Any) -> Any:
        if not isinstance(value, dict) or not isinstance(value.get("map", {}), dict):
            return value
        pairs = {key: agent for key, agent in value.items() if key not in cls.model_fields}
        own = {key: item for key, item in value.items() if key not in pairs}
        return own | {"map": pairs | value.get("map", {})} if pairs else value


class Settings(Section):
    max_iterations: int = Field(default=3, ge=0, le=100)
    """Rounds of repair after an edit, and of refinement after a review."""
    idle_timeout: Seconds = 600
    """Seconds that an agent may go with no output and no tool running."""
    retry_timeout: Seconds = 60
    """Seconds that the last ready agent may spend retrying its server."""
    budget: float | None = Field(default=None, gt=0, allow_inf_nan=False)
    """Dollars for one run."""
    token_budget: int | None = Field(default=None, gt=0)
    """Tokens for one run."""
    parallel_checks: int = Field(default=1, ge=1, le=64)
    """How many runs of one repository may run checks at once."""
    slow_checks: Seconds = 20
    """Checks that take longer than this go on alongside the review."""
    offline: Offline = Offline()
    """Keeping code on your own machines."""
    fallback: Fallback = Fallback()
    """Handing work over when an agent fails."""
    output_dir: Ignored = None
    workspace_dir: Ignored = None
    log_level: Ignored = None
    log_file: Ignored = None
    create_reports: Ignored = None
    reports_dir: Ignored = None
    min_suggestions_threshold: Ignored = None
    colored_output: Ignored = None
    project_path: Ignored = None
    enable_context_memory: bool = True
    """Whether runs are remembered, and agents are given what earlier runs learned."""
    agentic_team: TeamLimits = TeamLimits()
    """Limits on the team's messages."""


class Config(Section):
    agents: dict[str, AgentConfig] = {}
    """The CLIs, programs and models that do the work. Those on PATH need no entry."""
    workflows: dict[str, WorkflowConfig] = {}
    """The steps that a task goes through. Yours replaces a built-in one of its name."""
    checks: list[CheckConfig] | None = None
    """The commands that judge a change. Unless you list them, they are detected."""
    workspace: WorkspaceConfig = WorkspaceConfig()
    """The private copy that agents work in."""
    permissions: Permissions = Permissions()
    """What editing agents may run."""
    settings: Settings = Settings()
    """Budgets, fallbacks, rounds and timeouts."""
    agentic_team: TeamConfig = TeamConfig()
    """The team's roles, and who plays each."""
    swarm: SwarmConfig = SwarmConfig()
    """Working on the parts of a large goal in parallel."""
    memory: MemoryConfig = MemoryConfig()
    """What is remembered between runs, and how it is searched."""
    briefing: BriefingConfig = BriefingConfig()
    """What agents are told beside the task."""
    skills: SkillsConfig = SkillsConfig()
    """Skills, specialists and rules."""
    hooks: HooksConfig = HooksConfig()
    """Your own shell commands, run at points of a run."""
    connectors: dict[ConnectorName, ConnectorConfig] = {}
    """MCP servers, for agents and the router."""
    mcp: McpConfig = McpConfig()
    """aicode's own tools, for MCP clients and for the agents of a run."""
    keys: dict[str, Keys] = {}
    """The app's keys, by action, with spaces between. A project's file cannot change them."""

    @field_validator("keys")
    @classmethod
    def _no_clash(cls, keys: dict[str, str]) -> dict[str, str]:
        try:
            keymap(keys)
        except BadKeys as error:
            raise bad_key(error.action, error.problem) from None
        return keys
