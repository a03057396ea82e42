"""Rust's paths, expressions, types and patterns."""

from collections.abc import Iterator
from typing import ClassVar

from tree_sitter import Node

from aicode.context.code.facts import (
    ATTR,
    CALL,
    DEF,
    FIRST,
    IMPORT,
    ITEM,
    NEW,
    PICK,
    TOP,
    TUPLE,
    Expr,
    apply,
    attr,
    box,
    either,
)
from aicode.context.code.languages.lowering import Lowering
from aicode.context.code.languages.walker import children, field, first

_POINTERS = frozenset({"Box", "Rc", "Arc", "Pin", "Cow", "Ref", "RefMut"})


class RustValues(Lowering):
    calls: ClassVar = {"call_expression": "function"}
    choices: ClassVar = {
        "parenthesized_expression": (),
        "await_expression": (),
        "unary_expression": (),
        "else_clause": (),
        "reference_expression": ("value",),
        "generic_function": ("function",),
        "generic_type": ("type",),
        "generic_type_with_turbofish": ("type",),
        "if_expression": ("consequence", "alternative"),
    }
    wrappers = _POINTERS

    type_reference_type = type_pointer_type = value_type_cast_expression = Lowering.inner_type
    type_dynamic_type = type_abstract_type = type_bounded_type = type_trait_bounds = Lowering.any_type
    type_array_type = Lowering.array_type
    type_tuple_type = Lowering.tuple_type
    value_closure_expression = Lowering.lambda_value

    def path_start(self, node: Node | None) -> Expr:
        """The start of a path with `::` in it, where some words have a meaning of their own."""
        name, module = self.text(node) if node and not node.child_count else "", self.around("module")
        if name == "self":
            return (DEF, module.key if module else TOP)
        if name == "super" and module:
            return (DEF, module.parent)
        if name in ("crate", "super"):
            return (IMPORT, name)
        return (FIRST, name, (IMPORT, name)) if name.islower() else self.value(node)

    def value_scoped_identifier(self, node: Node) -> Expr:
        return attr(self.path_start(field(node, "path")), self.text(field(node, "name")))

    value_scoped_type_identifier = value_scoped_identifier

    def value_field_expression(self, node: Node) -> Expr:
        owner, name = self.value(field(node, "value")), self.text(field(node, "field"))
        return attr(owner, f".{name}")

    def callee(self, call: Node) -> Expr:
        """Fields and methods may share a name, so fields are kept with a dot in front."""
        callee = super().callee(call)
        return attr(callee[1], callee[2].lstrip(".")) if isinstance(callee, tuple) and callee[0] == ATTR else callee

    def value_call_expression(self, node: Node) -> Expr:
        callee, function = self.callee(node), field(node, "function")
        if callee in ("Some", "Ok"):
            return box(self.value(first(field(node, "arguments"))))
        if self.text(field(function, "path")) in _POINTERS:
            return self.value(first(field(node, "arguments")))
        if isinstance(callee, tuple) and callee[2:] in (("clone",), ("default",)):  # usually derived
            return either((CALL, callee), apply(NEW, callee[1]), operator=FIRST)
        return apply(CALL, callee)

    def value_try_expression(self, node: Node) -> Expr:
        return apply(ITEM, self.value(first(node)))

    value_index_expression = value_try_expression

    def value_struct_expression(self, node: Node) -> Expr:
        return apply(CALL, self.value(field(node, "name")))

    def value_tuple_expression(self, node: Node) -> Expr:
        return (TUPLE, *map(self.value, children(node)[:8]))

    def value_block(self, node: Node) -> Expr:
        parts = children(node)
        return self.value(parts[0]) if len(parts) == 1 else None

    def type_generic_type(self, node: Node) -> Expr:
        nodes = [each for each in children(field(node, "type_arguments")) if each.type != "lifetime"]
        arguments = self.annotations(nodes)
        if self.last_name(field(node, "type")) == "Result":  # often the project's alias of the standard one
            return box(arguments[0]) if arguments else None
        return self.generic(field(node, "type"), arguments)

    def type_type_binding(self, node: Node) -> Expr:
        return self.inner_type(node)

    def bindings(self, pattern: Node | None, expr: Expr) -> Iterator[tuple[str, Expr]]:
        parts = children(pattern)
        match pattern.type if pattern else "":
            case "identifier" if not self.text(pattern)[0].isupper():
                yield self.text(pattern), expr
            case "tuple_pattern":
                for index, part in enumerate(parts):
                    yield from self.bindings(part, apply(PICK, expr, index))
            case "tuple_struct_pattern":
                head = parts[0]
                for index, part in enumerate(parts[1:]):
                    inner = apply(ITEM, expr) if head.text in (b"Some", b"Ok") else attr(self.value(head), f".{index}")
                    yield from self.bindings(part, inner)
            case "struct_pattern":
                for part in children(pattern, "field_pattern"):
                    name = self.text(field(part, "name"))
                    inner = attr(self.value(parts[0]), f".{name}")
                    yield from self.bindings(nested, inner) if (nested := field(part, "pattern")) else [(name, inner)]
            case "ref_pattern" | "mut_pattern" | "reference_pattern" | "match_pattern" | "or_pattern":
                for part in parts[:1] if pattern and pattern.type == "match_pattern" else parts:
                    yield from self.bindings(part, expr)
