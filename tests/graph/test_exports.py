import json
import re
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt
from ruamel.yaml import YAML

from aicode.context import exports
from aicode.context.exports.shape import Edge, Graph, Vertex
from aicode.errors import UsageError
from tests.graph.folder import HOSTILE

GRAPH = Graph(
    "notes",
    [
        Vertex("1", "mistake", HOSTILE, "../up", {"doc": HOSTILE, "uses": 3}),
        Vertex("2", "pattern", "Same", "all", {}),
        Vertex("3", "pattern", "same", "all", {}),
    ],
    [Edge("1", "2", "fixed_by"), Edge("1", "3", "related_to")],
)


def test_markdown_shows_names_as_text():
    tokens = [
        child for token in MarkdownIt().parse(exports.render(GRAPH, "markdown")) for child in token.children or ()
    ]
    assert {token.type for token in tokens} == {"text"}
    assert f"{HOSTILE} (mistake): {HOSTILE}" in [token.content for token in tokens]


def test_graphml_stays_well_formed_whatever_a_name_holds():
    graph = Graph("", [Vertex("\0\uffff", "file", HOSTILE, "", {"doc": "\x1b\ud800"})], [])
    assert HOSTILE in ElementTree.fromstring(exports.render(graph, "graphml").encode()).itertext()


def test_a_vault_has_typed_folders_front_matter_working_links_and_colours(tmp_path):
    exports.write(GRAPH, "obsidian", vault := tmp_path / "vault")
    (note,) = (vault / "mistake").iterdir()
    text = note.read_text()
    assert YAML(typ="safe").load(text.split("---\n")[1]) == {
        "id": "1",
        "kind": "mistake",
        "name": HOSTILE,
        "doc": HOSTILE,
        "uses": 3,
    }
    links = re.findall(r"\[\[(.*?)\]\]", text)
    assert links == ["pattern/Same", "pattern/same (2)"]
    assert all((vault / f"{link}.md").is_file() for link in links)
    groups = json.loads((vault / ".obsidian/graph.json").read_text())["colorGroups"]
    assert [group["query"] for group in groups] == ['path:"mistake/"', 'path:"pattern/"']


def test_exporting_again_keeps_the_users_notes_and_drops_stale_ones(tmp_path):
    exports.write(GRAPH, "obsidian", vault := tmp_path / "vault")
    (vault / "pattern/mine.md").write_text("mine")
    exports.write(Graph("notes", GRAPH.nodes[1:2], []), "obsidian", vault)
    assert sorted(file.name for file in vault.glob("*/*.md")) == ["Same.md", "mine.md"]
    with pytest.raises(UsageError, match="not a vault that aicode wrote"):
        exports.write(GRAPH, "obsidian", vault / "pattern")
