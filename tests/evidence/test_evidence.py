"""What was broken before, what the new tests show, and how little has to run to know."""

import pytest

from tests.support.project import BREAKS_DOUBLE, BUGGY, FIX, FIXED, TESTS, WRONG, findings, wait_until

OLD_FAILURE = {"test_legacy.py": "def test_legacy():\n    assert False\n"}
NEW_TESTS = "import calc\ndef test_proves():\n    assert calc.add(1, 1) == 2\ndef test_idle():\n    assert calc\n"
COMMENT = {"write": {"notes.md": "a note"}}


def check_of(run):
    [check] = run["evidence"]["checks"]
    return check


@pytest.fixture
def counted(calc, tmp_path):
    """The suite gains a test that nothing selects, and so runs only when all of it does."""
    calc.commit({"test_slow.py": f"def test_slow():\n    open({str(tmp_path / 'whole')!r}, 'a').write('x')\n"})
    calc.whole_runs = lambda: len((tmp_path / "whole").read_text())
    return calc


def test_new_tests_are_sorted_by_what_they_prove(counted):
    counted.script(implement={"write": {"calc.py": FIXED, "test_new.py": NEW_TESTS}})
    check = check_of(counted.run(code=0))
    assert (check["proving"], check["vacuous"]) == (["test_new.py::test_proves"], ["test_new.py::test_idle"])
    assert check["tests"]["test_calc.py::test_add"] == "passed"
    assert counted.whole_runs() == 1
    assert "passed  test_calc.py::test_add" in counted.aicode("show", "last", "--tests").stdout


def test_a_row_added_to_a_table_is_a_new_test(calc):
    table = "import calc, pytest\n@pytest.mark.parametrize('b', [{}])\ndef test_sum(b): assert calc.add(0, b) == b\n"
    calc.commit({"test_table.py": table.format("0")})
    calc.script(implement={"write": {"calc.py": FIXED, "test_table.py": table.format("0, 7")}})
    check = check_of(calc.run(code=0))
    assert (check["proving"], check["vacuous"]) == (["test_table.py::test_sum[7]"], [])


def test_a_test_of_a_new_module_fails_without_it(calc):
    files = {
        "calc.py": FIXED,
        "extra.py": "one = 1\n",
        "test_extra.py": "from extra import one\ndef test_one(): assert one\n",
    }
    calc.script(implement={"write": files})
    assert check_of(calc.run(code=0))["proving"] == ["test_extra.py::test_one"]


def test_a_new_test_outweighs_an_old_failure_only_if_the_change_left_that_alone(calc):
    fits_the_wrong_fix = "import calc\ndef test_mine(): assert calc.add(2, 2) == 4\n"
    calc.script(implement={"write": {"calc.py": WRONG, "test_mine.py": fits_the_wrong_fix}})
    assert "still fails: test_calc.py::test_add" in calc.run(code=3)["reason"]

    feature = {"calc.py": BUGGY + "one = 1\n", "test_mine.py": "import calc\ndef test_mine(): assert calc.one\n"}
    calc.script(implement={"write": feature})
    assert check_of(calc.run(code=0))["old_failures"] == ["test_calc.py::test_add"]


@pytest.mark.parametrize("first_try", [WRONG, BREAKS_DOUBLE], ids=["wrong", "breaking"])
@pytest.mark.parametrize("reviews", [[findings("FIX")], [findings("BLOCK"), findings()]])
def test_one_repair_and_one_refinement_run_the_whole_suite_twice(counted, first_try, reviews):
    counted.script(
        implement={
            "write": {"calc.py": first_try, "test_new.py": "import calc\ndef test_a(): assert calc.add(2, 2) == 4\n"}
        },
        repair=FIX,
        review=reviews,
        refine={"write": {"test_calc.py": TESTS + "\n\ndef test_zero():\n    assert calc.add(0, 1) == 1\n"}},
    )
    run = counted.run(code=0)
    assert counted.steps_called()[:4] == ["implement", "repair", "review", "refine"]
    assert (counted.whole_runs(), check_of(run)["whole"], len(check_of(run)["tests"])) == (2, True, 5)


def test_an_old_failure_is_listed_and_costs_nothing_when_another_test_was_fixed(calc):
    calc.commit(OLD_FAILURE)
    check = check_of(calc.run(code=0))
    assert (check["old_failures"], check["fixed"]) == (["test_legacy.py::test_legacy"], ["test_calc.py::test_add"])
    assert calc.calls("repair") == []
    assert "Failed before the change too: test_legacy.py::test_legacy" in calc.aicode("show", "last").stdout


@pytest.mark.parametrize("task", ["make test_legacy pass", "see test_legacy.py"])
def test_an_old_failure_that_the_task_names_gets_one_repair(calc, task):
    calc.commit(OLD_FAILURE)
    calc.script(implement=FIX, repair=[{"write": {"try.txt": str(n)}} for n in range(3)])
    assert "test_legacy" in calc.run(task=task, code=3)["reason"]
    assert len(calc.calls("repair")) == 1


def test_old_failures_cost_the_verdict_when_nothing_was_fixed_until_accepted(counted):
    counted.script(implement=COMMENT)
    assert "still fails: test_calc.py::test_add" in counted.run(code=3)["reason"]
    assert (len(counted.calls("repair")), counted.whole_runs()) == (1, 2)
    counted.run(code=3)
    assert counted.whole_runs() == 3, "the baseline is cached"

    counted.aicode("accept", "last")
    counted.run(code=0)
    assert len(counted.calls("repair")) == 2


def test_a_test_that_could_not_load_before_is_not_excused_by_its_neighbours(calc):
    calc.commit({"calc.py": FIXED, "test_calc.py": f"from calc import one\n{TESTS}def test_one(): assert one == 1\n"})
    calc.script(implement={"write": {"calc.py": FIXED + "one = None\n"}})
    assert calc.run("-w", "quick", code=3)["reason"].endswith("still fails: test_calc.py::test_one")
    assert len(calc.calls("repair")) == 1


def test_an_old_failure_does_not_hide_a_new_one(calc):
    calc.commit({"test_a_legacy.py": OLD_FAILURE["test_legacy.py"]})
    calc.script(implement={"write": {"calc.py": BREAKS_DOUBLE}})
    assert (
        calc.run("--check", "python3 -m pytest -x", code=1)["reason"] == "the change breaks test_calc.py::test_double"
    )


def test_a_whole_check_that_failed_before_proves_nothing_new(quick):
    quick.commit({"broken": "as ever"})
    assert "still fails: tests" in quick.run(code=3)["reason"]
    assert len(quick.calls("repair")) == 1
    quick.aicode("accept", "last")
    quick.run(code=0)
    quick.script(implement={"write": {"broken": "in a new way"}})
    quick.run(code=3)


@pytest.mark.parametrize(
    ("check", "says"),
    [
        ({"run": "python3 -m pytest -k nothing"}, "No tests were found"),
        ({"run": "sleep 600", "timeout": 0.1}, "Stopped after"),
        ({"run": "no-such-program"}, "could not start"),
    ],
)
def test_a_check_that_proves_nothing_says_so(calc, check, says):
    calc.configure(checks=[{"name": "fine", "run": "true"}, {"name": "other"} | check])
    reason = calc.run(code=3)["reason"]
    assert reason.startswith("other proves nothing")
    assert says in reason
    assert calc.calls("repair") == []


def test_a_test_that_passes_only_on_a_retry_is_flaky(calc, tmp_path):
    once = f"import os\ndef test_once():\n    if 'a + b' in open('calc.py').read() and not os.path.exists(p := {str(tmp_path / 'seen')!r}):\n        assert not open(p, 'w')\n"
    calc.commit({"test_once.py": once})
    assert check_of(calc.run(code=0))["flaky"] == ["test_once.py::test_once"]
    assert calc.calls("repair") == []


def test_a_check_that_passes_only_on_a_retry_is_flaky(quick, tmp_path):
    run = quick.run("--check", f"! mkdir {tmp_path}/seen", code=0)
    assert check_of(run)["flaky"]
    assert "Flaky" in quick.aicode("show", "last").stdout


def test_a_test_that_fails_only_after_another_is_broken_not_flaky(calc):
    calc.script(implement={"write": {"calc.py": FIXED.replace("return a + b", "global k; k = 3; return a + b").replace("a * 2", "a * k") + "k = 2\n"}})  # fmt: skip
    check = check_of(calc.run("-m", "0", code=1))
    assert (check["broken"], check["flaky"]) == (["test_calc.py::test_double"], [])


@pytest.mark.parametrize(("severity", "status"), [("FIX", "verified"), ("BLOCK", "failed")])
def test_a_refinement_cannot_make_it_worse(calc, severity, status):
    calc.script(implement=FIX, review=findings(severity), refine={"write": {"calc.py": BREAKS_DOUBLE}})
    run = calc.run()
    assert (run["status"], run["checks"]) == (status, [{"name": "tests", "passed": True}])
    assert [finding["severity"] for finding in run["evidence"]["review"]["findings"]] == [severity]
    assert "A later step broke test_calc.py::test_double" in run["notes"][-1]
    calc.aicode("apply", "last", "--force")
    assert calc.read("calc.py") == FIXED


@pytest.mark.parametrize(
    ("check", "code"),
    [("python3 -m pytest", code) for code in (WRONG, BUGGY, "import os; os._exit(0)")]
    + [("true && python3 -m pytest", WRONG)],
    ids=["wrong", "undone", "silenced", "judged whole"],
)
def test_nor_bring_back_the_failure_that_the_change_had_fixed(calc, check, code):
    calc.script(implement=FIX, review=findings("FIX"), refine={"write": {"calc.py": code}})
    calc.run("--check", check, code=0)
    calc.aicode("apply", "last")
    assert (calc.read("calc.py"), len(calc.calls("repair"))) == (FIXED, 1)


def test_a_refiner_that_dies_leaves_the_change_that_passed(quick):
    quick.script(implement=FIX, review=findings("FIX"), refine={"write": {"half.py": ""}, "exit": 1})
    run = quick.run(code=0)
    assert run["changed_files"] == ["calc.py"]
    assert "could not refine" in run["notes"][-1]


def test_slow_checks_go_on_alongside_the_review_and_out_of_its_reach(quick):
    waits_for_review = f"until test -e {quick.stage}/reviewed; do sleep 0.01; done; ! cat broken"
    quick.configure(checks=[waits_for_review], settings={"slow_checks": 0.01})
    quick.script(implement=FIX, review=findings() | {"sh": f"grep -q + calc.py && touch broken {quick.stage}/reviewed"})
    assert quick.run(code=0)["changed_files"] == ["calc.py"]
    assert "still running" in quick.calls("review")[0]["prompt"]


def test_checks_of_one_repository_take_turns(quick, tmp_path):
    check = f"mkdir {tmp_path}/busy && until test -e {tmp_path}/go; do sleep 0.01; done && rmdir {tmp_path}/busy"
    runs = [quick.start("--check", check)["id"] for _ in range(2)]
    wait_until(
        lambda: any("Waiting for other checks" in quick.aicode("show", run, "--transcript").stdout for run in runs)
    )
    (tmp_path / "go").touch()
    assert [check_of(quick.json("attach", run, code=0))["flaky"] for run in runs] == [[], []]
