"""The tests that a Rust file holds among its code."""

import re

_TOP_LEVEL = re.compile(r"^(?:(?:///|#\[).*\n)*#\[(?:cfg\((?:all\()?test\b|(?:\w+::)?(?:rs)?test(?:_case)?\b)", re.M)
_NESTED = re.compile(r"^[ \t]+(?:#\[.*\s+)*?#\[(?:\w+::)?test\b", re.M)
_TOKEN = re.compile(
    r"""//[^\n]*|/\*.*?\*/|\b[bc]?r(#*)".*?"\1|"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.[^']*)'|[][(){};]""", re.S
)
_DOC_ASSERTION = re.compile(r"^[ \t]*//[/!] *(assert.*)", re.M)


def tests_in(source: str) -> str:
    """Its test items, and the assertions in its documentation."""
    nested = _items(_NESTED, with_tests_of("", source))
    return "\n".join([*_items(_TOP_LEVEL, source), *nested, *_DOC_ASSERTION.findall(source)])


def with_tests_of(other: str, source: str) -> str:
    """Exchanges the top-level items. One that both have stays in place, since a macro must come before its use."""
    wanted, present = _items(_TOP_LEVEL, other), _items(_TOP_LEVEL, source)
    for item in present:
        if item not in wanted:
            source = source.replace(item, "", 1)
    return "\n".join([source, *(item for item in wanted if item not in present), ""])


def _items(marker: re.Pattern[str], source: str) -> list[str]:
    """Each with its attributes."""
    items, end = [], 0
    while found := marker.search(source, end):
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
