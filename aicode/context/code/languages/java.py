"""Java. Methods are known by name and number of arguments, which tells most overloads apart."""

from typing import ClassVar

import tree_sitter_java
from tree_sitter import Node

from aicode.context.code.facts import (
    ATTR,
    CALL,
    DEF,
    EACH,
    FIRST,
    NEW,
    PARAM,
    SELF,
    SPACE,
    SUPER,
    TYPE,
    Expr,
    Scope,
    apply,
    attr,
    box,
    either,
)
from aicode.context.code.languages.lowering import Lowering
from aicode.context.code.languages.walker import children, field, first, line_of

_MOST_ARGUMENTS = 10


class Java(Lowering):
    grammar = tree_sitter_java.language
    implicit_this = imports_packages = True
    branches_at = """(if_statement) (for_statement) (enhanced_for_statement) (while_statement) (do_statement)
        (switch_label) (catch_clause) (ternary_expression) "&&" "||" """
    attributes: ClassVar = {"field_access": ("object", "field")}
    calls: ClassVar = {"method_invocation": "name"}
    subscripts: ClassVar = {"array_access": "array"}
    choices: ClassVar = {"parenthesized_expression": (), "ternary_expression": ("consequence", "alternative")}

    value_cast_expression = type_superclass = Lowering.inner_type
    type_wildcard = type_catch_type = type_type_bound = Lowering.any_type
    type_array_type = Lowering.array_type
    on_method_invocation = Lowering.called

    def begin(self, root: Node) -> None:
        self._package = self.text(first(first(root, "package_declaration"), "identifier", "scoped_identifier"))
        self.top.stars.append((SPACE, f"java/{self._package}"))

    def callee(self, call: Node) -> Expr:
        name = f"{self.text(field(call, 'name'))}/{len(children(field(call, 'arguments')))}"
        return attr(self.value(owner), name) if (owner := field(call, "object")) else name

    def value_object_creation_expression(self, node: Node) -> Expr:
        declared = field(node, "type")
        is_plain = declared and declared.type != "generic_type"
        return apply(CALL, self.value(declared)) if is_plain else self.annotation(declared)

    def value_scoped_type_identifier(self, node: Node) -> Expr:
        text = self.text(node)
        return _qualified(text) if text[0].islower() else attr(*text.split("."))

    def value_generic_type(self, node: Node) -> Expr:
        return self.value(first(node))

    def type_generic_type(self, node: Node) -> Expr:
        return self.generic(first(node), self.annotations(children(first(node, "type_arguments"))))

    def on_import_declaration(self, node: Node) -> None:
        name = self.text(first(node, "identifier", "scoped_identifier"))
        self.modules.add(name)
        target, leaf = _qualified(name), name.rpartition(".")[2]
        if first(node, "asterisk"):
            self.top.stars.append(target)
            return
        self.bind(leaf, target)
        self.use("imports", target, line_of(node))
        for count in range(_MOST_ARGUMENTS) if leaf[:1].islower() and target[0] == ATTR else ():
            self.bind(f"{leaf}/{count}", attr(target[1], f"{leaf}/{count}"))

    def on_class_declaration(self, node: Node) -> None:
        lists = children(node, "super_interfaces", "extends_interfaces")
        bases = self.annotations(
            [*children(node, "superclass"), *(each for it in lists for each in children(first(it)))]
        )
        scope = self._class(self.define(node, "class", name := self.text(field(node, "name"))), bases)
        if self.parent(scope) is self.top:
            self.share(f"java/{self._package}.{name}", scope)
        self._annotate(node)
        for each in children(field(node, "parameters")):  # a record's components
            component, declared = self.text(field(each, "name")), self.inner_type(each)
            accessor = self.add("lambda", "")
            accessor.returns.append(declared)
            self.bind(component, declared)
            self.bind(f"{component}/0", (DEF, accessor.key))
        for each in children(field(node, "body"), "enum_constant"):
            self.bind(self.text(field(each, "name")), (NEW, (DEF, scope.key)))

    on_interface_declaration = on_enum_declaration = on_record_declaration = on_class_declaration
    on_annotation_type_declaration = on_class_declaration

    def _class(self, scope: Scope, bases: list[Expr]) -> Scope:
        scope.bases += filter(None, bases)
        self.bind("this", (SELF, (DEF, scope.key)))
        self.bind("super", (SUPER, (SELF, (DEF, scope.key))))
        return scope

    def on_class_body(self, node: Node) -> None:
        if node.parent and node.parent.type in ("object_creation_expression", "enum_constant"):
            declared = field(node.parent, "type")
            base = self.here(self.annotation(declared) if declared else (NEW, (DEF, self.scope.key)))
            name = self.last_name(first(declared) if declared and declared.type == "generic_type" else declared)
            scope = self.scope_of(node, "class", f"new {name}" if declared else self.text(field(node.parent, "name")))
            self._class(self.enter(scope, node), [base])

    def _annotate(self, node: Node) -> None:
        for index, each in enumerate(children(field(node, "type_parameters"))):
            name = self.text(first(each, "type_identifier"))
            self.bind_type_parameter(name, index, self.annotation(first(each, "type_bound")))
        for each in _annotations(node):
            self.use("decorated_by", self.value(field(each, "name")), line_of(each))

    def on_method_declaration(self, node: Node) -> None:
        name, owner, parameters = self.text(field(node, "name")), self.scope, children(field(node, "parameters"))
        is_test = any(self.text(field(each, "name")).endswith("Test") for each in _annotations(node))
        kind = self.function_kind(is_test=is_test or (self.in_tests and name.startswith("test")))
        scope = self.define(node, kind, name, bound_as=f"{name}/{len(parameters)}")
        if parameters and parameters[-1].type == "spread_parameter":
            for count in range(len(parameters) - 1, _MOST_ARGUMENTS):
                self.bind(f"{name}/{count}", (DEF, scope.key), owner)
        self._annotate(node)
        scope.returns += filter(None, [self.annotation(field(node, "type"))])
        for each in parameters:
            if declarator := first(each, "variable_declarator"):
                self.add_parameter(
                    self.text(field(declarator, "name")), box(self.annotation(declarator.prev_named_sibling))
                )
            else:
                self.add_parameter(self.text(field(each, "name")), self.inner_type(each))

    on_constructor_declaration = on_method_declaration

    def on_lambda_expression(self, node: Node) -> None:
        expected, parameters = self.here(self.expected_argument(node)), field(node, "parameters")
        self.enter(self.scope_of(node, "lambda"), node)
        for index, each in enumerate(children(parameters) or filter(None, [parameters])):
            declared = self.annotation(field(each, "type")) or apply(PARAM, expected, index)
            self.bind(self.text(field(each, "name") or each), declared)

    def on_object_creation_expression(self, node: Node) -> None:
        self.use("calls", self.value(field(node, "type")), line_of(node))

    def on_explicit_constructor_invocation(self, node: Node) -> None:
        if self.text(field(node, "constructor")) == "super" and (owner := self.around("class")) and owner.bases:
            self.use("calls", (TYPE, owner.bases[0]), line_of(node))

    def on_method_reference(self, node: Node) -> None:
        owner, name = self.value(first(node)), self.last_name(node)
        overloads = [attr(owner, f"{name}/{count}") for count in range(3)]
        self.use("references", owner if name == "new" else either(*overloads, operator=FIRST), line_of(node))

    def on_local_variable_declaration(self, node: Node) -> None:
        for each in node.children_by_field_name("declarator"):
            self._variable(each, field(node, "type"), self.value(field(each, "value")), each, node.parent)

    on_field_declaration = on_constant_declaration = on_local_variable_declaration

    def on_enhanced_for_statement(self, node: Node) -> None:
        if value := field(node, "value"):
            self._variable(node, field(node, "type"), apply(EACH, self.value(value)), value, node)

    def on_resource(self, node: Node) -> None:
        self._variable(
            node, field(node, "type"), self.value(field(node, "value")), node, node.parent and node.parent.parent
        )

    def on_catch_formal_parameter(self, node: Node) -> None:
        self._variable(node, first(node, "catch_type"), None, node, node.parent)

    def on_instanceof_expression(self, node: Node) -> None:
        self._variable(node, field(node, "right"), None, node, None)

    def _variable(self, node: Node, declared: Node | None, value: Expr, after: Node, within: Node | None) -> None:
        if name := self.text(field(node, "name")):
            self.declare([(name, value if self.text(declared) == "var" else self.annotation(declared))], after, within)


def _annotations(node: Node) -> list[Node]:
    return children(first(node, "modifiers"), "annotation", "marker_annotation")


def _qualified(name: str) -> Expr:
    """By convention, the package ends where a capital starts."""
    parts = name.split(".")
    split = next((index for index, part in enumerate(parts) if part[:1].isupper()), len(parts))
    return attr((SPACE, f"java/{'.'.join(parts[:split])}"), *parts[split:])
