"""A wiki as Markdown files, with the links and front matter that Obsidian reads."""

import json
import re
from collections.abc import Mapping

from aicode.context.exports.markdown import literal
from aicode.context.memory.wiki import FileNames, Page
from aicode.text import visible


def render(pages: Mapping[str, Page]) -> dict[str, str]:
    """The wiki's files, by their paths."""
    members: dict[str, list[Page]] = {}
    incoming: dict[str, list[Page]] = {source: [] for source in pages}
    for page in pages.values():
        for concept in page.concepts:
            members.setdefault(concept, []).append(page)
        for source in page.related:
            incoming[source].append(page)
    names = FileNames("concepts")
    homes = {concept: names.free(concept.replace("/", "-")) for concept in sorted(members)}
    links = {concept: _link(home, concept) for concept, home in homes.items()}
    files = {
        "index.md": "# Index\n" + _list("Notes", _links(list(pages.values()))) + _list("Concepts", [*links.values()])
    }
    for source, page in pages.items():
        fields = {"title": page.document.title, "aliases": page.aliases, "concepts": page.concepts, "source": source}
        front = "".join(f"{key}: {visible(json.dumps(value, ensure_ascii=False))}\n" for key, value in fields.items())
        related = _list("Related", _links([pages[other] for other in page.related]))
        lists = (
            related
            + _list("Mentioned in", _links(incoming[source]))
            + _list("Concepts", [links[c] for c in page.concepts])
        )
        files[f"{page.name}.md"] = f"---\n{front}---\n\n{page.document.body}\n{lists}"
    for concept, home in homes.items():
        files[f"{home}.md"] = f"# {literal(concept)}\n{_list('Notes', _links(members[concept]))}"
    return files


def _link(name: str, label: str) -> str:
    return f"[[{name}|{re.sub(r'[][|<>]', ' ', label)}]]"


def _links(pages: list[Page]) -> list[str]:
    return [_link(page.name, page.document.title) for page in pages]


def _list(heading: str, items: list[str]) -> str:
    return f"\n## {heading}\n\n" + "".join(f"- {item}\n" for item in items) if items else ""
