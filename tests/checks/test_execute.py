import asyncio
import os
import tempfile
import tracemalloc
from pathlib import Path
from textwrap import dedent

import psutil
import pytest

from aicode.engines.checks.execute import execute
from aicode.engines.checks.model import Check, Focus
from aicode.engines.checks.runners import recognise


class Tree:
    """A workspace to run checks in. Its path holds a space and a quote, which every command has to survive."""

    def __init__(self, files=None):
        self.root = Path(tempfile.mkdtemp(prefix="it's a ", dir=Path.cwd()))
        self.output = ""
        self.write(files or {})

    def write(self, files):
        for name, text in files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_text(dedent(text))

    async def run(self, command, focus=None, **fields):
        return await self.execute(recognise(Check("tests", command, **fields), self.root), focus)

    async def execute(self, check, focus=None):
        self.output = ""
        scratch = Path(tempfile.mkdtemp(prefix="a scratch ", dir=Path.cwd()))
        env = {**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTHONDONTWRITEBYTECODE": "1"}
        return await execute(check, self.root, env, scratch, focus, self._heard)

    async def _heard(self, text):
        self.output += text


@pytest.mark.parametrize(
    ("command", "outcome"),
    [
        ("true", "passed"),
        ("exit 3", "failed"),
        ("exit 5", "failed"),
        ("kill -9 $$", "failed"),
        ("no-such-program", "cannot_start"),
        ("/dev/null", "cannot_start"),
        ("python3 -S -m pytest", "cannot_start"),
        ("make test", "cannot_start"),
        ("make -f missing.mk", "cannot_start"),
        ("true && pytest", "no_tests"),
        ("true && python3 -m unittest", "no_tests"),
        ("echo 'Ran 0 tests in 0.0s'; echo 'Ran 2 tests in 0.1s'", "passed"),
        ("echo 'no tests ran in 0.1s'; exit 1", "failed"),
    ],
)
async def test_outcome_of_a_command_judged_whole(command, outcome):
    result = await Tree({"missing.mk": "all:\n\tno-such-program\n"}).run(command)
    assert (result.outcome, result.tests, result.whole) == (outcome, None, True)
    assert bool(result.telling) == (outcome != "passed")


async def test_runs_in_its_folder_with_no_input_and_streams_plain_text():
    tree = Tree({"web/here": "found\n"})
    command = r"cat here -; printf '\033[31mred\033[0m \377' >&2"
    await tree.run(command, cwd="web")
    assert tree.output == f"$ {command}\nfound\nred \ufffd\n"


async def test_missing_folder_cannot_start():
    result = await Tree().run("true", cwd="gone")
    assert (result.outcome, result.telling) == ("cannot_start", "There is no folder gone.")


async def test_focus_on_an_unknown_command_runs_all_of_it():
    result = await Tree().run("true", Focus(files=["test_a.py"]))
    assert (result.outcome, result.whole) == ("passed", True)


@pytest.mark.parametrize("rest", ["sleep 600", "yes"])
async def test_timeout_keeps_what_was_said(rest):
    result = await Tree().run(f"printf 'Error: stuck '; {rest}", timeout=0.3)
    assert (result.outcome, result.tests) == ("timeout", None)
    assert "Error: stuck" in result.telling


async def test_cancel_ends_the_whole_tree(tmp_path):
    heard = asyncio.Queue()
    check = Check("tests", "sleep 600 & echo $!; wait")
    task = asyncio.create_task(execute(check, tmp_path, os.environ, tmp_path, on_output=heard.put))
    await heard.get()
    sleeper = psutil.Process(int(await heard.get()))
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
    assert not sleeper.is_running() or sleeper.status() == psutil.STATUS_ZOMBIE


@pytest.mark.parametrize("flood", ["yes $(printf %01000d 7)", r"tr '\0' y </dev/zero"])
async def test_memory_stays_flat(tmp_path, flood):
    tracemalloc.start()
    try:
        result = await execute(Check("tests", f"{flood} | head -c 40000000; exit 1"), tmp_path, os.environ, tmp_path)
        assert tracemalloc.get_traced_memory()[1] < 30_000_000
    finally:
        tracemalloc.stop()
    assert result.outcome == "failed"
    assert len(result.telling) < 7000


REPORT = """<testsuites><testsuite name="s">
<testcase classname="c" name="a"/><testcase classname="c" name="a"><failure/></testcase>
<testcase file="b.rb" classname="" name="b"><skipped/></testcase><testcase name="d"><error/></testcase>
</testsuite></testsuites>"""


async def test_junit_report_outranks_the_exit_code():
    result = await Tree({"web/made": REPORT}).run("cp made out.xml", cwd="web", junit="out.xml")
    assert result.outcome == "failed"
    assert result.tests == {"c::a": "passed", "c::a ##2": "failed", "web/b.rb::b": "skipped", "s::d": "failed"}


@pytest.mark.parametrize(
    ("command", "outcome", "tests"),
    [
        ("true", "no_tests", None),
        ("echo '<testsuite><testc' > out.xml", "no_tests", None),
        ("echo '<testsuite/>' > out.xml", "no_tests", {}),
        ("cp made out.xml", "passed", {"a": "passed"}),
        ("cp made out.xml; exit 1", "failed", None),
    ],
)
async def test_only_a_fresh_and_complete_junit_report_counts(command, outcome, tests):
    report = '<testsuite><testcase name="a"/></testsuite>'
    result = await Tree({"made": report, "out.xml": report}).run(command, junit="out.xml")
    assert (result.outcome, result.tests) == (outcome, tests)
