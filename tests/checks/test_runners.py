import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aicode.engines.checks.model import Check, Focus
from aicode.engines.checks.runners import for_run, recognise, selects, title
from tests.checks.test_execute import Tree

SCRIPTS = {
    "test": "cross-env TZ=UTC jest --ci",
    "test:unit": "vitest run",
    "plain": "node --import tsx --test test/*.js",
    "both": "tsc && jest",
    "followed": "jest",
    "postfollowed": "eslint .",
}
COMMANDS = {
    "pytest": [
        "pytest",
        "A=1 B='x y' .venv/bin/pytest -k 'a; b' tests/*.py",
        "python3.12 -X dev -u -m pytest",
        "uv run --frozen --with pytest-cov pytest",
        "poetry run python -m pytest",
        "python -m coverage run --branch -m pytest",
    ],
    "unittest": ["python -m unittest", "coverage run -m unittest discover"],
    "jest": ["npm test", "npm run test -- src", "yarn test src", "pnpm run test", "npx jest", "yarn jest"],
    "vitest": ["npm run test:unit", "pnpm test:unit", "pnpm exec vitest", "node node_modules/vitest/vitest.mjs"],
    "node": ["node --test", "npm run plain"],
    "go": ["go test -race ./..."],
    "cargo": ["cargo test --workspace", "cargo +nightly test"],
    None: [
        *("", "'", "make test", "docker run app pytest", "echo pytest", "A=x/pytest", "unittest", "node test.js"),
        *("pytest && ruff", "pytest | cat", "pytest > log", "pytest; true", "pytest\ntrue", "pytest # all"),
        *("pytest $(ls)", 'pytest "`ls`"', "pytest &", "pytest -p no:junitxml", "python script.py -m pytest"),
        *("uv run --with pytest python x.py", "uv run --directory=api pytest", "cargo test --no-run", "go vet"),
        *("npm run both", "npm run followed", "npm run absent", "npm test --workspaces", "pnpm -r test"),
    ],
}


@pytest.mark.parametrize(("runner", "commands"), COMMANDS.items())
def test_recognise(runner, commands):
    tree = Tree({"web/package.json": json.dumps({"scripts": SCRIPTS})})
    checks = [recognise(Check("tests", command, cwd="web"), tree.root) for command in commands]
    assert {check.run: check.runner for check in checks} == dict.fromkeys(commands, runner)
    assert all(selects(check) == bool(runner) for check in checks)


@pytest.mark.parametrize(
    ("test", "name"),
    [
        ("a/test_a.py::TestA::test_b[x::y/z]", "test_b"),
        ("a/test_a.py", "test_a.py"),
        ("a.test.ts::sums › a > b [1/2]::c ##2", "a > b [1/2]::c"),
        ("example.com/calc::TestAdd/small", "TestAdd"),
        ("src/lib.rs::tests::adds", "adds"),
        ("src/lib.rs::Calc::add (doc)", "add"),
    ],
)
def test_title(test, name):
    assert title(test) == name


FRAGMENTS = [
    *("\n", " ", '"', "::", ".", "/", "\x00", "[", "{", "}", "-k", "..", "x" * 300),
    *('<testsuite name="s">', "</testsuite>", '<testcase classname="a.b" name="', '"/>', '<?xml encoding="x"?>'),
    *('[["a", "passed"]]', '{"testResults": [', '{"name": "", "status": "failed"}', '{"name": "\\u0000\\ud800"', "]}"),
    *('{"Action": "run"}\n', '{"Action": "fail", "Test": "a"}\n', "FAIL\ta [build failed]\n", '{"reason": "a"'),
    *("running 1 test\n", "test a ... ok\n", "failures:\n", "    a\n", "test result: ok. 0 passed; 1 failed;\n"),
    *("   Doc-tests a\n", "test a - b (line 1) ... ok\n", "error: test failed\n"),
]
noise = st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=5), max_size=12).map("".join)


@pytest.mark.parametrize("command", ["true", *(commands[-1] for runner, commands in COMMANDS.items() if runner)])
@settings(max_examples=60)
@given(text=noise)
def test_runners_survive_any_report_output_and_focus(command, text):
    here = Path.cwd()
    (here / "package.json").write_text(json.dumps({"scripts": SCRIPTS}))
    runner = for_run(recognise(Check("tests", command, junit="out.xml"), here), here, here)
    assert runner.prepare(runner.select(Focus([text, f"{text}.py"], [text]), {}), {})
    runner.report_file.write_text(text)
    for line in text.split("\n"):
        runner.read(f"{line}\n")
    assert set((runner.report(1) or {}).values()) <= {"passed", "failed", "skipped"}


@given(noise)
def test_any_command_is_recognised_or_not(text):
    assert recognise(Check("tests", f"pytest {text}"), Path.cwd()).runner in ("pytest", None)
