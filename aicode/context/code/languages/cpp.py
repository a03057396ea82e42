"""C++, on top of C: namespaces, classes, and methods defined outside them."""

import re
from typing import ClassVar

import tree_sitter_cpp
from tree_sitter import Node

from aicode.context.code.facts import CONSTRUCTOR, DEF, EACH, FIRST, NEW, SELF, SHARED, SPACE, Expr, apply, attr, either
from aicode.context.code.languages.c import C
from aicode.context.code.languages.walker import children, field, first, line_of

_TEST_MACROS = {"TEST", "TEST_F", "TEST_P", "TYPED_TEST"}
_TEMPLATE_ARGUMENTS = re.compile(r"(?<!operator)<[^<>]*(?:<[^<>]*>[^<>]*)*>")


class Cpp(C):
    grammar = tree_sitter_cpp.language
    implicit_this = open_classes = True
    branches_at = C.branches_at + "(for_range_loop) (catch_clause)"
    subscripts: ClassVar = {"subscript_expression": "argument"}
    choices = C.choices | {"template_function": ("name",), "template_type": ("name",)}
    wrappers = frozenset({"unique_ptr", "shared_ptr", "optional"})

    type_class_specifier = C.type_struct_specifier
    value_new_expression = C.inner_type

    def value_qualified_identifier(self, node: Node) -> Expr:
        names = _names(self.text(node))
        return attr(*names) if names else None

    def type_template_type(self, node: Node) -> Expr:
        return self.generic(field(node, "name"), self.annotations(children(field(node, "arguments"))))

    def type_qualified_identifier(self, node: Node) -> Expr:
        if self.text(field(node, "scope")) == "std":
            inner = field(node, "name")
            return self.annotation(inner) if inner and inner.type == "template_type" else None
        return apply(NEW, self.value(node))

    def on_namespace_definition(self, node: Node) -> None:
        """A namespace is spread over files, so its members are looked up among what they all share."""
        for name in _names(self.text(field(node, "name"))):
            outer, outer_space = self.scope, self.space
            scope = self.enter(self.add("module", name, line_of(node), node.end_point[0] + 1), node)
            scope.stars.append((SPACE, self.space))
            self.bind(name, (SPACE, self.space), outer)
            self.bind(f"{outer_space}.{name}", (SPACE, self.space), self.special(SHARED))

    def on_using_declaration(self, node: Node) -> None:
        target = self.value(first(node))
        if any(child.type == "namespace" for child in node.children):
            self.scope.stars += filter(None, [target])
        elif self.scope.kind != "class":
            self.bind(self.last_name(first(node)), target)

    def on_alias_declaration(self, node: Node) -> None:
        self.bind(self.text(field(node, "name")), self.inner_type(node))

    def on_class_specifier(self, node: Node) -> None:
        outer, space = self.scope, self.space
        bases = [self.here(each) for each in self.annotations(children(first(node, "base_class_clause"))) if each]
        C.on_struct_specifier(self, node)
        if self.scope is not outer and self.scope.kind == "class":
            self.scope.bases += bases
            if outer.kind == "module":
                self.share(f"{space}.{self.scope.name.rpartition('.')[2]}", self.scope)

    on_struct_specifier = on_class_specifier

    def define_function(self, node: Node, name: Node, parameters: Node) -> None:
        *owners, leaf = _names(self.text(name)) or ["operator"]
        if leaf in _TEST_MACROS:
            self.define(node, "test", ".".join(map(self.text, children(parameters))))
        elif owners or self.scope.kind == "class":
            if owners:
                self.extend(node, ".".join(owners), attr(*owners))
            owner = self.scope
            is_constructor = leaf == owner.name.rpartition(".")[2]  # its name must keep meaning the class
            self.define(node, "method", leaf, bound_as=CONSTRUCTOR if is_constructor else "")
            self.bind("this", (SELF, owner.extends or (DEF, owner.key)))
        else:
            super().define_function(node, name, parameters)

    def on_field_declaration(self, node: Node) -> None:
        name, parameters = self.declared(field(node, "declarator"))
        if name and parameters and field(node, "default_value"):  # pure virtual: there is no other definition
            returns = self.annotation(field(node, "type"))
            self.define(node, "method", self.text(name)).returns += filter(None, [returns])
        else:
            self.on_declaration(node)

    def variable(self, declaration: Node, declarator: Node) -> Expr:
        declared = field(declaration, "type")
        if declared and declared.type == "placeholder_type_specifier":
            return self.value(field(declarator, "value"))
        if self.scope.kind not in ("file", "module", "class") and declarator.type != "pointer_declarator":
            self.use("references", self.value(declared), line_of(declaration))
        return self.annotation(declared)

    def on_for_range_loop(self, node: Node) -> None:
        if right := field(node, "right"):
            expr = either(self.annotation(field(node, "type")), apply(EACH, self.value(right)), operator=FIRST)
            self.declare([(self.text(self.declared(field(node, "declarator"))[0]), expr)], right, node)

    def on_lambda_expression(self, node: Node) -> None:
        self.enter(self.scope_of(node, "lambda"), node)
        self.bind_parameters(field(field(node, "declarator"), "parameters"))

    def on_new_expression(self, node: Node) -> None:
        self.use("calls", self.value(field(node, "type")), line_of(node))


def _names(qualified: str) -> list[str]:
    """`a::B<T>::c` as a, B, c."""
    parts = [part.split() for part in _TEMPLATE_ARGUMENTS.sub("", qualified[:300]).split("::")]
    return [" ".join(words) if "operator" in words[0] else words[-1] for words in parts if words][:8]
