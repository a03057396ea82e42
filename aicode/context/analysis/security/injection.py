"""Values that reach a query, a shell or an interpreter as code."""

import re
from functools import partial
from typing import Annotated, NamedTuple

from aicode.context.analysis.project import Project, Scope
from aicode.context.analysis.report import Report, Severity
from aicode.context.analysis.security.flow import CALLS, Flow, Origin, Source, arguments_of, callee_of
from aicode.context.analysis.syntax import SCRIPTS, line_of, parse_file, visit_sources


class _Sink(NamedTuple):
    rule: str
    callee: str
    hint: str = ""
    """What the file must also contain."""
    call: str = ""
    """What the call must also contain."""
    argument: int = 0


# Rule: what the value becomes, and whether it is reported even when it cannot be traced to a request.
_RULES = {
    "sql-injection": ("SQL", True),
    "command-injection": ("a shell command", True),
    "code-injection": ("code that is run", True),
    "unsafe-deserialization": ("data that can run code as it is loaded", True),
    "template-injection": ("a template", False),
    "cross-site-scripting": ("HTML that is not escaped", False),
    "path-traversal": ("a file's path", False),
}
_SQL = r"(?i)\b(select|insert|update|delete|drop|alter|create|where)\s"
_SH = r"""^[^,]*"(/bin/)?(ba)?sh", *"-c","""
_SCRIPT = (
    _Sink("sql-injection", r"\.(query|execute|raw|whereRaw|prepare|\$queryRawUnsafe|\$executeRawUnsafe)", _SQL),
    _Sink("command-injection", r"^((cp|child_?[pP]rocess|require\(.*\))\.)?exec(Sync)?", "child_process"),
    _Sink("command-injection", r"\bspawn(Sync)?", "child_process", r"shell: *true"),
    _Sink("code-injection", r"^(eval|vm\.runIn\w+)"),
    _Sink("code-injection", r"^Function", argument=-1),
    _Sink("cross-site-scripting", r"^(document\.write|res\.(send|write|end))"),
    _Sink("path-traversal", r"^(fs\.(promises\.)?(readFile|writeFile|createReadStream|unlink)(Sync)?)"),
    _Sink("path-traversal", r"^res\.(sendFile|download)", call=r"(?s)^(?!.*\broot\b)"),
)
_SINKS = dict.fromkeys(SCRIPTS, _SCRIPT) | {
    "python": (
        _Sink("sql-injection", r"(\.(execute|executemany|executescript|raw|read_sql|read_sql_query)|\bRawSQL)", _SQL),
        _Sink("command-injection", r"^(os\.(system|popen)|subprocess\.get(status)?output|.*create_subprocess_shell)"),
        _Sink("command-injection", r"\b(run|call|check_call|check_output|Popen)", "shell ?= ?True", "shell ?= ?True"),
        _Sink("code-injection", r"^(eval|exec)"),
        _Sink("unsafe-deserialization", r"^((pickle|dill|marshal)\.loads?|yaml\.unsafe_load)"),
        _Sink(
            "unsafe-deserialization",
            r"^yaml\.load(_all)?",
            r"(?m)^[ \t]*import .*\byaml\b",
            r"(?s)^(?!.*(Safe|Base)Loader)",
        ),
        _Sink("template-injection", r"\b(render_template_string|Template|from_string)"),
        _Sink("cross-site-scripting", r"\b(mark_safe|Markup|HttpResponse|HTMLResponse)"),
        _Sink("path-traversal", r"^(open|send_file|FileResponse|os\.(remove|unlink)|shutil\.rmtree)"),
    ),
    "go": (
        _Sink("sql-injection", r"\.(Query|QueryRow|Exec|Prepare|Raw)", _SQL),
        _Sink("sql-injection", r"\.(Query|QueryRow|Exec|Prepare)Context", _SQL, argument=1),
        _Sink("command-injection", r"^exec\.Command(Context)?", call=_SH[6:], argument=-1),
        _Sink("cross-site-scripting", r"^template\.HTML"),
        _Sink("path-traversal", r"^os\.(Open|ReadFile|Create|Remove|RemoveAll)"),
    ),
    "java": (
        _Sink("sql-injection", r"\.(execute(Query|Update)?|prepareStatement|create(Native)?Query|queryFor\w+)", _SQL),
        _Sink("command-injection", r"getRuntime\(\)\.exec"),
        _Sink("command-injection", r"^ProcessBuilder", call=_SH, argument=-1),
        _Sink("path-traversal", r"^(File|FileInputStream|FileReader|Paths\.get)"),
    ),
}
_CALL_KINDS = {"python": CALLS[:1], "go": CALLS[1:2], "java": (CALLS[2], CALLS[4])}
_HANDLES_REQUESTS = r"req|Request|location\.|\.(route|get|post|put|patch|delete)\(\s*[\"']/|gin\.|echo\.|@PathV"


def injection_scan(
    project: Project, path: Scope = ".", include_tests: Annotated[bool, "Look at tests too."] = False
) -> Report:
    """Values that end up in SQL, a shell, eval, HTML or a path unescaped.

    High comes from a web request, medium from a parameter, and low from somewhere unknown. Values are followed within
    a file, in Python, JavaScript, TypeScript, Go and Java. `nosec` in a comment allows a line.
    """
    report = Report()
    visit_sources(project, path, report, partial(_scan, report), _SINKS, tests=include_tests)
    return report.done("There is no source code here.")


def _scan(report: Report, file: str, language: str, text: str) -> None:
    serves = re.search(_HANDLES_REQUESTS, text)
    sinks = [sink for sink in _SINKS[language] if (serves or _RULES[sink.rule][1]) and _may_be_in(sink, text)]
    if not sinks:
        return
    tree = parse_file(report, file, text, language, lambda code: any(_may_be_in(sink, code) for sink in sinks))
    flow, lines = None, text.split("\n")
    for call in tree.find_all(any=[{"kind": kind} for kind in _CALL_KINDS.get(language, (CALLS[1], CALLS[3]))]):
        callee = callee_of(call)
        for sink in (
            each for each in sinks if re.search(each.callee + "$", callee) and re.search(each.call, call.text())
        ):
            flow, line = flow or Flow(tree, language), line_of(call)
            origin = flow.origin(next(iter(arguments_of(call)[sink.argument :]), None))
            if (severity := _severity(sink.rule, origin)) and not re.search(r"\bnosec\b|noqa:.*\bS\d", lines[line - 1]):
                source = {Source.REQUEST: ", from the request,", Source.PARAMETER: ", a parameter,"}.get(
                    origin.source, ""
                )
                message = f"`{origin.name}`{source} becomes {_RULES[sink.rule][0]} in {callee[-60:]}()."
                report.add(file, line, sink.rule, severity, message)


def _may_be_in(sink: _Sink, text: str) -> bool:
    names = re.findall(r"(?<!\\)[A-Za-z_]{3,}", sink.callee.replace(r"\b", " "))
    return any(name in text for name in names) and bool(re.search(sink.hint, text))


def _severity(rule: str, origin: Origin) -> Severity | None:
    if origin.source == Source.REQUEST and rule == "cross-site-scripting" and not origin.built:
        return None if origin.name in ("req.body", "req.query", "req.params") else "medium"  # an object is sent as JSON
    if origin.source == Source.REQUEST:
        return "high"
    if origin.source == Source.CONSTANT or not _RULES[rule][1] or (rule == "sql-injection" and not origin.built):
        return None
    return "medium" if origin.built and origin.source == Source.PARAMETER else "low"
