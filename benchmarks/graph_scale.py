"""Whether a cold scan's cost grows in step with the project: Django, then ten copies of it."""

import shutil
import tempfile
from pathlib import Path

from benchmarks.common import Figure
from benchmarks.graph_corpora import unpack
from benchmarks.graph_speed import Tool
from tests.support.project import AICODE

_COPIES = 10
_SLACK = 1.2


def measure() -> list[Figure]:
    with tempfile.TemporaryDirectory(prefix="aicode-bench-") as scratch:
        (root := Path(scratch, "project")).mkdir()
        django, tool = unpack("django==5.2", root / "0"), Tool([*AICODE, "graph"], root)
        one = tool.run("scan", watch_memory=True)
        for number in range(1, _COPIES):
            shutil.copytree(django, root / str(number), copy_function=lambda old, new: Path(new).hardlink_to(old))
        tool.forget()
        ten = tool.run("scan", watch_memory=True)
    pairs = {("CPU", "s"): (ten.cpu, one.cpu), ("memory", "MB"): (ten.memory, one.memory)}
    return [
        Figure(f"ten Djangos: {what}", large, unit, beside=("one", small), at_most=small * _COPIES * _SLACK)
        for (what, unit), (large, small) in pairs.items()
    ]
