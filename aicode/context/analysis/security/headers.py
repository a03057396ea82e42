"""The security headers that a project's code and configuration set."""

import re
from collections.abc import Iterator
from itertools import islice

from aicode.context.analysis.lines import matches
from aicode.context.analysis.project import Project, Scope
from aicode.context.analysis.report import Report, Severity
from aicode.context.analysis.syntax import is_test

_FILES = (
    r"\.(py|[cm]?[jt]s|go|java|kt|rb|php|rs|conf|conf\.template|ya?ml|toml|html)$"
    r"|(^|/)(Caddyfile|_headers|\.htaccess|vercel\.json|firebase\.json)$"
)
# How its file's name ends, a word that the a file has, and the line that makes the server.
_SERVERS = {
    "Django": ("py", "MIDDLEWARE", r"^MIDDLEWARE\b.*=\s*[\[(]\s*[\"']"),
    "Flask": ("py", "Flask(", r"^[ \t]*\w+ = (flask\.)?Flask\("),
    "FastAPI": ("py", "FastAPI(", r"^[ \t]*\w+ = (fastapi\.)?FastAPI\("),
    "Starlette": ("py", "Starlette(", r"^[ \t]*\w+ = Starlette\("),
    "aiohttp or Tornado": (
        "py",
        "web.Application",
        r"^[ \t]*(\w+ = |return |class \w+\()(tornado\.)?web\.Application\b",
    ),
    "Pyramid": ("py", "make_wsgi_app", r"\.make_wsgi_app\(\)"),
    "Express": ("[jt]s", "express", r"= *(express|\(0, express_\d\.default\))\(\)"),
    "Fastify": ("[jt]s", "astify(", r"= *[Ff]astify\("),
    "Koa": ("[jt]s", "Koa(", r"= *new Koa\("),
    "NestJS": ("[jt]s", "NestFactory", r"NestFactory\.create[(<]"),
    "Next.js": ("[jt]s", "NextConfig", r"\bNextConfig\b"),
    "Go": ("go", "ListenAndServe", r"\.ListenAndServe(TLS)?\("),
    "Gin": ("go", "gin.", r"= gin\.(Default|New)\("),
    "Spring": ("java|kt", "@SpringBootApplication", r"^@SpringBootApplication"),
    "nginx": ("conf|template", "listen", r"^[ \t]*listen +[\d\[].*;"),
    "Caddy": ("Caddyfile", "reverse_proxy", r"^[ \t]*reverse_proxy "),
    "Apache": ("conf", "<VirtualHost", r"<VirtualHost "),
}
_ALL = r"helmet\(|register\(helmet|talisman\(|secure\.new\(|secure\.with_default_headers"
_SPRING = "@enablewebsecurity|securityfilterchain"
# Header: how grave its absence is, and what sets it, in lower case.
_HEADERS: dict[str, tuple[Severity, str]] = {
    "Content-Security-Policy": ("medium", r"content-security-policy(?!-report)|cspmiddleware|secure_csp ="),
    "Strict-Transport-Security": ("medium", rf"strict-transport-security|secure_hsts_seconds = (?!0\b)|{_SPRING}"),
    "X-Content-Type-Options": ("low", rf"x-content-type-options|security\.securitymiddleware|{_SPRING}"),
    "X-Frame-Options": ("low", rf"x-frame-options|frame-ancestors|xframeoptionsmiddleware|{_SPRING}"),
    "Referrer-Policy": ("low", r"referrer-policy|security\.securitymiddleware"),
}
_WEAK: tuple[tuple[str, Severity, str, str], ...] = (
    ("weak-csp", "medium", r"script-src(?![^;\n]{0,300}'(?:nonce|sha\d+)-)[^;\n]{0,300}'unsafe-(?:inline|eval)'",
     "The policy lets injected scripts run."),
    ("short-hsts", "low", r"(?:strict-transport-security.{0,20}max-age=|secure_hsts_seconds = )\d{1,6}\b(?! ?\*)",
     "HSTS lasts under 12 days."),
    ("header-turned-off", "medium", r"(?:contentsecuritypolicy|hsts|frameguard|nosniff): *false"
     r"|content_security_policy ?= ?none|^secure_content_type_nosniff = false",
     "This turns a security header off."),
    ("insecure-cookie", "medium", r"""session_cookie_(?:secure|httponly)["'\]]{0,2} ?= ?false""",
     "The session cookie can be read by scripts or sent without TLS."),
    ("open-cors", "high", r"""allow_origins=\[["']\*["']\][^)]{0,200}allow_credentials=true"""
     r"|origin: *true[^}]{0,200}credentials: *true"
     r"|^cors_allow_all_origins = true[\s\S]{0,500}cors_allow_credentials = true",
     "Any site may send requests with the user's cookies, and read the answers."),
)  # fmt: skip
_WORDS = (
    "secur",
    "helmet",
    "talisman",
    "x-frame",
    "x-content",
    "frame",
    "referrer",
    "csp",
    "-src",
    "origin",
    "cookie_",
)


def security_headers_check(project: Project, path: Scope = ".") -> Report:
    """Security headers that the code and configuration leave out or weaken.

    Nothing is fetched, so a header that a proxy outside the project adds is not seen. One that is set anywhere under
    the path counts for every server there.
    """
    report, servers, headers = Report(), list[tuple[str, int, str]](), dict[str, str]()
    for file in project.files(path, report, _FILES):
        if not is_test(file) and not re.search(r"(^|/)docs?/|\.min\.js$|lock\.yaml$|global_settings\.py$", file):
            with report.looking(file):
                text = re.sub(r"(?m)^[ \t]*(?:#|//|/?\*).*", "", project.text(file))
                servers += [(file, line, name) for name, line in _servers(file, text)]
                if any(word in (text := text.lower()) for word in _WORDS):
                    headers = dict(_headers(file, text)) | headers
                    for rule, severity, pattern, message in _WEAK:
                        for _, line in matches(pattern, text):
                            report.add(file, line, rule, severity, message)
    if not servers:
        return Report(not_looked_at=report.not_looked_at).done("No web server that this knows is set up here.")
    for file, line, name in servers:
        for header in (each for each in _HEADERS if each not in headers):
            message = f"Nothing here sets {header} for this {name} server."
            report.add(file, line, f"missing-{header.lower()}", _HEADERS[header][0], message)
    report.facts = {"servers": [f"{name} at {file}:{line}" for file, line, name in servers], "set": headers}
    return report.done("")


def _servers(file: str, text: str) -> Iterator[tuple[str, int]]:
    for name, (ending, word, pattern) in _SERVERS.items():
        if word in text and re.search(f"({ending})$", file):
            code = re.sub(r'(?s)""".*?"""', lambda docstring: "\n" * docstring[0].count("\n"), text)
            yield from ((name, line) for _, line in islice(matches(pattern, code), 1))


def _headers(file: str, text: str) -> Iterator[tuple[str, str]]:
    for header, (_, pattern) in _HEADERS.items():
        yield from ((header, f"{file}:{line}") for _, line in islice(matches(f"{pattern}|{_ALL}", text), 1))
