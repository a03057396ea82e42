from tests.analysis.fakes import GITHUB, noise

PYTHON = """\
import os, subprocess, yaml
TABLE = "users"

@app.route("/<name>/<int:page>")
def view(name, page):
    who = request.args.get("who").strip()
    query = "SELECT * FROM t WHERE a = '%s'" % who
    db.execute(query) ⇐ sql-injection
    db.execute("SELECT * FROM t WHERE a = ?", (who,))
    db.execute(f"SELECT * FROM {TABLE} LIMIT {int(who)} OFFSET {page} ORDER BY {'a' if who else 'b'}")
    db.execute(f"SELECT * FROM t WHERE a IN ({', '.join('?' for _ in who)})", who)
    os.system("ls " + name) ⇐ command-injection
    os.system("ls " + shlex.quote(name))
    os.system("ls " + name)  # nosec
    subprocess.run(["ls", name])
    subprocess.run(f"ls {name}", shell=True) ⇐ command-injection
    open(os.path.join(ROOT, name)) ⇐ path-traversal
    yaml.load(request.data) ⇐ unsafe-deserialization
    yaml.load(request.data, Loader=yaml.SafeLoader)
    return render_template_string(f"<p>{who}</p>") ⇐ template-injection

def helper(query, column):
    db.execute(query)
    sql = "SELECT a FROM t"
    sql += column
    db.execute(sql) ⇐ sql-injection
    open(column)
    model.eval()
    eval("1 + 1")
"""
SCRIPT = """\
const { exec } = require("child_process");
app.get("/", (req, res) => {
  const { id } = req.params;
  db.query(`SELECT * FROM t WHERE id = ${id}`); ⇐ sql-injection
  db.query("SELECT * FROM t WHERE id = $1", [id]);
  db.query(sql`SELECT * FROM t WHERE id = ${id}`);
  db.query(SQL.raw`SELECT 1`);
  exec("ls " + req.query.dir); ⇐ command-injection
  /a/.exec(id);
  res.send("<b>" + id); ⇐ cross-site-scripting
  res.send(req.body);
  res.sendFile(id, { root: "public" });
  new Function("a", id); ⇐ code-injection
});
"""
GO = """\
package a
func h(w http.ResponseWriter, r *http.Request, n int) {
    id := r.URL.Query().Get("id")
    db.QueryContext(ctx, fmt.Sprintf("SELECT a FROM t WHERE id = %s", id)) ⇐ sql-injection
    db.Query(fmt.Sprintf("SELECT a FROM t LIMIT %d", n))
    db.Query("SELECT a FROM t WHERE id = ?", id)
    exec.Command("sh", "-c", "ls "+id) ⇐ command-injection
    exec.Command("ls", id)
}
"""
JAVA = """\
class A {
  void f(HttpServletRequest request) {
    String id = request.getParameter("id");
    statement.executeQuery("SELECT a FROM t WHERE id = " + id); ⇐ sql-injection
    connection.prepareStatement("SELECT a FROM t " + "WHERE id = ?");
    Runtime.getRuntime().exec("ls " + id); ⇐ command-injection
  }
}
"""


def test_injections_are_told_from_their_safe_forms(folder):
    files = {"a.py": PYTHON, "a.js": SCRIPT, "a.ts": SCRIPT, "a.go": GO, "A.java": JAVA, "tests/a.py": "eval(x)"}
    folder.assert_marked("injection_scan", files)
    findings = folder.analyse("injection_scan").findings
    assert [(each.line, each.severity) for each in findings if each.severity != "high"] == [(26, "medium")]
    assert ("tests/a.py", 1, "code-injection") in folder.found("injection_scan", include_tests=True)


def test_secrets_by_certainty_and_encoding(folder):
    files = {"tests/a.py": f'token = "{noise(32)}"', "b.ps1": f"\r\n{GITHUB}".encode("utf-16"), "c.bin": b"\0"}
    report = folder.analyse("secrets_scan", files)
    assert [(each.file, each.line, each.severity) for each in report.findings] == [
        ("b.ps1", 2, "high"),
        ("tests/a.py", 1, "low"),
    ]


def test_headers_of_django(folder):
    settings = """\
MIDDLEWARE = [ ⇐ missing-content-security-policy missing-x-frame-options
    "django.middleware.security.SecurityMiddleware",
    # "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
SECURE_HSTS_SECONDS = 60 ⇐ short-hsts
SESSION_COOKIE_SECURE = False ⇐ insecure-cookie
"""
    folder.assert_marked("security_headers_check", {"settings.py": settings, "tests/a.py": "'X-Frame-Options'"})


def test_headers_of_express_and_nginx(folder):
    app = "const app = express()\napp.use(helmet())\napp.use(cors({ origin: true, credentials: true })) ⇐ open-cors"
    nginx = """\
server {
  listen 443 ssl;
  add_header Strict-Transport-Security "max-age=31536000";
  add_header Content-Security-Policy "script-src 'self'; style-src 'unsafe-inline'";
  add_header Content-Security-Policy "script-src 'unsafe-inline'"; ⇐ weak-csp
}
"""
    folder.assert_marked("security_headers_check", {"app.js": app, "proxy/nginx.conf": nginx})
    assert [rule for _, _, rule in folder.found("security_headers_check", path="proxy")] == [
        *("missing-referrer-policy", "missing-x-content-type-options", "missing-x-frame-options", "weak-csp")
    ]


def test_code_that_does_not_parse_is_not_reported_clean(folder):
    folder.write({"app.py": "import os\ndef run(x:\n    eval(x\n"})
    for report in (folder.analyse("injection_scan"), folder.analyse("find_patterns", pattern="eval($A)")):
        assert report.status == "incomplete" and "does not parse" in report.not_looked_at["app.py"]
    assert folder.analyse("injection_scan", {"app.py": "eval('1')\nx = = 2\n"}).status == "clean"


def test_a_secret_is_found_in_utf_16_of_either_order(folder):
    text = "\ufeff$key = 'ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0hJ3kL6'"
    files = {f"{order}.ps1": text.encode(f"utf-16-{order}") for order in ("be", "le")}
    assert folder.found("secrets_scan", files) == [("be.ps1", 1, "github-token"), ("le.ps1", 1, "github-token")]
