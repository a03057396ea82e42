import json
import time
import timeit

import pytest

from aicode.engines.checks.detect import detect
from tests.checks.test_execute import Tree

PYTEST = "python3 -m pytest"
FUNCTION = "def test_a(): pass\n"
CASE = "import unittest\nclass T(unittest.TestCase):\n    def test_a(self): pass\n"
MAKE = "test: build\n\t./run-tests\n"


def package(script, **more):
    return json.dumps({"scripts": {"test": script}, **more})


PROJECTS = {
    "nothing": ({"README.md": "", "Makefile": "test := 1\n", "pyproject.toml": ""}, []),
    "no manifest": ({"test_a.py": FUNCTION}, [("tests", "", PYTEST)]),
    "no manifest, in a folder": ({"api/tests/test_a.py": FUNCTION}, [("tests", "api", PYTEST)]),
    "configured, no tests yet": ({"pytest.ini": ""}, [("tests", "", PYTEST)]),
    "unittest": ({"tests/__init__.py": "", "tests/test_a.py": CASE}, [("tests", "", "python3 -m unittest")]),
    "unittest under pytest": ({"test_a.py": CASE, "tox.ini": "deps = pytest"}, [("tests", "", PYTEST)]),
    "uv": ({"test_a.py": FUNCTION, "uv.lock": 'name = "pytest"'}, [("tests", "", "uv run pytest")]),
    "uv and a venv": (
        {"test_a.py": FUNCTION, "uv.lock": 'name = "pytest"', ".venv/pyvenv.cfg": ""},
        [("tests", "", PYTEST)],
    ),
    "own runner": (
        {"pyproject.toml": "", "tests/runtests.py": "", "tests/a/tests.py": CASE, "tests/a/b/manage.py": "django"},
        [("tests", "", "PYTHONPATH=. python3 tests/runtests.py")],
    ),
    "django": ({"s/manage.py": "import django", "s/a/tests.py": ""}, [("tests", "s", "python3 manage.py test")]),
    "python monorepo": (
        {"pyproject.toml": "", "tests/test_a.py": FUNCTION, "a b/setup.py": "", "a b/test_b.py": FUNCTION},
        [("tests", "", f"{PYTEST} '--ignore=a b'"), ("a b", "a b", PYTEST)],
    ),
    "placeholder": ({"package.json": package('echo "Error: no test specified" && exit 1')}, []),
    "byte order mark": ({"package.json": "\ufeff" + package("jest"), "yarn.lock": ""}, [("tests", "", "yarn test")]),
    "malformed": (
        {"package.json": "{", "a/package.json": "[]", "b/package.json": package(7), "c/package.json": "[" * 9999},
        [],
    ),
    "root runs members": (
        {"package.json": package("npm test --workspaces", workspaces=["a"]), "a/package.json": package("jest")},
        [("tests", "", "npm test")],
    ),
    "members run alone": (
        {
            "package.json": '{"packageManager": "pnpm@10.0.0"}',
            "a/package.json": package("jest"),
            "b/package.json": package("vitest"),
        },
        [("a", "a", "pnpm test"), ("b", "b", "pnpm test")],
    ),
    "cargo workspace": (
        {"Cargo.toml": '[workspace]\nmembers = ["a"]\nexclude = ["b"]', "a/Cargo.toml": "", "b/Cargo.toml": "[["},
        [("tests", "", "cargo test --workspace"), ("b", "b", "cargo test")],
    ),
    "two in a folder": (
        {"go.mod": "", "tools/go.mod": "", "package.json": package("jest"), "Makefile": MAKE},
        [("node", "", "npm test"), ("go", "", "go test ./...")],
    ),
    "make": ({"Makefile": MAKE, "lib/Makefile": MAKE}, [("tests", "", "make test")]),
    "make beside a package": (
        {"Makefile": MAKE, "web/package.json": package("jest")},
        [("tests", "", "make test"), ("web", "web", "npm test")],
    ),
    "make that only delegates": (
        {"Makefile": "test:\n\tcd web && npm test\n", "web/package.json": package("jest")},
        [("tests", "web", "npm test")],
    ),
    "not the project's own": (
        {
            "examples/a/package.json": package("jest"),
            "tests/app/package.json": package("jest"),
            "docs/test_a.py": FUNCTION,
            "vendor/a/Cargo.toml": "",
            "a/testdata/go.mod": "",
            "a/testdata/a_test.go": "",
            "fixtures/Makefile": MAKE,
        },
        [],
    ),
}


@pytest.mark.parametrize(("files", "expected"), PROJECTS.values(), ids=PROJECTS)
def test_detects(files, expected):
    assert [(check.name, check.cwd, check.run) for check in detect(Tree(files).root, list(files))] == expected


@pytest.mark.parametrize(
    "files",
    [
        {"tests/test_a.py": CASE, "tests/unit/__init__.py": "", "tests/unit/test_b.py": CASE},
        {"tests/a/test_a.py": CASE, "tests/b/b_test.py": CASE},
        {"src/app/__init__.py": "", "src/app/test_a.py": CASE, "test_b.py": CASE},
        {"test_a.py": CASE, "test_b.py": FUNCTION},
        {"a/tests.py": FUNCTION + "def test_b(): pass\n"},
    ],
)
async def test_detected_commands_run_each_test_once(files):
    tree = Tree(files)
    results = [await tree.run(check.run, cwd=check.cwd) for check in detect(tree.root, list(files))]
    assert sum(len(result.having("passed")) for result in results) == 2


def test_plain_pytest_when_it_belongs_to_another_interpreter(home):
    (home / "bin/pytest").write_text("#!/opt/tools/bin/python\n")
    (home / "bin/pytest").chmod(0o755)
    assert detect(Tree({"test_a.py": FUNCTION}).root, ["test_a.py"])[0].run == "pytest"


def test_is_quick_on_a_large_repository(tmp_path):
    files = [f"tests/part{n // 10}/{'test_' if n % 4 == 0 else ''}file{n}.py" for n in range(7000)]
    assert len(detect(tmp_path, files)) == 1
    # timeit holds off the garbage collector, whose pauses grow with whatever the other tests left in memory.
    assert timeit.timeit(lambda: detect(tmp_path, files), timer=time.thread_time, number=1) < 0.2
