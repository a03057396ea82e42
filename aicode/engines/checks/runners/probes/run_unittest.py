"""`python -m unittest`, with a report and a focus. It runs on the project's Python, which may be as old as 3.7."""

from __future__ import annotations

import json
import os
import sys
import unittest
from collections.abc import Iterator
from pathlib import Path
from typing import Any

HERE = Path(__file__).absolute().parent
REQUEST = json.loads((HERE / "request").read_text())
START = Path.cwd()
cases: list[tuple[str, str]] = []


def address(dotted: str) -> str:
    """`tests.test_a.B.test_c` as `tests/test_a.py::B::test_c`, also when the module did not load."""
    parts = dotted.split(".")
    for length in range(len(parts), 0, -1):
        loaded = getattr(sys.modules.get(".".join(parts[:length])), "__file__", None)
        stems = [] if loaded else [Path(folder, *parts[:length]) for folder in sys.path]
        files = [loaded] if loaded else [f"{stem}{end}" for stem in stems for end in (".py", "/__init__.py")]
        for file in files:
            if (START / file).is_file():
                return "::".join([os.path.relpath(START / file, REQUEST["root"]), *parts[length:]])
    return dotted


def identify(test: Any) -> str:
    test = getattr(test, "test_case", test) if type(test).__name__ == "_SubTest" else test
    if type(test).__module__ == "unittest.loader":  # stands for a module that failed to load, or skipped itself
        return address(test._testMethodName)
    if type(test).__name__ == "_ErrorHolder":  # "setUpClass (tests.test_a.B)"
        return address(test.id().partition("(")[2].rstrip(")"))
    return address(test.id())


def wanted(test: Any) -> bool:
    own = identify(test) + "::"
    if ".py::" not in own:  # with no file to go by, it may be one of them
        return True
    # A package that did not load stands for everything in it, and a module that does not for its tests.
    parts = [part[: -len("__init__.py")] if part.endswith("__init__.py") else part + "::" for part in REQUEST["wanted"]]
    return any(own.startswith(part) or part.startswith(own.replace("__init__.py::", "")) for part in parts)


def leaves(suite: Any) -> Iterator[Any]:
    for test in suite:
        yield from leaves(test) if isinstance(test, unittest.TestSuite) else [test]


class Result(unittest.TextTestResult):
    def addSuccess(self, test: Any) -> None:  # noqa: N802
        super().addSuccess(test)
        cases.append((identify(test), "passed"))

    def stopTestRun(self) -> None:  # noqa: N802
        super().stopTestRun()
        cases.extend((identify(test), "skipped") for test, _ in [*self.skipped, *self.expectedFailures])
        cases.extend((identify(test), "failed") for test, _ in [*self.failures, *self.errors])
        cases.extend((identify(test), "failed") for test in self.unexpectedSuccesses)


class Runner(unittest.TextTestRunner):
    def _makeResult(self) -> Result:  # noqa: N802
        return Result(self.stream, self.descriptions, self.verbosity)

    def run(self, test: Any) -> Any:
        self.failfast = False
        result = super().run(unittest.TestSuite(filter(wanted, leaves(test))) if REQUEST["wanted"] else test)
        if not result.shouldStop:
            (HERE / "report").write_text(json.dumps(cases))
        return result


if __name__ == "__main__":
    sys.path[:] = [str(START) if Path(folder) == HERE else folder for folder in sys.path]
    sys.argv[0] = "python -m unittest"
    unittest.main(module=None, testRunner=Runner)
