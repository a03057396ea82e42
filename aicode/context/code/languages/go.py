"""Go. A package is a namespace that the files of its folder share."""

import re
from typing import ClassVar

import tree_sitter_go
from tree_sitter import Node

from aicode.context.code.facts import (
    BOX,
    CALL,
    DEF,
    ITEM,
    NEW,
    PICK,
    SHARED,
    SPACE,
    TUPLE,
    Expr,
    apply,
)
from aicode.context.code.languages.lowering import Lowering
from aicode.context.code.languages.outline import Layout, Outline
from aicode.context.code.languages.paths import folders_above, join, nearest
from aicode.context.code.languages.walker import children, field, first, line_of

_TEST = re.compile(r"(Test|Benchmark|Fuzz|Example)(?![a-z])")
_NOISE = re.compile(r"\w+\.|\s")
_VERSION = re.compile(r"[/.]v\d+$")


class GoModule(Outline):
    def read(self) -> None:
        for name in re.findall(r'^module\s+"?([^\s"]+)', self.source.decode(errors="replace"), re.MULTILINE):
            self.share(f"go:{'' if name == 'std' else name}", self.top)


class Go(Lowering):
    grammar = tree_sitter_go.language
    open_classes = imports_packages = structural = True
    branches_at = '(if_statement) (for_statement) (expression_case) (type_case) (communication_case) "&&" "||"'
    mentions_at = (
        "(argument_list [(identifier) (selector_expression)] @it)",
        "(literal_element [(identifier) (selector_expression)] @it)",
        "(expression_list [(identifier) (selector_expression)] @it)",
    )
    attributes: ClassVar = {"selector_expression": ("operand", "field"), "qualified_type": ("package", "name")}
    calls: ClassVar = {"call_expression": "function"}
    subscripts: ClassVar = {"index_expression": "operand"}
    choices: ClassVar = {
        "parenthesized_expression": (),
        "unary_expression": ("operand",),
        "slice_expression": ("operand",),
    }

    type_pointer_type = type_parenthesized_type = type_type_elem = Lowering.inner_type
    value_composite_literal = value_type_assertion_expression = value_type_conversion_expression = Lowering.inner_type
    type_slice_type = type_array_type = type_implicit_length_array_type = Lowering.array_type
    value_func_literal = Lowering.lambda_value
    on_call_expression = Lowering.called

    @staticmethod
    def find(layout: Layout, importer: str, spec: str) -> str | None:
        for module in (spec, *folders_above(spec)):
            for manifest in nearest(layout.sharing(f"go:{module}"), importer):
                if layout.is_folder(folder := join(manifest, "..", spec[len(module) :].lstrip("/"))):
                    return f":go/{folder}"
        return None

    def begin(self, root: Node) -> None:
        is_outside = self.text(first(root, "package_clause")).endswith("_test")
        self._package = f"go/{self.path.rpartition('/')[0]}{'_test' * is_outside}"
        self._imported: set[str] = set()
        self.top.stars.append((SPACE, self._package))

    def finish(self) -> None:
        for name in self.top.names:
            if name not in self._imported:
                self.bind(f"{self._package}.{name}", name, self.special(SHARED))

    def value_package_identifier(self, node: Node) -> Expr:
        return self.text(node)

    def value_call_expression(self, node: Node) -> Expr:
        callee, argument = self.callee(node), first(field(node, "arguments"))
        if callee in ("new", "make"):
            return self.annotation(argument)
        return self.value(argument) if callee == "append" else apply(CALL, callee)

    def type_map_type(self, node: Node) -> Expr:
        return (BOX, self.annotation(field(node, "value")), self.annotation(field(node, "key")))

    def type_channel_type(self, node: Node) -> Expr:
        return self.annotation(field(node, "value"))

    def type_generic_type(self, node: Node) -> Expr:
        return apply(NEW, self.value(field(node, "type")))

    def type_parameter_list(self, node: Node) -> Expr:
        types = [
            self.inner_type(each) for each in children(node) for _ in each.children_by_field_name("name") or [each]
        ]
        return types[0] if len(types) == 1 else (TUPLE, *types)

    def on_import_spec(self, node: Node) -> None:
        spec = self.text(field(node, "path"))[1:-1]
        name = self.text(field(node, "name")) or _VERSION.sub("", spec).rpartition("/")[2].removeprefix("go-")
        self._imported.add(name)
        self.top.stars.append(self.imported(spec, node)) if name == "." else self.bind(name, self.imported(spec, node))

    def on_type_spec(self, node: Node) -> None:
        self.define(node, "class", self.text(field(node, "name")))
        body = field(node, "type")
        if body and body.type == "interface_type":
            self.scope.bases += filter(None, self.annotations(children(body, "type_elem")))
            self.scope.requires = [self._signature(each) for each in children(body, "method_elem")]
        for each in children(first(body, "field_declaration_list"), "field_declaration"):
            declared, names = self.annotation(field(each, "type")), each.children_by_field_name("name")
            declared = self.outside(declared)
            for name in names or filter(None, [field(each, "type")]):
                self.bind(self.last_name(name), declared)
            self.scope.bases += [declared] if declared and not names else []

    def on_type_alias(self, node: Node) -> None:
        self.bind(self.text(field(node, "name")), self.annotation(field(node, "type")))

    def on_method_declaration(self, node: Node) -> None:
        receiver = first(field(node, "receiver"))
        owner = self.text(field(receiver, "type")).strip("*() ").partition("[")[0]
        extension = self.extend(node, owner, owner)
        self.on_function_declaration(node)
        self.bind(signature := self._signature(node), (DEF, self.scope.key), extension)
        self.share(signature, extension)
        self.bind(self.text(field(receiver, "name")) or "_", apply(NEW, self.parent(self.scope).extends))

    def _signature(self, method: Node) -> str:
        """Its name and types, without the packages, which each file may call by another name."""
        name = self.text(field(method, "name"))
        types = "->".join(self._types(field(method, part)) for part in ("parameters", "result"))
        return f"{name}({_NOISE.sub('', types.replace('interface{}', 'any'))}){self._package * name[:1].islower()}"

    def _types(self, node: Node | None) -> str:
        if not node or node.type != "parameter_list":
            return self.text(node)
        declarations = [(each, each.children_by_field_name("name") or [each]) for each in children(node)]
        return ",".join(self.text(field(each, "type")) for each, names in declarations for _ in names)

    def on_function_declaration(self, node: Node) -> None:
        name = self.text(field(node, "name"))
        self.define(node, self.function_kind(is_test=self.in_tests and bool(_TEST.match(name))), name)
        result = field(node, "result")
        self.scope.returns += filter(None, [self.outside(self.annotation(result))])
        named_results = children(result) if result and result.type == "parameter_list" else []
        for each in [*children(field(node, "parameters")), *named_results]:
            declared = self.outside(self.annotation(field(each, "type")))
            declared = (BOX, declared, None) if each.type.startswith("variadic") else declared
            for parameter in each.children_by_field_name("name"):
                self.add_parameter(self.text(parameter), declared)

    on_func_literal = on_method_elem = on_function_declaration

    def on_composite_literal(self, node: Node) -> None:
        self.use("references", self.value(field(node, "type")), line_of(node))

    def on_short_var_declaration(self, node: Node) -> None:
        self._declare(children(field(node, "left")), children(field(node, "right")), node, node.parent)

    def on_var_spec(self, node: Node) -> None:
        names, within = node.children_by_field_name("name"), node.parent and node.parent.parent
        if declared := field(node, "type"):
            self.declare([(self.text(name), self.annotation(declared)) for name in names], node, within)
        else:
            self._declare(names, children(field(node, "value")), node, within)

    def _declare(self, names: list[Node], nodes: list[Node], node: Node, within: Node | None) -> None:
        values = [self.value(each) for each in nodes]
        if len(nodes) == 1 < len(names) and nodes[0].type == "call_expression":
            values = [apply(PICK, values[0], index) for index in range(len(names))]
        pairs = zip(map(self.text, names), values + [None] * len(names), strict=False)
        self.declare([(name, expr) for name, expr in pairs if name != "_"], node, within)

    def on_range_clause(self, node: Node) -> None:
        values = [None, apply(ITEM, self.value(field(node, "right")))]
        pairs = zip(map(self.text, children(field(node, "left"))), values, strict=False)
        self.declare([pair for pair in pairs if pair[0] != "_"], node, node.parent)

    def on_type_case(self, node: Node) -> None:
        types = node.children_by_field_name("type")
        if types and (alias := self.text(field(node.parent, "alias"))):
            self.declare(
                [(alias, self.annotation(types[0]) if len(types) == 1 else None)], types[-1], node, own_scope=True
            )
