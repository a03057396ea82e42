"""Turns a folder of raw notes into a wiki and into memories. A second pass touches only what has changed."""

import json
from collections.abc import Mapping
from pathlib import Path

import msgspec
from msgspec import Struct

from aicode.context.memory.documents import Document, files_in
from aicode.context.memory.model import Edge, Node, Scope, id_for
from aicode.context.memory.store import IN_LIST, NO_PROJECT, Store
from aicode.context.memory.wiki import Page, weave
from aicode.context.memory.wiki_files import render
from aicode.context.search.tokens import digest
from aicode.errors import UsageError
from aicode.text import plain

_MANIFEST = ".aicode-wiki.json"


class Ingested(Struct):
    wiki: str
    notes: int = 0
    concepts: int = 0
    written: list[str] = []
    removed: list[str] = []
    kept: list[str] = []
    """Pages that were edited by hand, and are left as they are."""
    skipped: list[str] = []
    memories_added: int = 0
    memories_removed: int = 0


class _Manifest(Struct):
    source: str
    pages: dict[str, int] = {}
    """The digest of each, as it was written."""


async def ingest(store: Store, folder: Path, wiki: Path, scope: Scope) -> Ingested:
    if folder.is_relative_to(wiki):
        raise UsageError(f"The wiki cannot be written over the notes, in {wiki}. Name another folder with -o.")
    manifest, done, documents = _manifest(folder, wiki), Ingested(str(wiki)), dict[str, Document]()
    for path in map(Path, files_in(folder, (".md", ".markdown", ".txt"))):
        try:
            if not path.is_relative_to(wiki) and (document := Document.read(path)).body:
                documents[plain(str(path.relative_to(folder)))] = document
        except UsageError as error:
            done.skipped.append(str(error))
    if not (documents or manifest.pages):
        raise UsageError(" ".join([f"{folder} holds no notes in .md or .txt files.", *done.skipped[:1]]))
    pages = weave(documents)
    done.notes, done.concepts = len(pages), len({concept for page in pages.values() for concept in page.concepts})
    _write(render(pages), wiki, manifest, done)
    await _remember(store, plain(str(folder)), pages, "global" if store.project == NO_PROJECT else scope, done)
    return done


def _manifest(folder: Path, wiki: Path) -> _Manifest:
    if not (wiki.exists() and any(wiki.iterdir())):
        return _Manifest(plain(str(folder)))
    try:
        manifest = msgspec.json.decode((wiki / _MANIFEST).read_bytes(), type=_Manifest)
    except (FileNotFoundError, msgspec.DecodeError):
        raise UsageError(f"{wiki} is not empty, and is no wiki that aicode wrote. Name another with -o.") from None
    if manifest.source != plain(str(folder)) and Path(manifest.source).is_dir():
        raise UsageError(f"{wiki} is the wiki of {manifest.source}. Name another with -o.")
    inside = {name: mark for name, mark in manifest.pages.items() if (wiki / name).resolve().is_relative_to(wiki)}
    return _Manifest(plain(str(folder)), inside)


def _write(files: Mapping[str, str], wiki: Path, manifest: _Manifest, done: Ingested) -> None:
    wiki.mkdir(parents=True, exist_ok=True)
    try:
        for name in sorted({*files, *manifest.pages}):
            path, text = wiki / name, files.get(name)
            on_disk = digest(path.read_text("utf-8", "replace")) if path.exists() else None
            if on_disk not in (None, manifest.pages.get(name), text and digest(text)):
                done.kept.append(name)
            elif text is None:
                path.unlink(missing_ok=True)
                done.removed.append(name)
                del manifest.pages[name]
            else:
                if on_disk != digest(text):
                    path.parent.mkdir(parents=True, exist_ok=True)
                    path.write_text(text, "utf-8")
                    done.written.append(name)
                manifest.pages[name] = digest(text)
    finally:
        (wiki / _MANIFEST).write_bytes(msgspec.json.encode(manifest))


async def _remember(store: Store, folder: str, pages: Mapping[str, Page], scope: Scope, done: Ingested) -> None:
    def node(source: str, text: str, *, is_advice: bool) -> Node:
        name, place = id_for("ingest", scope, folder, source, text), f"{folder}/{source}"
        return Node(id=name, type="concept", text=text, scope=scope, origin="ingest", source=place,
                    confirmed="user" if is_advice else "", details={"folder": folder})  # fmt: skip

    parts = {
        source: [node(source, text, is_advice=True) for text in page.document.passages()]
        or [node(source, page.document.title, is_advice=False)]
        for source, page in pages.items()
    }
    concepts = {name: node("", name, is_advice=False) for page in pages.values() for name in page.concepts}
    edges = []
    for source, (head, *rest) in parts.items():
        edges += [Edge(part.id, "derived_from", head.id) for part in rest]
        edges += [Edge(head.id, "references", parts[other][0].id) for other in pages[source].related]
        edges += [Edge(head.id, "related_to", concepts[name].id) for name in pages[source].concepts]
    nodes = {each.id: each for group in (*parts.values(), concepts.values()) for each in group}
    ours = "project = ? AND origin = 'ingest' AND json_extract(details, '$.folder') = ?"
    async with store.transaction():
        here = {name for (name,) in await store.sql(f"SELECT id FROM nodes WHERE {ours}", store.owner(scope), folder)}
        # One that the user has edited is theirs now.
        sql = f"DELETE FROM nodes WHERE {ours} AND updated = created AND id {IN_LIST} RETURNING 1"
        done.memories_removed = len(await store.sql(sql, store.owner(scope), folder, json.dumps([*here - {*nodes}])))
        done.memories_added = await store.put(each for name, each in nodes.items() if name not in here)
        await store.connect(edges)
