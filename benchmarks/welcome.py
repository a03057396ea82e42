"""The first run and the demo, timed in a terminal. `python -m benchmarks.welcome` makes their pictures."""

import asyncio
import os
import sys
import time
from pathlib import Path
from statistics import median

from aicode.app.application import Aicode
from aicode.app.demo.application import Demo
from aicode.app.demo.sandbox import sandbox
from aicode.engines.workspace.checkout import Checkout
from benchmarks.app import _BARE, _PROMPT
from benchmarks.common import Figure, scratch_project
from benchmarks.first_frame import Program
from benchmarks.screenshots import IMAGES, save
from tests.app.driving import User
from tests.app.test_welcome import CLIS, install
from tests.support.project import AICODE

_TIMES = 9


def measure() -> list[Figure]:
    with scratch_project() as project:

        def first_frame(command: list[str], text: str) -> float:
            with Program(command, project.root) as program:
                return program.ms_until(text)

        project.configure().unlink()
        project.commit({"test_a.py": "def test_a(): pass\n"})
        cases = [(AICODE, "Welcome to aicode"), (AICODE, "Watch the demo"), ([sys.executable, "-c", _BARE], _PROMPT)]
        rounds = [[first_frame(*case) for case in cases] for _ in range(_TIMES)]
        welcome, surveyed, bare = map(median, zip(*rounds, strict=True))
        started = time.monotonic()
        project.aicode("demo")
        demo = time.monotonic() - started
    return [
        Figure("The welcome's first frame", welcome, "ms", beside=("a bare Textual app", bare), at_most=1.3 * bare),
        Figure("Until it lists the agents and checks", surveyed, "ms"),
        Figure("The whole demo, in a pipe", demo, "s"),
    ]


async def _photograph(app: Aicode, name: str, keys: str, last_words: str) -> None:
    async with app.run_test(size=(116, 26)) as pilot:
        user = User(pilot)
        await user.sees("Watch")
        await user.type(keys)
        await user.sees(last_words)
        await user.settle()
        save(user, IMAGES / name)


if __name__ == "__main__":
    with scratch_project() as scene:
        scene.configure().unlink()
        scene.commit({"test_a.py": "def test_a(): pass\n", ".aicode/config.yaml": "workspace: {setup: make data}\n"})
        install(Path.home(), *CLIS)
        os.chdir(scene.root)
        asyncio.run(_photograph(Aicode(Checkout.around(scene.root), welcome=True), "welcome.png", "", "logged in"))
        with sandbox(pace=0) as sample:
            asyncio.run(_photograph(Demo(sample), "demo.png", "j\n", "and loses"))
