"""What an expression can turn out to be. Answers are tuples without repeats, so their order never varies."""

from collections.abc import Iterable
from typing import Any, NamedTuple, TypeAlias
from zlib import crc32

from aicode.context.code.facts import LOCAL, Scope
from aicode.context.code.languages import reader_of
from aicode.context.code.model import node_number
from aicode.context.code.packing import Packed
from aicode.context.code.resolve.memo import fact_key

Value: TypeAlias = Any
Values: TypeAlias = tuple[Value, ...]

_MOST = 24


class Site:
    """A scope in its file. As a value: that module, class or function itself."""

    __slots__ = ("_number", "is_local", "key", "kind", "language", "parent", "path", "scope", "sites")

    def __init__(self, path: str, scope: Scope, sites: "Sites") -> None:
        self.path, self.scope, self.sites, self.kind = path, scope, sites, scope.kind
        self.language = sites.language
        self.parent: Site | None = None if scope.parent is None else sites[scope.parent]
        self._number = 0
        self.is_local = scope.kind in LOCAL
        self.key = fact_key(path, scope.key)
        """Stands for all of a local scope, and for all but the names of any other."""

    @property
    def number(self) -> int:
        """Of the nearest node at or around the scope."""
        if not self._number:
            site = self
            while site.parent and site.scope.name in self.sites.facts.foreign:
                site = site.parent
            self._number = node_number(self.sites.file, site.scope.name)
        return self._number

    def key_of(self, name: str) -> int:
        return self.key if self.is_local else crc32(name.encode(), self.key)


class Sites(dict[str, Site]):
    """The scopes of one file, by key. Each is decoded when first asked for."""

    def __init__(self, path: str, file: int, facts: Packed) -> None:
        self.path, self.file, self.facts, self.language = path, file, facts, reader_of(path)

    def __missing__(self, key: str) -> Site:
        site = self[key] = Site(self.path, self.facts.scope(key), self)
        return site

    def every(self) -> list[Site]:
        return [self[key] for key in self.facts.scopes]


class Instance(NamedTuple):
    of: Site
    origin: str
    """`made`: exactly this class. `declared`: it or a subclass. `self`: likewise, and the receiver. `super`."""
    arguments: tuple[Values, ...] = ()


class Bound(NamedTuple):
    function: Site
    receiver: Instance


class Variable(NamedTuple):
    """A type parameter."""

    of: Site
    position: int


class Box(NamedTuple):
    items: Values
    each: Values


class Row(NamedTuple):
    """A tuple."""

    parts: tuple[Values, ...]


class Builtin(NamedTuple):
    """A method of a `Box`, or the callback that one takes."""

    returns: Values
    takes: Values
    is_builtin: bool = True  # or it would equal a `Box`


class Space(NamedTuple):
    prefix: str
    seen_from: str


class Folder(NamedTuple):
    """A package with no file of its own."""

    path: str
    importer: Site


def merged(groups: Iterable[Values]) -> Values:
    found: Values = ()
    for group in groups:
        if group:
            found = tuple(dict.fromkeys(found + group))[:_MOST] if found else group
    return found
