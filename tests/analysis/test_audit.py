# ruff: noqa: E501
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from aicode.context.analysis.manifests import pinned_in

FIXED = [{"package": {"name": "flask"}, "ranges": [{"type": "ECOSYSTEM", "events": [{"fixed": "2.2.5"}]}]}]
RECORDS = {
    "PYSEC-1": {"id": "PYSEC-1", "aliases": ["CVE-1"], "details": "The same flaw"},
    "GHSA-1": {"id": "GHSA-1", "aliases": ["CVE-1"], "summary": "Leaks a cookie", "affected": FIXED}
    | {"database_specific": {"severity": "HIGH"}},
}


class Service(BaseHTTPRequestHandler):
    """OSV's batch query, which gives only ids and in pages, and its records."""

    def do_POST(self):
        queries = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["queries"]
        self.server.asked += queries
        self.answer({"results": list(map(self.result, queries))} if self.path == "/v1/querybatch" else {})

    def result(self, query):
        if query["package"]["name"] != "flask":
            return {}
        if "page_token" in query:
            return {"vulns": [{"id": "GHSA-1"}]}
        return {"vulns": [{"id": "PYSEC-1"}], "next_page_token": "next"}

    def do_GET(self):
        self.answer(RECORDS[self.path.removeprefix("/v1/vulns/")])

    def answer(self, value):
        self.send_response(self.server.status)
        self.end_headers()
        self.wfile.write(json.dumps(value).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def service():
    with HTTPServer(("127.0.0.1", 0), Service) as server:
        server.asked, server.status, server.url = [], 200, f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def test_each_flaw_is_reported_once_with_its_fix(folder, service):
    files = {"requirements.txt": "click==8.1.0\nFlask==2.0.0\n", "docs/constraints.txt": "prose==1\n"}
    report = folder.analyse("dependency_audit", files, service=service.url)
    assert [tuple(vars(each).values()) for each in report.findings] == [
        ("requirements.txt", 2, "GHSA-1", "high", "Flask 2.0.0: Leaks a cookie. Fixed in 2.2.5.")
    ]
    assert service.asked[1] == {"package": {"ecosystem": "PyPI", "name": "click"}, "version": "8.1.0"}
    assert report.facts == {"packages": 2}


def test_what_is_not_pinned_or_not_answered_is_not_clean(folder, service):
    def audit(files=None, url=service.url, **more):
        return folder.analyse("dependency_audit", files, service=url, **more)

    assert audit({"requirements.txt": "click==8.1.0\n"}, dry_run=True).facts == {"would_send": ["PyPI click 8.1.0"]}
    assert not service.asked
    assert audit().status == "clean"
    assert "did not answer as OSV does" in audit(url=f"{service.url}/other").not_looked_at["."]
    files = {
        "dev-requirements.txt": "rich>=1",
        "package.json": '{"dependencies": {"a": "^1"}}',
        "uv.lock": "[",
        "pom.xml": "",
    }
    files |= {"requirements/windows.txt": "rich==1".encode("utf-16"), "a/yarn.lock": "a 1.0.0"}
    assert audit(files).not_looked_at.keys() == files.keys()
    service.status = 503
    assert audit().status == "not-looked"


@pytest.mark.parametrize(
    ("file", "text", "expected"),
    [
        ("requirements.txt", "# a==1\n-r b.txt\nc[d] == 2.0 ; os_name=='x' \\\n  --hash=sha256:0\ne==1.*", [("c", "2.0", 3), ("e", "", 5)]),
        ("uv.lock", '[[package]]\nname = "me"\nsource = {editable = "."}\n[[package]]\nname = "a"\nversion = "1"\nsource = {registry = "r"}', [("a", "1", 5)]),
        ("poetry.lock", '[[package]]\nname = "a"\nversion = "1"', [("a", "1", 2)]),
        ("Cargo.lock", '[[package]]\nname = "me"\nversion = "1"\n[[package]]\nname = "a"\nversion = "2"\nsource = "registry+r"', [("a", "2", 5)]),
        ("Pipfile.lock", '{"default": {\n"a": {"version": "==1"}}}', [("a", "1", 2)]),
        ("package-lock.json", '{"packages": {"": {},\n"node_modules/a/node_modules/@b/c": {"version": "1.0.0"}}}', [("@b/c", "1.0.0", 2)]),
        ("yarn.lock", '"@a/b@^1", "@a/b@^1.1":\n  version "1.2.0"\n"c@npm:^2":\n  version: 2.0.0\n"me@workspace:.":\n  version: 0', [("@a/b", "1.2.0", 1), ("c", "2.0.0", 3)]),
        ("pnpm-lock.yaml", "packages:\n  '@a/b@1.0.0':\n    resolution: {}\n  /c@2.0.0(d@1.0.0):\n    resolution: {}", [("@a/b", "1.0.0", 2), ("c", "2.0.0", 4)]),
        ("go.mod", "module a.b/me\nrequire a.b/c v1.0.0\nexclude (\n\ta.b/x v1.0.0\n)\nrequire (\n\ta.b/d v2.0.0 // indirect\n)", [("a.b/c", "1.0.0", 2), ("a.b/d", "2.0.0", 7)]),
        ("Gemfile.lock", "GEM\n  specs:\n    rack (2.0.1)\n      a (>= 1)", [("rack", "2.0.1", 3)]),
    ],
)  # fmt: skip
def test_lock_files(file, text, expected):
    assert [each[1:] for each in pinned_in(file, text)] == expected


def test_what_a_requirements_file_takes_in_is_audited_or_named(folder, service):
    files = {"requirements.txt": "click==8.1.0\n-r deps/base.txt\n--requirement=../far.txt\n"}
    files["deps/base.txt"] = "-r ../requirements.txt\nFlask==2.0.0\n"
    report = folder.analyse("dependency_audit", files, service=service.url)
    assert [(each.file, each.line) for each in report.findings] == [("deps/base.txt", 2)]
    assert report.not_looked_at == {"../far.txt": "leads outside the project"}
