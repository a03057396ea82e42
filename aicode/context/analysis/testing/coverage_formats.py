"""Reads coverage reports into the same shape, whichever tool wrote them."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from xml.etree import ElementTree

from aicode.context.analysis.manifests import well_formed
from aicode.context.analysis.report import CannotLook

Coverage = dict[str, dict[int, bool]]
"""For each file, whether each line that can run did."""

_Hits = Iterator[tuple[str, int, bool]]
_LONGEST_BLOCK = 10_000


def read_coverage(text: str) -> Coverage:
    start = text.lstrip()[:5]
    reader = _xml if start[:1] == "<" else _python if start[:1] == "{" else _go if start == "mode:" else _lcov
    coverage: Coverage = defaultdict(dict)
    with well_formed():
        for file, line, ran in reader(text):
            coverage[file][line] = ran or coverage[file].get(line, False)
    if not coverage:
        raise CannotLook("it has no lines in Cobertura, JaCoCo, LCOV, coverage.py's JSON or Go's format")
    return coverage


def _xml(text: str) -> _Hits:
    try:
        root = ElementTree.fromstring(text)
    except ElementTree.ParseError as error:
        raise ValueError(error) from None
    folders = [each.text for each in root.iter("source") if each.text]
    folder = f"{folders[0]}/" if len(folders) == 1 else ""
    for each in root.iterfind(".//class[@filename]"):
        for line in each.iterfind("lines/line"):
            yield folder + each.attrib["filename"], int(line.attrib["number"]), line.attrib["hits"] != "0"
    for package in root.iter("package"):
        for each in package.iterfind("sourcefile"):
            for line in each.iterfind("line"):
                yield f"{package.get('name')}/{each.get('name')}", int(line.attrib["nr"]), line.attrib["ci"] != "0"


def _python(text: str) -> _Hits:
    for file, each in json.loads(text)["files"].items():
        yield from ((file, int(line), True) for line in each["executed_lines"])
        yield from ((file, int(line), False) for line in each["missing_lines"])


def _go(text: str) -> _Hits:
    for file, first, last, count in re.findall(r"^(.+):(\d+)\.\d+,(\d+)\.\d+ [1-9]\d* (\d+)$", text, re.MULTILINE):
        yield from ((file, line, count != "0") for line in range(int(first), int(last) + 1)[:_LONGEST_BLOCK])


def _lcov(text: str) -> _Hits:
    file = ""
    for line in text.split("\n"):
        if line.startswith("SF:"):
            file = line[3:]
        elif line.startswith("DA:"):
            number, count, *_ = line[3:].split(",")
            yield file, int(number), count != "0"
