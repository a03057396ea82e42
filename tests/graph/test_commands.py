import json
import signal
import subprocess
import sys

import pytest
from click.testing import CliRunner

from aicode.app.cli import aicode
from aicode.errors import UsageError
from tests.graph.conftest import SHOP
from tests.graph.folder import Folder
from tests.support.project import AICODE


@pytest.fixture
def project(repo, monkeypatch):
    """The shop, committed, with the user in one of its folders."""
    Folder(repo.root).write(SHOP)
    repo.commit()
    monkeypatch.chdir(repo.root / "shop")
    return repo


def graph(*arguments, **options):
    return (
        CliRunner()
        .invoke(aicode, ["graph", *arguments], catch_exceptions=False, standalone_mode=False, **options)
        .stdout
    )


def data(*arguments, **options):
    return json.loads(graph(*arguments, "--json", **options))


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("scan --workers 2 --update --no-report", "4"),
        ("search round -t FUNCTION -n 1", "round_cents"),
        ("locate fix currency conversion", "shop/money.py"),
        ("explain round_cents", "banks round halves"),
        ("callers round_cents", "Cart.total"),
        ("callers Cart.__init__", "checkout"),
        ("callees checkout", "Cart.total"),
        ("path test_checkout round_cents", "Cart.total"),
        ("impact money.py", "test_checkout"),
        ("stats", "Python"),
        ("hotspots --top 1", "round_cents"),
        ("god-nodes ..", "round_cents"),
        ("communities", "Cart"),
        ("report", "## God nodes"),
        ("export dot", "digraph"),
        ("snapshot first", "first"),
    ],
)
def test_every_command_answers_in_text_and_in_json(project, command, expected):
    assert expected in graph(*command.split())
    assert expected in json.dumps(data(*command.split()))


def test_the_documented_json_shapes(project):
    exported = json.loads(graph("export", "json"))
    total = {
        "id": "shop/cart.py::Cart.total",
        "kind": "method",
        "name": "Cart.total",
        "file": "shop/cart.py",
        "line": 8,
    }
    assert any(total.items() <= node.items() for node in exported["nodes"])
    assert {"source": total["id"], "target": "shop/money.py::round_cents", "kind": "calls"} in exported["edges"]
    assert [list(each) for each in data("locate", "currency")] == [["file", "score"]]


def test_a_query_sees_the_latest_edit(project):
    assert data("callers", "convert_currency") == []
    project.write({"new.py": "from shop import money\nmoney.convert_currency()"})
    assert [each["id"] for each in data("callers", "convert_currency")] == ["new.py"]


def test_impact_of_uncommitted_work_and_of_a_patch(project):
    project.write({"shop/money.py": project.read("shop/money.py").replace("2)", "3)")})
    for found in (data("impact"), data("impact", "--diff", "-", input=project.git("diff") + "\n")):
        assert [[node["name"] for node in found[key]] for key in ("changed", "tests")] == [
            ["round_cents"],
            ["test_checkout"],
        ]
    with pytest.raises(UsageError, match="'nope' is not a commit"):
        graph("impact", "--since", "nope")


def test_hotspots_weigh_complexity_by_commits(project):
    for number in range(4):
        project.commit({"busy.py": f"def busy(a):\n    return a or {number}"})
    assert [(each["node"]["name"], each["score"]) for each in data("hotspots")] == [("busy", 8), ("round_cents", 3)]


def test_snapshots_compare_over_time(project):
    graph("snapshot", "before")
    project.write({"shop/cart.py": project.read("shop/cart.py").replace("round_cents(sum(self.prices))", "1 or 2")})
    found = data("diff")
    assert found["removed_edges"] == [["shop/cart.py::Cart.total", "shop/money.py::round_cents", "calls"]]
    assert found["complexity"] == [["shop/cart.py::Cart.total", 1, 2]]
    with pytest.raises(UsageError, match="Did you mean 'before'"):
        graph("diff", "befor")
    with pytest.raises(UsageError, match="cannot name a snapshot"):
        graph("snapshot", "../escape")


def test_names_reach_the_terminal_as_text(project):
    project.write({"a.md": "# Title \x1b]0;owned\x07\x1b[2J"})
    assert "\x1b" not in graph("search", "Title", color=True).replace("\x1b[1m", "").replace("\x1b[0m", "")


def test_an_ambiguous_name_exits_2_with_the_candidates(project):
    project.write({"other.py": "def checkout(): ..."})
    assert "other.py::checkout" in project.aicode("graph", "callers", "checkout", code=2).stderr
    assert len(project.json("graph", "callers", "checkout", code=2)["candidates"]) == 2


def test_linked_worktrees_have_their_own_graphs(project, tmp_path):
    project.git("worktree", "add", "-q", str(linked := tmp_path / "linked"))
    (linked / "only.py").write_text("def only_here(): ...")
    assert len(data("search", "only_here", "-t", "function", "-p", str(linked))) == 1
    assert data("search", "only_here") == []


def test_watch_follows_edits_until_interrupted(project):
    command = [*AICODE, "graph", "watch", "--interval", "0.01", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as watcher:
        assert watcher.stderr.readline() == "Watching 4 files.\n"
        (project.root / "tests/test_cart.py").unlink()
        assert "1 removed" in watcher.stderr.readline()
        watcher.send_signal(signal.SIGINT)
        assert [scan["files"] for scan in json.load(watcher.stdout)] == [4, 3]


def imported_by(*arguments):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *AICODE[1:], *arguments], capture_output=True, text=True, check=True
    )
    return {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}


def test_a_query_loads_nothing_heavy_and_other_commands_load_no_graph(project):
    graph("scan")
    graph("scan")
    heavy = {"asyncio", "pydantic", "textual", "rich", "tree_sitter", "aicode.engines.runs.journal"}
    assert not heavy & imported_by("graph", "callers", "checkout")
    assert "aicode.context.code" not in imported_by("runs")
