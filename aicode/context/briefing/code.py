"""The files and symbols that a task concerns, with their neighbours."""

import re
from collections import defaultdict
from itertools import islice
from typing import NamedTuple

from aicode.context.code.graph import CodeGraph
from aicode.context.code.languages import role_of
from aicode.context.code.model import Node
from aicode.context.code.query.nodes import SYMBOLS
from aicode.context.code.query.reach import Ranges
from aicode.context.search.words import telling
from aicode.text import listed, one_line

_FILES, _SYMBOLS, _NEIGHBOURS = 5, 3, 3
_FILES_WITH_NEIGHBOURS = 3
_SHARE_OF_BEST, _LIKELY = 0.55, 0.8
_IDENTIFIER = re.compile(r"\b(?=\w*(?:_|[a-z][A-Z]))\w+|\b\w+(?=\(\))|(?<=`)\w+(?=`)")
_CANDIDATES = 150
_READ = 8000
_FOR_AGENTS = (".aicode/", ".claude/", ".agents/", ".codex/")  # advice that echoes any task, and may not be trusted
_USES = ("calls", "inherits")


class Place(NamedTuple):
    file: str
    text: str
    is_likely: bool
    """Likely enough to be edited that the rules for its kind of file are worth giving."""


def places_for(graph: CodeGraph, task: str) -> list[Place]:
    """Best first. A search always finds something, so each is kept only if it really shares the task's words."""
    task = task[:_READ]
    located = [each for each in graph.locate(task, limit=_CANDIDATES) if not each[0].startswith(_FOR_AGENTS)]
    if not (scores := dict(located[:_FILES])):
        return []
    best, wanted = max(scores.values()), telling(task)
    spelled = set(re.findall(r"\w+", task)[1:])  # the first word is a verb, as in "add"
    identifiers = set(_IDENTIFIER.findall(task))
    found = sorted(graph.search(task, limit=_CANDIDATES), key=lambda node: _leaf(node) not in identifiers)
    defining = [node.file for node in found if _leaf(node) in identifiers and node.role == "code"][:2]
    places: list[Place] = []
    for file in dict.fromkeys([*defining, *(file for file in scores if scores[file] >= _SHARE_OF_BEST * best)]):
        nodes = [node for node in found if node.file == file]
        nodes.sort(key=lambda node: (_leaf(node) not in identifiers, -len(telling(_leaf(node)) & wanted)))
        nodes = nodes[: 2 * _SYMBOLS]
        nodes = [node for node in nodes if _leaf(node) in spelled | identifiers or _concerns(graph, node, wanted)]
        if (nodes or telling(file.rpartition(".")[0]) & wanted) and (graph.root / file).exists():
            symbols = [node for node in nodes if node.kind in SYMBOLS][:_SYMBOLS]
            text = _describe(graph, file, symbols, with_neighbours=len(places) < _FILES_WITH_NEIGHBOURS)
            places.append(Place(file, text, not places or scores.get(file, best) > _LIKELY * best))
    return places[:_FILES]


def places_changed(graph: CodeGraph, change: Ranges) -> list[Place]:
    """What a diff does not show: who uses and tests the symbols that it changes."""
    code = dict(islice((each for each in change.items() if role_of(each[0]) == "code"), _CANDIDATES))
    changed = [node for node in graph.impact(code, depth=0).changed if node.kind in SYMBOLS]
    lines: dict[str, list[str]] = defaultdict(list)
    for node in sorted(changed, key=lambda node: (node.file, node.line))[:_CANDIDATES]:
        if neighbours := _neighbours(graph, node):
            lines[node.file].append(f"  {one_line(node.name)}: {neighbours}")
    files = sorted(lines, key=lambda file: -len(lines[file]))[:_FILES]
    return [Place(file, "\n".join([one_line(file, 300), *lines[file][:_SYMBOLS]]), is_likely=True) for file in files]


def _leaf(node: Node) -> str:
    return node.name.rpartition(".")[2] if node.kind in SYMBOLS else ""


def _concerns(graph: CodeGraph, node: Node, wanted: set[str]) -> bool:
    by_name = node.kind in SYMBOLS and telling(node.name) & wanted
    return bool(by_name) or len(telling(graph.source(node)[:_READ]) & wanted) >= max(2, min(len(wanted) // 3, 4))


def _describe(graph: CodeGraph, file: str, symbols: list[Node], *, with_neighbours: bool) -> str:
    names = ", ".join(f"{one_line(node.name)} (line {node.line})" for node in symbols)
    lines = [one_line(file, 300) + (names and f": {names}")]
    if symbols and with_neighbours and (neighbours := _neighbours(graph, symbols[0])):
        lines.append(f"  {one_line(symbols[0].name)}: {neighbours}")
    return "\n".join(lines)


def _neighbours(graph: CodeGraph, symbol: Node) -> str:
    users, used = (
        [link.node for link in graph.links(symbol, outgoing=way, kinds=_USES).links if link.node != symbol]
        for way in (False, True)
    )
    groups = {
        "used by": [_name(node, symbol) for node in users if node.role == "code"],
        "uses": [_name(node, symbol) for node in used],
        "tested in": [node.file for node in users if node.role == "test" and node.file != symbol.file],
    }
    named = {label: [one_line(name, 200) for name in dict.fromkeys(names)] for label, names in groups.items() if names}
    return "; ".join(f"{label} {listed(names, _NEIGHBOURS)}" for label, names in named.items())


def _name(node: Node, beside: Node) -> str:
    return node.name if node.file == beside.file else node.id
