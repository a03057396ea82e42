"""Source files as ast-grep's trees. It is in the `analysis` extra, so it is imported only when a tree is needed."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection
from typing import TYPE_CHECKING

from aicode.context.analysis.graphs import OTHER_LANGUAGES, own_files
from aicode.context.analysis.project import Project
from aicode.context.analysis.report import CannotLook, Report
from aicode.context.code.languages import language_of, role_of

if TYPE_CHECKING:
    from ast_grep_py import SgNode

SCRIPTS = ("javascript", "typescript", "tsx")
LANGUAGES = ("python", *SCRIPTS, "go", "java", "rust", "c", "cpp")
_LONGEST_MEAN_LINE = 300


def grammar_of(file: str) -> str:
    language = (language_of(file) or "").lower()
    return "cpp" if "c++" in language else language if language in LANGUAGES else ""


def parse(text: str, language: str) -> SgNode:
    from ast_grep_py import SgRoot

    return SgRoot(text, language).root()


def parse_file(report: Report, file: str, text: str, language: str, may_match: Callable[[str], bool]) -> SgNode:
    """Tells the report of lines that may hold a match and do not parse. Grammars stumble over some valid code too."""
    tree, lines = parse(text, language), text.split("\n")
    for start, end in sorted({(line_of(each), each.range().end.line + 1) for each in tree.find_all(kind="ERROR")}):
        if may_match("\n".join(lines[start - 1 : end])):
            report.skip(file, f"partly read: the code at line {start} does not parse")
            break
    return tree


def line_of(node: SgNode) -> int:
    return node.range().start.line + 1


def visit_sources(
    project: Project,
    path: str,
    report: Report,
    visit: Callable[[str, str, str], None],
    languages: Collection[str] = LANGUAGES,
    *,
    tests: bool,
) -> None:
    """Calls `visit` with the name, language and text of each of the project's own source files."""
    parse("", "python")  # without the extra, say so even if no file would have needed a tree
    for file in own_files(project, path, report):
        language = grammar_of(file)
        if not (language or re.search(OTHER_LANGUAGES, file)) or (not tests and is_test(file)):
            continue
        with report.looking(file):
            if language not in languages:
                raise CannotLook("there are no rules for this language")
            text = project.text(file)
            if language in SCRIPTS and len(text) > 5000 + _LONGEST_MEAN_LINE * text.count("\n"):
                raise CannotLook("minified")
            visit(file, language, text)


def is_test(file: str) -> bool:
    """In any language, and data too."""
    return role_of(file) == "test" or role_of(f"{file}.py") == "test"
