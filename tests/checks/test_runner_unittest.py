import pytest

from aicode.engines.checks.model import Focus
from tests.checks.test_execute import Tree

SUITE = {
    "calc.py": "ONE = 1\n",
    "tests/__init__.py": "",
    "tests/test_0.py": "import nope\n",
    "tests/test_1.py": "import unittest\nraise unittest.SkipTest('no')\n",
    "tests/test_a.py": """
        import unittest, calc

        class A(unittest.TestCase):
            def test_bad(self): self.assertEqual(calc.ONE, 2)
            def test_good(self): pass
            @unittest.skip("no")
            def test_skipped(self): pass
            @unittest.expectedFailure
            def test_surprise(self): pass
            def test_parts(self):
                for n in (0, 1):
                    with self.subTest(n=n): self.assertTrue(n)

        class B(unittest.TestCase):
            @classmethod
            def setUpClass(cls): raise OSError
            def test_never(self): pass
        """,
}
IDS = {
    "tests/test_0.py": "failed",
    "tests/test_1.py": "skipped",
    "tests/test_a.py::A::test_bad": "failed",
    "tests/test_a.py::A::test_good": "passed",
    "tests/test_a.py::A::test_skipped": "skipped",
    "tests/test_a.py::A::test_surprise": "failed",
    "tests/test_a.py::A::test_parts": "failed",
    "tests/test_a.py::B": "failed",
}


@pytest.mark.parametrize("arguments", ["-f", "discover -s tests -t . -v -b"])
async def test_reports_every_test(arguments):
    tree = Tree({f"api/{name}": text for name, text in SUITE.items()})
    result = await tree.run(f"python3 -m unittest {arguments}", cwd="api")
    assert result.tests == {f"api/{test}": outcome for test, outcome in IDS.items()}
    assert "AssertionError: 1 != 2" in result.telling


@pytest.mark.parametrize(
    ("focus", "ran"),
    [
        (Focus(["tests/test_0.py", "gone.py"], ["tests/test_a.py::B"]), ["tests/test_0.py", "tests/test_a.py::B"]),
        (Focus(tests=["tests/test_a.py::A::test_good"]), ["tests/test_a.py::A::test_good"]),
        (Focus(tests=["tests/test_0.py::A::test_loaded_once"]), ["tests/test_0.py"]),
        (Focus(tests=["tests/test_a.py::A::test_go"]), []),
    ],
)
async def test_focus(focus, ran):
    result = await Tree(SUITE).run("python3 -m unittest", focus)
    assert (result.tests, result.whole) == ({test: IDS[test] for test in ran}, False)


async def test_a_package_that_does_not_load_answers_for_its_tests():
    tree = Tree(SUITE | {"tests/__init__.py": "import nope\n"})
    result = await tree.run("python3 -m unittest", Focus(["tests/test_a.py"]))
    assert result.tests == {"tests/__init__.py": "failed"}


async def test_focus_keeps_the_load_error_of_a_named_module():
    result = await Tree(SUITE).run("python3 -m unittest tests.test_0", Focus(["tests/test_0.py"]))
    assert result.outcome == "failed"


async def test_exiting_early_is_no_pass():
    result = await Tree(SUITE | {"calc.py": "import os\nos._exit(0)\n"}).run("python3 -m unittest")
    assert (result.outcome, result.tests) == ("no_tests", None)
