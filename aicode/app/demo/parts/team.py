"""A team in which QA finds what the developer missed."""

from typing import Any

from aicode.app.demo.part import Move, Part, tests
from aicode.engines.control.order import Order

_JOINED = '''"""Writes a bill as CSV."""


def as_csv(items):
    return "".join(f"{name},{cents}\\n" for name, cents in items)
'''
_QUOTED = '''"""Writes a bill as CSV."""

import csv
import io


def as_csv(items):
    text = io.StringIO()
    csv.writer(text, lineterminator="\\n").writerows(items)
    return text.getvalue()
'''
_TESTS = tests(
    "export",
    one_item='export.as_csv([("tea", 250)]), "tea,250\\n"',
    comma_in_a_name="""export.as_csv([("tea, green", 250)]), '"tea, green",250\\n'""",
)
_LEAD, _ARCHITECT, _DEVELOPER, _QA = "project_manager", "software_architect", "software_developer", "qa_engineer"
_CARDS = {"code": ("Write as_csv", _DEVELOPER), "tests": ("Test awkward names", _QA)}


def _to(role: str, message: str, notes: str = "", **states: str) -> dict[str, Any]:
    board = [{"id": id, "title": _CARDS[id][0], "owner": _CARDS[id][1], "state": states[id]} for id in states]
    return {"action": "message", "to_role": role, "message": message, "board": board, "notes": notes}


PART = Part(
    name="team",
    title="A team that talks it through",
    order=Order(task="Export a bill as CSV", strategy="team"),
    files={},
    moves=[
        Move(
            "turn",
            "Splitting up the work.",
            reply=_to(_ARCHITECT, "We need a CSV export. Where should it live?", code="todo", tests="todo"),
            who=_LEAD,
            given={"export.py": ""},
        ),
        Move(
            "turn",
            "Each module here has one job.",
            reply=_to(
                _DEVELOPER, "Put as_csv(items) in a new export.py.", "An item is a name and its cents.", code="doing"
            ),
            who=_ARCHITECT,
            given={"export.py": ""},
        ),
        Move(
            "turn",
            "One line for each item will do.",
            {"export.py": _JOINED},
            _to(_QA, "as_csv is written. Try to break it.", code="done", tests="doing"),
            who=_DEVELOPER,
            given={"export.py": ""},
        ),
        Move(
            "turn",
            "Names are not quoted.",
            {"test_export.py": _TESTS},
            _to(_DEVELOPER, '"tea, green" becomes two columns. I added a test for it.', code="doing", tests="done"),
            who=_QA,
            given={"export.py": _JOINED},
        ),
        Move(
            "turn",
            "The csv module knows how to quote.",
            {"export.py": _QUOTED},
            _to(_LEAD, "Good catch by QA. It uses the csv module now.", code="done"),
            who=_DEVELOPER,
            given={"export.py": _JOINED, "test_export.py": _TESTS},
        ),
        Move(
            "turn",
            "Both cards are done.",
            reply={
                "action": "finalize",
                "final_response": "export.as_csv writes a bill, and quotes names with commas.",
            },
            who=_LEAD,
            given={"export.py": _QUOTED},
        ),
        # For whoever the viewer calls on out of turn.
        Move("turn", "Carrying on.", reply=_to(_DEVELOPER, "as_csv is still to write."), given={"export.py": ""}),
        Move("turn", "Carrying on.", reply=_to(_QA, "as_csv needs testing."), given={"export.py": _JOINED}),
        Move("turn", "Carrying on.", reply=_to(_LEAD, "Nothing more from me."), given={"export.py": _QUOTED}),
    ],
    opening="A manager, an architect, a developer and QA pass the work on, and keep a board.",
    ending="QA caught a bug and the developer mended it. The lead could finish only once the tests passed.",
)
