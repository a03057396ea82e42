"""Makes the pictures in docs/images, from real runs of scripted agents: python -m benchmarks.screenshots"""

import asyncio
import json
import re
from pathlib import Path

import resvg_py

from benchmarks.common import scratch_project
from tests.app.driving import User, using
from tests.support.project import Project

IMAGES = Path(__file__).parents[1] / "docs/images"
BEFORE = '''"""Reads durations such as 90s and 2h."""

import re

UNITS = {"s": 1, "m": 60, "h": 3600}


def parse(text: str) -> int:
    """The number of seconds."""
    match = re.fullmatch(r"(\\d+)([smh])", text)
    if not match:
        raise ValueError(f"not a duration: {text}")
    return int(match[1]) * UNITS[match[2]]
'''
AFTER = '''"""Reads durations such as 90s and 1h30m."""

import re

UNITS = {"s": 1, "m": 60, "h": 3600}


def parse(text: str) -> int:
    """The number of seconds."""
    if not re.fullmatch(r"(\\d+[smh])+", text):
        raise ValueError(f"not a duration: {text}")
    parts = re.findall(r"(\\d+)([smh])", text)
    return sum(int(count) * UNITS[unit] for count, unit in parts)
'''
TESTS = 'from durations import parse\n\n\ndef test_one_unit():\n    assert parse("2h") == 7200\n'
NEW_TEST = '\n\ndef test_several_units():\n    assert parse("1h30m") == 5400\n'
SETTINGS = """\
agents:
  claude: {model: sonnet}
  local:  # free, and good enough for drafts
    type: ollama
    model: qwen2.5-coder:7b

workflows:
  careful:
    - {agent: local, task: implement}
    # Another vendor finds more.
    - {agent: claude, task: review, fallback: gemini}
    - {agent: codex, task: refine}

settings:
  budget: 5  # dollars
"""
FINDING = {"severity": "NIT", "file": "durations.py", "line": 10, "text": "This accepts a unit twice, as in 1h1h."}


def act_out(project: Project) -> None:
    stages = [("writer", "implement"), ("reviewer", "review"), ("writer", "refine")]
    project.configure(workflows={"default": [{"agent": agent, "task": task} for agent, task in stages]})
    project.commit({"durations.py": BEFORE, "test_durations.py": TESTS, "README.md": "# durations\n"})
    project.script(implement={"write": {"README.md": "# durations\n\n`parse('2h')` is 7200.\n"}})
    project.run(task="Add an example to the README")
    project.aicode("apply", "last")
    project.script(implement={"write": {"durations.py": BEFORE.replace("3600", "360")}})
    project.run("-m", "0", task="Speed up the lookup of units")
    project.script(
        implement={
            "write": {"durations.py": AFTER, "test_durations.py": TESTS + NEW_TEST},
            "say": "The pattern matched one unit only. `parse` now sums every part, and a test covers 1h30m.",
        },
        review={"say": json.dumps({"findings": [FINDING]})},
    )
    project.run(task="Accept durations with several units, like 1h30m")
    project.script(implement={"say": json.dumps({"question": "Is a month 30 days?"})})
    project.wait_for("waiting", project.start(task="Accept weeks and months")["id"])
    project.script(implement={"gate": "never"})
    project.start(task="Format seconds as a duration")
    project.reach("never")


def save(user: User, path: Path) -> None:
    svg = re.sub(r"@font-face \{.*?\}", "", user.app.export_screenshot(), flags=re.DOTALL)  # they name a web font
    path.write_bytes(bytes(resvg_py.svg_to_bytes(svg_string=svg, monospace_family="DejaVu Sans Mono", zoom=0.8)))


async def photograph(project: Project) -> None:
    async with using(project, (116, 30)) as user:
        await user.sees("asks you", "1 going")
        await user.type("\tjj")
        await user.sees_status("verified")
        await user.settle()
        save(user, IMAGES / "workflow.png")
        await user.type("nAccept days too, in @t")
        await user.sees("test_durations.py:4", "@test-runner")
        await user.settle()
        save(user, IMAGES / "completion.png")
        await user.type("\x15\t")
        await user.press("v")
        await user.sees("NIT")
        await user.type("fjjjcName the pattern, and use it in both places.\n")
        await user.sees("» You")
        await user.settle()
        save(user, IMAGES / "review.png")


async def photograph_graph(project: Project) -> None:
    """Of aicode's own source."""
    source = IMAGES.parents[1]
    project.write({str(file.relative_to(source)): file.read_bytes() for file in source.glob("aicode/**/*.py")})
    async with using(project, (116, 30)) as user:
        await user.press("ctrl+g")
        await user.sees("Pointing to it")
        await user.type("/WorkflowScreen.reload\n/read_dossier\nhj")
        await user.settle()
        save(user, IMAGES / "explorer.png")


async def photograph_studio(project: Project) -> None:
    project.configure().write_text(SETTINGS)
    async with using(project, (150, 30)) as user:
        await user.press("f2")
        await user.type("/workflows.careful\n\njj")
        await user.settle()
        save(user, IMAGES / "studio.png")


if __name__ == "__main__":
    IMAGES.mkdir(exist_ok=True)
    with scratch_project() as scene:
        act_out(scene)
        asyncio.run(photograph(scene))
        asyncio.run(photograph_graph(scene))
        asyncio.run(photograph_studio(scene))
