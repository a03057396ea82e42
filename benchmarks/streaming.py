"""A run that prints 200 MB: the memory of its runner and of those who follow it, and the time to reopen it."""

import os
import statistics
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil

from benchmarks.common import Figure, scratch_project
from tests.support.project import AICODE, BUGGY, FIX, Project, wait_until

MEGABYTES = 200
FLOODS = {
    "short lines": "yes 'one of very many short lines of output'",
    "one line": "tr '\\0' x < /dev/zero",
}


def _peak_megabytes(pid: int) -> float:
    """Follows a process to its end. Linux keeps the high-water mark; elsewhere this takes samples."""
    peak = 0
    with suppress(psutil.Error, OSError):
        process = psutil.Process(pid)
        while process.status() != psutil.STATUS_ZOMBIE:
            peak = max(peak, process.memory_info().rss)
            if psutil.LINUX:
                with open(f"/proc/{pid}/status") as status:  # noqa: PTH123
                    peak = max([peak, *(int(line.split()[1]) * 1024 for line in status if line.startswith("VmHWM"))])
            time.sleep(0.02)
    return peak / 1e6


def _quietly(project: Project, *words: str) -> subprocess.Popen:
    return subprocess.Popen([*AICODE, *words], cwd=project.root, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def _seconds(project: Project, *words: str) -> float:
    times = []
    for _ in range(3):
        started = time.perf_counter()
        assert _quietly(project, *words).wait() == 0
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def _stream(source: str, flood: str, size: int) -> dict[str, float]:
    with scratch_project() as project:
        project.commit({"calc.py": BUGGY})
        # The flood waits for those who follow it.
        command = f"until [ -e {project.stage}/go ]; do sleep 0.05; done; {flood} | head -c {size}"
        project.script(implement=FIX | {"sh": command if source == "an agent" else "true"})
        runner = project.start("--check", command if source == "a check" else "true")["pid"]
        followers = [_quietly(project, "attach", "last"), _quietly(project, "attach", "last", "--verbose")]
        for follower in map(psutil.Process, [follower.pid for follower in followers]):
            wait_until(lambda: any(file.path.endswith("journal.db") for file in follower.open_files()))  # noqa: B023
        (project.stage / "go").touch()
        with ThreadPoolExecutor() as pool:
            peaks = list(pool.map(_peak_megabytes, [runner, *(follower.pid for follower in followers)]))
        assert [follower.wait() for follower in followers] == [0, 0]
        assert os.path.getsize(f"{os.environ['XDG_DATA_HOME']}/aicode/journal.db") >= size  # noqa: PTH202
        seconds = {verb: _seconds(project, verb, "last") for verb in ("show", "attach")}
        return {"runner": peaks[0], "follower": peaks[1], "follower with -v": peaks[2]} | seconds


def measure() -> list[Figure]:
    figures, floor = [], _stream("an agent", FLOODS["short lines"], 100)
    for source in ("an agent", "a check"):
        for shape, flood in FLOODS.items():
            for what, value in _stream(source, flood, MEGABYTES * 10**6).items():
                label, unit, limit = (f"{what} afterwards", "s", 1) if what in ("show", "attach") else (what, "MB", 150)
                beside = ("quiet run", floor[what])
                figures.append(Figure(f"{shape} from {source}: {label}", value, unit, beside=beside, at_most=limit))
    return figures
