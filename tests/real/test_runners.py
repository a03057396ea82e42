"""Jest, Vitest, Node, Go and Cargo themselves, as install-runners.sh has laid them out."""

import json
import os
from pathlib import Path

import pytest

from aicode.engines.checks.model import Check, Focus
from aicode.engines.checks.runners import recognise
from aicode.engines.checks.telling import signature
from tests.checks.test_execute import Tree

RUNNERS = Path(os.environ.get("AICODE_RIG", ".rig"), "runners").absolute()


def needs(program):
    return pytest.mark.skipif(not (RUNNERS / "bin" / program).exists(), reason=f"{program} is not in {RUNNERS}/bin")


@pytest.fixture(autouse=True)
def toolchains(home, monkeypatch, tmp_path_factory):
    monkeypatch.setenv("PATH", f"{RUNNERS / 'bin'}:{os.environ['PATH']}")
    monkeypatch.setenv("GOCACHE", str(tmp_path_factory.getbasetemp() / "go-cache"))
    offline = {"GOPROXY": "off", "CARGO_NET_OFFLINE": "true", "npm_config_offline": "true", "CGO_ENABLED": "0"}
    for name, value in (offline | {"npm_config_update_notifier": "false"}).items():
        monkeypatch.setenv(name, value)


PRELUDES = {
    "jest": "const assert = require('node:assert');",
    "vitest": "import assert from 'node:assert'; import {describe, it, afterAll} from 'vitest';",
    "node": "const assert = require('node:assert'); const {describe, it} = require('node:test');",
}
JS_FILES = {
    "a.test.js": """
        describe('sums', () => {
          it('twice', () => {});
          it('twice', () => assert.strictEqual(3, 5));
          it.skip('later', () => {});
        });
        it('alone', () => {});
        """,
    "b c.test.js": "it('other', () => {});",
    "broken.test.js": "throw new Error('does not load');",
}
JS_IDS = {
    "web/a.test.js::sums › twice": "passed",
    "web/a.test.js::sums › twice ##2": "failed",
    "web/a.test.js::sums › later": "skipped",
    "web/a.test.js::alone": "passed",
    "web/b c.test.js::other": "passed",
    "web/broken.test.js": "failed",
}


def javascript(script, files=JS_FILES, **manifest):
    prelude = PRELUDES[script.split()[0]]
    tree = Tree({f"web/{name}": prelude + text for name, text in files.items()})
    tree.write({"web/package.json": json.dumps({"name": "web", "scripts": {"test": script}, **manifest})})
    (tree.root / "web/node_modules").mkdir()
    for name in (".bin", "vitest"):
        (tree.root / "web/node_modules" / name).symlink_to(RUNNERS / "node_modules" / name)
    return tree


@needs("node")
class TestJavaScript:
    @pytest.mark.parametrize(
        ("command", "script"),
        [
            ("npm test", "jest --bail -i --watchAll"),
            ("yarn test", "jest"),
            ("pnpm test", "vitest"),
            ("npx vitest run --bail 1 --reporter=dot", "vitest"),
            ("npm run test", "node --test *.test.js"),
            ("node --test --test-reporter=tap", "node"),
        ],
    )
    async def test_reports_every_test(self, command, script):
        result = await javascript(script).run(command, cwd="web")
        assert (result.outcome, result.tests) == ("failed", JS_IDS)
        assert "does not load" in result.telling

    @pytest.mark.parametrize("script", ["jest", "vitest --no-color", "node --test"])
    async def test_focus(self, script):
        result = await javascript(script).run("npm test", Focus(["web/b c.test.js", "web/gone.test.js"]), cwd="web")
        assert (result.outcome, result.tests, result.whole) == ("passed", {"web/b c.test.js::other": "passed"}, False)

    @pytest.mark.parametrize(
        ("script", "outcome", "whole"),
        [
            ("jest other", "no_tests", False),
            ("vitest run other", "passed", True),
            ("node --test other*", "passed", True),
        ],
    )
    async def test_focus_never_adds_to_the_users_choice(self, script, outcome, whole):
        tree = javascript(script, JS_FILES | {"other.test.js": "it('other', () => {});"})
        result = await tree.run("npm test", Focus(["web/a.test.js"]), cwd="web")
        assert (result.outcome, result.whole) == (outcome, whole)

    @pytest.mark.parametrize("script", ["jest -i", "node --test"])
    async def test_exiting_early_is_no_pass(self, script):
        tree = javascript(script, {"a.test.js": "process.exit(0); it('never', () => {});"})
        assert (await tree.run("npm test", cwd="web")).outcome == "no_tests"

    @pytest.mark.parametrize("script", ["jest", "vitest", "node --test"])
    async def test_signature(self, script):
        async def failing(value, before=""):
            tree = javascript(script, {"a.test.js": f"{before}\nit('a', () => assert.strictEqual({value}, 5));"})
            return signature(await tree.run("npm test", cwd="web"))

        assert await failing("3") == await failing("1 + 2", "\n\n") != await failing("4")

    async def test_an_unhandled_error_is_a_failure_of_its_own(self):
        source = "it('a', async () => { Promise.reject(new Error('lost')); await new Promise(setImmediate); });"
        result = await javascript("vitest", {"a.test.js": source}).run("npm test", cwd="web")
        assert result.tests == {"web/a.test.js::a": "passed", "(unhandled errors)": "failed"}

    async def test_coverage_threshold_binds_only_the_whole_suite(self):
        files = {"a.test.js": "it('a', () => { require('./calc'); });", "calc.js": "exports.f = () => 1;"}
        tree = javascript("jest --coverage", files, jest={"coverageThreshold": {"global": {"functions": 100}}})
        assert (await tree.run("npm test", cwd="web")).having("failed") == {"(coverage threshold)"}
        assert (await tree.run("npm test", Focus(["web/a.test.js"]), cwd="web")).outcome == "passed"

    async def test_a_script_that_no_longer_calls_its_runner_is_no_pass(self):
        tree = javascript("jest")
        check = recognise(Check("tests", "npm test", "web"), tree.root)
        tree.write({"web/package.json": '{"scripts": {"test": "true"}}'})
        assert (await tree.execute(check)).outcome == "no_tests"

    @pytest.mark.parametrize("scripts", [{}, {"test": "jest"}])
    @pytest.mark.parametrize("manager", ["npm", "pnpm", "yarn"])
    async def test_missing_script_or_runner_cannot_start(self, manager, scripts):
        result = await Tree({"package.json": json.dumps({"scripts": scripts})}).run(f"{manager} run test")
        assert result.outcome == "cannot_start"


def go_test(package, body):
    return f'package {package}\nimport "testing"\n{body}\n'


GO = {
    "go.mod": "module example.com/m\ngo 1.19\n",
    "a/a_test.go": go_test(
        "a",
        """
func TestBad(t *testing.T) { t.Run("part", func(t *testing.T) { t.Errorf("got %d", 3) }) }
func TestGood(t *testing.T) {}
func TestLater(t *testing.T) { t.Skip() }""",
    ),
    "b/b_test.go": go_test("b", "func TestOther(t *testing.T) {}"),
    "untested/c.go": "package c\n",
}


@needs("go")
class TestGo:
    async def test_reports_every_test(self):
        tree = Tree(GO | {"d/d_test.go": go_test("d", "func TestD(t *testing.T) { missing() }")})
        result = await tree.run("go test -failfast ./...")
        assert result.tests == {
            "example.com/m/a::TestBad": "failed",
            "example.com/m/a::TestBad/part": "failed",
            "example.com/m/a::TestGood": "passed",
            "example.com/m/a::TestLater": "skipped",
            "example.com/m/b::TestOther": "passed",
            "example.com/m/d": "failed",
        }
        assert "got 3" in result.telling
        assert "undefined: missing" in result.telling
        assert '"Action"' not in tree.output

    async def test_focus(self):
        focus = Focus(["b/b_test.go", "gone_test.go"], ["example.com/m/a::TestGood", "example.com/m/x::TestGone/a"])
        result = await Tree(GO).run("go test ./...", focus)
        assert (set(result.tests), result.whole) == ({"example.com/m/a::TestGood", "example.com/m/b::TestOther"}, False)

    async def test_a_panic_cuts_the_run_short(self):
        source = go_test("b", 'func TestA(t *testing.T) { panic("boom") }\nfunc TestB(t *testing.T) {}')
        result = await Tree(GO | {"b/b_test.go": source}).run("go test ./b")
        assert (result.outcome, result.tests) == ("failed", None)
        assert "boom" in result.telling

    async def test_no_tests(self):
        assert (await Tree(GO).run("go test ./untested")).outcome == "no_tests"


CRATES = {
    "Cargo.toml": '[workspace]\nmembers = ["a", "b"]\nresolver = "2"\n',
    "a/Cargo.toml": '[package]\nname = "a"\nversion = "0.1.0"\nedition = "2021"\n',
    "b/Cargo.toml": '[package]\nname = "b"\nversion = "0.1.0"\nedition = "2021"\n',
    "a/src/lib.rs": """
        /// ```
        /// a::add();
        /// ```
        /// ```should_panic
        /// a::add();
        /// ```
        pub fn add() {}
        #[cfg(test)]
        mod tests {
            #[test] fn bad() { println!("test fake ... ok"); assert_eq!(3, 5); }
            #[test] #[should_panic] fn panics() { panic!() }
            #[test] #[ignore = "slow"] fn later() {}
        }
        """,
    "a/tests/it.rs": "#[test] fn same() {}",
    "b/src/lib.rs": "",
    "b/tests/it.rs": "#[test] fn same() { panic!() }",
}


@needs("cargo")
class TestCargo:
    async def test_reports_every_test_and_selects_by_name(self):
        tree = Tree(CRATES)
        result = await tree.run("cargo test -q --workspace")
        assert result.tests == {
            "a/src/lib.rs::tests::bad": "failed",
            "a/src/lib.rs::tests::panics": "passed",
            "a/src/lib.rs::tests::later": "skipped",
            "a/src/lib.rs::add (doc)": "passed",
            "a/src/lib.rs::add (doc) ##2": "failed",
            "a/tests/it.rs::same": "passed",
            "b/tests/it.rs::same": "failed",
        }
        assert "left: 3" in result.telling
        assert '"reason"' not in tree.output

        result = await tree.run("cargo test --workspace", Focus(tests=["a/src/lib.rs::tests::panics", "x.rs::gone"]))
        assert (result.tests, result.whole) == ({"a/src/lib.rs::tests::panics": "passed"}, False)

        result = await tree.run("cargo test -- --nocapture", Focus(["b/src/lib.rs"]), cwd="b")
        assert (result.tests, result.whole) == ({"b/tests/it.rs::same": "failed"}, True)

    @pytest.mark.parametrize(
        ("body", "outcome", "said"),
        [
            ("missing()", "failed", "cannot find function"),
            ("std::process::abort()", "failed", "SIGABRT"),
            ("std::process::exit(0)", "no_tests", "without a finished report"),
        ],
    )
    async def test_runs_that_do_not_finish(self, body, outcome, said):
        result = await Tree(CRATES | {"b/tests/it.rs": f"#[test] fn a() {{ {body} }}"}).run("cargo test -p b")
        assert (result.outcome, result.tests) == (outcome, None)
        assert said in result.telling
