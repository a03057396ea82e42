"""What the analysers that use the code graph share."""

import re

from aicode.context.analysis.project import Project
from aicode.context.analysis.report import Report
from aicode.context.code.languages import language_of, role_of
from aicode.context.exports.shape import Vertex

NO_CODE = "There is no code here in a language that the code graph reads."
FUNCTIONS = ("function", "method", "property")
RUNS = ("calls", "decorated_by", "inherits")
_VENDORED = re.compile(r"(^|/)(_?vendor(ed)?|third[_-]?party)/|\.min\.js$")
OTHER_LANGUAGES = r"\.(rb|php|cs|kt|kts|swift|scala|ex|exs|dart|lua|pl|vue|svelte)$"


def own_files(project: Project, path: str, report: Report) -> list[str]:
    """Without other people's code that is copied in, unless `path` leads there."""
    start = len(project.scope(path).removesuffix("."))
    return [file for file in project.files(path, report) if not _VENDORED.search(file[start:])]


def graphed(project: Project, path: str, report: Report, roles: tuple[str, ...] = ("code",)) -> set[str]:
    """The files under `path` that the graph has read. The report is told of them, and of those that it has not."""
    listed, files, problems = own_files(project, path, report), set(), project.graph.skipped()
    known = {each.id for each in project.whole.nodes if each.kind == "file"}
    for file in listed:
        if re.search(OTHER_LANGUAGES, file):
            report.skip(file, "the code graph does not read this language")
        elif language_of(file) and role_of(file) in roles:
            if problem := problems.get(file, "" if file in known else "the code graph ignores it"):
                report.skip(file, problem)
            if not problem or problem.startswith("partly"):
                files.add(file)
    report.looked_at += sorted(files)
    return files


def file_of(node_id: str) -> str:
    return node_id.partition("::")[0]


def lines_of(vertex: Vertex) -> range:
    return range(int(vertex.details["line"]), int(vertex.details["end_line"]) + 1)


def complexity_of(vertex: Vertex) -> int:
    return int(vertex.details.get("complexity", 0))
