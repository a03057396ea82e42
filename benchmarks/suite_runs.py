"""How often the whole test suite runs, counted by a test that nothing ever selects."""

from benchmarks.common import Figure, scratch_project
from tests.support.project import BREAKS_DOUBLE, BUGGY, FIX, FIXED, TESTS, findings

NEW_TEST = {"test_new.py": "import calc\ndef test_new():\n    assert calc.add(1, 1) == 2\n"}
ROUGH = {
    "implement": {"write": {"calc.py": BREAKS_DOUBLE} | NEW_TEST},
    "repair": FIX,
    "refine": {"write": {"test_calc.py": TESTS + "\n\ndef test_zero():\n    assert calc.add(0, 1) == 1\n"}},
}
CASES = {
    "right first time": ({"implement": {"write": {"calc.py": FIXED} | NEW_TEST}}, 1),
    "one repair, one refinement": (ROUGH | {"review": findings("FIX")}, 2),
    "one repair, one BLOCK": (ROUGH | {"review": [findings("BLOCK"), findings()]}, 2),
}


def measure():
    return [Figure(f"whole suite runs: {name}", _count(script), at_most=most) for name, (script, most) in CASES.items()]


def _count(script):
    with scratch_project() as project:
        tally = project.stage / "tally"
        counting = f"def test_slow():\n    open({str(tally)!r}, 'a').write('x')\n"
        project.commit({"calc.py": BUGGY, "test_calc.py": TESTS, "test_slow.py": counting, "pytest.ini": ""})
        project.script(**script)
        project.run(code=0)
        return len(tally.read_text())
