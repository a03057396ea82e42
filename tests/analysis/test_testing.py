import os
import subprocess
import sys

import pytest

from aicode.errors import UsageError

CALC = """\
def sign(x):
    if x < 0:
        return -1
    elif x > 0:
        return 1
    return 0
"""
RAN = {1: 1, 2: 1, 3: 0, 4: 0, 5: 0, 6: 1}


def each_line(form):
    return "".join(form.format(line, hits) for line, hits in RAN.items())


COVERAGE = {
    "coverage.xml": '<coverage><sources><source>/ci/pkg</source></sources><class filename="calc.py"><lines>'
    + each_line('<line number="{}" hits="{}"/>')
    + "</lines></class></coverage>",
    "target/site/jacoco/jacoco.xml": '<report><package name="pkg"><sourcefile name="calc.py">'
    + each_line('<line nr="{}" ci="{}"/>')
    + "</sourcefile></package></report>",
    "coverage/lcov.info": "TN:\r\nSF:pkg\\calc.py\r\n" + each_line("DA:{},{}\r\n"),
    "coverage.json": '{"files": {"pkg/calc.py": {"executed_lines": [1, 2, 6], "missing_lines": [3, 4, 5]}}}',
    "cover.out": "mode: set\n" + each_line("a.b/c/pkg/calc.py:{0}.1,{0}.9 1 {1}\n"),
}


@pytest.mark.parametrize("name", COVERAGE)
def test_coverage_is_laid_over_functions(folder, name):
    report = folder.analyse("test_coverage_analysis", {".gitignore": name, "pkg/calc.py": CALC, name: COVERAGE[name]})
    assert [(each.file, each.line, each.message) for each in report.findings] == [
        (".", 0, "50.0% of lines ran, which is under 80%."),
        ("pkg/calc.py", 3, "sign: 3 of 5 lines did not run (3-5)."),
    ]
    assert folder.found("test_coverage_analysis", minimum=40) == []
    os.utime(folder.root / name, (0, 0))
    assert folder.analyse("test_coverage_analysis").status == "not-looked"


@pytest.mark.parametrize("name", ["parse_tests", "test_coverage_analysis"])
@pytest.mark.parametrize("text", ["", "<a>", "<a/>", "{}", '{"files": 1}'])
def test_a_broken_report_is_not_clean(folder, name, text):
    report = folder.analyse(name, {"out": text}, path="out")
    assert (report.status, list(report.not_looked_at)) == ("not-looked", ["out"])


def test_a_stub_runs_and_fails_and_its_report_is_read(folder):
    files = {"pkg/__init__.py": "", "pkg/calc.py": CALC}
    stub = folder.analyse("create_test_stub", files, symbol="sign").facts
    assert not (folder.root / stub["suggested_file"]).exists()
    assert (
        folder.analyse("create_test_stub", symbol="sign", write=True).facts["written_to"] == "tests/test_calc_sign.py"
    )
    with pytest.raises(UsageError, match="exists"):
        folder.analyse("create_test_stub", symbol="sign", write=True)
    folder.write({"tests/test_more.py": "import pytest\ndef test_a(): pass\ndef test_b(): pytest.skip()"})
    command = [sys.executable, "-m", "pytest", "--disable-plugin-autoload", "--junitxml=junit.xml"]
    subprocess.run(command, cwd=folder.root, capture_output=True)
    report = folder.analyse("parse_tests")
    assert [report.facts[each] for each in ("passed", "failed", "skipped")] == [1, 3, 1]
    assert [(each.file, each.line) for each in report.findings] == [("tests/test_calc_sign.py", n) for n in (7, 11, 15)]
    assert report.findings[1].message.endswith("Not written: sign, when x < 0")


def test_a_stub_is_not_written_through_a_link(folder, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (folder.root / "tests").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(UsageError, match="outside"):
        folder.analyse("create_test_stub", {"calc.py": CALC}, symbol="sign", write=True)


def test_only_what_no_test_can_reach_is_suggested(folder):
    code = """\
def tested(thing): helper(); thing.save()
def helper(): pass
def forgotten(): ⇐ untested-function
    def inner(): pass
class Store:
    def __init__(self): pass
    def save(self): pass
    def drop(self): pass ⇐ untested-function
"""
    test = "from a import *\ndef test_a(make):\n    Store()\n    tested(make())"
    folder.assert_marked("suggest_tests", {"a.py": code, "test_a.py": test}, min_complexity=1)
