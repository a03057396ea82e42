"""Every analyser, described well enough that a command or a tool can be made of it with no code of its own."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Any, Literal, NamedTuple, get_args

from aicode.context.analysis.project import Project
from aicode.context.analysis.report import CannotLook, Report
from aicode.errors import UsageError, suggest

Group = Literal["code", "security", "testing", "devops"]
_EXTRA = ("ast_grep_py", "check_jsonschema", "dockerfile_parse")


class Parameter(NamedTuple):
    name: str
    type: type[str | int | bool]
    default: str | int | bool | None
    """None if it must be given."""
    help: str


@dataclass(frozen=True)
class Analyser:
    name: str
    group: Group
    module: str
    read_only: bool = True
    network: bool = False

    @property
    def function(self) -> Callable[..., Report]:
        function: Callable[..., Report] = getattr(import_module(f"{__package__}.{self.group}.{self.module}"), self.name)
        return function

    @property
    def description(self) -> str:
        """Its first line stands alone."""
        return inspect.getdoc(self.function) or ""

    @property
    def parameters(self) -> list[Parameter]:
        """All but the project."""
        parameters = []
        for each in list(inspect.signature(self.function, eval_str=True).parameters.values())[1:]:
            kind, text = get_args(each.annotation)
            parameters.append(Parameter(each.name, kind, None if each.default is each.empty else each.default, text))
        return parameters

    def run(self, project: Project, **arguments: Any) -> Report:
        """Raises `UsageError` for a wrong argument. Whatever else stops it from looking is in the report."""
        report = Report()
        try:
            return self.function(project, **arguments)
        except CannotLook as error:
            report.skip(".", str(error))
        except ModuleNotFoundError as error:
            if (library := (error.name or "").partition(".")[0]) not in _EXTRA:
                raise
            report.skip(".", f"{library} is not installed. In aicode's folder, run: pipx install -f '.[analysis]'")
        return report


ANALYSERS = {
    analyser.name: analyser
    for analyser in (
        Analyser("code_complexity", "code", "shape"),
        Analyser("find_patterns", "code", "patterns"),
        Analyser("analyze_deps", "code", "imports"),
        Analyser("code_summary", "code", "shape"),
        Analyser("secrets_scan", "security", "leaks"),
        Analyser("security_headers_check", "security", "headers"),
        Analyser("dependency_audit", "security", "audit", network=True),
        Analyser("injection_scan", "security", "injection"),
        Analyser("suggest_tests", "testing", "gaps"),
        Analyser("test_coverage_analysis", "testing", "coverage"),
        Analyser("parse_tests", "testing", "results"),
        Analyser("create_test_stub", "testing", "stubs", read_only=False),
        Analyser("dockerfile_analysis", "devops", "dockerfile"),
        Analyser("compose_analysis", "devops", "compose"),
        Analyser("ci_config_check", "devops", "ci"),
        Analyser("deploy_checklist", "devops", "checklist"),
        Analyser("env_config_analysis", "devops", "environment"),
    )
}


def analyser_named(name: str) -> Analyser:
    if found := ANALYSERS.get(name.lower().replace("-", "_")):
        return found
    raise UsageError(f"There is no analyser '{name}'. {suggest(name, ANALYSERS)}")
