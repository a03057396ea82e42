"""The security headers that a project's code and configuration set."""

import re
from collections.abc import Iterator

from aicode.context.analysis.project import Project, Scope
from aicode.context.analysis.report import Report, Severity
from aicode.context.analysis.syntax import is_test

_FILES = (
    r"\.(py|[cm]?[jt]s|go|java|kt|rb|php|rs|conf|conf\.template|ya?ml|toml|html)$"
    r"|(^|/)(Caddyfile|_headers|\.htaccess|vercel\.json|firebase\.json)$"
)
# A word that such a file has, and the line that makes the server.
_SERVERS = {
    "Django": ("MIDDLEWARE", r"^MIDDLEWARE\b.*=\s*[\[(]\s*[\"']"),
    "Flask": ("Flask(", r"^[ \t]*\w+ = (flask\.)?Flask\("),
    "FastAPI": ("FastAPI(", r"^[ \t]*\w+ = (fastapi\.)?FastAPI\("),
    "Express": ("express", r"= *(express|\(0, express_\d\.default\))\(\)"),
    "Fastify": ("astify(", r"= *[Ff]astify\("),
    "Koa": ("Koa(", r"= *new Koa\("),
    "NestJS": ("NestFactory", r"NestFactory\.create[(<]"),
    "Next.js": ("NextConfig", r"\bNextConfig\b"),
    "Go": ("ListenAndServe", r"\.ListenAndServe(TLS)?\("),
    "Gin": ("gin.", r"= gin\.(Default|New)\("),
    "Spring": ("@SpringBootApplication", r"^@SpringBootApplication"),
    "nginx": ("listen", r"^[ \t]*listen +[\d\[].*;"),
    "Caddy": ("reverse_proxy", r"^[ \t]*reverse_proxy "),
    "Apache": ("<VirtualHost", r"<VirtualHost "),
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
     r"|content_security_policy=none|secure_content_type_nosniff = false", "This turns a security header off."),
    ("insecure-cookie", "medium", r"""session_cookie_(?:secure|httponly)["'\]]{0,2} ?= ?false""",
     "The session cookie can be read by scripts or sent without TLS."),
    ("open-cors", "high", r"""allow_origins=\[["']\*["']\][^)]{0,200}allow_credentials=true"""
     r"|origin: *true[^}]{0,200}credentials: *true"
     r"|cors_allow_all_origins = true[\s\S]{0,500}cors_allow_credentials = true",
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
                servers += [(file, line, name) for name, line in _servers(text)]
                if any(word in (text := text.lower()) for word in _WORDS):
                    headers = dict(_headers(file, text)) | headers
                    for rule, severity, pattern, message in _WEAK:
                        for found in re.finditer(pattern, text):
                            report.add(file, _line(found), rule, severity, message)
    if not (servers or report.findings or report.not_looked_at):
        return Report().done("No web server that this knows is set up here.")
    for file, line, name in servers:
        for header in (each for each in _HEADERS if each not in headers):
            message = f"Nothing here sets {header} for this {name} server."
            report.add(file, line, f"missing-{header.lower()}", _HEADERS[header][0], message)
    report.facts = {"servers": [f"{name} at {file}:{line}" for file, line, name in servers], "set": headers}
    return report.done("")


def _servers(text: str) -> Iterator[tuple[str, int]]:
    for name, (word, pattern) in _SERVERS.items():
        if word in text and (found := re.search(pattern, re.sub(r'(?s)""".*?"""', _blank, text), re.MULTILINE)):
            yield name, _line(found)


def _headers(file: str, text: str) -> Iterator[tuple[str, str]]:
    for header, (_, pattern) in _HEADERS.items():
        if found := re.search(f"{pattern}|{_ALL}", text):
            yield header, f"{file}:{_line(found)}"


def _blank(found: re.Match[str]) -> str:
    return "\n" * found[0].count("\n")


def _line(found: re.Match[str]) -> int:
    return found.string.count("\n", 0, found.start()) + 1
