"""A YAML file as plain data that knows its lines, and can be checked against a published schema."""

from collections.abc import Iterator
from typing import Any

from aicode.context.analysis.devops.schemas import Place, schema_faults
from aicode.context.analysis.report import CannotLook, Report, Severity

_DEEPEST = 50
_MOST_VALUES = 100_000
LARGEST_YAML = 1_000_000


def mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def entries(value: Any) -> Iterator[tuple[Any, Any]]:
    """Of a mapping or a list. Anything else has none, and is the schema's to report."""
    return iter(value.items()) if isinstance(value, dict) else enumerate(value if isinstance(value, list) else [])


class Document:
    """If the text is not YAML, that is a finding and `data` is empty."""

    def __init__(self, file: str, text: str, report: Report) -> None:
        from ruamel.yaml import YAML
        from ruamel.yaml.error import YAMLError

        self.file, self._report = file, report
        self._lines: dict[Place, int] = {}
        self._text = text.split("\n")
        self._values = 0
        self.data: dict[str, Any] = {}
        try:
            nodes = list(YAML(typ="safe", pure=True).compose_all(text))
        except YAMLError as error:
            mark, problem = (
                getattr(error, "problem_mark", None),
                getattr(error, "problem", "it has a control character"),
            )
            report.add(file, mark.line + 1 if mark else 0, "invalid-yaml", "high", f"Not YAML: {problem}.")
            return
        self.data = mapping(self._plain(nodes[-1], ()) if nodes else None)  # GitLab puts a header before it
        if not self.data:
            report.add(file, 0, "schema", "high", "The file has no keys.")

    def add(self, place: Place, rule: str, severity: Severity, message: str, *, at: str = "") -> None:
        """`at` is text within a value of many lines."""
        line = next((self._lines[place[:size]] for size in range(len(place), 0, -1) if place[:size] in self._lines), 1)
        line = next((number for number, text in enumerate(self._text[line - 1 :], line) if at in text), line)
        self._report.add(self.file, line, rule, severity, message)

    def check(self, schema: str) -> None:
        for place, message in schema_faults(self.data, schema) if self.data else ():
            self.add(place, "schema", "high", message)

    def _plain(self, node: Any, place: Place) -> Any:
        self._values += 1
        if self._values > _MOST_VALUES:
            raise CannotLook(f"it expands to more than {_MOST_VALUES:,} values")
        if len(place) > _DEEPEST:
            raise CannotLook("nested too deeply")
        if str(node.tag) == "!reference":
            return "!reference"
        if node.id == "scalar":
            return _scalar(str(node.tag).rpartition(":")[2], node.value)
        if node.id == "sequence":
            self._lines |= {(*place, index): each.start_mark.line + 1 for index, each in enumerate(node.value)}
            return [self._plain(each, (*place, index)) for index, each in enumerate(node.value)]
        merged: dict[str, Any] = {}
        own: dict[str, Any] = {}
        for key, value in node.value:
            if (name := str(key.value)) == "<<":
                for each in value.value if value.id == "sequence" else [value]:
                    merged = mapping(self._plain(each, place)) | merged
                continue
            self._lines[*place, name] = key.start_mark.line + 1
            if name in own:
                self.add((*place, name), "duplicate-key", "medium", f"'{name}' is given twice.")
            own[name] = self._plain(value, (*place, name))
        return merged | own


def _scalar(tag: str, text: str) -> Any:
    if tag in ("int", "float") and text.lstrip("-").replace(".", "", 1).isdecimal() and len(text) < 30:
        return float(text) if "." in text else int(text)
    return {"null": None, "!reset": None, "bool": text.lower() == "true"}.get(tag, text)
