"""Lowers types. A form that is more than a name has a `type_<type>` method."""

from collections.abc import Callable, Iterable
from typing import ClassVar

from tree_sitter import Node

from aicode.context.code.facts import BOX, FIRST, LOCAL, NEW, TUPLE, TYPE, VAR, Expr, Scope, apply, box, either
from aicode.context.code.languages.expressions import DEEPEST, Expressions
from aicode.context.code.languages.walker import children, field, first

_DEEPEST_CONTAINER = 8  # each level repeats its arguments


class Lowering(Expressions):
    """What each programming language builds on."""

    wrappers: ClassVar[frozenset[str]] = frozenset()
    """Generic types that behave as their arguments do."""

    def annotation(self, node: Node | None) -> Expr:
        """A value of this type."""
        if node is None or self._depth > DEEPEST:
            return None
        special: Callable[[Node], Expr] | None = getattr(self, f"type_{node.type}", None)
        self._depth += 1
        expr = special(node) if special else apply(NEW, self.value(node))
        self._depth -= 1
        return expr

    def annotations(self, nodes: Iterable[Node]) -> list[Expr]:
        return [self.annotation(node) for node in nodes]

    def inner_type(self, node: Node) -> Expr:
        return self.annotation(field(node, "type") or first(node))

    def any_type(self, node: Node) -> Expr:
        return either(*self.annotations(children(node)))

    def array_type(self, node: Node) -> Expr:
        return box(self.annotation(field(node, "element") or first(node)))

    def tuple_type(self, node: Node) -> Expr:
        return (TUPLE, *self.annotations(children(node)))

    def generic(self, head: Node | None, arguments: list[Expr]) -> Expr:
        """The project's own generic type, or else a container of its arguments."""
        name = self.last_name(head)
        if name in self.wrappers:
            return either(*arguments)
        outside: Expr
        if self._depth > _DEEPEST_CONTAINER:
            outside = None
        elif len(arguments) == 2 and name.lower().endswith(("map", "dict", "mapping", "record")):
            outside = (BOX, arguments[1], self.map_entry(*arguments))
        else:
            outside = box(arguments[0]) if arguments else None
        return either(apply(NEW, self.value(head), *arguments), outside, operator=FIRST)

    def map_entry(self, key: Expr, value: Expr) -> Expr:
        """What iterating over a map gives."""
        return (TUPLE, key, value)

    def last_name(self, node: Node | None) -> str:
        return self.text(node).replace("::", ".").rpartition(".")[2]

    def bind_type_parameter(self, name: str, index: int, bound: Expr) -> None:
        variable = (VAR, self.scope.key, index) if self.scope.kind == "class" and index >= 0 else None
        self.bind(name if self.scope.kind in LOCAL else f"<type>{name}", either(variable, bound))

    def extend(self, node: Node, name: str, extended: Expr) -> Scope:
        """Go inside a block that adds methods to a type declared elsewhere."""
        scope = self.add("extension", name)
        scope.extends = self.here(extended)
        self.share(f"+{name.rpartition('.')[2]}", scope)
        return self.enter(scope, node)

    def add_parameter(self, name: str, declared: Expr) -> None:
        """Of the function that the walk is in."""
        self.scope.params.append(declared)
        self.use("references", apply(TYPE, declared), self.scope.line)
        if name:
            self.bind(name, declared)
