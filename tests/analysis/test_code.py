import pytest

from aicode.errors import UsageError

BRANCHY = "def busy(x):\n" + "".join(f"    if x == {n}: return {n}\n" for n in range(11)) + "\ndef calm(): busy(1)\n"


def test_complexity_is_of_the_projects_own_code(folder):
    files = dict.fromkeys(["a.py", "tests/test_a.py", "vendor/b.py"], BRANCHY)
    report = folder.analyse("code_complexity", files)
    assert [(each.file, each.message) for each in report.findings] == [("a.py", "busy has complexity 12, in 12 lines.")]
    assert folder.found("code_complexity", threshold=12) == []
    assert folder.found("code_complexity", path="vendor") == [("vendor/b.py", 1, "complex-function")]
    assert set(folder.analyse("code_complexity", {"c.js": "function ((", "d.rb": ""}).not_looked_at) == {"c.js", "d.rb"}


def test_a_file_that_the_graph_ignores_is_not_called_clean(folder):
    report = folder.analyse("code_complexity", {"a.py": BRANCHY, ".graphifyignore": "a.py"})
    assert (report.status, report.not_looked_at) == ("not-looked", {"a.py": "the code graph ignores it"})


def test_summary(folder):
    facts = folder.analyse("code_summary", {"a.py": "import flask\n" + BRANCHY, "b.go": "package b\n"}).facts
    assert facts["files"] == {"Python": 1, "Go": 1}
    assert (facts["frameworks"], facts["most_used"]) == (["Flask"], {"a.py::busy": 1})


def test_only_imports_that_run_at_once_make_a_cycle(folder):
    files = {
        "a.py": "import os\nimport b ⇐ import-cycle",
        "b.py": "import c",
        "c.py": "import a\nimport d",
        "d.py": "if TYPE_CHECKING:\n    import c\ndef f():\n    import c",
        "pkg/__init__.py": "from pkg.m import f",
        "pkg/m.py": "import pkg\ndef f(): pass",
        "x.ts": "import { y } from './y'\nexport class X {}\ny()",
        "y.ts": "import { X } from './x'\nexport function y(x?: X) {}",
        "p.ts": "import { Q } from './q' ⇐ import-cycle\nexport class P extends Q {}",
        "q.ts": "import { P } from './p'\nexport class Q {}\nnew P()",
        "pyproject.toml": '[project]\ndependencies = ["click>=8", "httpx[socks]"]',
    }
    folder.assert_marked("analyze_deps", files)
    assert folder.analyse("analyze_deps").facts["declared"] == {"pyproject.toml": "click, httpx"}
    report = folder.analyse("analyze_deps", path="b.py")
    assert report.facts == {"imports": ["c.py"], "imported_by": ["a.py"]}
    assert report.findings[0].message == "b.py → c.py → a.py → b.py"


def test_built_in_patterns(folder):
    python = """\
def f(a=[], b=()): ⇐ mutable-default
    breakpoint() ⇐ debugger
    try: "breakpoint() TODO"
    except: log() ⇐ bare-except
    try: g()  # TODO: more ⇐ todo
    except Exception: pass ⇐ swallowed-error
    try: g()
    except: raise
"""
    script = "it.only('a', () => {}) ⇐ focused-test\ntry { f() } catch {} ⇐ swallowed-error\ndebugger ⇐ debugger"
    folder.assert_marked("find_patterns", {"a.py": python, "a.tsx": script, "a.rs": "// FIXME ⇐ todo"})


def test_a_pattern_matches_syntax(folder):
    files = {"a.py": "# show(1)\nshow( ⇐ match\n  1)\nshow(1, 2)", "a.js": "'show(1)'; show(x) ⇐ match"}
    files["a.go"] = "package a\nfunc f() {\n\tshow(1) ⇐ match\n\tfmt.Println(1)\n}"
    files["a.c"] = "void f() {\n\tint x = show(1); ⇐ match\n}"
    files["A.java"] = "class A { void f() {\n\tshow(1); ⇐ match\n} }"
    folder.assert_marked("find_patterns", files, pattern="show($A)")
    assert folder.found("find_patterns", pattern="fmt.Println($A)") == [("a.go", 4, "match")]
    with pytest.raises(UsageError, match="not one whole"):
        folder.analyse("find_patterns", pattern="show(((")
