"""Collects the facts of one file. Each language is a subclass; this one serves plain text."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import ClassVar, Protocol
from zlib import crc32

from aicode.context.code.facts import DEF, EXPORTS, FUNCTIONS, IN, LOCAL, SHARED, TOP, UNNAMED, Expr, Facts, Scope
from aicode.context.code.languages import role_of
from aicode.text import one_line

_RATIONALE = re.compile(r"^[\s#/*!]*(WHY|NOTE|HACK|TODO|FIXME)\b(?:\(.*?\))?[:\s]*(.*)", re.MULTILINE)
_DEEPEST = 60
_DEFINITIONS = FUNCTIONS | {"class"}


class TooDeep(Exception):
    pass


class Layout(Protocol):
    """What a language may ask about the project, to find a module."""

    def exists(self, path: str) -> bool: ...
    def is_folder(self, path: str) -> bool: ...
    def named(self, name: str) -> Sequence[str]: ...
    def sharing(self, full_name: str) -> Sequence[str]: ...
    def settings(self, path: str) -> dict[str, list[str]]: ...


class Outline:
    implicit_this: ClassVar = False
    """A method sees the members of its class by their bare names."""
    class_body_is_scope: ClassVar = False
    """The statements of a class's body see one another's names."""
    open_classes: ClassVar = False
    """Methods may be added to a class from outside it."""
    imports_packages: ClassVar = False
    """An import names many files, so only those that are used count as imported."""
    structural: ClassVar = False
    """A type implements an interface by having its methods, and nothing overrides."""
    project = ""
    """The name of the scanned folder."""

    def __init__(self, path: str, source: bytes) -> None:
        self.path, self.source = path, source
        self.in_tests = role_of(path) == "test"
        self.top = self.scope = Scope(TOP, "file", "", None, 1, source.count(b"\n", 0, -1) + 1)
        self.facts = Facts({TOP: self.top})
        self.docs: dict[str, str] = {}
        self.branches: Counter[str] = Counter()
        self.modules: set[str] = set()
        self.problem = ""
        self._repeats: dict[str, int] = {}
        self._namesakes: dict[str, tuple[int, Scope | None]] = {}
        self._depths = {TOP: 0}

    def read(self) -> None:
        """Fill in the facts."""

    @staticmethod
    def find(layout: Layout, importer: str, spec: str) -> str | None:
        """The file that an import means, or a folder with a slash at its end, or a shared namespace after a colon."""
        return None

    @staticmethod
    def submodule(module: str, name: str) -> str | None:
        """The import that reaches a module's child, where children need no declaration."""
        return None

    def add(self, kind: str, leaf: str, line: int = 0, end: int = 0, parent: Scope | None = None) -> Scope:
        parent = parent or self.scope
        name = f"{parent.name}.{leaf}" if parent.name and leaf else parent.name or leaf
        if kind in _DEFINITIONS and (count := self._count_namesakes(name, parent)) > 1:
            leaf, name = f"{leaf}~{count}", f"{name}~{count}"
        key = f"{crc32(f'{parent.key}/{kind}:{leaf}'.encode()):x}"
        repeats = self._repeats[key] = self._repeats.get(key, -1) + 1
        key += f"#{repeats}" if repeats else ""
        self._depths[key] = self._depths[parent.key] + (kind != "block")
        if self._depths[key] > _DEEPEST:
            raise TooDeep
        scope = self.facts.scopes[key] = Scope(key, kind, name, parent.key, line, end)
        return scope

    def _count_namesakes(self, name: str, parent: Scope) -> int:
        """In a class or a file they are overloads, and count as one. Local ones are different things."""
        count, earlier = self._namesakes.get(name, (0, None))
        is_apart = parent.kind in LOCAL or (parent.kind == "object" and earlier is not parent)
        self._namesakes[name] = (count + 1 if is_apart else max(count, 1)), parent
        return count + 1 if is_apart else 1

    def parent(self, scope: Scope) -> Scope:
        return self.facts.scopes[scope.parent or TOP]

    def around(self, *kinds: str) -> Scope | None:
        scope = self.scope
        while scope.kind not in kinds and scope is not self.top:
            scope = self.parent(scope)
        return scope if scope.kind in kinds else None

    def here(self, expr: Expr) -> Expr:
        """The expression, fit to be stored in another scope."""
        return expr and (IN, self.scope.key, expr)

    def outside(self, expr: Expr) -> Expr:
        """The expression as seen from around this scope, whose own names would hide those in it."""
        return expr and (IN, self.scope.parent, expr)

    def bind(self, name: str, expr: Expr, scope: Scope | None = None) -> None:
        """Even an unknown value is bound, since it hides the same name further out."""
        bound = (scope or self.scope).names.setdefault(name, [])
        if expr and len(bound) < 16 and expr not in bound:
            bound.append(expr)

    def special(self, key: str) -> Scope:
        if key not in self.facts.scopes:
            self.facts.scopes[key] = Scope(key, "object", "", TOP)
        return self.facts.scopes[key]

    def export(self, name: str, expr: Expr) -> None:
        self.bind(name, expr, self.special(EXPORTS))

    def share(self, full_name: str, scope: Scope) -> None:
        self.special(SHARED).names.setdefault(full_name, []).append((DEF, scope.key))

    def use(self, kind: str, expr: Expr, line: int, scope: Scope | None = None) -> None:
        if expr:
            self.facts.uses.setdefault(((scope or self.scope).key, kind, expr), line)

    def describe(self, scope: Scope, text: str) -> None:
        if scope.kind not in UNNAMED and text.strip():
            self.docs.setdefault(scope.name, one_line(text.strip().split("\n\n")[0], 300))

    def note_rationale(self, comment: str, line: int, scope: Scope) -> None:
        for found in _RATIONALE.finditer(comment):
            at = line + comment.count("\n", 0, found.start(1))
            text = f"{found[1]}: {found[2].removesuffix('*/')}"
            self.describe(self.add("rationale", one_line(text, 80), at, at, scope), text)
