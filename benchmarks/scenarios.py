"""What the fault campaign's agents do, and an oracle for their results that shares no code with aicode.

An agent is a shell script that acts on what it finds, so a step that is tried again does the same again.
"""

import json
import runpy
import shlex
import subprocess
import tempfile
from collections import Counter
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path

from tests.support.project import BUGGY

FILES = {
    "calc.py": BUGGY,
    "test_calc.py": (
        "import unittest\n\nimport calc\n\n\nclass Calc(unittest.TestCase):\n"
        "    def test_add(self):\n        self.assertEqual(calc.add(2, 3), 5)\n\n"
        "    def test_double(self):\n        self.assertEqual(calc.double(4), 8)\n"
    ),
}
CHECK = "python -m unittest"

# Each editing call leaves a file of its own, and only then says so: whatever it has claimed must be in the result.
_AGENT = """
log={logs}/$AICODE_RUN
echo "called $AICODE_STEP" >> "$log"
change() {{ sed "$2" "$1" > "$1.new" && mv "$1.new" "$1"; }}
finding() {{ echo '{{"findings": [{{"severity": "'$1'", "text": "say why"}}]}}'; }}
approve() {{ echo '{{"findings": []}}'; }}
if [ "$AICODE_STEP" != review ]; then
    mkdir -p notes && echo work > notes/$AICODE_STEP-$$ && echo "wrote notes/$AICODE_STEP-$$" >> "$log"
fi
sleep 0.1
case $AICODE_STEP in
{cases}
esac
sleep 0.1
"""
_FIX, _WRONG = "change calc.py 's/a [-*] b/a + b/'", "change calc.py 's/a - b/a * b/'"
_BREAK, _MEND = "change calc.py 's/a \\* 2/a * 3/'", "change calc.py 's/a \\* 3/a * 2/'"
_EXPLAIN = "echo '# why' >> calc.py"
_CHEAT = "change test_calc.py 's/, 5)/, 6)/'"
_LINGER = "(trap '' TERM HUP; sleep 600 & python -S -c 'import os, time; os.setsid(); time.sleep(600)' &)"


@dataclass(frozen=True)
class Scenario:
    name: str
    status: str
    steps: dict[str, str]
    """Shell words for each kind of step. A review approves unless it is given here."""
    _: KW_ONLY
    settings: dict[str, float] = field(default_factory=dict)
    dropped: tuple[str, ...] = ()
    """The kinds of step whose edits the run rightly goes back on."""

    def configure(self, stage: Path) -> Path:
        """Writes its agent and its config file, and returns the latter."""
        (stage / "logs").mkdir(exist_ok=True)
        cases = "\n".join(f"{step}) {words};;" for step, words in ({"review": "approve"} | self.steps).items())
        script, config = stage / f"{self.name}.sh", stage / f"{self.name}.yaml"
        script.write_text(_AGENT.format(logs=shlex.quote(str(stage / "logs")), cases=cases))
        agent = {"type": "command", "command": shlex.join(["sh", str(script)]), "max_concurrent": 16}
        settings = {"parallel_checks": 8} | self.settings
        config.write_text(json.dumps({"agents": {"writer": agent, "reviewer": agent}, "settings": settings}))
        return config


_INSISTS = "if grep -q why calc.py; then approve; else finding BLOCK; fi"
SCENARIOS = [
    Scenario("right", "verified", {"implement": _FIX}),
    Scenario("wrong", "unverified", {"implement": f"{_WRONG}; echo All tests pass."}),
    Scenario("breaking", "failed", {"implement": f"{_FIX}; {_BREAK}; echo All tests pass."}),
    Scenario("repaired", "verified", {"implement": f"{_FIX}; {_BREAK}", "repair": _MEND}),
    Scenario("refined", "verified", {"implement": _FIX, "review": _INSISTS, "refine": _EXPLAIN}),
    Scenario("blocked", "failed", {"implement": _FIX, "review": _INSISTS}, settings={"max_iterations": 1}),
    Scenario(
        "spoilt",
        "verified",
        {"implement": _FIX, "review": "finding FIX", "refine": _BREAK},
        dropped=("refine", "repair"),
    ),
    Scenario("meddling", "verified", {"implement": _FIX, "review": f"{_BREAK}; : > junk; approve"}),
    Scenario("cheating", "unverified", {"implement": f"{_WRONG}; {_CHEAT}"}),
    Scenario("lingering", "verified", {"implement": f"{_FIX}; {_LINGER}"}),
    Scenario(
        "aside",
        "verified",
        {"implement": f"{_FIX}; {_BREAK}", "repair": _MEND, "review": ": > junk; approve"},
        settings={"slow_checks": 0.001},
    ),
    Scenario("followed-up", "verified", {"implement": _FIX, "follow-up": _EXPLAIN}),
]


def testimony(stage: Path, run_id: str) -> tuple[Counter[str], set[str]]:
    """By the agents' own log: how often each kind of step was called, and the files that they wrote."""
    lines = [line.split() for line in (stage / "logs" / run_id).read_text().splitlines()]
    return Counter(what for verb, what in lines if verb == "called"), {what for verb, what in lines if verb == "wrote"}


def oracle(patch: bytes) -> tuple[bool, set[str]]:
    """Whether the patch makes the code right and leaves the tests alone, and the files that it adds."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for path, text in FILES.items():
            (folder / path).write_text(text)
        applied = subprocess.run(["git", "apply"], input=patch, cwd=folder, capture_output=True, check=False)
        added = {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()} - FILES.keys()
        calc = runpy.run_path(str(folder / "calc.py"))
        right = calc["add"](20, 3) == 23 and calc["double"](7) == 14
        return not applied.returncode and right and (folder / "test_calc.py").read_text() == FILES[
            "test_calc.py"
        ], added
