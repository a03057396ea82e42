"""What a run reports, and what front ends can tell it."""

from msgspec import Struct

from aicode.engines.agents.interface import AgentEvent


class Started(Struct, frozen=True, tag="started"):
    name: str
    agent: str
    kind: str
    lane: str = ""
    role: str = ""


class Prompt(Struct, frozen=True, tag="prompt"):
    text: str


class Ended(Struct, frozen=True, tag="ended"):
    name: str
    kind: str
    status: str
    ok: bool
    summary: str
    seconds: float


class Asked(Struct, frozen=True, tag="asked"):
    text: str
    yes_or_no: bool


class Said(Struct, frozen=True, tag="said"):
    text: str


class Told(Struct, frozen=True, tag="told"):
    """A message in a team's chat. The sender is a role or `aicode`, and the receiver a role or `user`."""

    sender: str
    receiver: str
    text: str


Event = AgentEvent | Started | Prompt | Ended | Asked | Said | Told


class Entry(Struct, frozen=True):
    id: int
    step: int
    """0 for what belongs to the run as a whole."""
    event: Event


class Say(Struct, frozen=True, tag="say"):
    """Steers the run, answers its question, or follows up on its result."""

    text: str
    now: bool = False
    """Interrupt the agent that is working."""
    allow: list[str] = []
    """Commands that editing agents may run from now on."""
    pause: bool = False
    """Start no further step. Any other command ends the pause."""
    edited: str = ""
    """A yes, with the user's own version of the plan that the question is about."""
