"""TypeScript's types, on top of JavaScript."""

import tree_sitter_typescript
from tree_sitter import Node

from aicode.context.code.facts import (
    CALL,
    CALLED,
    DEF,
    IN,
    LOCAL,
    NEW,
    PARAM,
    SELF,
    TYPE,
    Expr,
    Scope,
    apply,
    attr,
    either,
)
from aicode.context.code.languages.javascript import JavaScript
from aicode.context.code.languages.walker import children, field, first

_RETURNING = ("function", "method", "property", "lambda")


class TypeScript(JavaScript):
    grammar = tree_sitter_typescript.language_typescript
    is_untyped = False
    wrappers = frozenset({"Promise", "PromiseLike", "Partial", "Readonly", "Required", "NonNullable", "Pick", "Omit"})

    type_type_annotation = type_parenthesized_type = type_readonly_type = JavaScript.inner_type
    type_union_type = type_intersection_type = JavaScript.any_type
    type_array_type = JavaScript.array_type
    type_tuple_type = JavaScript.tuple_type

    def type_generic_type(self, node: Node) -> Expr:
        return self.generic(field(node, "name"), self.annotations(children(field(node, "type_arguments"))))

    def type_this_type(self, node: Node) -> Expr:
        return (owner := self.around("class")) and (SELF, (DEF, owner.key))

    def type_type_query(self, node: Node) -> Expr:
        return self.value(first(node))

    def type_function_type(self, node: Node) -> Expr:
        if not self.has_scope(node):
            self.signature(self.scope_of(node, "lambda"), node)
        return self.lambda_value(node)

    type_constructor_type = type_function_type

    def type_object_type(self, node: Node) -> Expr:
        scope = self.scope_of(node, "object")
        for member in () if scope.names else children(node, "property_signature", "method_signature"):
            is_method = member.type == "method_signature"
            expr = self.type_function_type(member) if is_method else self.annotation(field(member, "type"))
            self.bind(self.name_of(member), expr, scope)
        return (DEF, scope.key)

    def value_as_expression(self, node: Node) -> Expr:
        parts = children(node)
        return self.annotation(parts[1]) if len(parts) > 1 else self.value(first(node))

    def bases(self, node: Node) -> list[Expr]:
        heritage = first(node, "class_heritage")
        extends = first(heritage, "extends_clause")
        arguments = self.annotations(children(field(extends, "type_arguments")))
        others = first(heritage, "implements_clause") or first(node, "extends_type_clause")
        return [apply(NEW, self.value(field(extends, "value")), *arguments), *self.annotations(children(others))]

    def bind_type_parameters(self, node: Node) -> None:
        for index, each in enumerate(children(field(node, "type_parameters"))):
            self.bind_type_parameter(self.name_of(each), index, self.annotation(first(field(each, "constraint"))))

    def signature(self, scope: Scope, node: Node, expected: Expr = None) -> None:
        outer, self.scope = self.scope, scope
        self.bind_type_parameters(node)
        single = field(node, "parameter")
        for parameter in [single] if single else children(field(node, "parameters")):
            pattern, declared = field(parameter, "pattern") or parameter, field(parameter, "type")
            expr = self.annotation(declared)
            if pattern.type == "this":
                self.bind("this", expr)
                continue
            self.use("references", expr and (TYPE, expr), scope.line)
            if not declared:
                expr = either(apply(PARAM, expected, len(scope.params)), self.value(field(parameter, "value")))
            scope.params.append(expr)
            for name, bound in self.bindings(pattern, expr):
                self.bind(name, bound)
            if parameter.child_count and parameter.children[0].type in ("accessibility_modifier", "readonly"):
                self.bind(self.text(pattern), self.here(expr), self.around("class") or scope)
        declared = field(node, "return_type") or field(node, "type")
        scope.returns += filter(None, [self.annotation(declared)])
        if declared or expected:
            self._promised[scope.key] = scope.returns[0] if scope.returns else None if declared else (CALL, expected)
        if declared:
            self.fixed_returns.add(scope.key)
        self.scope = outer

    def begin(self, root: Node) -> None:
        super().begin(root)
        self._promised: dict[str, Expr] = {}

    def expected(self, node: Node) -> Expr:
        parent = node.parent
        match parent.type if parent else "":
            case "return_statement" | "arrow_function":
                function = self.around(*_RETURNING)
                return function and (promised := self._promised.get(function.key)) and (IN, function.key, promised)
            case "variable_declarator" | "public_field_definition":
                return self.annotation(field(parent, "type"))
            case "pair" if parent and parent.parent:
                return attr(self.expected(parent.parent), self.name_of(parent))
            case "parenthesized_expression" | "ternary_expression" if parent:
                return self.expected(parent)
            case "as_expression" if parent:
                return self.value_as_expression(parent)
        return self.expected_argument(node)

    on_abstract_class_declaration = on_interface_declaration = JavaScript.on_class_declaration

    def on_function_signature(self, node: Node) -> None:
        if self.scope.kind not in LOCAL:  # there, it is an overload of the definition that follows
            self.on_function_declaration(node)

    on_public_field_definition = JavaScript.on_field_definition

    def on_enum_declaration(self, node: Node) -> None:
        self.define(node, "class", self.name_of(node))

    def on_method_signature(self, node: Node) -> None:
        if node.parent and node.parent.type != "object_type":
            self.on_method_definition(node)

    on_abstract_method_signature = on_method_signature

    def on_property_signature(self, node: Node) -> None:
        if node.parent and node.parent.type != "object_type":
            self.bind(self.name_of(node), self.annotation(field(node, "type")))

    def on_call_signature(self, node: Node) -> None:
        if self.scope.kind == "class":
            self.bind(CALLED, self.type_function_type(node))

    on_construct_signature = on_call_signature

    def on_type_alias_declaration(self, node: Node) -> None:
        self.bind(self.name_of(node), self.annotation(field(node, "value")))

    def on_internal_module(self, node: Node) -> None:
        self.define(node, "module", self.name_of(node))


class Tsx(TypeScript):
    grammar = tree_sitter_typescript.language_tsx
