"""JavaScript's expressions, patterns and imports."""

from collections.abc import Iterator
from typing import ClassVar

from tree_sitter import Node

from aicode.context.code.facts import (
    CALL,
    DEF,
    FIRST,
    IMPORT,
    PICK,
    SUPER,
    Expr,
    apply,
    attr,
    box,
    either,
)
from aicode.context.code.languages.lowering import Lowering
from aicode.context.code.languages.walker import children, field, first, line_of

WHOLE = "<module.exports>"
FUNCTION_VALUES = {"arrow_function", "function_expression", "generator_function"}
_WRAPS_FUNCTION = {"memo", "forwardRef", "useCallback"}
_LARGEST_OBJECT = 200


class JavaScriptValues(Lowering):
    attributes: ClassVar = {
        "member_expression": ("object", "property"),
        "nested_type_identifier": ("module", "name"),
    }
    calls: ClassVar = {"call_expression": "function", "new_expression": "constructor"}
    subscripts: ClassVar = {"subscript_expression": "object"}
    choices: ClassVar = {
        "parenthesized_expression": (),
        "await_expression": (),
        "non_null_expression": (),
        "satisfies_expression": (),
        "instantiation_expression": (),
        "ternary_expression": ("consequence", "alternative"),
        "assignment_expression": ("right",),
    }

    value_arrow_function = value_function_expression = value_generator_function = Lowering.lambda_value

    def callee(self, call: Node) -> Expr:
        callee = super().callee(call)
        if isinstance(callee, tuple) and callee[2:] in (("call",), ("apply",)):
            return either(callee, callee[1], operator=FIRST)
        return callee

    def value_call_expression(self, node: Node) -> Expr:
        callee, arguments = self.callee(node), field(node, "arguments")
        if spec := self.required(node):
            return either(attr((IMPORT, spec), WHOLE), (IMPORT, spec))
        if isinstance(callee, tuple) and callee[2:] == ("bind",):
            return either((CALL, callee), callee[1], operator=FIRST)
        if isinstance(callee, tuple) and callee[1:] in (("Object", "freeze"), ("Object", "create")):
            return self.value(first(arguments))
        return apply(CALL, callee)

    def value_new_expression(self, node: Node) -> Expr:
        callee, types = self.callee(node), field(node, "type_arguments")
        made = either(apply(CALL, callee), attr(callee, "prototype"))
        return (
            either(made, self.generic(field(node, "constructor"), self.annotations(children(types))), operator=FIRST)
            if types
            else made
        )

    def value_binary_expression(self, node: Node) -> Expr:
        if self.text(field(node, "operator")) in ("||", "??", "&&"):
            return either(self.value(field(node, "left")), self.value(field(node, "right")))
        return None

    def value_array(self, node: Node) -> Expr:
        return box(either(*map(self.value, children(node)[:8])))

    def value_class(self, node: Node) -> Expr:
        return (DEF, self.scope_of(node, "class", self.text(field(node, "name")) or "class").key)

    def value_object(self, node: Node) -> Expr:
        is_new = not self.has_scope(node)
        scope = self.scope_of(node, "object")
        for member in children(node)[:_LARGEST_OBJECT] if is_new else ():
            if member.type == "shorthand_property_identifier":
                self.bind(self.text(member), self.text(member), scope)
            elif member.type == "spread_element":
                scope.stars += filter(None, [self.value(first(member))])
            elif member.type == "method_definition":
                name = self.name_of(member)
                self.bind(name, (DEF, self.scope_of(member, "function" if name else "lambda", name).key), scope)
            elif (name := self.name_of(member)) and (value := self.named_value(field(member, "value"), name)):
                self.bind(name, value, scope)
        return (DEF, scope.key)

    def name_of(self, node: Node) -> str:
        name = field(node, "name") or field(node, "key") or field(node, "property")
        return self.text(name).strip("\"'")[:100] if name and name.type != "computed_property_name" else ""

    def named_value(self, node: Node | None, name: str) -> Expr:
        """A function or class takes the name of what it is first assigned to."""
        while node and node.type == "call_expression" and self.last_name(field(node, "function")) in _WRAPS_FUNCTION:
            node = first(field(node, "arguments"))
        if node and name and (node.type in FUNCTION_VALUES or node.type == "class"):
            self.scope_of(node, "class" if node.type == "class" else self.function_kind(), name)
        return self.value(node)

    def required(self, call: Node) -> str:
        """The module, if this is `require("…")` or `import("…")`."""
        callee = field(call, "function")
        if callee and callee.child_count <= 1 and callee.text in (b"require", b"import"):
            return self.text(first(field(call, "arguments"), "string"))[1:-1]
        return ""

    def bindings(self, pattern: Node | None, expr: Expr) -> Iterator[tuple[str, Expr]]:
        match pattern.type if pattern else "":
            case "identifier":
                yield self.text(pattern), expr
            case "shorthand_property_identifier_pattern":
                yield self.text(pattern), attr(expr, self.text(pattern))
            case "pair_pattern":
                yield from self.bindings(field(pattern, "value"), attr(expr, self.text(field(pattern, "key"))))
            case "assignment_pattern":
                yield from self.bindings(field(pattern, "left"), either(expr, self.value(field(pattern, "right"))))
            case "object_assignment_pattern":
                name = self.text(field(pattern, "left"))
                yield name, either(attr(expr, name), self.value(field(pattern, "right")), operator=FIRST)
            case "object_pattern" | "rest_pattern":
                for part in children(pattern):
                    yield from self.bindings(part, expr)
            case "array_pattern":
                for index, part in enumerate(children(pattern)):
                    yield from self.bindings(part, apply(PICK, expr, index))

    def bind_receiver(self, receiver: Expr) -> None:
        self.bind("this", receiver)
        self.bind("super", apply(SUPER, receiver))

    def on_import_statement(self, node: Node) -> None:
        required = first(node, "import_require_clause")
        module = self.imported(self.text(field(required or node, "source"))[1:-1], node)
        for clause in children(required or first(node, "import_clause")):
            if clause.type == "identifier":
                self.bind(self.text(clause), self._member(module, "default", node))
            elif clause.type == "namespace_import":
                self.bind(self.text(first(clause)), module)
            for each in children(clause, "import_specifier"):
                name = self.text(field(each, "name"))
                self.bind(self.text(field(each, "alias")) or name, self._member(module, name, node))

    def _member(self, module: Expr, name: str, node: Node) -> Expr:
        self.use("imports", attr(module, name), line_of(node), self.top)
        if name == "default":
            return (FIRST, attr(module, name), attr(module, WHOLE), module)
        return attr(module, name)
