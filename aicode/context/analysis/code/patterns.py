"""Searches code by its syntax."""

import re
from typing import Annotated, Any, NamedTuple

from aicode.context.analysis.project import Project, Scope
from aicode.context.analysis.report import Report, Severity
from aicode.context.analysis.secrets import masked
from aicode.context.analysis.syntax import LANGUAGES, SCRIPTS, line_of, parse, parse_file, visit_sources
from aicode.errors import UsageError
from aicode.text import one_line


class _Rule(NamedTuple):
    name: str
    severity: Severity
    languages: tuple[str, ...]
    hint: str
    """A file that does not match this is not parsed."""
    rule: Any
    message: str = ""


_PYTHON = ("python",)
_MARK = r"\b(TODO|FIXME|XXX|HACK)\b"
_COMMENTS = {"any": [{"kind": "line_comment"}, {"kind": "block_comment"}]}
_RULES = (
    _Rule("debugger", "medium", _PYTHON, r"breakpoint\(|set_trace\(",
          {"kind": "call", "regex": r"^(breakpoint|(i?pdb|pudb)\.set_trace)\(\)$"}, "Stops in the debugger: "),
    _Rule("debugger", "medium", SCRIPTS, "debugger", {"kind": "debugger_statement"}, "Stops in the debugger: "),
    _Rule("focused-test", "medium", SCRIPTS, r"\.only\(",
          {"kind": "call_expression", "regex": r"^(it|test|describe)\.only\("}, "Turns the other tests off: "),
    _Rule("bare-except", "low", _PYTHON, "except:",
          {"kind": "except_clause", "regex": "^except:", "not": {"has": {"kind": "raise_statement", "stopBy": "end"}}},
          "Catches Ctrl-C and exits too: "),
    _Rule("swallowed-error", "low", _PYTHON, r"Exception:\s+pass",
          {"kind": "except_clause", "regex": r"^except (Base)?Exception:\s+pass$"}, "Drops every error: "),
    _Rule("swallowed-error", "low", (*SCRIPTS, "java"), r"catch[^{}]{0,200}\{\s*\}",
          {"kind": "catch_clause", "regex": r"^catch[^{]*\{\s*\}$"}, "Drops the error: "),
    _Rule("mutable-default", "low", _PYTHON, r"= ?(?:\[\]|\{\}) *[,)]",
          {"any": [{"kind": "default_parameter"}, {"kind": "typed_default_parameter"}], "regex": r"= ?(\[\]|\{\})$"},
          "All calls share this default: "),
    _Rule("todo", "info", (*_PYTHON, *SCRIPTS, "go", "c", "cpp"), _MARK[2:], {"kind": "comment", "regex": _MARK}),
    _Rule("todo", "info", ("java", "rust"), _MARK[2:], _COMMENTS | {"regex": _MARK}),
)  # fmt: skip


def find_patterns(
    project: Project,
    path: Scope = ".",
    pattern: Annotated[str, "Code to find, where $A is any one node and $$$ any number: 'print($$$)'."] = "",
) -> Report:
    """Code that matches a pattern; with none, debuggers, dropped errors and TODOs.

    A pattern is ast-grep's. It matches syntax, so layout does not matter, and comments and strings never match.
    """
    report = Report()
    rules = _rules_for(pattern) if pattern else _RULES

    def visit(file: str, language: str, text: str) -> None:
        if wanted := [rule for rule in rules if language in rule.languages and re.search(rule.hint, text)]:
            tree = parse_file(report, file, text, language, lambda code: any(re.search(it.hint, code) for it in wanted))
            if pattern and (hidden := masked(text, keep_lines=True)) != text:
                tree = parse(hidden, language)
            for rule in wanted:
                for node in tree.find_all(**rule.rule):
                    code = masked(node.text()[:5000], keep_lines=True)
                    start = mark.start() if rule.name == "todo" and (mark := re.search(_MARK, code)) else 0
                    line = line_of(node) + code.count("\n", 0, start)
                    report.add(file, line, rule.name, rule.severity, rule.message + one_line(code[start:], 120))

    visit_sources(project, path, report, visit, tests=True)
    return report.done("There is no source code here.")


def _rules_for(pattern: str) -> list[_Rule]:
    languages = tuple(language for language in LANGUAGES if _is_code(pattern, language))
    if not languages:
        raise UsageError(f"'{pattern}' is not one whole expression or statement. Try one such as 'print($$$)'.")
    longest_word = max(re.findall(r"(?<![$\w])\w+", pattern), key=len, default="")
    return [
        _Rule("match", "info", (each,), longest_word, {"pattern": _in_context(pattern, each)}) for each in languages
    ]


def _in_context(pattern: str, language: str) -> str | dict[str, str]:
    """Standing alone, a call reads as a declaration in C and as a conversion in Go."""
    if language not in ("c", "cpp", "go") or not re.fullmatch(r"[\w$.:>-]+\(.*\)", pattern):
        return pattern
    return {"context": f"{'func' if language == 'go' else 'void'} f() {{ {pattern}; }}", "selector": "call_expression"}


def _is_code(pattern: str, language: str) -> bool:
    rule: Any = {"pattern": _in_context(pattern, language)}
    try:
        parse("", language).find(**rule)
    except RuntimeError:
        return False
    # ast-grep takes broken code too, and then matches nothing.
    plain = re.sub(r"\$+(\w*)", r"x\1", pattern)
    forms = (plain, f"{plain};", f"class X {{ {plain} }}", f"func x() {{ {plain} }}", f"{plain} {{}}")
    return any(not parse(form, language).find(kind="ERROR") for form in forms)
