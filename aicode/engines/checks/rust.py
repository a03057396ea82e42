"""The tests that a Rust file holds among its code."""

import re

_MARKED = re.compile(r"^(?:(?:///|#\[).*\n)*#\[(?:cfg\((?:all\()?test\b|(?:\w+::)?(?:rs)?test(?:_case)?\b)", re.M)
_TOKEN = re.compile(
    r"""//[^\n]*|/\*.*?\*/|\b[bc]?r(#*)".*?"\1|"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.[^']*)'|[][(){};]""", re.S
)
_DOC_ASSERTION = re.compile(r"^[ \t]*//[/!] *(assert.*)", re.M)


def tests_in(source: str) -> str:
    """Its test items, and the assertions in its documentation."""
    return "\n".join([*_test_items(source), *_DOC_ASSERTION.findall(source)])


def with_tests_of(other: str, source: str) -> str:
    """An item that both have stays where it is, since a macro must come before its use."""
    wanted, present = _test_items(other), _test_items(source)
    for item in present:
        if item not in wanted:
            source = source.replace(item, "", 1)
    return "\n".join([source, *(item for item in wanted if item not in present), ""])


def _test_items(source: str) -> list[str]:
    """The top-level items that only a test build has, each with its attributes."""
    items, end = [], 0
    while found := _MARKED.search(source, end):
        end = _end_of_item(source, found.start())
        items.append(source[found.start() : end])
    return items


def _end_of_item(source: str, start: int) -> int:
    depth = 0
    for token in _TOKEN.finditer(source, start):
        depth += (token[0] in ("(", "[", "{")) - (token[0] in (")", "]", "}"))
        if depth == 0 and token[0] in (";", "}") and not source.startswith(";", token.end()):
            return token.end()
    return len(source)
