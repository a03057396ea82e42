"""A folder of source files, with its graph."""

import tempfile
from pathlib import Path
from textwrap import dedent

from aicode.context.code.graph import CodeGraph

HOSTILE = '</script><img src=x onerror="document.title=1">"]; a -> b [[c]] `d` *e* &amp; \\'


class Folder:
    def __init__(self, root):
        root.mkdir(exist_ok=True)
        self.root, self.graph = root, CodeGraph(root)

    def write(self, files):
        """None deletes a file."""
        for name, content in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if content is None:
                path.unlink()
            else:
                path.write_bytes(content if isinstance(content, bytes) else dedent(content).lstrip("\n").encode())
        return self

    def scan(self, files=()):
        return self.write(dict(files)).graph.refresh()

    def edges(self, kind="calls"):
        return {f"{edge.source} -> {edge.target}" for edge in self.graph.whole().edges if edge.kind == kind}

    def calls(self, files):
        """For each caller, its callees. Only dotted names are given, for projects where those are unique."""
        self.scan(files)
        whole, found = self.graph.whole(), {}
        names = {node.id: node.name for node in whole.nodes}
        for edge in whole.edges:
            if edge.kind == "calls":
                found.setdefault(names[edge.source], set()).add(names[edge.target])
        return found

    def files(self):
        return {node.id for node in self.graph.whole().nodes if node.kind == "file"}


def current(graph):
    return graph.whole(), graph.locate("class return func void")


def clean(root):
    """`current`, of a graph made from nothing."""
    with tempfile.TemporaryDirectory(dir=root.parent) as scratch, CodeGraph(root, store=Path(scratch, "db")) as graph:
        graph.refresh(workers=1)
        return current(graph)
