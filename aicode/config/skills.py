"""The settings of what agents are told beside the task."""

from pydantic import Field

from aicode.config.section import Section


class BriefingConfig(Section):
    tokens: int = Field(default=2000, ge=0)
    """The most that a briefing may add to a prompt."""


class SkillsConfig(Section):
    require_signature: bool = False
    """Refuse a bundle that no trusted key has signed."""
