"""Links raw notes to one another and to the concepts that they share, from their own words."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from aicode.context.memory.documents import Document

_CODE = re.compile(r"^(```|~~~).*?(?:^\1|\Z)", re.DOTALL | re.MULTILINE)
_DECLARED = re.compile(r"(?<!!)\[\[([^\[\]|#\n]{1,80})[^\[\]\n]{0,200}\]\]|(?<!\S)#([^\W\d][\w/-]{1,60})")
_STRESSED = re.compile(
    r"\*\*([^*\n]{3,40})\*\*|`([\w.-]{3,40})`"
    r"|(?<=[a-z,;] )([A-Z][A-Za-z\d]{2,30}(?: [A-Z][A-Za-z\d]{1,30}){0,3})\b"  # a name, unless it begins a sentence
)
_SHORT_FORM = re.compile(r"(.+?) \(([A-Z][A-Za-z\d]{1,9})\)")
_LONGEST_NAME = 8  # words
_MOST_CONCEPTS = 12


class Page(NamedTuple):
    name: str
    """Its path in the wiki, without `.md`."""
    document: Document
    aliases: list[str]
    related: list[str]
    """The sources of the notes that it speaks of."""
    concepts: list[str]


def weave(documents: dict[str, Document]) -> dict[str, Page]:
    """Takes and returns notes by their paths within the folder."""
    aliases = {source: _aliases(source, document) for source, document in documents.items()}
    owners = {_key(name): source for source, d in reversed(documents.items()) for name in (*aliases[source], d.title)}
    prose = {source: _CODE.sub("", document.body) for source, document in documents.items()}
    declared = {source: [*d.tags, *_names(_DECLARED, prose[source])] for source, d in documents.items()}
    stressed = {_key(name): name for text in reversed(prose.values()) for name in _names(_STRESSED, text)}
    chosen = {_key(name): name for names in reversed(declared.values()) for name in names}
    known = {key for key in (*owners, *stressed, *chosen) if 0 < len(key) <= _LONGEST_NAME}
    starts = {key[:size] for key in known for size in range(1, len(key) + 1)}
    mentions = {
        source: Counter(filter(known.__contains__, [*map(_key, declared[source]), *_phrases(text, starts)]))
        for source, text in prose.items()
    }
    spread = Counter(key for found in mentions.values() for key in found)
    concepts = {key: name for key, name in stressed.items() if spread[key] > 1} | chosen
    pages, names = {}, FileNames("notes")
    for source, document in documents.items():
        related = sorted({owners[key] for key in mentions[source] if key in owners} - {source})
        own = [concepts[key] for key, _ in mentions[source].most_common() if key in concepts and key not in owners]
        name = names.free(source.rpartition(".")[0])
        pages[source] = Page(name, document, aliases[source], related, sorted(own[:_MOST_CONCEPTS]))
    return pages


class FileNames:
    """Safe in a wikilink, and distinct even where the file system ignores case."""

    def __init__(self, folder: str) -> None:
        self._folder, self._seen = folder, Counter[str]()

    def free(self, path: str) -> str:
        name = "/".join(re.sub(r"[^\w. -]+", "-", part)[:60].strip(". ") or "-" for part in path.split("/"))
        self._seen[name.casefold()] += 1
        count = self._seen[name.casefold()]
        return f"{self._folder}/{name}{f' ({count})' * (count > 1)}"


def _aliases(source: str, document: Document) -> list[str]:
    short = _SHORT_FORM.fullmatch(document.title)
    stem = re.sub(r"[-_]+", " ", source.rpartition("/")[2].rpartition(".")[0])
    names = {_key(name): name for name in reversed([*document.aliases, *(short.groups() if short else ()), stem])}
    return [name for key, name in reversed(names.items()) if key and key != _key(document.title)]


def _names(pattern: re.Pattern[str], text: str) -> list[str]:
    return [found[found.lastindex or 0].strip(" :.") for found in pattern.finditer(text)]


def _key(name: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[^\W_]+", name.casefold()))


def _phrases(text: str, starts: set[tuple[str, ...]]) -> Iterator[tuple[str, ...]]:
    words = _key(text)
    for start in range(len(words)):
        end = start + 1
        while end <= len(words) and (phrase := words[start:end]) in starts:
            yield phrase
            end += 1
