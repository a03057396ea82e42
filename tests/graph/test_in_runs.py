"""A run's evidence says who calls what it changed, and what no test reaches."""

from concurrent.futures import ThreadPoolExecutor

from aicode.context.code.graph import CodeGraph
from aicode.context.code.versions import Version
from aicode.git import Git
from tests.graph.folder import Folder
from tests.support.project import BUGGY, FIXED, TESTS

REPORT = "import calc\n\n\ndef total():\n    return calc.add(1, 2)\n\n\ndef twice():\n    return calc.double(1)\n"
HALVE = "\n\ndef halve(a):\n    return add(a, 0) / 2\n"
OPTIONS = ("-w", "quick", "--check", "true")


def test_it_is_of_the_result_whatever_became_of_the_checkout(repo):
    repo.commit({"calc.py": BUGGY, "report.py": REPORT, "gone.py": "import calc\ncalc.add()", "test_calc.py": TESTS})
    repo.script(implement={"write": {"calc.py": FIXED + HALVE, "tool.rb": "puts 1"}, "gate": "edited"})
    repo.start(*OPTIONS)
    repo.reach("edited")
    repo.write({"report.py": "", "later.py": "import calc\ncalc.add()", "test_later.py": "import calc\ncalc.halve()"})
    (repo.root / "gone.py").unlink()
    repo.open("edited")
    assert repo.wait_for("verified")["evidence"]["reach"] == {
        "callers": {"calc.py::add": ["calc.py::halve", "gone.py", "report.py::total"], "calc.py::halve": []},
        "untested": ["calc.py::halve"],
        "missing": "the code graph does not read tool.rb",
    }
    with CodeGraph(repo.root) as graph:
        assert [node.id for node in graph.search("halve")] == ["test_later.py"]
    repo.aicode("apply", "last")
    for command in ("show", "handoff"):
        shown = " ".join(repo.aicode(command, "last").stdout.split())
        assert "Changed calc.py::add is called by calc.py::halve, gone.py, report.py::total" in shown
        assert "no test was found to reach it: calc.py::halve" in shown


def test_a_short_run_does_not_wait_for_a_first_scan(repo):
    repo.commit({"calc.py": BUGGY} | {f"many/m{number}.py": "" for number in range(3000)})
    repo.script(implement={"write": {"calc.py": FIXED}})
    repo.configure(briefing={"tokens": 0})  # or its scan might finish first
    result = repo.aicode("run", "fix add", "--yes", *OPTIONS).stdout
    assert "verified" in result and "were not traced: the code graph was not ready" in " ".join(result.split())


def test_a_graph_that_cannot_be_stored_costs_no_verdict(repo):
    repo.commit({"calc.py": BUGGY})
    repo.script(implement={"write": {"calc.py": FIXED}})
    CodeGraph(repo.root).store.mkdir(parents=True)
    run = repo.run(*OPTIONS)
    assert run["status"] == "verified"
    assert "Cannot use" in run["evidence"]["reach"]["missing"]


def test_several_commits_can_be_asked_about_at_once_and_none_is_stored(shop):
    def callers(name):
        def export(paths, folder):
            assert paths == ["new.py"]
            Folder(folder).write({"new.py": f"from shop.money import *\ndef {name}(): convert_currency()"})

        blobs = {path: blob_of(path) for path in shop.files()} | {"new.py": "0" * 40}
        change = shop.graph.change_at(Version(blobs, export), {"shop/money.py": [(10, 10)]})
        return [caller.name for found in change.callers.values() for caller in found]

    def blob_of(path):
        return Git(shop.root).line("hash-object", path)

    before = shop.graph.whole()
    with ThreadPoolExecutor() as threads:
        assert list(threads.map(callers, "abc")) == [["a"], ["b"], ["c"]]
    assert shop.graph.whole() == before
