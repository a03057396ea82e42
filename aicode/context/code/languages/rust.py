"""Rust's items and statements."""

import tree_sitter_rust
from tree_sitter import Node

from aicode.context.code.facts import CALL, DEF, EACH, IMPORT, NEW, PARAM, SELF, Expr, Scope, apply, attr
from aicode.context.code.languages import rust_modules
from aicode.context.code.languages.rust_values import RustValues
from aicode.context.code.languages.walker import children, field, first, line_of


class Rust(RustValues):
    grammar = tree_sitter_rust.language
    find = staticmethod(rust_modules.find)
    open_classes = True
    branches_at = '(if_expression) (for_expression) (while_expression) (match_arm) "&&" "||"'
    mentions_at = ("(arguments [(identifier) (scoped_identifier)] @it)", "(struct_expression name: (_) @it)")

    on_call_expression = RustValues.called

    def begin(self, root: Node) -> None:
        self._attributes: dict[int, tuple[int, str]] = {}
        self.bind("super", (IMPORT, "super"))

    def on_attribute_item(self, node: Node) -> None:
        line, text = self._attributes.get(line_of(node) - 1, (line_of(node), ""))
        self._attributes[node.end_point[0] + 1] = (line, text + self.text(node))

    def _item(self, node: Node, kind: str) -> Scope:
        line, _ = self._attributes.get(line_of(node) - 1, (0, ""))
        scope = self.define(node, kind, self.text(field(node, "name")))
        self.take_comments(scope, line)
        self._generics(node)
        return scope

    def _generics(self, node: Node) -> None:
        parameters = [each for each in children(field(node, "type_parameters")) if "lifetime" not in each.type]
        for index, each in enumerate(parameters):
            self.bind_type_parameter(self.text(field(each, "name")), index, self.annotation(field(each, "bounds")))
        for each in children(first(node, "where_clause")):
            self.bind_type_parameter(self.text(field(each, "left")), -1, self.annotation(field(each, "bounds")))

    def on_mod_item(self, node: Node) -> None:
        name = self.text(field(node, "name"))
        if field(node, "body"):
            self._item(node, "module")
        else:
            self.bind(name, self.imported("/".join(filter(None, [".", *self.scope.name.split("."), name])), node))

    def on_use_declaration(self, node: Node) -> None:
        self.modules.add(self.text(field(node, "argument")))
        self._use(field(node, "argument"), None)

    def _use(self, node: Node | None, prefix: list[Expr] | None) -> None:
        if node is None:
            return
        if node.type in ("use_list", "scoped_use_list"):
            inner = [self._below(prefix, field(node, "path"))] if field(node, "path") else prefix
            for each in children(field(node, "list") or node):
                self._use(each, inner)
        elif node.type == "use_wildcard":
            self.scope.stars += filter(None, [self._below(prefix, first(node))])
        else:
            path = field(node, "path") if node.type == "use_as_clause" else node
            target, name = self._below(prefix, path), self.text(field(node, "alias")) or self.last_name(path)
            if name == "self":
                name = self.last_name(field(node.parent and node.parent.parent, "path"))
            self.bind(name, target)
            self.use("imports", target, line_of(node))

    def _below(self, prefix: list[Expr] | None, path: Node | None) -> Expr:
        if prefix is None:
            return self.path_start(path)
        return attr(prefix[0], *(name for name in self.text(path).split("::") if name not in ("self", "")))

    def on_struct_item(self, node: Node) -> None:
        scope = self._item(node, "class")
        self.bind("<type>Self", (DEF, scope.key))
        scope.bases += filter(None, self.annotations(children(field(node, "bounds"))))
        if node.type == "trait_item" and first(field(node, "type_parameters"), "type_parameter"):
            scope.params.append(None)
        self._fields(field(node, "body"), scope)
        for variant in children(field(node, "body"), "enum_variant"):
            if field(variant, "body"):
                holder = self.add("object", "")
                self._fields(field(variant, "body"), holder)
                holder.returns.append((NEW, (DEF, scope.key)))
                self.bind(self.text(field(variant, "name")), (DEF, holder.key))
            else:
                self.bind(self.text(field(variant, "name")), (NEW, (DEF, scope.key)))

    on_enum_item = on_union_item = on_trait_item = on_struct_item

    def _fields(self, body: Node | None, scope: Scope) -> None:
        for index, declared in enumerate(body.children_by_field_name("type") if body else ()):
            self.bind(f".{index}", self.annotation(declared), scope)
        for each in children(body, "field_declaration"):
            self.bind(f".{self.text(field(each, 'name'))}", self.annotation(field(each, "type")), scope)

    def on_impl_item(self, node: Node) -> None:
        target = field(node, "type")
        while inner := field(target, "type"):
            target = inner
        scope = self.extend(node, self.last_name(target)[:100] or "impl", self.value(target))
        self.bind("<type>Self", scope.extends)
        self._generics(node)
        scope.bases += filter(None, [apply(NEW, self.value(field(node, "trait")))])

    def on_type_item(self, node: Node) -> None:
        self.bind(self.text(field(node, "name")), self.annotation(field(node, "type")))

    on_const_item = on_static_item = on_associated_type = on_type_item

    def on_function_item(self, node: Node) -> None:
        _, attributes = self._attributes.get(line_of(node) - 1, (0, ""))
        scope = self._item(node, self.function_kind(is_test="[test]" in attributes or "::test" in attributes))
        self.bind("self", (SELF, "Self"))
        returns = self.annotation(field(node, "return_type"))
        scope.returns += filter(None, [returns])
        for each in children(field(node, "parameters"), "parameter"):
            declared = self.annotation(field(each, "type"))
            self.add_parameter("", declared)
            for name, expr in self.bindings(field(each, "pattern"), declared):
                self.bind(name, expr)

    on_function_signature_item = on_function_item

    def on_closure_expression(self, node: Node) -> None:
        expected = self.here(self.expected_argument(node))
        self.enter(self.scope_of(node, "lambda"), node)
        for index, each in enumerate(children(field(node, "parameters"))):
            declared = (
                self.annotation(field(each, "type")) if each.type == "parameter" else apply(PARAM, expected, index)
            )
            for name, expr in self.bindings(field(each, "pattern") or each, declared):
                self.bind(name, expr)

    def on_let_declaration(self, node: Node) -> None:
        expr = self.annotation(field(node, "type")) or self.value(field(node, "value"))
        within = node.parent.parent if node.parent and node.parent.type == "let_chain" else node.parent
        self.declare(list(self.bindings(field(node, "pattern"), expr)), node, within, own_scope=True)

    on_let_condition = on_let_declaration

    def on_for_expression(self, node: Node) -> None:
        if value := field(node, "value"):
            self.declare(
                list(self.bindings(field(node, "pattern"), apply(EACH, self.value(value)))), value, node, own_scope=True
            )

    def on_match_arm(self, node: Node) -> None:
        subject = self.value(field(node.parent and node.parent.parent, "value"))
        if pattern := field(node, "pattern"):
            self.declare(list(self.bindings(pattern, subject)), pattern, node, own_scope=True)

    def on_token_tree(self, node: Node) -> None:
        """A macro's arguments are only tokens, but `a.b(…)` and `a::b(…)` among them are nearly always calls."""
        expr, joint = None, ""
        for token in node.children:
            if token.type in (".", "::"):
                joint = token.type
                continue
            if token.type in ("identifier", "self", "super", "crate"):
                following = self.source[token.end_byte : token.end_byte + 1]
                name = self.text(token)
                if joint:
                    expr = attr(expr, f".{name}" if joint == "." and following != b"(" else name)
                else:
                    expr = self.path_start(token) if following == b":" else name
            elif expr and token.type == "token_tree" and self.source[token.start_byte] == ord("("):
                self.use("calls", expr, line_of(token))
                expr = (CALL, expr) if len(repr(expr)) < 200 else None
            else:
                expr = None
            joint = ""
