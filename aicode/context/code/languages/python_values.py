"""Python's expressions and annotations."""

from typing import ClassVar

from tree_sitter import Node

from aicode.context.code.facts import (
    BOX,
    CALL,
    DEF,
    EACH,
    ITEM,
    NEW,
    PICK,
    SELF,
    SUPER,
    TUPLE,
    TYPE,
    Expr,
    apply,
    box,
    either,
)
from aicode.context.code.languages.lowering import Lowering
from aicode.context.code.languages.walker import children, field, first

_SAME_ITEMS = {"list", "tuple", "set", "frozenset", "sorted", "reversed", "iter"}
_ONE_ITEM = {"next", "min", "max"}
_COPIES = {"copy.copy", "copy.deepcopy", "deepcopy", "partial", "functools.partial"}


class PythonValues(Lowering):
    attributes: ClassVar = {"attribute": ("object", "attribute")}
    calls: ClassVar = {"call": "function"}
    choices: ClassVar = {
        "parenthesized_expression": (),
        "await": (),
        "boolean_operator": ("left", "right"),
        "named_expression": ("value",),
        "assignment": ("right",),
    }
    wrappers = frozenset({"Optional", "Union", "ClassVar", "Final", "Annotated", "Awaitable", "Coroutine"})

    def value_call(self, node: Node) -> Expr:
        callee = self.callee(node)
        if not (isinstance(callee, str) or (callee and isinstance(callee[1], str))):
            return apply(CALL, callee)
        name, arguments = self.text(field(node, "function")), field(node, "arguments")
        if name == "super":
            return (SUPER, (SELF, (DEF, owner.key))) if (owner := self.around("class")) else None
        if name.endswith(("cast", "TypeVar")) and (special := self._typing_call(name, children(arguments))):
            return special
        if name in _COPIES:
            return self.value(first(arguments))
        if name == "type":
            return apply(TYPE, self.value(first(arguments)))
        if name in _SAME_ITEMS or name in _ONE_ITEM or name == "enumerate":
            each = apply(EACH, self.value(first(arguments)))
            return each if name in _ONE_ITEM else box(each and (TUPLE, None, each) if name == "enumerate" else each)
        if name == "zip":
            items = [apply(EACH, self.value(each)) for each in children(arguments)[:8]]
            return box((TUPLE, *items)) if any(items) else None
        return (CALL, callee)

    def _typing_call(self, name: str, arguments: list[Node]) -> Expr:
        if name in ("cast", "t.cast", "typing.cast") and arguments:
            return self.annotation(arguments[0])
        bounds = [field(each, "value") for each in arguments if self.text(field(each, "name")) == "bound"]
        return self.annotation(bounds[0]) if bounds else None

    def value_subscript(self, node: Node) -> Expr:
        owner, index = self.value(field(node, "value")), field(node, "subscript")
        if index and index.type == "integer" and len(digit := self.text(index)) == 1:
            return apply(PICK, owner, int(digit))
        return owner if index and index.type == "slice" else apply(ITEM, owner)

    def value_conditional_expression(self, node: Node) -> Expr:
        return either(*map(self.value, children(node)[::2]))

    def value_list(self, node: Node) -> Expr:
        return box(either(*map(self.value, children(node)[:8])))

    def value_tuple(self, node: Node) -> Expr:
        items = [self.value(child) for child in children(node)[:8]]
        return (TUPLE, *items) if any(items) else None

    def value_dictionary(self, node: Node) -> Expr:
        return apply(BOX, either(*(self.value(field(pair, "value")) for pair in children(node)[:8])), None)

    def value_dictionary_comprehension(self, node: Node) -> Expr:
        return apply(BOX, self.value(field(field(node, "body"), "value")), None)

    def value_list_comprehension(self, node: Node) -> Expr:
        return box(self.value(field(node, "body")))

    value_set, value_expression_list = value_list, value_tuple
    value_set_comprehension = value_generator_expression = value_list_comprehension
    value_lambda = Lowering.lambda_value
    type_type = type_union_type = type_binary_operator = type_parenthesized_expression = Lowering.any_type

    def type_identifier(self, node: Node) -> Expr:
        if self.last_name(node) == "Self" and (owner := self.around("class")):
            return (SELF, (DEF, owner.key))
        return apply(NEW, self.value(node))

    type_attribute = type_identifier

    def type_string(self, node: Node) -> Expr:
        with self.quoted(first(node, "string_content")) as root:
            return self.annotation(first(first(root)))

    def type_subscript(self, node: Node) -> Expr:
        return self._subscripted(field(node, "value"), node.children_by_field_name("subscript"))

    def type_generic_type(self, node: Node) -> Expr:
        return self._subscripted(first(node), children(first(node, "type_parameter")))

    def _subscripted(self, head: Node | None, nodes: list[Node]) -> Expr:
        name = self.last_name(head).lower()
        if name == "literal" or not nodes:
            return None
        if name == "callable":
            signature = self.add("lambda", "")
            signature.params = self.annotations(children(first(nodes[0], "list") or nodes[0]))
            signature.returns.append(self.annotation(nodes[-1]))
            return (DEF, signature.key)
        arguments = self.annotations(nodes[:1] if name == "annotated" else nodes)
        if name == "type":
            return apply(TYPE, arguments[0])
        if name == "tuple" and self.text(nodes[-1]) != "...":
            return (TUPLE, *arguments)
        return self.generic(head, arguments)

    def map_entry(self, key: Expr, value: Expr) -> Expr:
        return key
