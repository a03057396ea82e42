"""An Obsidian vault: a folder for each kind of node, a note for each node, and wikilinks for edges."""

import json
import re
from collections import Counter
from pathlib import Path

from aicode.context.exports.markdown import literal
from aicode.context.exports.shape import Graph, Vertex
from aicode.errors import UsageError
from aicode.text import visible

_MANIFEST = ".obsidian/aicode-notes.txt"


def write_vault(graph: Graph, folder: Path) -> None:
    """Exporting again replaces the notes of the last export, and leaves the user's own."""
    manifest = folder / _MANIFEST
    if folder.exists() and not manifest.is_file() and any(folder.iterdir()):
        raise UsageError(f"{folder} is not empty, and is not a vault that aicode wrote. Name a new folder.")
    notes, leaving = _note_names(graph), graph.leaving()
    earlier = set(manifest.read_text("utf-8").split("\n")) if manifest.is_file() else set()
    for file in folder.glob("*/*.md"):
        if f"{file.parent.name}/{file.stem}" in earlier:
            file.unlink()
    for name in {".obsidian", *(note.partition("/")[0] for note in notes.values())}:
        (folder / name).mkdir(parents=True, exist_ok=True)
    manifest.write_text("\n".join(notes.values()), "utf-8")
    for node in graph.nodes:
        links = [f"- {literal(edge.kind)} [[{notes[edge.target]}]]" for edge in leaving[node.id]]
        (folder / f"{notes[node.id]}.md").write_text("\n".join([*_top(node), *links, ""]), "utf-8")
    groups = [
        {"query": f'path:"{_safe(kind)}/"', "color": {"a": 1, "rgb": int(colour[1:], 16)}}
        for kind, colour in graph.colours().items()
    ]
    (folder / ".obsidian/graph.json").write_text(json.dumps({"colorGroups": groups}, indent=2), "utf-8")


def _top(node: Vertex) -> list[str]:
    properties = {"id": node.id, "kind": node.kind, "name": node.name, **node.details}
    # JSON is YAML, and a bracket written as an escape starts no wikilink.
    values = (visible(json.dumps(value, ensure_ascii=False)).replace("[", r"\u005b") for value in properties.values())
    front_matter = [f"{key}: {value}" for key, value in zip(properties, values, strict=True)]
    doc = [literal(node.details["doc"]), ""] if "doc" in node.details else []
    return ["---", *front_matter, "---", "", f"# {literal(node.name)}", "", *doc]


def _note_names(graph: Graph) -> dict[str, str]:
    """Distinct even where the file system ignores case."""
    seen: Counter[str] = Counter()
    names = {}
    for node in graph.nodes:
        name = f"{_safe(node.kind)}/{_safe(node.name)}"
        seen[name.casefold()] += 1
        names[node.id] = name if (count := seen[name.casefold()]) == 1 else f"{name} ({count})"
    return names


def _safe(name: str) -> str:
    return re.sub(r"[^\w. -]+", "-", name).encode()[-150:].decode(errors="ignore").strip(". ") or "-"
