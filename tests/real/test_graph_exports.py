"""Each export, read by the program that it is for."""

import json
import os
import shutil
import subprocess
from urllib.parse import unquote
from xml.etree import ElementTree

import networkx
import pytest

from aicode.context import exports
from aicode.context.exports.shape import Edge, Graph, Vertex
from tests.graph.folder import HOSTILE, Folder

DOT, CHROMIUM = shutil.which("dot"), shutil.which("chromium") or shutil.which("chromium-browser")
needs_chromium = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")


@pytest.fixture
def graph(tmp_path):
    folder = Folder(tmp_path / "project")
    with folder.graph:
        folder.scan({"a.md": f"# {HOSTILE}\n[x](b.py)", "b.py": "def f(): g()\ndef g(): ...", 'q"\\.py': ""})
        return folder.graph.whole()


@pytest.mark.skipif(not DOT, reason="Graphviz is not installed")
def test_graphviz_draws_every_name_as_it_is(graph):
    drawn = subprocess.run([DOT, "-Tsvg"], input=exports.render(graph, "dot").encode(), capture_output=True, check=True)
    texts = [element.text for element in ElementTree.fromstring(drawn.stdout).iterfind(".//{*}text")]
    assert sorted(texts) == sorted([*(node.name for node in graph.nodes), *(edge.kind for edge in graph.edges)])
    assert HOSTILE in texts
    assert not drawn.stderr


def test_networkx_reads_the_same_graph(graph):
    read = networkx.parse_graphml(exports.render(graph, "graphml"), force_multigraph=True)
    assert dict(read.nodes(data=True)) == {
        node.id: {"kind": node.kind, "name": node.name, **node.details} for node in graph.nodes
    }
    assert sorted(read.edges(data="kind")) == graph.edges


def in_chromium(graph, tmp_path, script):
    """What a script returns, run in the page with `type`, `click` and `names` to act as a user does."""
    driver = """<script>(async () => {
        const names = (id) => [...document.querySelectorAll(`#${id} .node`)].map((each) => each.firstChild.data);
        const type = (text) => { byId("search").value = text; byId("search").dispatchEvent(new Event("input")); };
        const click = (selector) => new Promise((done) => {
            addEventListener("hashchange", done, { once: true });
            document.querySelector(selector).click();
        });
        const result = await (async () => { SCRIPT })();
        document.body.textContent = `@@${encodeURIComponent(JSON.stringify(result))}@@`;
    })()</script>"""
    page = tmp_path / "graph.html"
    page.write_text(exports.render(graph, "html") + driver.replace("SCRIPT", script), "utf-8")
    quiet = "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update"
    flags = [*quiet.split(), "--host-resolver-rules=MAP * ~NOTFOUND", *["--no-sandbox"] * (os.geteuid() == 0)]
    command = [CHROMIUM, "--headless", *flags, f"--user-data-dir={tmp_path / 'profile'}", "--virtual-time-budget=9000"]
    dom = subprocess.run([*command, "--dump-dom", page.as_uri()], capture_output=True, text=True, check=True).stdout
    return json.loads(unquote(dom.split("@@")[1]))


@needs_chromium
def test_the_page_searches_and_walks_edges_and_runs_no_name(graph, tmp_path):
    script = """
        type("onerror");
        await click("#results .node");
        const first = names("centre");
        await click("#outgoing .node");
        return [first, names("centre"), names("outgoing"), document.images.length];
    """
    assert in_chromium(graph, tmp_path, script) == [[HOSTILE], ["b.py"], ["f", "g"], 0]


@needs_chromium
def test_the_page_draws_little_of_a_large_graph(tmp_path):
    nodes = [Vertex(str(number), "function", f"f{number}", "a.py", {}) for number in range(60_000)]
    graph = Graph("large", nodes, [Edge(node.id, "0", "calls") for node in nodes[1:]])
    script = """
        type("f59999");
        return [names("results"), byId("incoming-count").textContent, document.querySelectorAll(".node").length];
    """
    assert in_chromium(graph, tmp_path, script) == [["f59999"], "59999 incoming", 102]
