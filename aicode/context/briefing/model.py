"""What a briefing is asked for with, and what it gives. A run stores both."""

from typing import Literal

from msgspec import Struct

from aicode.config.memory_options import MemoryOptions

Source = Literal["project", "memory", "code", "specialist", "skill", "rule"]


class BriefingOptions(Struct, frozen=True, kw_only=True):
    tokens: int = 2000
    trusted: bool = False
    """The user trusts the files that `places.supplied_files` lists."""
    memory: MemoryOptions | None = MemoryOptions()
    """None leaves memories out."""
    require_signature: bool = False
    entries: tuple[str, ...] = ()
    """Entries of the library to include, as if the task named them."""
    wait_for_scan: bool = False
    """However long it takes. For a caller that exits at once, and so cannot scan in the background."""


class Included(Struct, frozen=True):
    kind: Source
    name: str
    """A path, a memory's id or an entry's name."""
    gist: str = ""
    """How a memory begins, since its id tells a reader nothing."""

    def __str__(self) -> str:
        return self.name if self.kind in ("project", "code") else f"{self.kind} {self.name}"


class Briefing(Struct, frozen=True):
    stable: str = ""
    """The same for every task, so it goes first in a prompt, where it can be cached."""
    specific: str = ""
    included: list[Included] = []
    problems: list[str] = []
    """What could not be retrieved, or was cut."""
