"""A race that the smaller diff would win, if only the old tests counted."""

from aicode.app.demo.part import HASTY, REVIEWER, WRITER, Move, Part, approval, tests
from aicode.engines.control.order import Order

_BEFORE = '''"""Splits a bill between people."""


def shares(cents, people):
    return [cents // people] * people
'''
_ROUNDED = _BEFORE.replace("cents // people", "round(cents / people)")
_RIGHT = _BEFORE.replace(
    "    return [cents // people] * people",
    "    each, left = divmod(cents, people)\n    return [each + 1] * left + [each] * (people - left)",
)
_OLD_TESTS = {"even": "split.shares(900, 3), [300, 300, 300]"}
_NEW_TESTS = tests(
    "split",
    **_OLD_TESTS,
    no_cent_is_lost="sum(split.shares(1000, 3)), 1000",
    no_cent_is_added="sum(split.shares(2000, 3)), 2000",
)

PART = Part(
    name="race",
    title="A race, won on evidence",
    order=Order(task="Lose no cents when a bill is split", strategy="race", agents=[HASTY, WRITER], reviewer=REVIEWER),
    files={"split.py": _BEFORE, "test_split.py": tests("split", **_OLD_TESTS)},
    moves=[
        Move(
            "implement",
            "The division rounds down. Rounding to the nearest cent is a one-line fix.",
            {"split.py": _ROUNDED},
            who=HASTY,
            given={"split.py": _BEFORE},
        ),
        Move(
            "implement",
            "No equal shares of 10.00 add up for three people, however they are rounded. "
            "I hand out the cents that are left one by one, and test that the shares add up to the bill.",
            {"split.py": _RIGHT, "test_split.py": _NEW_TESTS},
            who=WRITER,
            given={"split.py": _BEFORE},
        ),
        approval("A small change, and the tests pass.", {"split.py": _ROUNDED}),
        approval("The shares add up, and the tests show it.", {"split.py": _RIGHT}),
    ],
    opening="Two agents try the same task at once, each in a copy of its own.",
    captions={"review": "Each is checked and reviewed. Then each must face the other's new tests."},
    ending="Both pass the old tests and the review, but the hasty one fails its rival's new tests, and loses.",
)
