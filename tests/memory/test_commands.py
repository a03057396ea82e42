import json
import sqlite3
import stat
import time
from contextlib import closing

import networkx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aicode.config.paths import data_folder
from tests.support.project import Project


def on_disk():
    return b"".join(path.read_bytes() for path in data_folder().glob("memory.db*"))


def archive(*nodes, **more):
    return json.dumps({"format": "aicode-memory", "version": 1, "nodes": nodes, **more})


def test_add_link_edit_and_show(cli, repo, monkeypatch):
    repo.write({"src/tax.py": ""})
    monkeypatch.chdir(repo.root / "src")
    first, second = cli.add("VAT is 19%", "-t", "Decision", "-f", "tax.py"), cli.add("Rates change yearly")
    assert cli.add("VAT is 19%", "-t", "decision") == first
    assert cli("link", first[:6], second, "-t", "depends_on")["changed"]
    cli("edit", first, "VAT is 20%")
    shown = cli("show", first)
    assert (shown["text"], shown["files"]) == ("VAT is 20%", ["src/tax.py"])
    assert [version["text"] for version in shown["versions"]] == ["VAT is 19%"]
    assert [link["type"] for link in shown["links"]] == ["depends_on", "references"]
    assert "← depends_on" in cli.text("show", second)
    assert (cli.texts("19"), cli.texts("20")) == ([], ["VAT is 20%"])
    assert cli("link", first, second, "-t", "depends_on", "--remove")["changed"]
    assert cli("stats")["by_edge"] == {"references": 1}
    assert stat.S_IMODE((data_folder() / "memory.db").stat().st_mode) == 0o600


def test_search_filters_and_says_how_it_searched(cli):
    old = {"id": "old", "type": "mistake", "text": "cache of 2020", "created": time.mktime((2020, 5, 5, 12, *[0] * 5))}
    cli("import", "-", stdin=archive(old))
    cli.add("cache everywhere", "--scope", "global")
    cli.add("the cacheKey here", "-t", "pattern")
    assert [hit["found_by"] for hit in cli("search", "caching")] == [["keyword"]] * 3
    assert "By keyword only" in cli.last.stderr
    assert cli.texts("cache", "-t", "pattern") == ["the cacheKey here"]
    assert cli.texts("cache", "--scope", "global") == ["cache everywhere"]
    assert cli.texts("cache", "--since", "2020-05-05", "--until", "2020-05-05") == ["cache of 2020"]
    assert cli.texts("--since", "1d") == ["the cacheKey here", "cache everywhere"]
    assert "not on this machine" in cli.refusal("search", "cache", "--semantic")


@settings(max_examples=15)
@given(text=st.text(st.sampled_from("a'\"*:^-(\x1b\0\ud800 \n東京"), max_size=12))
def test_any_text_can_be_searched_for(cli, text):
    cli.add("plain words")
    assert cli.texts("--keyword", f"plain {text}") == ["plain words"]


def test_projects_see_nothing_of_one_another(cli, tmp_path, monkeypatch):
    private, shared = cli.add("secret plan"), cli.add("shared plan", "--scope", "global")
    cli("link", shared, private)
    monkeypatch.chdir(Project(tmp_path / "other", tmp_path / "stage").root)
    assert cli.texts("plan") == ["shared plan"]
    assert cli("show", shared)["links"] == []
    assert "No memory here" in cli.refusal("show", private) + cli.refusal("forget", private)
    assert private not in cli.text("export")
    assert (cli("stats")["nodes"], cli("stats")["edges"]) == (1, 0)
    monkeypatch.chdir(tmp_path)
    assert cli("add", "from nowhere")["scope"] == "global"


def test_forget_leaves_the_text_in_no_file(cli):
    cli("import", "-", stdin=archive(*({"id": f"n{n}", "type": "task", "text": f"filler {n}"} for n in range(300))))
    with closing(sqlite3.connect(data_folder() / "memory.db")) as other:  # so that the log is not simply deleted
        other.execute("SELECT * FROM clock").fetchall()
        doomed = cli.add("xylograph " * 900)
        cli("edit", doomed, "zugzwang")
        assert b"xylograph" in on_disk()
        assert cli("forget", doomed) == {"forgotten": 1}
        assert b"xylograph" not in on_disk()
        assert b"zugzwang" not in on_disk()
    assert cli.texts("filler 77")[0] == "filler 77"


def test_forgetting_a_project_keeps_the_global_memories(cli):
    cli.add("zugzwang")
    cli.add("kept", "--scope", "global")
    assert "--force" in cli.refusal("forget", "--project")
    cli("forget", "--project", "--force")
    assert cli.texts() == ["kept"]
    assert b"zugzwang" not in on_disk()


def test_prune_by_age_disuse_and_duplicates(cli):
    def node(name, text, age, **more):
        return {"id": name, "type": "pattern", "text": text, "updated": time.time() - age * 86400, **more}

    nodes = [node("old", "a", 400), node("idle", "b", 100), node("busy", "c", 100, used=time.time())]
    nodes += [
        node("twin", "Same  text.", 0),
        node("heir", "Same text", 0, uses=3),
        node("all", "d", 400, scope="global"),
    ]
    cli("import", "-", stdin=archive(*nodes, edges=[{"source": "busy", "type": "related_to", "target": "twin"}]))
    assert "All your projects now see its 1 global node" in cli.last.stderr
    rules = "prune", "--older-than", "1y", "--unused-for", "90d", "--duplicates"
    planned = cli(*rules, "--dry-run")["pruned"]
    assert {each["id"]: each["why"] for each in planned} == {"old": "old", "idle": "unused", "twin": "duplicate"}
    assert cli("stats")["nodes"] == 6
    assert cli(*rules)["pruned"] == planned
    assert [link["node"]["id"] for link in cli("show", "busy")["links"]] == ["heir"]
    assert cli("stats")["nodes"] == 3


def test_export_and_import_lose_nothing(cli, repo, tmp_path, monkeypatch):
    repo.write({"a.py": ""})
    first, second = cli.add("first\n\ttabbed 東京 😀", "-f", "a.py"), cli.add("second", "--scope", "global")
    cli("link", first, second)
    cli("edit", first, "changed", "-t", "decision")
    exported = cli.text("export")
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "elsewhere"))
    assert cli("import", "-", stdin="\ufeff" + exported.replace("\n", "\r\n")) == {"nodes": 3, "edges": 2, "known": 0}
    assert cli.text("export") == exported
    cli("edit", first, "newer")
    assert cli("import", "-", stdin=exported) == {"nodes": 0, "edges": 0, "known": 3}
    assert [version["text"] for version in cli("show", first)["versions"]] == ["first\n\ttabbed 東京 😀", "changed"]


GOOD = {"id": "a", "type": "task", "text": "x"}


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("", "not what"),
        (archive(GOOD, GOOD | {"id": "b", "type": "odd"}), "nodes[1].type"),
        (archive(GOOD, GOOD), "same id"),
        (archive(GOOD | {"created": 1e300}), "impossible date"),
        (archive(GOOD, edges=[{"source": "a", "type": "fixed_by", "target": "b"}]), "missing end"),
    ],
)
def test_a_bad_import_changes_nothing(cli, text, why):
    assert why in cli.refusal("import", "-", stdin=text)
    assert cli.texts() == []


def test_the_graph_exporters(cli, tmp_path):
    cli("link", cli.add("<b>one</b> [[x]]", "-t", "mistake"), cli.add("two", "-t", "pattern"), "-t", "fixed_by")
    graph = networkx.parse_graphml(cli.text("export", "graphml"))
    assert [kind for _, _, kind in graph.edges(data="kind")] == ["fixed_by"]
    cli("export", "obsidian", "-o", tmp_path / "vault")
    [note] = (tmp_path / "vault/mistake").iterdir()
    assert "[[pattern/two]]" in note.read_text()
    assert "[[x]]" not in note.read_text()
    assert "<b>one" not in cli.text("export", "html")


def test_bad_input_is_refused_with_its_cause(cli, tmp_path):
    assert "some text" in cli.refusal("add", " \x1b[0m")
    assert "at most" in cli.refusal("add", "-", stdin="x " * 60_000)
    assert "not a file of this project" in cli.refusal("add", "x", "-f", tmp_path)
    assert "itself" in cli.refusal("link", one := cli.add("x"), one)
    (data_folder() / "memory.db").write_text("not a database" * 100)
    assert "damaged" in cli.refusal("stats")
    (data_folder() / "memory.db").unlink()
    (data_folder() / "memory.db").mkdir()
    assert "Cannot use" in cli.refusal("stats")


def test_locate_by_meaning_falls_back_to_keywords_and_says_so(cli, repo):
    repo.write({"tax.py": "def vat():\n    pass\n"})
    done = repo.aicode("graph", "locate", "--semantic", "vat", "--json")
    assert [(each["file"], each["found_by"]) for each in json.loads(done.stdout)] == [("tax.py", ["keyword"])]
    assert "By keyword only" in done.stderr
