"""One specialist, skill or rule."""

from pathlib import Path
from typing import Literal

from msgspec import Struct

Kind = Literal["specialist", "skill", "rule"]
KINDS: tuple[Kind, ...] = ("specialist", "skill", "rule")


class Entry(Struct, frozen=True, kw_only=True):
    name: str
    kind: Kind
    description: str
    body: str
    source: str
    """`built-in`, `bundle NAME`, `user` or `project`."""
    path: Path
    globs: tuple[str, ...] = ()
    """The files that it is about, in the syntax of .gitignore."""
    keywords: tuple[str, ...] = ()
    """Words and pairs of words, any of which is reason enough to choose it."""
    edits: bool = True
    """Whether a specialist's work normally changes files."""
    automatic: bool = True
    """False for one that is used only when it is named."""

    @property
    def folder(self) -> Path | None:
        """Where its scripts and references are. An agent's file has no folder of its own."""
        return self.path.parent if self.path.stem.lower() == "skill" else None
