import pytest

from aicode.engines.checks.model import Focus
from tests.checks.test_execute import Tree

SUITE = {
    "tests/test_a.py": """
        import pytest
        from base import Base

        def test_bad(): assert 3 == 5
        def test_good(): pass
        @pytest.mark.skip
        def test_skipped(): pass
        @pytest.mark.parametrize("x", ["a.b::c d"])
        def test_each(x): pass
        class TestChild(Base): pass
        """,
    "tests/base.py": "class Base:\n    def test_inherited(self): pass\n",
    "tests/v1.2/test_b $(x).py": "def test_other(): pass\n",
}
IDS = {
    "tests/test_a.py::test_bad": "failed",
    "tests/test_a.py::test_good": "passed",
    "tests/test_a.py::test_skipped": "skipped",
    "tests/test_a.py::test_each[a.b::c d]": "passed",
    "tests/test_a.py::TestChild::test_inherited": "passed",
    "tests/v1.2/test_b $(x).py::test_other": "passed",
}


async def test_goes_on_after_failures_and_load_errors():
    skipping = "import pytest\npytest.skip('no', allow_module_level=True)\n"
    tree = Tree(SUITE | {"tests/test_0.py": "import nope\n", "tests/test_1.py": skipping})
    result = await tree.run("PYTHONPATH=. python3 -m pytest -xq --junitxml=own.xml --junit-prefix=own -- tests")
    assert result.tests == IDS | {"tests/test_0.py": "failed", "tests/test_1.py": "skipped"}
    assert result.outcome == "failed"
    assert "assert 3 == 5" in result.telling
    assert "No module named 'nope'" in result.telling


@pytest.mark.parametrize(
    ("command", "cwd", "config"),
    [("pytest", "api", "pytest.ini"), ("pytest", "api", "api/pytest.ini"), ("pytest api/tests", "", "api/pytest.ini")],
)
async def test_ids_start_at_the_top_wherever_the_rootdir_is(command, cwd, config):
    test = "def test_a(): pass\n"
    tree = Tree({config: "[pytest]\n", "api/tests/test_a.py": test, "tests/test_a.py": test})
    assert (await tree.run(command, cwd=cwd)).tests == {"api/tests/test_a.py::test_a": "passed"}


async def test_parameters_that_differ_between_workspaces_stay_out_of_ids():
    source = """
        import pytest
        @pytest.mark.parametrize("x", [__file__, object(), object()], ids=str)
        def test_a(x): pass
        """
    names = ["test_a[test_a.py]", "test_a[<object object>]", "test_a[<object object>] ##2"]
    assert list((await Tree({"test_a.py": source}).run("pytest")).tests) == [f"test_a.py::{name}" for name in names]


async def test_focus_takes_files_and_ids_and_ignores_what_is_gone():
    wanted = ["tests/test_a.py::test_each[a.b::c d]", "tests/v1.2/test_b $(x).py::test_other"]
    focus = Focus(["tests/v1.2/test_b $(x).py", "gone.py"], [wanted[0], "tests/test_a.py::test_gone", "gone.py::test"])
    result = await Tree(SUITE).run("pytest", focus)
    assert (result.outcome, result.tests, result.whole) == ("passed", dict.fromkeys(wanted, "passed"), False)


async def test_focus_narrows_the_users_own_choice():
    focus = Focus(["tests/test_a.py", "tests/v1.2/test_b $(x).py"])
    result = await Tree(SUITE).run("pytest tests/test_a.py -k 'good or other'", focus)
    assert result.tests == {"tests/test_a.py::test_good": "passed"}


async def test_configured_keywords_are_not_replaced():
    tree = Tree(SUITE | {"pytest.ini": "[pytest]\naddopts = -k 'not bad'\n"})
    result = await tree.run("pytest", Focus(["tests/test_a.py"]))
    assert (result.outcome, result.whole) == ("passed", True)


@pytest.mark.parametrize("focus", [Focus(["test_top.py", "a.test.js"]), Focus(tests=["tests/test_a.py::test_gone"])])
async def test_focus_that_matches_nothing(focus):
    result = await Tree(SUITE | {"test_top.py": "def test_top(): pass\n"}).run("pytest", focus, cwd="tests")
    assert (result.outcome, result.tests, result.whole) == ("no_tests", {}, False)


@pytest.mark.parametrize(
    ("body", "outcome", "tests"),
    [
        ("pytest.skip()", "no_tests", {"test_a.py::test_a": "skipped"}),
        ("os._exit(0)", "no_tests", None),
        ("os.abort()", "failed", None),
        ("raise KeyboardInterrupt", "failed", None),
        ("atexit.register(os._exit, 1)", "failed", None),
    ],
)
async def test_endings(body, outcome, tests):
    result = await Tree({"test_a.py": f"import atexit, os, pytest\ndef test_a(): {body}\n"}).run("pytest")
    assert (result.outcome, result.tests) == (outcome, tests)


async def test_leaving_early_with_code_zero_is_no_pass():
    source = "import pytest\ndef test_a(): pass\ndef test_b(): pytest.exit('bye', 0)\ndef test_c(): assert 0\n"
    result = await Tree({"test_a.py": source}).run("pytest -qq")
    assert (result.outcome, result.tests) == ("no_tests", None)
