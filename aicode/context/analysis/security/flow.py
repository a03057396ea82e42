"""Where a value comes from, as far as one file shows."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from enum import IntEnum
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from ast_grep_py import SgNode

CALLS = ("call", "call_expression", "method_invocation", "new_expression", "object_creation_expression")
_FUNCTION = re.compile(
    r"(function|method|constructor)_(definition|declaration|expression)$|arrow_function|func_literal"
)
_BINDINGS = {
    "python": "assignment augmented_assignment for_statement for_in_clause",
    "go": "short_var_declaration assignment_statement var_spec const_spec range_clause",
    "java": "variable_declarator assignment_expression enhanced_for_statement",
}
_SCRIPT_BINDINGS = "variable_declarator assignment_expression augmented_assignment_expression for_in_statement"
_MEMBERS = ("attribute", "member_expression", "selector_expression", "field_access")
_REQUEST = re.compile(
    r"(self\.|ctx\.)?(request|req)\.(args|form|values|json|get_json|data|cookies|headers|GET|POST|META|COOKIES|body|query"
    r"|query_params|path_params|params|getParameter|getHeader|getQueryString)\b"
    r"|(r|req)\.(URL\.(Query|Path)|FormValue|PostFormValue|PathValue|Header\.Get)\b|c\.(Query|Param|PostForm|QueryParam)\("
    r"|(window\.|document\.)?location\.(hash|search)\b"
)
_ROUTE = re.compile(r"@\w+\.(route|get|post|put|patch|delete)\(")
_MAKES_SAFE = re.compile(
    r"(?i)(quote|escape|saniti[sz]e|secure_filename|safe_join|placeholder|encodeURI)\w*$"
    r"|(^|\.)(int|float|bool|len|range|number|parseInt|parseFloat|atoi|itoa|uuid|qn|identifier|literal|basename|url_for|reverse)$"
)
_BUILDS = re.compile(r"(?i)(^|\.)(format|formatted|sprintf|join|concat|replace)$")
_KEEPS = re.compile(
    r"(?i)(^|\.)(str|string|text|dedent|strip|trim|lower|upper|decode|encode|toString|split|repeat|compile)$"
)


class Source(IntEnum):
    CONSTANT = 0
    UNKNOWN = 1
    PARAMETER = 2
    REQUEST = 3


class Origin(NamedTuple):
    source: Source = Source.CONSTANT
    name: str = ""
    """The code that brings the value in."""
    built: bool = False
    """Whether it is put into a longer string."""


def callee_of(call: SgNode) -> str:
    parts = filter(None, map(call.field, ("function", "constructor", "type", "object", "name")))
    return "".join(".".join(part.text()[-200:] for part in parts).split())


def arguments_of(call: SgNode) -> list[SgNode]:
    arguments = call.field("arguments")
    if not arguments or arguments.kind() == "template_string":  # a tagged template passes its values apart
        return []
    if arguments.kind() == "generator_expression":
        return [arguments]
    return [each for each in arguments.named_children() if "comment" not in each.kind()]


class Flow:
    """A name may hold anything that its function assigns to it, in whatever order."""

    def __init__(self, tree: SgNode, language: str) -> None:
        self._assigned: dict[str, list[SgNode]] = defaultdict(list)
        self._known: dict[tuple[int, str], Origin] = {}
        self._scoped = cache(self._by_function)
        kinds = _BINDINGS.get(language, _SCRIPT_BINDINGS).split()
        for binding in tree.find_all(any=[{"kind": kind} for kind in kinds]):
            target = binding.field("left") or binding.field("name")
            value = binding.field("right") or binding.field("value")
            if target and value and target.kind() not in _MEMBERS and "subscript" not in target.kind():
                for name in re.findall(r"[\w$]+", target.text()):
                    self._assigned[name].append(value)

    def _by_function(self, name: str) -> dict[int, list[SgNode]]:
        """Only for the names that matter, since walking up a tree is slow."""
        values = defaultdict(list)
        for value in self._assigned[name]:
            values[_key(next(iter(_functions_around(value)), None))].append(value)
        return values

    def origin(self, node: SgNode | None) -> Origin:
        if node is None:
            return Origin()
        kind, text = node.kind(), node.text()[:80]
        if kind in CALLS:
            return self._result(node)
        if kind in _MEMBERS:
            if _REQUEST.match(text):
                return Origin(Source.REQUEST, text)
            return Origin() if text.rpartition(".")[2].isupper() else self._through(node.named_children()[:1], text)
        if kind in ("identifier", "shorthand_property_identifier"):
            return self._named(node, text)
        if (
            "subscript" in kind
            or kind == "index_expression"
            or "comprehension" in kind
            or kind == "generator_expression"
        ):
            return self.origin(node.named_children()[0])  # a key only chooses, and a loop only counts
        if _FUNCTION.search(kind) or kind in ("comparison_operator", "not_operator"):
            return Origin()
        return self._combined(node, kind)

    def _combined(self, node: SgNode, kind: str) -> Origin:
        parts = node.named_children()
        if kind in ("conditional_expression", "ternary_expression"):
            del parts[kind == "conditional_expression"]
        if kind == "binary_operator" and node.children()[1].text() == "%":
            return self._filled(parts[0], parts[1:])
        found = self._worst(parts[-1:] if kind in ("keyword_argument", "pair") else parts)
        is_sum = kind.startswith("binary") and node.children()[1].text() == "+"
        return found._replace(built=True) if is_sum or kind in ("interpolation", "template_substitution") else found

    def _worst(self, nodes: Iterable[SgNode | None]) -> Origin:
        return max(map(self.origin, nodes), key=lambda each: (each.source, each.built), default=Origin())

    def _filled(self, template: SgNode | None, values: list[SgNode]) -> Origin:
        """A template that is kept elsewhere is taken to be the program's own."""
        is_own = (kept := self.origin(template)).source == Source.UNKNOWN and not kept.built
        return self._worst([None if is_own else template, *values])._replace(built=True)

    def _through(self, nodes: Iterable[SgNode | None], text: str) -> Origin:
        """What is made from a request's data is still that. Of anything else, nothing is known."""
        found = self._worst(nodes)
        return found if found.source == Source.REQUEST else Origin(Source.UNKNOWN, text)

    def _result(self, call: SgNode) -> Origin:
        callee, function = callee_of(call), call.field("function")
        if _MAKES_SAFE.search(callee):
            return Origin()
        if _REQUEST.match(callee + "("):
            return Origin(Source.REQUEST, call.text()[:80])
        receiver = function.named_children()[0] if function and function.kind() in _MEMBERS else call.field("object")
        if not (_BUILDS.search(callee) or _KEEPS.search(callee)):
            return self._through([receiver], f"{callee[-60:]}(…)")
        is_library = receiver and receiver.text() in ("fmt", "strings", "String", "util", "textwrap", "path", "os.path")
        receiver, arguments = None if is_library else receiver, arguments_of(call)
        return self._filled(receiver, arguments) if _BUILDS.search(callee) else self._worst([receiver, *arguments])

    def _named(self, node: SgNode, name: str) -> Origin:
        for function in [*_functions_around(node), None]:
            key = _key(function), name
            if key not in self._known:
                given = _parameter(function, name) if function else None
                if not ((values := self._scoped(name).get(key[0], [])) or given):
                    continue
                self._known[key] = given or Origin()  # for `sql = sql + …`
                found = self._worst(values)
                if any(map(_is_appended, values)):
                    found = found._replace(built=True)
                self._known[key] = max(found, given or Origin(), key=lambda each: (each.source, each.built))
            return self._known[key]
        return Origin() if name.isupper() or name in ("__dirname", "__file__") else Origin(Source.UNKNOWN, name)


def _is_appended(value: SgNode) -> bool:
    return bool((before := value.prev()) and before.text() == "+=")


def _functions_around(node: SgNode) -> list[SgNode]:
    return [each for each in node.ancestors() if _FUNCTION.search(each.kind())]


def _key(function: SgNode | None) -> int:
    return function.range().start.index if function else -1


def _parameter(function: SgNode, name: str) -> Origin | None:
    parameters = function.field("parameters") or function.field("parameter")
    for each in (parameters.named_children() or [parameters]) if parameters else []:
        text = each.text()
        if name in re.findall(r"[\w$]+", text.partition("=")[0]):
            if re.search(r"\b(int\d*|long|float\d*|bool|boolean|number|UUID|Literal)\b", text):
                return Origin()
            around = function.parent()
            decorators = around.text().removesuffix(function.text()) if around and "decorated" in around.kind() else ""
            if re.search(rf"<(int|float|uuid):{re.escape(name)}>", decorators):
                return Origin()
            is_routed = (_ROUTE.search(decorators) and "Depends" not in text) or re.search("@(Request|PathV)", text)
            return Origin(Source.REQUEST if is_routed and name not in ("self", "request") else Source.PARAMETER, name)
    return None
