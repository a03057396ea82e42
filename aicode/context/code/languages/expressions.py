"""Lowers expressions. Tables cover the forms that languages share; `value_<type>` methods do the rest."""

import re
from functools import lru_cache
from itertools import takewhile
from typing import ClassVar

from tree_sitter import Node

from aicode.context.code.facts import (
    ATTR,
    CALL,
    DEF,
    IMPORT,
    ITEM,
    LOCAL,
    PARAM,
    SELF,
    SHARED,
    Expr,
    apply,
    attr,
    either,
)
from aicode.context.code.languages.walker import Walker, children, field, first, line_of
from aicode.context.code.model import leaf_of

DEEPEST = 24
_NOT_POSITIONAL = ("keyword_argument", "list_splat", "spread_element")
_NAMES = frozenset({"identifier", "type_identifier", "this", "self", "super", "crate", "namespace_identifier"})


class Expressions(Walker):
    attributes: ClassVar[dict[str, tuple[str, str]]] = {}
    """Types of node, with the fields that hold the owner and the name."""
    calls: ClassVar[dict[str, str]] = {}
    """...with the field that holds the callee."""
    subscripts: ClassVar[dict[str, str]] = {}
    """...with the field that holds the container."""
    choices: ClassVar[dict[str, tuple[str, ...]]] = {}
    """...with the fields whose value it may have. With none, that of its first child."""

    def __init__(self, path: str, source: bytes) -> None:
        super().__init__(path, source)
        self.fixed_returns: set[str] = set()
        """Keys of the functions whose return type is declared, so that `return` adds nothing."""
        self._depth = 0

    def value(self, node: Node | None) -> Expr:
        if node is None:
            return None
        kind = node.type
        if kind in _NAMES:
            return self.text(node)
        if self._depth > DEEPEST:
            return None
        start, end = node.start_byte, node.end_byte
        if kind in self.attributes and end - start < 80 and (dotted := _dotted(self.source[start:end])):
            return dotted
        self._depth += 1
        expr = self._compound(node, kind)
        self._depth -= 1
        return expr

    def _compound(self, node: Node, kind: str) -> Expr:
        get = node.child_by_field_name
        if fields := self.attributes.get(kind):
            owner = self.value(get(fields[0]))
            return owner and (ATTR, owner, self.text(get(fields[1])))
        if special := getattr(self, f"value_{kind}", None):
            return special(node)
        if kind in self.calls:
            return apply(CALL, self.callee(node))
        if kind in self.subscripts:
            return apply(ITEM, self.value(get(self.subscripts[kind])))
        if (fields_ := self.choices.get(kind)) is not None:
            return either(*map(self.value, map(get, fields_))) if fields_ else self.value(first(node))
        return None

    def callee(self, call: Node) -> Expr:
        return self.value(call.child_by_field_name(self.calls.get(call.type, "function")))

    def called(self, call: Node) -> None:
        self.note_call(call, self.callee(call))

    def note_call(self, call: Node, callee: Expr) -> None:
        if self.scope.kind == "class" and call.parent and call.parent.type == "decorator":
            self.decorator_called(callee, call)
        else:
            self.use("calls", callee, line_of(call))

    def decorator_called(self, callee: Expr, node: Node) -> None:
        """By whatever defines the class, and not by the class, whose users would all seem to depend on it."""
        scope = self.scope
        while scope.kind == "class":
            scope = self.parent(scope)
        self.use("calls", callee if scope is self.scope else self.here(callee), line_of(node), scope)

    def returned(self, node: Node) -> None:
        function = self.around("function", "method", "property", "test", "lambda")
        is_open = function and function.key not in self.fixed_returns and len(function.returns) < 16
        if function and is_open and (expr := self.value(first(node))):
            function.returns.append(expr if function is self.scope else self.here(expr))

    def mention(self, node: Node) -> None:
        """Most names that are passed around are local variables, and say nothing about who uses what."""
        root = expr = self.value(node)
        while type(root) is tuple:
            root = root[1] if root[0] == ATTR else None
        bound = self.scope.names.get(root) if self.scope.kind in LOCAL else None
        if root and (bound is None or (bound and bound[0][0] in (DEF, SELF, IMPORT, ATTR))) and expr != "self":
            self.use("references", expr, line_of(node))

    def expected_argument(self, node: Node) -> Expr:
        """What the callee expects, if the node is an argument."""
        call = (arguments := node.parent) and arguments.parent
        if not call or call.type not in self.calls or not arguments or arguments.named_child_count > 20:
            return None
        siblings = children(arguments)
        return apply(PARAM, self.callee(call), siblings.index(node)) if node in siblings else None

    def lambda_value(self, node: Node) -> Expr:
        return (DEF, self.scope_of(node, "lambda").key)

    def function_kind(self, *, is_test: bool = False) -> str:
        return "test" if is_test else "method" if self.scope.kind in ("class", "extension") else "function"

    def imported(self, spec: str, node: Node) -> Expr:
        self.modules.add(spec)
        self.use("imports", (IMPORT, spec), line_of(node), self.top)
        return (IMPORT, spec)

    def note_arguments(self, callee: Expr, arguments: Node | None) -> None:
        """For parameters with no type. Not for use in tests, which often pass a stand-in."""
        if not callee or not (isinstance(callee, str) or callee[0] == ATTR):
            return
        nodes = children(arguments)[:8]
        named = [
            (self.text(field(each, "name")), self.value(field(each, "value")))
            for each in nodes
            if each.type == "keyword_argument"
        ]
        positional = [self.value(each) for each in takewhile(lambda each: each.type not in _NOT_POSITIONAL, nodes)]
        if any(positional) or any(value for _, value in named):
            name = callee if isinstance(callee, str) else callee[2]
            if name == "__init__" and (owner := self.around("class")):  # every class calls one of this name
                name = f"{leaf_of(owner.name)}.{name}"
            calls = self.special(SHARED).names.setdefault(f">{name}", [])
            if len(calls) < 8:
                calls.append((self.scope.key, callee, positional, named))


@lru_cache(maxsize=1 << 14)
def _dotted(text: bytes) -> Expr:
    """Most expressions are `a.b.c`, again and again, and their text is quicker to read than their nodes."""
    return attr(*text.decode().split(".")) if re.fullmatch(rb"[\w.]+", text) else None
