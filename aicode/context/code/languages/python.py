"""Python's definitions and statements."""

import tree_sitter_python
from tree_sitter import Node

from aicode.context.code.facts import (
    ATTR,
    BOX,
    CALL,
    CALLED,
    CONSTRUCTOR,
    DEF,
    EACH,
    FIRST,
    GIVEN,
    IMPORT,
    NEW,
    PARAM,
    PICK,
    SELF,
    TYPE,
    Expr,
    Scope,
    apply,
    attr,
    box,
    either,
)
from aicode.context.code.languages import python_modules
from aicode.context.code.languages.python_values import PythonValues
from aicode.context.code.languages.walker import children, field, first, line_of

_IMPLICIT = {"__init__": CONSTRUCTOR, "__call__": CALLED}
_ADDING = {"append", "appendleft", "add", "insert", "extend"}
_PATTERNS = {"pattern_list", "tuple_pattern", "list_pattern", "tuple", "list"}


class Python(PythonValues):
    grammar = tree_sitter_python.language
    class_body_is_scope = True
    find = staticmethod(python_modules.find)
    submodule = staticmethod(python_modules.submodule)
    branches_at = """(if_statement) (elif_clause) (for_statement) (while_statement) (except_clause) (case_clause)
        (conditional_expression) (boolean_operator) (for_in_clause) (if_clause)"""
    mentions_at = (
        "(argument_list [(identifier) (attribute)] @it)",
        "(keyword_argument value: [(identifier) (attribute)] @it)",
        "(pair value: [(identifier) (attribute)] @it)",
        "(list [(identifier) (attribute)] @it)",
        "(assignment right: [(identifier) (attribute)] @it)",
        "(return_statement [(identifier) (attribute)] @it)",
        "(raise_statement [(identifier) (attribute)] @it)",
        "(except_clause [(identifier) (attribute)] @it)",
        "(except_clause (as_pattern . [(identifier) (attribute)] @it))",
        "(default_parameter value: [(identifier) (attribute)] @it)",
        "(typed_default_parameter value: [(identifier) (attribute)] @it)",
        "(tuple (identifier) @it)",
    )

    def begin(self, root: Node) -> None:
        self._decorators: dict[int, list[Node]] = {}
        self._homes: dict[tuple[str, str], Scope] = {}
        """Of the names that a scope declares `global` or `nonlocal`."""
        self._docstring(self.top, root)
        *_, package, name = f"{self.project}/{self.path}".split("/")
        if name == "__init__.py":
            self.share(f"python:{package}", self.top)

    def _docstring(self, scope: Scope, body: Node | None) -> None:
        statement = first(body) if scope is self.top else body and body.named_child_count and body.named_child(0)
        if statement and statement.type == "expression_statement" and (string := first(statement, "string")):
            self.describe(scope, self.text(first(string, "string_content")))

    def on_decorated_definition(self, node: Node) -> None:
        if definition := field(node, "definition"):
            decorators = [found for each in children(node, "decorator") if (found := first(each))]
            self._decorators[definition.id] = decorators
            for decorator in decorators:
                if decorator.type != "call":
                    self.decorator_called(self.value(decorator), decorator)

    def _define(self, node: Node, kind: str, name: str) -> Scope:
        decorators = self._decorators.get(node.id, [])
        applied = [(self.here(self.value(field(each, "function") or each)), line_of(each)) for each in decorators]
        scope = self.scope_of(node, kind, name)
        self._docstring(scope, field(node, "body"))
        for expr, line in applied:
            self.use("decorated_by", expr, line, scope)
            scope.line = min(scope.line, line)
        if name in _IMPLICIT:
            self.bind(_IMPLICIT[name], (DEF, scope.key))
        return self.define(node, kind, name)

    def on_class_definition(self, node: Node) -> None:
        bases = [self.here(base) for base in self.annotations(children(field(node, "superclasses"))) if base]
        self._define(node, "class", self.text(field(node, "name"))).bases = bases

    def on_function_definition(self, node: Node) -> None:
        name, outer = self.text(field(node, "name")), self.scope
        marks = {self.last_name(field(each, "function") or each) for each in self._decorators.get(node.id, ())}
        is_test = (
            self.in_tests and name.startswith("test") and outer.kind in ("file", "class") and "fixture" not in marks
        )
        is_property = outer.kind == "class" and any(mark.endswith(("property", "setter")) for mark in marks)
        receiver: Expr = None
        if outer.kind == "class" and "staticmethod" not in marks:
            receiver = (SELF, (DEF, outer.key))
            receiver = (TYPE, receiver) if "classmethod" in marks or name == "__new__" else receiver
        parameters = self._parameters(field(node, "parameters"), receiver)
        returns = self.here(self.annotation(field(node, "return_type")))
        scope = self._define(node, "property" if is_property else self.function_kind(is_test=is_test), name)
        scope.returns += filter(None, [returns])
        scope.params = [expr for _, expr in parameters[bool(receiver) :]]
        for index, (parameter, expr) in enumerate(parameters, -bool(receiver)):
            if not expr and (is_test or "fixture" in marks):
                fixture = python_modules.fixture(parameter)
                self.use("calls", fixture, scope.line)
                expr = either((EACH, (CALL, fixture)), (CALL, fixture), operator=FIRST)
            self.bind(parameter, expr or (None if self.in_tests else (GIVEN, index, parameter)))
        if "fixture" in marks:
            self.bind(python_modules.fixture_name(name), (DEF, scope.key), outer if outer is self.top else scope)

    def _parameters(self, node: Node | None, receiver: Expr) -> list[tuple[str, Expr]]:
        found = []
        for parameter in children(node):
            if parameter.type == "identifier":
                found.append((self.text(parameter), receiver))
            else:
                name = self.text(field(parameter, "name") or first(parameter))
                expr = either(self.annotation(field(parameter, "type")), self.value(field(parameter, "value")))
                found.append((name.lstrip("*"), receiver or self.here(box(expr) if name[:1] == "*" else expr)))
            receiver = None
        return found

    def on_lambda(self, node: Node) -> None:
        parameters = self._parameters(field(node, "parameters"), None)
        expected = self.here(self.expected_argument(node))
        scope = self.enter(self.scope_of(node, "lambda"), node)
        for index, (name, expr) in enumerate(parameters):
            self.bind(name, expr or apply(PARAM, expected, index))
        scope.returns.append(self.value(field(node, "body")))

    def on_call(self, node: Node) -> None:
        callee = self.callee(node)
        self.note_call(node, callee)
        if not self.in_tests:
            self.note_arguments(callee, field(node, "arguments"))
        if type(callee) is tuple and callee[0] == ATTR and callee[2] in _ADDING:
            added = self.value(next(reversed(children(field(node, "arguments"))), None))
            item = apply(EACH, added) if callee[2] == "extend" else added
            self._fill(field(field(node, "function"), "object"), box(item))
        elif callee == "isinstance" and len(arguments := children(field(node, "arguments"))) == 2:
            subject, classes = self.text(arguments[0]), arguments[1]
            if subject in self.scope.names and subject != "self":
                self.bind(
                    subject, either(*self.annotations(children(classes) if classes.type == "tuple" else [classes]))
                )

    on_return_statement = PythonValues.returned

    def on_yield(self, node: Node) -> None:
        value = self.value(first(node))
        if value and len(self.scope.returns) < 16:
            self.scope.returns.append(value if node.child_count > 2 else box(value))

    def on_assignment(self, node: Node) -> None:
        declared, right = field(node, "type"), field(node, "right")
        if declared and self.last_name(declared) == "TypeAlias":
            declared, right = right, None
        self._assign(field(node, "left"), either(self.annotation(declared), self.value(right)))

    def on_augmented_assignment(self, node: Node) -> None:
        if (right := field(node, "right")) and right.type in ("list", "list_comprehension"):
            self._fill(field(node, "left"), self.value(right))

    def on_global_statement(self, node: Node) -> None:
        for name in map(self.text, children(node)):
            home = self.top if node.type == "global_statement" else self.parent(self.scope)
            while home is not self.top and name not in home.names:
                home = self.parent(home)
            if home is not self.top or node.type == "global_statement":
                self._homes[self.scope.key, name] = home

    on_nonlocal_statement = on_global_statement

    def on_match_statement(self, node: Node) -> None:
        subject = self.text(field(node, "subject"))
        for case in children(field(node, "body")):
            if name := first(first(first(case, "case_pattern"), "class_pattern"), "dotted_name"):
                self.use("references", cls := attr(*self.text(name).split(".")), line_of(name))
                if subject in self.scope.names and subject != "self":
                    self.bind(subject, (NEW, cls))

    def on_named_expression(self, node: Node) -> None:
        self._assign(field(node, "name"), self.value(field(node, "value")))

    def on_type_alias_statement(self, node: Node) -> None:
        self.bind(self.text(field(node, "left")), self.annotation(field(node, "right")))

    def on_for_statement(self, node: Node) -> None:
        self._assign(field(node, "left"), apply(EACH, self.value(field(node, "right"))))

    on_for_in_clause = on_for_statement

    def on_as_pattern(self, node: Node) -> None:
        source = first(node)
        if node.parent and node.parent.type == "with_item":
            manager = self.value(source)
            entered = [apply(CALL, attr(manager, name)) for name in ("__enter__", "__aenter__")]
            expr = either(*entered, apply(EACH, manager), manager, operator=FIRST)
        else:
            expr = (
                either(*self.annotations(children(source)))
                if source and source.type == "tuple"
                else apply(NEW, self.value(source))
            )
        self._assign(first(field(node, "alias")), expr)

    def _assign(self, target: Node | None, expr: Expr) -> None:
        kind = target.type if target else ""
        if kind == "identifier":
            home = self._homes.get((self.scope.key, name := self.text(target)))
            self.bind(name, self.here(expr) if home else expr, home)
        elif kind == "attribute" and self.text(field(target, "object")) in ("self", "cls"):
            if expr and (owner := self.around("class")):
                self.bind(self.text(field(target, "attribute")), self.here(expr), owner)
        elif kind == "subscript":
            self._fill(field(target, "value"), apply(BOX, expr, None))
        elif kind in _PATTERNS:
            for index, part in enumerate(children(target)):
                self._assign(part, apply(PICK, expr, index))

    def _fill(self, container: Node | None, expr: Expr) -> None:
        if expr and container and (container.type == "attribute" or self.text(container) in self.scope.names):
            self._assign(container, expr)

    def on_import_statement(self, node: Node) -> None:
        for each in node.children_by_field_name("name"):
            module, alias = self.text(field(each, "name") or each), self.text(field(each, "alias"))
            package = module.partition(".")[0]
            self.bind(alias or package, self.imported(module, node) if alias else (IMPORT, package))
            self.imported(module, node)

    def on_import_from_statement(self, node: Node) -> None:
        module = self.imported(self.text(field(node, "module_name")), node)
        if first(node, "wildcard_import"):
            self.scope.stars.append(module)
        for each in node.children_by_field_name("name"):
            name = self.text(field(each, "name") or each)
            self.bind(self.text(field(each, "alias")) or name, attr(module, name))
            self.use("imports", attr(module, name), line_of(node), self.top)
