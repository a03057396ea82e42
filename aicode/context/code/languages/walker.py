"""Walks a tree-sitter tree. A subclass handles a type of node with a method named `on_<type>`."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, ClassVar

from tree_sitter import Language, Node, Parser, Query, QueryCursor

from aicode.context.code.facts import DEF, LOCAL, Expr, Scope
from aicode.context.code.languages.outline import Outline

_COMMENT_MARKS = re.compile(r"^[ \t]*(?:/\*+!?|//+!?|#+|\*(?!/)) ?|\*+/\s*$", re.MULTILINE)
_DEEPEST = 400


def line_of(node: Node) -> int:
    return node.start_point[0] + 1


def field(node: Node | None, name: str) -> Node | None:
    return node and node.child_by_field_name(name)


def children(node: Node | None, *types: str) -> list[Node]:
    """The named children, less comments; with types, only those."""
    found = node.named_children if node else []
    return [child for child in found if (child.type in types if types else not child.is_extra)]


def first(node: Node | None, *types: str) -> Node | None:
    for child in node.named_children if node else ():
        if child.type in types if types else not child.is_extra:
            return child
    return None


class Walker(Outline):
    grammar: ClassVar[Callable[[], object]]
    branches_at: ClassVar = ""
    """Query patterns for the places that add to a function's complexity."""
    mentions_at: ClassVar[tuple[str, ...]] = ()
    """Query patterns that capture, as `@it`, names that are used without being called."""

    def __init__(self, path: str, source: bytes) -> None:
        super().__init__(path, source)
        self._open: list[tuple[int, Scope]] = [(len(source) + 1, self.top)]
        self._waiting: list[tuple[int, int, Scope]] = []
        self._scopes: dict[int, Scope] = {}
        self._comments: dict[int, tuple[int, str, Scope]] = {}

    def read(self) -> None:
        language, query, handlers = self._compiled()
        root = Parser(language).parse(self.source).root_node
        self.problem = "syntax errors" if root.has_error else ""
        self.begin(root)
        cursor = QueryCursor(query)
        cursor.set_max_start_depth(_DEEPEST)
        opened, waiting = self._open, self._waiting
        for pattern, captures in cursor.matches(root):
            node = captures["it"][0]
            start = node.start_byte
            while waiting and waiting[-1][0] <= start:
                opened.append(waiting.pop()[1:])
            while opened[-1][0] <= start:
                opened.pop()
            self.scope = opened[-1][1]
            handlers[pattern](self, node)
        for line, text, scope in self._comments.values():
            self.note_rationale(text, line, scope)
        self.finish()

    def begin(self, root: Node) -> None:
        """Before the first node."""

    def finish(self) -> None:
        """After the last node."""

    @contextmanager
    def quoted(self, code: Node | None) -> Iterator[Node]:
        """The tree of some code that stands in a string."""
        outer, self.source = self.source, self.text(code).strip().encode()
        try:
            yield Parser(self._compiled()[0]).parse(self.source).root_node
        finally:
            self.source = outer

    def text(self, node: Node | None) -> str:
        return self.source[node.start_byte : node.end_byte].decode("utf-8", "replace") if node else ""

    def scope_of(self, node: Node, kind: str, leaf: str = "") -> Scope:
        """An expression may need a function's scope before the walk gets there; whoever asks first names it."""
        if node.id not in self._scopes:
            self._scopes[node.id] = self.add(kind, leaf, line_of(node), node.end_point[0] + 1)
        return self._scopes[node.id]

    def has_scope(self, node: Node) -> bool:
        return node.id in self._scopes

    def enter(self, scope: Scope, node: Node) -> Scope:
        self._open.append((node.end_byte, scope))
        self.scope = scope
        return scope

    def define(self, node: Node, kind: str, name: str, *, bound_as: str = "") -> Scope:
        """Bind a definition where it stands, and go inside it."""
        scope = self.scope_of(node, kind if name else "lambda", name)
        if name:
            self.bind(bound_as or name, (DEF, scope.key))
        self.take_comments(scope)
        return self.enter(scope, node)

    def declare(
        self, bindings: list[tuple[str, Expr]], after: Node, within: Node | None, *, own_scope: bool = False
    ) -> None:
        """Variables with block scope. One that reuses a name gets a scope of its own, so their types do not mix."""
        scope = self.scope
        may_open = bindings and scope.kind in LOCAL and len(self._open) < _DEEPEST
        if within and may_open and (own_scope or any(self._is_taken(name) for name, _ in bindings)):
            scope = self.add("block", "")
            bindings = [(name, self.here(expr)) for name, expr in bindings]
            self._waiting.append((after.end_byte, within.end_byte, scope))
        for name, expr in bindings:
            self.bind(name, expr, scope)

    def _is_taken(self, name: str) -> bool:
        scope = self.scope
        while name not in scope.names and scope.kind == "block":
            scope = self.parent(scope)
        return name in scope.names

    def take_comments(self, scope: Scope, line: int = 0) -> None:
        """The comments right above a definition are its documentation, and their rationale belongs to it."""
        line, texts = line or scope.line, []
        while comment := self._comments.pop(line - 1, None):
            line, text, _ = comment
            texts.append(_COMMENT_MARKS.sub("", text))
            self.note_rationale(text, line, scope)
        if texts:
            self.describe(scope, "\n".join(reversed(texts)))

    def on_comment(self, node: Node) -> None:
        text, line = self.text(node).rstrip(), line_of(node)
        start = node.start_byte
        if self.source[start - min(node.start_point[1], 200) : start].strip():
            self.note_rationale(text, line, self.scope)
        else:
            self._comments[line + text.count("\n")] = (line, text, self.scope)

    on_line_comment = on_block_comment = on_comment

    def branch(self, node: Node) -> None:
        self.branches[self.scope.name] += 1

    def mention(self, node: Node) -> None:
        """A name that `mentions_at` found."""

    @classmethod
    @cache
    def _compiled(cls) -> tuple[Language, Query, list[Callable[[Any, Node], None]]]:
        language = Language(cls.grammar())
        types = [name[3:] for name in dir(cls) if name.startswith("on_") and language.id_for_node_kind(name[3:], True)]
        patterns = {f"[{cls.branches_at}] @it": cls.branch} if cls.branches_at else {}
        patterns |= {f"({name}) @it": getattr(cls, f"on_{name}") for name in types}
        patterns |= dict.fromkeys(cls.mentions_at, cls.mention)
        return language, Query(language, "\n".join(patterns)), list(patterns.values())
