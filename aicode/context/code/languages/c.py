"""C. A call reaches another file as it does for the linker: through a declaration that the caller can see."""

import re
from collections.abc import Callable
from typing import ClassVar

import tree_sitter_c
from tree_sitter import Node

from aicode.context.code.facts import DEF, NEW, SPACE, Expr, apply, attr
from aicode.context.code.languages.lowering import Lowering
from aicode.context.code.languages.outline import Layout
from aicode.context.code.languages.paths import join, nearest
from aicode.context.code.languages.walker import children, field, first

_MACRO = rb"[A-Z][A-Z0-9_]+"
_STRAY_MACROS = re.compile(
    rb"^[ \t]*(?:(?:static|extern|inline) +)*(%b)(?=\s+(?:[\w:<>]+[ \n*&]+){1,4}[\w:]+\()" % _MACRO  # API int f(
    + rb"|\b(?:class|struct) +(%b)(?= +\w+\s*(?::|\{|final))" % _MACRO  # class API Name {
    + rb"|\)(?: const)?\s{1,80}(%b\([^()\n]*\))(?= *\{)" % _MACRO  # f() LOCKS(mutex) {
    + rb"|^(%b\([^()\n]*\))(?=[ \t]*(?://.*)?\r?\n\s{0,80}[\w#/}])" % _MACRO,  # PUSH_WARNINGS(), with no semicolon
    re.MULTILINE,
)
_KEYWORDS = {"if", "for", "while", "switch", "else", "return", "sizeof"}


class C(Lowering):
    grammar: ClassVar[Callable[[], object]] = tree_sitter_c.language
    branches_at = """(if_statement) (for_statement) (while_statement) (do_statement) (case_statement)
        (conditional_expression) "&&" "||" """
    mentions_at = (
        "(argument_list (identifier) @it)",
        "(initializer_list (identifier) @it)",
        "(initializer_pair value: (identifier) @it)",
    )
    attributes: ClassVar = {"field_expression": ("argument", "field")}
    calls: ClassVar = {"call_expression": "function"}
    choices: ClassVar = {"parenthesized_expression": (), "pointer_expression": ("argument",)}

    value_cast_expression = type_type_descriptor = Lowering.inner_type
    on_call_expression = Lowering.called

    @staticmethod
    def find(layout: Layout, importer: str, spec: str) -> str | None:
        """The include path is in the build, so beyond the file's own folder, a path counts if one header ends so."""
        is_quoted, spec = spec[0] == '"', spec.strip('"')
        if is_quoted and layout.exists(beside := join(importer, "..", spec)):
            return beside
        end = f"/{spec}" if is_quoted or "/" in spec else f"/include/{spec}"
        found = nearest((path for path in layout.named(spec.rpartition("/")[2]) if f"/{path}".endswith(end)), importer)
        return found[0] if len(found) == 1 else None

    def read(self) -> None:
        """The grammar cannot expand macros, and those that stand for an attribute or for nothing derail it."""
        source = bytearray(self.source)
        for found in _STRAY_MACROS.finditer(self.source):
            start, end = found.span(found.lastindex or 0)
            source[start:end] = b" " * (end - start)
        self.source = bytes(source)
        super().read()

    @property
    def space(self) -> str:
        """The namespace that the walk is in."""
        return f"c/{self.scope.name}"

    def on_preproc_include(self, node: Node) -> None:
        if spec := self.text(field(node, "path")).strip("<>"):
            self.top.stars.append(self.imported(spec, node))

    def type_struct_specifier(self, node: Node) -> Expr:
        return apply(NEW, self.value(field(node, "name")))

    def declared(self, declarator: Node | None) -> tuple[Node | None, Node | None]:
        """The name within a declarator, and its parameters if it is a function's."""
        parameters = None
        while declarator and declarator.type.endswith("declarator"):
            if declarator.type == "function_declarator":
                parameters = field(declarator, "parameters")
            elif declarator.type == "pointer_declarator":
                parameters = None
            declarator = field(declarator, "declarator") or first(declarator)
        return declarator, parameters

    def on_struct_specifier(self, node: Node) -> None:
        name = field(node, "name") or (
            field(node.parent, "declarator") if node.parent and node.parent.type == "type_definition" else None
        )
        if field(node, "body") and (name := self.declared(name)[0]):
            self.define(node, "class", self.last_name(field(name, "name") or name))
        elif field(node, "body"):
            self.enter(self.scope_of(node, "object"), node)

    on_union_specifier = on_struct_specifier

    def on_type_definition(self, node: Node) -> None:
        self.bind(self.text(self.declared(field(node, "declarator"))[0]), self.annotation(field(node, "type")))

    def on_function_definition(self, node: Node) -> None:
        name, parameters = self.declared(field(node, "declarator"))
        if name and parameters and self.text(name) not in _KEYWORDS and not self.around("function", "method", "test"):
            returns = self.annotation(field(node, "type"))
            self.define_function(node, name, parameters)
            self.scope.returns += filter(None, [returns])
            self.bind_parameters(parameters)

    def define_function(self, node: Node, name: Node, parameters: Node) -> None:
        is_linked = self.scope.kind in ("file", "module") and not _is_static(node)
        space, leaf = self.space, self.text(name)
        scope = self.define(node, self.function_kind(is_test=self.in_tests and leaf.startswith("test")), leaf)
        if is_linked and leaf != "main":
            self.share(f"{space}.{leaf}", scope)

    def bind_parameters(self, parameters: Node | None) -> None:
        for each in children(parameters):
            name = self.text(self.declared(field(each, "declarator"))[0])
            self.add_parameter(name, self.annotation(field(each, "type")))

    def on_preproc_function_def(self, node: Node) -> None:
        """A macro's body is not parsed, so it is a function that calls nothing."""
        self.define(node, "function", self.text(field(node, "name")))

    def on_declaration(self, node: Node) -> None:
        for declarator in node.children_by_field_name("declarator"):
            name, parameters = self.declared(declarator)
            if parameters and self.scope.kind in ("file", "module"):
                if not _is_static(node):
                    self.bind(self.text(name), attr((SPACE, self.space), self.text(name)))
            elif not (parameters and self.scope.kind == "class"):
                self.declare([(self.text(name), self.variable(node, declarator))], declarator, node.parent)

    on_field_declaration = on_declaration

    def variable(self, declaration: Node, declarator: Node) -> Expr:
        return self.annotation(field(declaration, "type"))

    def finish(self) -> None:
        """A file's own definition wins over the declaration before it."""
        for scope in self.facts.scopes.values():
            for name, exprs in scope.names.items() if scope.kind in ("file", "module") else ():
                scope.names[name] = [expr for expr in exprs if expr[0] == DEF] or exprs


def _is_static(node: Node) -> bool:
    return any(each.text == b"static" for each in children(node, "storage_class_specifier"))
