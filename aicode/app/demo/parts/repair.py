"""A workflow whose first try breaks a test."""

from aicode.app.demo.part import Move, Part, approval, tests
from aicode.engines.control.order import Order

_BEFORE = '''"""Reads prices as people write them."""


def cents(text):
    return round(float(text.replace(",", ".")) * 100)
'''
_BROKEN = _BEFORE.replace('",", "."', '",", ""')
_REPAIRED = '''"""Reads prices as people write them."""

import re


def cents(text):
    text = re.sub(r",(?=\\d{3})", "", text)
    return round(float(text.replace(",", ".")) * 100)
'''
_REFINED = '''"""Reads prices as people write them."""

import re

# A comma before three digits groups thousands. Any other is a decimal comma.
THOUSANDS = re.compile(r",(?=\\d{3})")


def cents(text):
    text = THOUSANDS.sub("", text)
    return round(float(text.replace(",", ".")) * 100)
'''
_OLD_TESTS = {"point": 'prices.cents("12.50"), 1250', "decimal_comma": 'prices.cents("12,50"), 1250'}
_NEW_TESTS = tests("prices", **_OLD_TESTS, thousands='prices.cents("1,299.50"), 129950')
_FINDING = {"severity": "FIX", "file": "prices.py", "line": 7, "text": "Name this pattern, and say which commas go."}

PART = Part(
    name="run",
    title="A failed check, a repair and a review",
    order=Order(task="Accept prices like 1,299.50"),
    files={"prices.py": _BEFORE, "test_prices.py": tests("prices", **_OLD_TESTS)},
    moves=[
        Move(
            "implement",
            "The comma in 1,299.50 trips up float(), so I drop every comma and add a test. That's all done!",
            {"prices.py": _BROKEN, "test_prices.py": _NEW_TESTS},
            given={"prices.py": _BEFORE},
        ),
        Move(
            "repair",
            "test_decimal_comma fails: I turned 12,50 into 1250. Only a comma before three digits should go.",
            {"prices.py": _REPAIRED},
            given={"prices.py": _BROKEN},
        ),
        Move(
            "review",
            "Both kinds of comma now work, but the next reader will not know what the pattern is for.",
            reply={"findings": [_FINDING]},
            given={"prices.py": _REPAIRED},
        ),
        Move(
            "refine",
            "Fair. The pattern gets a name and a comment.",
            {"prices.py": _REFINED},
            given={"prices.py": _REPAIRED},
        ),
        approval("The pattern is clear now.", {"prices.py": _REFINED}),
    ],
    opening="An agent edits a private copy. Its word is not taken for it: the project's tests will judge.",
    captions={
        "repair": "It said it was done, but it broke an old test. The failure goes back to it.",
        "review": "The tests pass now. A second agent reads the diff, and cannot edit.",
        "refine": "The review asks for a change. The tests will run again after it.",
    },
    ending="Verified: the tests pass on the final files, and the new one fails without the change.",
)
