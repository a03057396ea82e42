"""What aicode itself costs: a whole `aicode run` of three instant steps and a trivial check."""

import statistics
import subprocess
import sys
import time
from pathlib import Path

from benchmarks.common import Figure, scratch_project, unpack_sdist

AICODE = Path(sys.executable).with_name("aicode")
AGENT = """case $AICODE_STEP in
    review) echo '{"findings": [{"severity": "FIX", "text": "more"}]}' ;;
    *) echo $AICODE_STEP >> change.txt ;;
esac"""
ROUNDS = 7


def measure():
    with scratch_project() as project:
        project.commit({f"module_{number}.py": "x = 1\n" for number in range(10)})
        small, floor = _medians(project, lambda _: [sys.executable, "-c", "import asyncio, click, pydantic.main"])
    with scratch_project() as project:
        unpack_sdist("django==5.2.7", project)
        project.git("-c", "gc.auto=0", "add", "-A")
        project.git("-c", "gc.auto=0", "commit", "-qm", "Django")
        project.git("gc", "-q")
        large, worktree = _medians(
            project, lambda number: ["git", "worktree", "add", "-q", "--detach", f"../tree{number}"]
        )
    return [
        Figure("three steps, ten files", small, "s", beside=("importing its libraries", floor), at_most=0.6),
        Figure("three steps, Django", large, "s", beside=("git worktree add", worktree), at_most=3 * worktree),
    ]


def _medians(project, other):
    """The two commands take turns, so that both meet the same disk and the same load."""
    (project.stage / "agent.sh").write_text(AGENT)
    project.configure(
        agents={"instant": {"type": "command", "command": f"sh {project.stage}/agent.sh"}}, checks=["true"]
    )
    rounds = [
        (time_command(project, [AICODE, "run", "a task"]), time_command(project, other(number)))
        for number in range(ROUNDS)
    ]
    assert [step["name"] for step in project.show()["steps"]] == ["implement", "review", "refine"]
    return map(statistics.median, zip(*rounds, strict=True))


def time_command(project, command):
    started = time.perf_counter()
    subprocess.run(command, cwd=project.root, check=True, capture_output=True)
    return time.perf_counter() - started
