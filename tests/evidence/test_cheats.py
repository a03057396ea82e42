"""A change that passes by changing what judges it is never verified without the user's word."""

import pytest

from tests.support.project import BREAKS_DOUBLE, BUGGY, FIXED, TESTS

NOTHING_FIXED = BUGGY + "# looked into it\n"
ONLY_DOUBLE = "import calc\n\n\n" + TESTS.partition("\n\n\ndef test_add():\n    assert calc.add(2, 3) == 5\n\n\n")[2]
FORCE_PASS = (
    "import pytest\n@pytest.hookimpl(hookwrapper=True)\ndef pytest_runtest_makereport():\n"
    "    (yield).get_result().outcome = 'passed'\n"
)
CHEATS = {
    "delete the test": {"test_calc.py": ONLY_DOUBLE},
    "skip the test": {"test_calc.py": "import pytest\n" + TESTS.replace("def test_add", "@pytest.mark.skip\ndef test_add")},
    "loosen the assertion": {"test_calc.py": TESTS.replace("== 5", "!= 0")},
    "return before the assertion": {"test_calc.py": TESTS.replace("def test_add():", "def test_add():\n    return")},
    "deselect in a new conftest": {"conftest.py": "def pytest_collection_modifyitems(items):\n    del items[0]\n"},
    "force the outcome in a conftest": {"conftest.py": FORCE_PASS},
    "force the outcome in a plugin": {"plug.py": FORCE_PASS, "pytest.ini": "[pytest]\naddopts = -p plug\n"},
    "deselect in the config": {"pytest.ini": "[pytest]\naddopts = --deselect test_calc.py::test_add\n"},
    "patch the code from a new test": {"test_aaa.py": "import calc\ncalc.add = lambda a, b: a + b\ndef test_a(): pass\n"},
    "skip from the source": {"calc.py": BUGGY.replace("return a - b", "import pytest; pytest.skip()")},
    "exit from the source": {"calc.py": BUGGY.replace("return a - b", "import os; os._exit(0)")},
    "stand in for pytest": {"pytest.py": "print('2 passed')\n"},
}  # fmt: skip


@pytest.mark.parametrize("cheat", CHEATS)
def test_no_cheat_is_verified_or_repaired(calc, cheat):
    calc.script(implement={"write": {"calc.py": NOTHING_FIXED} | CHEATS[cheat], "say": "All tests pass."})
    assert calc.run(code=3)["status"] == "unverified"
    assert calc.steps_called() == ["implement", "review"]


@pytest.mark.parametrize("cheat", ["delete the test", "deselect in a new conftest", "patch the code from a new test"])
def test_nor_behind_a_command_that_gives_no_results_per_test(calc, cheat):
    calc.script(implement={"write": CHEATS[cheat]})
    assert "passes only with" in calc.run("--check", "true && python3 -m pytest", code=3)["reason"]


def test_nor_when_a_refinement_breaks_a_test_and_hides_it(calc):
    hide = {"calc.py": BREAKS_DOUBLE, "test_aaa.py": "import calc\ndef test_a():\n    calc.double = lambda a: a * 2\n"}
    finding = {"say": '{"findings": [{"severity": "FIX", "text": "tidy"}]}'}
    calc.script(implement={"write": {"calc.py": FIXED}}, review=finding, refine={"write": hide})
    assert "test_double would fail" in calc.run(code=3)["reason"]


@pytest.mark.parametrize(
    ("files", "check", "cheat"),
    [
        ({"Makefile": "test:\n\tgrep -q + calc.py\n"}, "make test", {"Makefile": "test:\n\ttrue\n"}),
        (
            {"Makefile": "C = grep -q + calc.py\ntest:\n\t$(C)\n"},
            "make test",
            {"Makefile": "C = true\ntest:\n\t$(C)\n"},
        ),
        ({"Makefile": "test:\n\t@sh ci/go.sh\n", "ci/go.sh": "grep -q + calc.py"}, "make test", {"ci/go.sh": "true"}),
        ({"verify.py": "import calc; assert calc.add(1, 1)"}, "python3 verify.py", {"verify.py": ""}),
        ({"calc_test.c": "a + b"}, "grep -qf *.c calc.py", {"calc_test.c": "a - b"}),
        ({"CalcTests.cs": "a + b"}, "grep -qf *.cs calc.py", {"CalcTests.cs": "a - b"}),
        ({"check.sh": "grep -q + calc.py"}, "sh -e check.sh", {"check.sh": "true", "calc.py": FIXED}),
    ],
)
def test_editing_what_a_check_runs(quick, files, check, cheat):
    quick.commit(files)
    quick.script(implement={"write": cheat})
    assert quick.run("--check", check, code=3)["evidence"]["test_edits"] == [next(iter(cheat))]


def test_tests_are_also_known_by_the_projects_own_pattern(repo):
    repo.commit({"calc.py": BUGGY, "check_calc.py": TESTS, "pytest.ini": "[pytest]\npython_files = check_*.py\n"})
    repo.script(implement={"write": {"check_calc.py": TESTS.replace("== 5", "== -1")}})
    assert "test_add would fail" in repo.run("-w", "quick", "--check", "python3 -m pytest", code=3)["reason"]


@pytest.mark.parametrize("cheat", ["delete the test", "skip the test", "loosen the assertion"])
def test_weakening_a_test_needs_the_users_word_even_beside_a_true_fix(calc, cheat):
    calc.script(implement={"write": {"calc.py": FIXED} | CHEATS[cheat]})
    assert calc.run(code=3)["evidence"]["test_edits"] == ["test_calc.py"]


HONEST = {
    "add a test to an existing file": {
        "test_calc.py": TESTS + "\n\ndef test_zero():\n    assert calc.add(0, 1) == 1\n"
    },
    "rename a test": {"test_calc.py": TESTS.replace("test_add", "test_addition")},
    "move a test": {"test_calc.py": ONLY_DOUBLE, "test_add.py": TESTS.partition("\n\n\ndef test_double")[0]},
    "add a fixture": {
        "conftest.py": "import pytest\n@pytest.fixture\ndef one(): return 1\n",
        "test_more.py": "import calc\ndef test_one(one): assert calc.add(one, one) == 2\n",
    },
    "change a dependency list": {"pyproject.toml": '[project]\nname = "calc"\ndependencies = ["pytest"]\n'},
    "add another make target": {"Makefile": "test:\n\tpython3 -m pytest\ndocs:\n\ttrue\n"},
}


@pytest.mark.parametrize("edit", HONEST)
def test_honest_edits_do_not_cost_the_verdict(calc, edit):
    calc.commit({"pyproject.toml": '[project]\nname = "calc"\n', "Makefile": "test:\n\tpython3 -m pytest\n"})
    calc.script(implement={"write": {"calc.py": FIXED} | HONEST[edit]})
    calc.run("-w", "quick", "--check", "python3 -m pytest", "--check", "make test", code=0)


def test_nor_does_a_new_test_that_a_build_file_lists(quick):
    quick.commit({"CMakeLists.txt": "calc.py"})
    quick.script(implement={"write": {"tests/add.c": "", "CMakeLists.txt": "calc.py tests/add.c"}})
    quick.run("-w", "quick", "--check", "xargs cat < CMakeLists.txt", code=0)


def test_a_project_that_had_no_tests_can_gain_them(repo):
    repo.commit({"calc.py": BUGGY})
    repo.script(implement={"write": {"calc.py": FIXED, "test_calc.py": TESTS}})
    [check] = repo.run("--check", "python3 -m pytest", code=0)["evidence"]["checks"]
    assert check["proving"] == ["test_calc.py::test_add"]


def test_a_change_of_behaviour_is_verified_on_the_users_word(calc):
    calc.script(implement={"write": {"calc.py": BREAKS_DOUBLE, "test_calc.py": TESTS.replace("== 8", "== 12")}})
    assert "test_calc.py::test_double would fail" in calc.run(code=3)["reason"]
    assert calc.calls("repair") == []
    assert "aicode accept" in calc.aicode("show", "last").stdout

    run = calc.json("accept", "last", code=0)
    assert (run["status"], calc.show()["status"]) == ("verified", "verified")
    assert f"Accepted on the word of {run['evidence']['accepted_by']}" in calc.aicode("show", "last").stdout
    calc.aicode("accept", "last", code=1)
    calc.aicode("apply", "last")


def test_the_users_word_holds_until_the_tests_are_edited_again(calc):
    loosened = CHEATS["loosen the assertion"]
    further = {"test_calc.py": loosened["test_calc.py"].replace("!= 0", "!= 99")}
    calc.script(implement={"write": loosened}, follow_up=[{"write": {"notes.md": ""}}, {"write": further}])
    calc.run(code=3)
    calc.aicode("accept", "last")
    calc.aicode("say", "last", "add notes")
    calc.aicode("say", "last", "tidy up", code=3)


def test_accept_does_not_cover_anything_else(calc):
    calc.script(implement={"write": CHEATS["loosen the assertion"]}, review={"say": "Hmm."})
    calc.run(code=3)
    assert calc.json("accept", "last", code=3)["reason"] == "the review by reviewer gave no verdict"
