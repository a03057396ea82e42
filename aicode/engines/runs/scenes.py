"""What a strategy has to show beyond its steps. Each is a document of the run."""

from typing import Literal

from msgspec import Struct

from aicode.engines.checks.evidence import Review, Verdict

Mark = Literal["passed", "failed", "not_loaded"]


class Card(Struct):
    id: str
    title: str = ""
    owner: str = ""
    state: str = ""


class Board(Struct):
    """A team's."""

    cards: list[Card] = []
    notes: list[str] = []
    turns: int = 0
    """Used since the user last set it going."""


class Candidate(Struct, kw_only=True):
    lane: str
    agent: str
    commit: str
    checks: Verdict
    """What the checks alone make of it."""
    reason: str
    broken: int
    still_failing: int
    new_tests: list[str]
    rival_tests: dict[str, dict[str, Mark]] = {}
    """By the lane that wrote them."""
    review: Review | None
    lines: int
    """Added and removed, outside the tests."""
    answer: str
    heard: int

    @property
    def is_verified(self) -> bool:
        return self.checks == "verified" and not (self.review and (self.review.missing or self.review.having("BLOCK")))

    @property
    def rival_failures(self) -> float:
        """Each rival has one vote, however many tests it wrote."""
        counted = ([mark for mark in marks.values() if mark != "not_loaded"] for marks in self.rival_tests.values())
        return sum(marks.count("failed") / len(marks) for marks in counted if marks)


class Standings(Struct):
    """A race's."""

    candidates: list[Candidate]
    """Best first."""
    why: str
    """What put the first ahead of the second."""


class Route(Struct):
    specialist: str
    """Or `unknown`."""
    agent: str = ""
    edits: bool = False
    reason: str = ""
    memories: list[str] = []

    def __str__(self) -> str:
        if self.specialist == "unknown":
            return f"unknown. {self.reason}".strip()
        what = "It will edit files, in a private copy." if self.edits else "It only reads."
        return f"{self.specialist}, by {self.agent}. {what} {self.reason}".strip()
