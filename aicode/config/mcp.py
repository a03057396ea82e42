"""The settings of `aicode mcp`, of the tools that agents are lent, and of connectors."""

import re
import shlex
from typing import Annotated, Any

from pydantic import AfterValidator, Field, field_validator, model_validator

from aicode.config.section import Seconds, Section, Text, Texts

_LIKE_A_KEY = re.compile(r"(?=.*[a-z])(?=.*[0-9]).*[A-Za-z0-9]{24}")


def variable(name: str) -> str:
    if not (name.isascii() and name.isidentifier()) or _LIKE_A_KEY.match(name):
        raise ValueError("should be the name of an environment variable, such as MY_KEY, and never the key itself.")
    return name


def _address(url: str) -> str:
    if not re.fullmatch(r"https?://(?:[\w.-]+|\[[0-9a-fA-F:.]+\])(?::[0-9]{1,5})?(?:[/?][^\s#${}]*)?", url):
        raise ValueError("should be like https://example.com/path, with no password and no variable.")
    return url


def _connector_name(name: str) -> str:
    """It becomes a part of each tool's name, in every CLI."""
    if name == "run" or not re.fullmatch(r"[a-z][a-z0-9-]{0,29}", name):
        raise ValueError("should be up to 30 small letters, digits and dashes, and not `run`, which is aicode's own.")
    return name


Variable = Annotated[Text, AfterValidator(variable)]
Address = Annotated[Text, AfterValidator(_address)]
ConnectorName = Annotated[str, AfterValidator(_connector_name)]


class McpConfig(Section):
    agent_tools: bool = True
    """Whether the agents of a run are lent the graph and memory tools."""
    max_depth: int = Field(default=2, ge=0, le=10)
    """How many levels of runs may be started from within a run."""
    max_runs: int = Field(default=8, ge=1, le=100)
    """How many runs may descend from one run, and how many may be going here when an MCP client starts one."""
    search_service: Address | None = None
    """The address of a SearXNG server. It turns `web_research` on."""
    audit_service: Address = "https://api.osv.dev"
    """The service with OSV's API that the `dependency_audit` tool asks."""


class ConnectorConfig(Section):
    command: Text | None = None
    """The server's program and its arguments. It starts at the top of your checkout."""
    url: Address | None = None
    """The address of a server that speaks streamable HTTP."""
    description: str = ""
    """What it is for. The router goes by this."""
    env: Texts = []
    """The names of the environment variables that its program needs."""
    api_key_env: Variable | None = None
    """The environment variable that holds its bearer token."""
    headers: dict[Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]+$")], Variable] = {}
    """For each other header, the environment variable that holds its value."""
    timeout: Seconds = 120
    """Seconds for the router's call."""
    offline: bool = False
    """It sends nothing off this machine."""
    enabled: bool = True
    """Whether it may be used."""

    @classmethod
    def essentials(cls, value: dict[str, Any]) -> list[str]:
        return ["url" if value.get("url") else "command"]

    @field_validator("command")
    @classmethod
    def _splits(cls, command: str | None) -> str | None:
        shlex.split(command or "")
        return command

    @field_validator("env")
    @classmethod
    def _only_names(cls, names: list[str]) -> list[str]:
        return list(map(variable, names))

    @model_validator(mode="after")
    def _one_way_to_reach_it(self) -> "ConnectorConfig":
        if bool(self.command) == bool(self.url):
            raise ValueError("needs either a `command` or a `url`.")
        if self.command and (self.api_key_env or self.headers):
            raise ValueError("is a program, and has no headers. Name its keys in `env`.")
        if self.url and self.env:
            raise ValueError("is no program, and has no `env`. Name its key in `api_key_env` or `headers`.")
        return self
