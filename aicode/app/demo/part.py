"""What a part of the demo is made of."""

from typing import Any

from msgspec import Struct

from aicode.engines.control.order import Order

WRITER, REVIEWER, HASTY = AGENTS = "scripted-writer", "scripted-reviewer", "scripted-hasty"


class Move(Struct, frozen=True):
    """What an agent does at one step."""

    step: str
    says: str
    writes: dict[str, str] = {}
    reply: dict[str, Any] | None = None
    who: str = ""
    """An agent, a role or a lane. With none, anyone."""
    given: dict[str, str] = {}
    """What the files must hold for its words to be true. A missing file is empty."""


class Part(Struct, frozen=True, kw_only=True):
    name: str
    title: str
    order: Order
    files: dict[str, str]
    """Its share of the sample repository. No two parts change the same file, so any can be applied."""
    moves: list[Move]
    opening: str
    captions: dict[str, str] = {}
    """By the name of a step: what to tell the viewer once it has begun."""
    ending: str
    """Told only if the run is verified."""

    @property
    def task(self) -> str:
        return self.order.task or ""

    @property
    def command(self) -> str:
        """How to do the same in a project of one's own."""
        return f'aicode {self.name} "{self.task}"'


def approval(says: str, given: dict[str, str]) -> Move:
    return Move("review", says, reply={"findings": []}, given=given)


def tests(module: str, **cases: str) -> str:
    """A unittest file, with the two sides of each test's comparison."""
    head = f"import unittest\n\nimport {module}\n\n\nclass {module.title()}Test(unittest.TestCase):"
    return head + "".join(
        f"\n    def test_{name}(self):\n        self.assertEqual({sides})\n" for name, sides in cases.items()
    )
