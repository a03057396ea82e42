"""Call edges against oracles, and `locate` against real commits.

AICODE_GRAPH_SUITES names a folder with `calls/*.json` and `locate/*.json`; docs/graph.md describes them.
"""

import json
import sys
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import fmean

from aicode.context.code.graph import CodeGraph
from benchmarks.common import Figure
from benchmarks.graph_corpora import SUITES, strip_annotations, unpack

Edge = tuple[str, str, str, str]
"""The caller's file and name, then the callee's."""

_CONSTRUCTORS = {"__init__", "__new__", "constructor"}


class Oracle:
    """Recall is over calls written by name. Precision also accepts overrides, callbacks and properties."""

    def __init__(self, data: dict) -> None:
        self.scope = data["scope"] + "/"
        self.functions = {(each["file"], each["name"]) for each in data["definitions"] if each["kind"] == "function"}
        self.is_python = data["definitions"][0]["file"].endswith(".py")
        layers = {name: self.normalise(rows) for name, rows in data["layers"].items()}
        self.required = layers["observed"] | layers["static"]
        self.accepted = set().union(*layers.values())

    def normalise(self, rows: Iterable[Sequence[str]]) -> set[Edge]:
        """A call belongs to the outermost function around it, and a constructor counts as its class."""
        edges = set()
        for file, caller, callee_file, callee in rows:
            if file.startswith(self.scope) and callee_file.startswith(self.scope):
                parts = caller.split(".")
                around = (".".join(parts[: end + 1]) for end in range(len(parts)))
                outermost = next((name for name in around if (file, name) in self.functions), "<module>")
                owner, _, leaf = callee.rpartition(".")
                edges.add((file, outermost, callee_file, owner if owner and leaf in _CONSTRUCTORS else callee))
        return edges

    def score(self, graph: CodeGraph) -> tuple[float, float, float]:
        """Precision, recall and F1."""
        graph.refresh()
        whole = graph.whole()
        names = {node.id: (node.group, node.name) for node in whole.nodes}
        edges = self.normalise(
            (*names[edge.source], *names[edge.target]) for edge in whole.edges if edge.kind == "calls"
        )
        precision, recall = len(edges & self.accepted) / len(edges), len(edges & self.required) / len(self.required)
        return precision, recall, 2 * precision * recall / (precision + recall)


def _calls(suite: Path, scratch: Path) -> list[Figure]:
    oracle = Oracle(json.loads(suite.read_bytes()))
    name, _, version = suite.stem.rpartition("-")
    root = unpack(f"{name}{'==' if oracle.is_python else '@'}{version}", scratch / name)
    with CodeGraph(root, store=scratch / f"{name}.db") as graph:
        precision, recall, f1 = oracle.score(graph)
        figures = [
            Figure(f"{name}: call precision", precision, at_least=0.95),
            Figure(f"{name}: call recall", recall),
            Figure(f"{name}: call F1", f1, at_least=0.97 if oracle.is_python else 0.94),
        ]
        if oracle.is_python:
            strip_annotations(root)
            scores = zip(("precision", "recall", "F1"), oracle.score(graph), strict=True)
            figures += [Figure(f"{name} without annotations: call {what}", value) for what, value in scores]
    return figures


def _locate(suite: Path, scratch: Path) -> Figure:
    data = json.loads(suite.read_bytes())
    root = unpack(f"{data['package']}=={data['version']}", scratch / suite.stem)
    with CodeGraph(root, store=scratch / f"{suite.stem}.db") as graph:
        graph.refresh()
        best = [{file for file, _ in graph.locate(case["query"], limit=5)} for case in data["cases"]]
    recalls = (
        len(files & {*case["files"]}) / len(case["files"]) for files, case in zip(best, data["cases"], strict=True)
    )
    return Figure(f"{data['package']}: locate recall@5", fmean(recalls))


def measure() -> list[Figure]:
    if not SUITES:
        print("Skipped: set AICODE_GRAPH_SUITES to the folder of the call and locate suites.", file=sys.stderr)
        return []
    with tempfile.TemporaryDirectory(prefix="aicode-bench-") as scratch:
        calls = [each for suite in sorted(Path(SUITES).glob("calls/*.json")) for each in _calls(suite, Path(scratch))]
        located = [_locate(suite, Path(scratch)) for suite in sorted(Path(SUITES).glob("locate/*.json"))]
    return [*calls, *located, Figure("mean locate recall@5", fmean(each.value for each in located), at_least=0.78)]
