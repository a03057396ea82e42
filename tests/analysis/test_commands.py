import json
import sys

import pytest
from click.testing import CliRunner

from aicode.app.cli.analyze import cli
from aicode.context.analysis.project import Project, inside
from aicode.context.analysis.registry import ANALYSERS
from aicode.context.code.graph import CodeGraph
from aicode.errors import UsageError
from tests.analysis.fakes import GITHUB

WITH_PATHS = [name for name in ANALYSERS if name != "create_test_stub"]


def offline(name):
    return {"dry_run": True} if ANALYSERS[name].network else {}


@pytest.fixture
def analyze(folder, monkeypatch):
    monkeypatch.chdir(folder.root)
    return lambda *args: CliRunner().invoke(cli, args, standalone_mode=False, catch_exceptions=False)


def test_the_listing_and_the_options_come_from_the_registry(analyze):
    listing = json.loads(analyze("--json").stdout)
    assert [each["name"] for each in listing if each["network"]] == ["dependency_audit"]
    assert [each["name"] for each in listing if not each["read_only"]] == ["create_test_stub"]
    assert len(analyze().stdout.splitlines()) == 1 + len(listing) == 18
    for name, analyser in ANALYSERS.items():
        text = " ".join(analyze(name, "--help").stdout.split())
        assert all(each.help in text and each.type in (str, int, bool) for each in analyser.parameters)
    assert "Sends their names" in analyze("dependency-audit", "--help").stdout
    with pytest.raises(UsageError, match="Did you mean 'secrets_scan'"):
        analyze("secret_scan")


@pytest.mark.parametrize("name", WITH_PATHS)
def test_with_nothing_to_look_at_none_reports_clean(analyze, name):
    result = analyze(name, "--json", *["--dry-run"] * ANALYSERS[name].network)
    data = json.loads(result.stdout)
    assert (result.return_value, data["status"]) == (3, "not-looked")
    assert data["absent"]


@pytest.mark.parametrize("name", WITH_PATHS)
def test_no_path_leads_outside(folder, tmp_path, name):
    (folder.root / "door").symlink_to(tmp_path)
    for path in ("..", "door", str(tmp_path), "door/home"):
        with pytest.raises(UsageError, match="outside the project"):
            folder.analyse(name, path=path, **offline(name))


def test_paths_that_stay_inside(folder, tmp_path):
    folder.write({"a/b.py": ""})
    (folder.root / "link").symlink_to("a")
    (folder.root / "dangling").symlink_to(tmp_path / "new")
    assert inside(folder.root, "link/../link/b.py") == inside(folder.root, folder.root / "a/b.py")
    for path in ("dangling", "a\0", f"{folder.root} 2"):
        with pytest.raises(UsageError):
            inside(folder.root, path)


def test_a_link_to_a_file_outside_is_not_read(folder, tmp_path):
    (tmp_path / "other").write_text(f"eval(x) # {GITHUB}")
    for name in ("a.py", "Dockerfile", "junit.xml", "coverage.xml", ".env.example"):
        (folder.root / name).symlink_to(tmp_path / "other")
    for name in (
        "injection_scan",
        "dockerfile_analysis",
        "parse_tests",
        "test_coverage_analysis",
        "env_config_analysis",
    ):
        report = folder.analyse(name)
        assert (report.findings, report.status) == ([], "not-looked")
        assert set(report.not_looked_at.values()) == {"a link that leads outside the project"}
    assert not folder.analyse("secrets_scan").findings


def test_exit_codes_and_output(analyze, folder, monkeypatch):
    folder.write({"src/ok.py": "x = 1\n", "src/low.py": "eval(x)\n", "bad\x1b[2J.txt": GITHUB, "lib/a.rb": ""})
    found = analyze("secrets_scan")
    assert found.return_value == 1
    assert found.stdout == "high   bad\\x1b[2J.txt:1 GitHub token (ghp_***, 40 characters). [github-token]\n"
    assert found.stderr == "1 finding (1 high) in 4 files.\n"
    partly = analyze("injection_scan")
    assert partly.return_value == 3
    assert "Could not look at lib/a.rb" in partly.stdout
    monkeypatch.chdir("src")
    assert analyze("injection_scan", ".").return_value == 0
    assert analyze("injection_scan", "low.py", "--fail-on", "low").return_value == 1
    data = json.loads(analyze("secrets_scan", ".", "--json", "-n", "1").stdout)
    assert (data["status"], data["looked_at"], data["totals"]["looked_at"]) == ("clean", ["src/low.py"], 2)


@pytest.mark.parametrize("is_repository", [True, False])
def test_ignored_files_are_left_out(folder, is_repository):
    folder.write(dict.fromkeys([".env", "a.txt", "old/b.txt", "node_modules/c.js"], GITHUB))
    folder.write({".gitignore": ".env\n", ".aicodeignore": "old/\n"})
    folder.git("add", "old")
    if not is_repository:
        (folder.root / ".git").rename(folder.root.parent / "moved")
    assert folder.found("secrets_scan") == [("a.txt", 1, "github-token")]


def test_without_the_extra_it_says_how_to_install_it(folder, monkeypatch):
    monkeypatch.setitem(sys.modules, "ast_grep_py", None)
    report = folder.analyse("injection_scan", {"a.py": "x = 1\n"})
    assert report.status == "not-looked"
    assert "[analysis]" in report.not_looked_at["."]
    assert folder.analyse("deploy_checklist").facts["checklist"]["injection_scan"].startswith("unknown")


def test_a_lent_graph_is_refreshed_and_left_open(folder):
    with CodeGraph(folder.root) as graph:
        folder.write({"a.py": "def f(): pass\n"})
        with Project(folder.root, graph) as project:
            assert ANALYSERS["code_summary"].run(project).facts["outline"] == ["1 function f"]
        assert graph.find("f").line == 1


def test_no_analyser_shows_a_secret_or_runs_the_code(folder):
    code = f'open("ran", "w")\ndef f(x):\n    """{GITHUB}"""\n'
    code += f'    if x == "{GITHUB}":  # TODO {GITHUB}\n        eval(x["{GITHUB}"].y)\n'
    folder.write(
        {"setup.py": code, "compose.yml": f"services: {GITHUB}", "Dockerfile": f"{GITHUB} x\nENV TOKEN={GITHUB}"}
    )
    folder.write({".env": f"TOKEN={GITHUB}", "requirements.txt": f"git+https://{GITHUB}@a.b/c"})
    folder.write({"junit.xml": f'<testcase name="{GITHUB}" time="1"><failure message="{GITHUB}"/></testcase>'})
    reports = [folder.analyse(name, **offline(name)) for name in WITH_PATHS]
    reports += [folder.analyse("find_patterns", pattern="$A"), folder.analyse("create_test_stub", symbol="f")]
    assert GITHUB[4:12].lower() not in json.dumps([each.as_data() for each in reports]).lower()
    assert not (folder.root / "ran").exists()
