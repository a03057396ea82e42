import pytest

from aicode.context.library import golden
from aicode.context.library.library import load
from aicode.context.library.routing import route


def name_of(found):
    return found.specialist.name if found.specialist else golden.UNKNOWN


def test_the_golden_set_covers_every_specialist_in_both_halves():
    names = {entry.name for entry in load().specialists} | {golden.UNKNOWN}
    for held_out in (False, True):
        assert {case.specialist for case in golden.cases() if case.held_out == held_out} == names


@pytest.mark.parametrize(("held_out", "right", "wrong", "edits"), [(False, 0.95, 0.05, 0.95), (True, 0.6, 0.15, 0.8)])
def test_accuracy_on_the_golden_set(held_out, right, wrong, edits):
    library = load()
    routes = [(case, route(library, case.task)) for case in golden.cases() if case.held_out == held_out]
    misses = [name_of(found) for case, found in routes if name_of(found) != case.specialist]
    assert 1 - len(misses) / len(routes) >= right
    assert sum(name != golden.UNKNOWN for name in misses) / len(routes) <= wrong
    assert sum(found.edits == case.edits for case, found in routes) / len(routes) >= edits


@pytest.mark.parametrize(
    ("task", "name", "edits"),
    [
        ("@security add a dark mode toggle", "security", True),
        ("@Database how is the CSS built?", "database", False),
        ("Review the parser and fix the crash", "implementer", True),
        ("Fix the XSS, on paper: don't change anything", "security", False),
        ("", "unknown", False),
    ],
)
def test_names_and_wording(task, name, edits):
    found = route(load(), task)
    assert (name_of(found), found.edits) == (name, edits)
