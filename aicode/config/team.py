"""The settings of the team and the swarm."""

import re
from typing import Annotated, Any

from pydantic import AfterValidator, Field, model_validator

from aicode.config.section import Section, Text
from aicode.errors import suggest


def _role_name(name: str) -> str:
    return re.sub(r"[\s-]+", "_", name.lower())


RoleName = Annotated[Text, AfterValidator(_role_name)]


class RoleConfig(Section):
    agent: Text | None = None
    """Who plays it. With none, an installed agent is chosen."""
    title: Text | None = None
    """What the chat calls it."""
    responsibilities: Text | None = None
    """What it is told to do."""
    edits: bool | None = None
    """Whether it may change files. Of the built-in roles, the developer, QA and DevOps may."""
    fallback: Text | None = None
    """The agent to use when `agent` is not available or fails."""
    enabled: bool = True
    """Switch it off to leave a built-in role out."""

    @classmethod
    def long_form(cls, value: Any) -> Any:
        return {"agent": value} if isinstance(value, str) else value


def _role(agent: str, title: str, responsibilities: str, *, edits: bool = False) -> RoleConfig:
    return RoleConfig(agent=agent, title=title, responsibilities=responsibilities, edits=edits)


BUILT_IN_ROLES = {
    "project_manager": _role(
        "claude", "Project manager", "Splits the work, keeps the board, and says when the task is finished."
    ),
    "software_architect": _role("gemini", "Architect", "Chooses the structure and the interfaces, and reviews them."),
    "software_developer": _role("codex", "Developer", "Writes the code.", edits=True),
    "qa_engineer": _role("gemini", "QA", "Writes tests, and looks for what is broken or missing.", edits=True),
    "devops_engineer": _role("claude", "DevOps", "Looks after the build, CI, packaging and deployment.", edits=True),
}
"""The agents that they name are preferences."""


class TeamConfig(Section):
    lead_role: RoleName = "project_manager"
    """The role that speaks first, and the only one that can finish."""
    max_turns: int = Field(default=12, ge=1, le=1000)
    """For a task, and again for each follow-up."""
    roles: dict[RoleName, RoleConfig] = {}
    """Merged over the built-in roles."""

    @property
    def members(self) -> dict[str, RoleConfig]:
        merged = BUILT_IN_ROLES | {
            name: BUILT_IN_ROLES.get(name, role).model_copy(update=role.model_dump(exclude_none=True))
            for name, role in self.roles.items()
        }
        return {name: role for name, role in merged.items() if role.enabled}

    def binds(self, role: str) -> bool:
        """Whether the user chose its agent."""
        return role in self.roles and bool(self.roles[role].agent)

    @model_validator(mode="after")
    def _has_its_lead(self) -> "TeamConfig":
        if "user" in self.roles:
            raise ValueError("has a role named `user`, which is how the team addresses you. Rename it.")
        if self.lead_role not in self.members:
            raise ValueError(f"lead_role '{self.lead_role}' is not a role. {suggest(self.lead_role, self.members)}")
        return self


class TeamLimits(Section):
    max_message_chars: int = Field(default=5000, ge=256)
    """A longer message between roles is cut."""
    repeat_route_limit: int = Field(default=3, ge=2)
    """The same message between the same roles, this many times, goes to the lead."""


class SwarmConfig(Section):
    workers: int = Field(default=4, ge=1, le=64)
    """Tasks at once."""
