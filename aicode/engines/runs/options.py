"""What each strategy is told at the start, besides its stages. A tag names a module of `engines.strategies`."""

from msgspec import Struct

from aicode.engines.runs.tasks import Task


class Options(Struct, frozen=True, tag=str.lower):
    @property
    def name(self) -> str:
        return type(self).__name__.lower()


class Workflow(Options, frozen=True):
    pass


class Verify(Options, frozen=True):
    pass


class Role(Struct, frozen=True):
    title: str
    responsibilities: str
    edits: bool
    agent: str


class Team(Options, frozen=True):
    roles: dict[str, Role]
    lead: str
    max_turns: int
    max_message_chars: int
    repeat_limit: int


class Race(Options, frozen=True):
    first: bool = False
    """Stop at the first candidate that is verified."""


class Swarm(Options, frozen=True):
    workers: int
    tasks: list[Task] = []
    """The user's own plan, which needs no planner."""
    approve: bool = False
    """Show the plan, and wait for the user's yes."""


class Specialist(Struct, frozen=True):
    description: str
    instructions: str


class Ask(Options, frozen=True):
    agents: list[str]
    """Those that the router may choose from."""
    route_only: bool = False
    specialists: dict[str, Specialist] = {}
    ranked: list[str] = []
    """The specialists whose words fit the task, best first."""


class Dynamic(Options, frozen=True):
    agents: list[str]


Strategy = Workflow | Verify | Team | Race | Swarm | Ask | Dynamic
