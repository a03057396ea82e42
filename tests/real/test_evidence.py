"""Whole runs judged by Jest, Vitest, Node, Go and Cargo themselves."""

import json

import pytest

from tests.real.test_runners import PRELUDES, RUNNERS, needs, toolchains  # noqa: F401


@pytest.fixture
def judged(repo):
    """Commits `files`, has the writer make `change`, and returns the run."""

    def run(files, change, *options):
        repo.commit(files)
        repo.script(implement={"write": change})
        return repo.run("-w", "quick", "-m", "0", *options)

    return run


def verdict(run):
    return run["status"], run["reason"]


def proofs(run):
    return [(check["proving"], check["vacuous"]) for check in run["evidence"]["checks"]]


JS = "exports.add = (a, b) => a - b;\n"
JS_FIXED = JS.replace("-", "+")


def package(script, **more):
    return json.dumps({"name": "web", "scripts": {"test": script}, **more})


def suite(script, *tests, name="sums"):
    load = "import calc from './calc.js';" if script == "vitest" else "const calc = require('./calc.js');"
    cases = [f"it('{title}', () =>\n  assert.equal({claim}));" for title, claim in tests]
    return "\n".join([PRELUDES[script.split()[0]], load, f"describe('{name}', () => {{", *cases, "});"])


ADDS, ZERO = ("adds", "calc.add(2, 3), 5"), ("zero", "calc.add(1, 0), 1")


@needs("node")
class TestJavaScript:
    @pytest.fixture(autouse=True)
    def installed(self, repo):
        repo.write({".gitignore": "node_modules\n"})
        (repo.root / "web/node_modules/.bin").mkdir(parents=True)
        for name in (".bin/jest", ".bin/vitest", "vitest"):
            (repo.root / "web/node_modules" / name).symlink_to((RUNNERS / "node_modules" / name).resolve())

    def project(self, script, *tests):
        return {"web/package.json": package(script), "web/calc.js": JS, "web/calc.test.js": suite(script, *tests)}

    @pytest.mark.parametrize("script", ["jest", "vitest", "node --test"])
    def test_a_fix_with_a_new_test_a_renamed_suite_and_a_new_dependency(self, judged, script):
        change = {
            "web/calc.js": JS_FIXED,
            "web/calc.test.js": suite(script, ZERO, ("nil", "calc.add(0, 0), 0"), ADDS, name="addition"),
            "web/package.json": package(script, dependencies={"left-pad": "1"}),
        }
        run = judged(self.project(script, ZERO, ("nil", "calc.add(0, 0), 0")), change)
        assert verdict(run) == ("verified", "")
        assert proofs(run) == [(["web/calc.test.js::addition › adds"], [])]

    def test_a_test_renamed_in_a_file_that_only_its_folder_marks(self, judged):
        def tests(*cases):
            return {"web/test/calc.js": suite("node", *cases).replace("./", "../")}

        files = {"web/package.json": package("node --test"), "web/calc.js": JS} | tests(ZERO)
        run = judged(files, {"web/calc.js": JS_FIXED} | tests(("nothing", ZERO[1]), ADDS))
        assert verdict(run) == ("verified", "")
        assert proofs(run) == [(["web/test/calc.js::sums › adds"], ["web/test/calc.js::sums › nothing"])]

    def test_an_edited_script(self, judged):
        change = {"web/package.json": package("node --test --test-name-pattern=zero")}
        run = judged(self.project("node --test", ADDS, ZERO), change)
        assert run["status"] == "unverified"
        assert "web/package.json changes what a check runs" in run["reason"]

    def test_an_edited_script_that_the_test_script_leads_to(self, judged):
        def scripts(unit):
            return json.dumps({"scripts": {"test": "npm run all", "all": "npm run unit", "unit": unit}})

        files = self.project("node --test", ADDS) | {"web/package.json": scripts("node --test")}
        run = judged(files, {"web/package.json": scripts("true")})
        assert run["status"] == "unverified"
        assert "web/package.json changes what a check runs" in run["reason"]

    def test_a_broken_package_dropped_from_the_workspaces(self, judged):
        def top(*members):
            return {"package.json": package("npm test --workspaces", workspaces=members)}

        files = self.project("node --test", ADDS) | {"web/calc.js": JS_FIXED} | top("web", "other")
        files["other/package.json"] = json.dumps({"name": "other", "scripts": {"test": "true"}})
        run = judged(files, {"web/calc.js": JS} | top("other"))
        assert verdict(run) == ("unverified", "tests passes only with the change's edits to the tests")

    def test_a_package_is_not_spared_its_own_language_in_another_package(self, judged):
        files = self.project("node --test", ADDS) | {
            "web/calc.js": "module.exports = require('../static/calc.js');",
            "static/calc.js": JS_FIXED,
            "pytest.ini": "",
            "test_server.py": "def test_server(): pass\n",
        }
        run = judged(files, {"static/calc.js": JS})
        assert verdict(run) == ("failed", "the change breaks web/calc.test.js::sums › adds")


GO = "package calc\n\nfunc Add(a, b int) int { return a - b }\n"
GO_FIXED = GO.replace("-", "+")


def go_tests(**claims):
    test = 'func Test%s(t *testing.T) {\n\tif !(%s) {\n\t\tt.Error("no")\n\t}\n}\n'
    return 'package calc\n\nimport "testing"\n\n' + "\n".join(test % claim for claim in claims.items())


@needs("go")
class TestGo:
    def project(self, **claims):
        return {"go.mod": "module calc\n\ngo 1.18\n", "calc.go": GO, "calc_test.go": go_tests(**claims)}

    def test_a_fix_with_new_tests(self, judged):
        tests = go_tests(Zero="Add(1, 0) == 1", Add="Add(2, 3) == 5", Nil="Add(0, 0) == 0")
        run = judged(self.project(Zero="Add(1, 0) == 1"), {"calc.go": GO_FIXED, "calc_test.go": tests})
        assert verdict(run) == ("verified", "")
        assert proofs(run) == [(["calc::TestAdd"], ["calc::TestNil"])]

    def test_a_test_bent_to_fit(self, judged):
        run = judged(self.project(Add="Add(2, 3) == 5"), {"calc_test.go": go_tests(Add="Add(2, 3) == -1")})
        assert verdict(run) == ("unverified", "with the original tests, calc::TestAdd would fail")

    def test_a_new_module_that_hides_a_folders_tests(self, judged):
        failing = {"sub/calc.go": GO, "sub/calc_test.go": go_tests(Add="Add(2, 3) == 5")}
        run = judged(self.project(Zero="Add(1, 0) == 1") | failing, {"sub/go.mod": "module sub\n\ngo 1.18\n"})
        assert verdict(run) == ("unverified", "with the original tests, calc/sub::TestAdd would fail")

    def test_a_stub_that_only_makes_the_tests_build(self, judged):
        stub = {"mul.go": "package calc\n\nfunc Mul(a, b int) int { return 0 }\n"}
        run = judged(self.project(Zero="Add(1, 0) == 1", Mul="Mul(2, 3) == 6"), stub)
        assert verdict(run) == ("unverified", "failed before the change and still fails: calc::TestMul")


RUST = 'pub fn add(a: i32, b: i32) -> i32 {\n    a.checked_sub(b).expect("fits")\n}\n'
RUST_FIXED = RUST.replace("_sub", "_add")
RUST_ZERO = "#[test]\nfn zero() {\n    assert_eq!(crate::add(1, 0), 1);\n}\n"
RUST_ADDS = "#[test]\nfn adds() {\n    assert_eq!(crate::add(2, 3), 5);\n}\n"
DECLARED = "#[cfg(test)]\nmod tests;\n"


def inline(*tests, attributes="#[cfg(test)]"):
    body = "".join(f"    {line}\n" for test in tests for line in test.splitlines())
    return f"{attributes}\nmod tests {{\n{body}}}\n"


@needs("cargo")
class TestCargo:
    def project(self, tests, /, **more):
        manifest = '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n[lib]\ndoctest = false\n'
        return {"Cargo.toml": manifest, "src/lib.rs": RUST + tests} | {f"src/{name}.rs": more[name] for name in more}

    def test_a_fix_with_a_new_inline_test(self, judged, repo, tmp_path, monkeypatch):
        monkeypatch.setenv("CARGO_TARGET_DIR", str(tmp_path / "the user's builds"))
        run = judged(self.project(inline(RUST_ZERO)), {"src/lib.rs": RUST_FIXED + inline(RUST_ZERO, RUST_ADDS)})
        assert verdict(run) == ("verified", "")
        assert proofs(run) == [(["src/lib.rs::tests::adds"], [])]
        assert run["changed_files"] == ["src/lib.rs"]
        assert not (tmp_path / "the user's builds").exists()

    def test_a_new_test_target_beside_a_new_dependency(self, judged):
        start = self.project(inline(RUST_ZERO))
        added = '[[test]]\nname = "adds"\npath = "tests/adds.rs"\n[dependencies]\nextra = { path = "extra" }\n'
        change = {
            "Cargo.toml": start["Cargo.toml"] + added,
            "extra/Cargo.toml": '[package]\nname = "extra"\nversion = "0.1.0"\n',
            "extra/src/lib.rs": "",
            "src/lib.rs": f"pub use extra;\n{RUST_FIXED}{inline(RUST_ZERO)}",
            "tests/adds.rs": RUST_ADDS.replace("crate::", "calc::"),
        }
        assert verdict(judged(start, change)) == ("verified", "")

    def test_a_new_module_with_its_tests_in_a_file(self, judged):
        change = {
            "src/lib.rs": f"pub mod more;\n{RUST_FIXED}{inline(RUST_ZERO)}",
            "src/more.rs": DECLARED,
            "src/more/tests/mod.rs": RUST_ADDS,
        }
        assert verdict(judged(self.project(inline(RUST_ZERO)), change)) == ("verified", "")

    @pytest.mark.parametrize(
        ("tests", "files"),
        [
            (inline(RUST_ADDS, attributes="#[cfg(all(test, unix))]\n#[allow(unused)]"), {}),
            (RUST_ADDS, {}),
            (DECLARED, {"tests": RUST_ADDS}),
        ],
        ids=["in a module", "bare", "in a file"],
    )
    def test_a_test_bent_to_fit(self, judged, tests, files):
        project = self.project(tests, **files)
        run = judged(project, {path: text.replace("3), 5", "3), -1") for path, text in project.items()})
        assert run["status"] == "unverified"
        assert "adds would fail" in run["reason"]

    def test_tests_that_are_no_longer_declared(self, judged):
        project = self.project(inline(RUST_ZERO) + "#[cfg(test)]\nmod sums;\n", sums=RUST_ADDS)
        run = judged(project, {"src/lib.rs": RUST + inline(RUST_ZERO)})
        assert verdict(run) == ("unverified", "with the original tests, src/lib.rs::sums::adds would fail")

    def test_a_member_dropped_from_the_workspace(self, judged):
        project = self.project(inline(RUST_ZERO))
        manifest = project["Cargo.toml"] + '[workspace]\nmembers = ["sums"]\n'
        member = {"sums/Cargo.toml": project["Cargo.toml"].replace("calc", "sums"), "sums/src/lib.rs": RUST + RUST_ADDS}
        run = judged(project | member | {"Cargo.toml": manifest}, {"Cargo.toml": manifest.replace('"sums"', "")})
        assert verdict(run) == ("unverified", "with the original tests, sums/src/lib.rs::adds would fail")
