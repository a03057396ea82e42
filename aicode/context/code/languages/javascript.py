"""JavaScript's definitions and statements, with JSX and CommonJS. TypeScript adds its types to these."""

from functools import cached_property

import tree_sitter_javascript
from tree_sitter import Node

from aicode.context.code.facts import (
    CONSTRUCTOR,
    DEF,
    EACH,
    FIRST,
    FUNCTIONS,
    GIVEN,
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
from aicode.context.code.languages import javascript_modules
from aicode.context.code.languages.javascript_exports import JavaScriptExports
from aicode.context.code.languages.javascript_values import FUNCTION_VALUES
from aicode.context.code.languages.walker import children, field, first, line_of
from aicode.text import one_line

_TEST_CALLS = {"it", "test", "it.only", "test.only", "QUnit.test"}


class JavaScript(JavaScriptExports):
    grammar = tree_sitter_javascript.language
    is_untyped = True
    find = staticmethod(javascript_modules.find)
    branches_at = """(if_statement) (for_statement) (for_in_statement) (while_statement) (do_statement) (switch_case)
        (catch_clause) (ternary_expression) "&&" "||" "??" """
    mentions_at = ("(arguments (identifier) @it)", "(shorthand_property_identifier) @it")

    def on_class_declaration(self, node: Node) -> None:
        is_declaration = node.type != "class"
        name = self.text(field(node, "name")) or "class"
        scope = (
            self.define(node, "class", name) if is_declaration else self.enter(self.scope_of(node, "class", name), node)
        )
        self.bind_type_parameters(node)
        self.bind("<type>this", (SELF, (DEF, scope.key)))
        self.decorate(node)
        scope.bases = list(filter(None, self.bases(node)))

    on_class = on_class_declaration

    def bases(self, node: Node) -> list[Expr]:
        return [apply(NEW, self.value(first(first(node, "class_heritage"))))]

    def bind_type_parameters(self, node: Node) -> None:
        """JavaScript has none."""

    def decorate(self, node: Node) -> None:
        """The grammars put a decorator in the definition, in the `export` around it, or before it."""
        decorators = children(node, "decorator")
        if node.parent and node.parent.type == "export_statement":
            decorators += children(node.parent, "decorator")
        decorators += self.decorators_before.pop(node.id, [])
        for decorator in decorators:
            applied = first(decorator)
            self.use("decorated_by", self.value(field(applied, "function") or applied), line_of(decorator))
            self.scope.line = min(self.scope.line, line_of(decorator))

    def on_class_body(self, node: Node) -> None:
        waiting = []
        for member in children(node):
            if member.type == "decorator":
                waiting.append(member)
            elif waiting:
                self.decorators_before[member.id], waiting = waiting, []

    @cached_property
    def decorators_before(self) -> dict[int, list[Node]]:
        return {}

    def on_function_declaration(self, node: Node) -> None:
        name = self.text(field(node, "name"))
        self.signature(self.define(node, "function", name), node)
        self.bind("this", attr(name, "prototype"))

    on_generator_function_declaration = on_function_declaration

    def on_method_definition(self, node: Node) -> None:
        owner, name, parent = self.scope, self.name_of(node), node.parent
        if parent and parent.type == "object":
            receiver = self.here(self.value(parent))
            expected = attr(self.expected(parent), name)
            scope = self.enter(self.scope_of(node, "function" if name else "lambda", name), node)
            self.take_comments(scope)
        else:
            marks = {child.type for child in node.children}
            receiver, expected = (SELF, (DEF, owner.key)), None
            receiver = (TYPE, receiver) if "static" in marks else receiver
            scope = self.define(node, "property" if marks & {"get", "set"} else "method", name)
            if name == "constructor":
                self.bind(CONSTRUCTOR, (DEF, scope.key), owner)
        self.bind_receiver(receiver)
        self.decorate(node)
        self.signature(scope, node, expected)

    def on_arrow_function(self, node: Node) -> None:
        expected, title = self.here(self.expected(node)), self.in_tests and self._test_title(node)
        scope = self.enter(self.scope_of(node, "test" if title else "lambda", title or ""), node)
        if scope.kind in FUNCTIONS:
            self.take_comments(scope)
        if node.type != "arrow_function":
            self.bind("this", self.receivers.get(node.id))
            if name := self.text(field(node, "name")):
                self.bind(name, (DEF, scope.key))
        self.signature(scope, node, expected)
        body = field(node, "body")
        if body and body.type != "statement_block" and not scope.returns:
            scope.returns += filter(None, [self.value(body)])

    on_function_expression = on_generator_function = on_arrow_function

    def _test_title(self, node: Node) -> str:
        arguments = node.parent
        if (
            arguments
            and arguments.type == "arguments"
            and self.text(field(arguments.parent, "function")) in _TEST_CALLS
        ):
            return one_line(self.text(first(arguments, "string", "template_string"))[1:-1])
        return ""

    def expected(self, node: Node) -> Expr:
        """The type that the surroundings give an expression."""
        return self.expected_argument(node)

    def signature(self, scope: Scope, node: Node, expected: Expr = None) -> None:
        single = field(node, "parameter")
        for index, parameter in enumerate([single] if single else children(field(node, "parameters"))):
            given = (GIVEN, index, "") if scope.kind in FUNCTIONS else apply(PARAM, expected, index)
            for name, expr in self.bindings(parameter, given):
                self.bind(name, expr, scope)

    def on_field_definition(self, node: Node) -> None:
        name = self.name_of(node)
        self.bind(name, self.typed_value(node, name))

    def on_variable_declarator(self, node: Node) -> None:
        pattern = field(node, "name")
        expr = self.typed_value(node, self.text(pattern) if pattern and pattern.type == "identifier" else "")
        declaration = node.parent
        within = declaration.parent if declaration and declaration.type == "lexical_declaration" else None
        self.declare(list(self.bindings(pattern, expr)), node, within)

    def typed_value(self, node: Node, name: str) -> Expr:
        value = field(node, "value")
        declared = None if value and value.type in FUNCTION_VALUES else self.annotation(field(node, "type"))
        return either(declared, self.named_value(value, name), operator=FIRST)

    def on_for_in_statement(self, node: Node) -> None:
        right = field(node, "right")
        each = apply(EACH, self.value(right)) if self.text(field(node, "operator")) == "of" else None
        self.declare(list(self.bindings(field(node, "left"), each)), right or node, node)

    def on_catch_clause(self, node: Node) -> None:
        if parameter := field(node, "parameter"):
            self.declare(list(self.bindings(parameter, None)), parameter, node)

    def on_call_expression(self, node: Node) -> None:
        callee = self.callee(node)
        if callee == "super":
            owner = self.around("class")
            callee = owner and owner.bases and (TYPE, owner.bases[0])
        elif isinstance(callee, str | None) and (spec := self.required(node)):
            self.imported(spec, node)
        self.note_call(node, callee)
        if self.is_untyped and not self.in_tests:
            self.note_arguments(callee, field(node, "arguments"))

    on_new_expression = on_call_expression
    on_return_statement = JavaScriptExports.returned

    def on_jsx_opening_element(self, node: Node) -> None:
        name = field(node, "name")
        if name and not (name.type == "identifier" and self.text(name)[0].islower()):
            self.use("calls", self.value(name), line_of(node))

    on_jsx_self_closing_element = on_jsx_opening_element

    def on_jsx_expression(self, node: Node) -> None:
        if inner := first(node, "identifier", "member_expression"):
            self.mention(inner)
