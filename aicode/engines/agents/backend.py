"""What the driver needs from a program: how to start it, and what its output means."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from msgspec import Struct

from aicode.engines.agents.interface import Agent, AgentEvent, Failure, Reply, Request
from aicode.engines.processes.child import Stream
from aicode.text import one_line

REPLY_LIMIT = 1_000_000
"""How many characters of a reply are kept, from its end."""


class Launch(Struct, frozen=True):
    argv: list[str]
    stdin: str
    env: dict[str, str] = {}
    """Added to the request's."""
    notices: list[str] = []


class Retry(Struct, frozen=True):
    """A call to the model failed, and the CLI will try again."""

    failure: Failure
    delay: float = 0
    """Seconds until it does, if it says."""


class Progress(Struct, frozen=True):
    """The model is answering, though with nothing to show."""


class Asking(Struct, frozen=True):
    """A question to the user has been opened, or closed."""

    open: bool


Signal = AgentEvent | Retry | Progress | Asking | Reply | Failure


class Backend(ABC):
    """One request to one program."""

    def __init__(self, agent: Agent, request: Request) -> None:
        self.agent, self.request = agent, request

    @abstractmethod
    def launch(self) -> Launch | Failure: ...

    @abstractmethod
    def read(self, stream: Stream, text: str) -> Iterator[Signal]:
        """What the next output means. The first `Reply` or `Failure` is the outcome."""

    def flush(self) -> Iterator[Signal]:
        """What is left to say once the output has ended."""
        for stream in ("out", "err"):
            yield from self.read(stream, "\n")

    @abstractmethod
    def exited(self, code: int) -> Reply | Failure:
        """The outcome, when the output gave none."""

    def leftovers(self) -> Iterator[Signal]:
        """What its files tell, once it has ended in whatever way."""
        yield from ()

    def is_foreign(self) -> bool:
        """Whether it behaved like a version that this backend was not written for."""
        return False


def scratch_file(request: Request, name: str, text: str) -> str:
    path = request.scratch / name
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(text.encode(errors="replace"))
    return str(path)


def objection(request: Request, unstoppable: Callable[[Path], Iterable[Path]]) -> Failure | None:
    """Why a CLI must not start, if it would run code of the repository's that no option keeps it from running."""
    folders = [] if request.loads_project_settings else request.folders
    if path := next((path for folder in folders for path in unstoppable(folder)), None):
        cause = f"It would run the repository's {one_line(str(path.relative_to(request.root)))}"
        return Failure("crashed", f"{cause}, which only an editing step of a trusted project may. Use another agent.")
    return None


def since(spent: float, total: float) -> float:
    """This request's share of a running total, which starts again from nothing if the CLI lost count."""
    return total - spent if total > spent else total
