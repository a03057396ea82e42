"""Stubs run by Node and Go themselves, and the reports that those write."""

import subprocess

from tests.analysis.conftest import folder  # noqa: F401
from tests.real.test_runners import needs, toolchains  # noqa: F401

GO = "package calc\n\nfunc Sign(x int) int {\n\tif x < 0 {\n\t\treturn -1\n\t}\n\treturn 1\n}\n"
GO_TEST = 'package calc\n\nimport "testing"\n\nfunc TestSign(t *testing.T) { Sign(1) }\n'
BODY = 'function sign(x) {\n  if (x === "a") return -1;\n  return 1;\n}\n'


def run(project, *command):
    return subprocess.run(command, cwd=project.root, capture_output=True, text=True)


@needs("go")
def test_go(folder):  # noqa: F811
    folder.write({"go.mod": "module example.com/calc\n", "calc.go": GO, "calc_test.go": GO_TEST})
    file = folder.analyse("create_test_stub", symbol="Sign", write=True).facts["written_to"]
    assert run(folder, "go", "test", "-coverprofile=cover.out").stdout.count(f"{file}:") == 2
    (folder.root / file).unlink()
    run(folder, "go", "test", "-coverprofile=cover.out")
    (gap,) = folder.analyse("test_coverage_analysis").findings[1:]
    assert (gap.file, gap.line, gap.rule) == ("calc.go", 5, "function-partly-run")


@needs("node")
def test_node(folder):  # noqa: F811
    folder.write({"a.mjs": f"export {BODY}", "b.js": f"{BODY}module.exports = sign;\n"})
    stubs = [folder.analyse("create_test_stub", symbol=f"{name}::sign", write=True) for name in ("a.mjs", "b.js")]
    run(folder, "node", "--test", "--test-reporter=junit", "--test-reporter-destination=junit.xml")
    report = folder.analyse("parse_tests")
    assert all(each.message.endswith("Not written") for each in report.findings)
    assert [each.file for each in report.findings] == [stub.facts["written_to"] for stub in stubs for _ in range(2)]
