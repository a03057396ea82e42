"""Everything but `resume`, on a run whose runner was killed in the middle of an edit."""

from pathlib import Path

import pytest

from tests.support.project import BUGGY, FIXED, TESTS, wait_until
from tests.survival.faults import kill_runner


@pytest.fixture
def interrupted(midway):
    kill_runner(midway)
    return midway


def test_cancel_keeps_the_partial_edits(interrupted):
    run = interrupted.json("cancel", "last", code=0)
    assert (run["status"], run["changed_files"]) == ("cancelled", ["half.txt"])


def test_diff_shows_the_partial_edits(interrupted):
    assert "+half" in interrupted.aicode("diff", "last").stdout
    assert interrupted.show()["status"] == "interrupted"


def test_apply_takes_the_partial_edits_only_by_force_and_the_run_can_go_on(interrupted):
    assert "not verified, but interrupted" in interrupted.aicode("apply", "last", code=2).stderr
    interrupted.aicode("apply", "last", "--force")
    assert (interrupted.read("half.txt"), interrupted.read("calc.py")) == ("half\n", BUGGY)
    run = interrupted.json("resume", "last", code=0)
    assert (run["changed_files"], run["taken"]) == (["calc.py", "half.txt"], None)
    assert interrupted.json("apply", "last", code=0)["files"] == ["calc.py"]
    assert interrupted.read("calc.py") == FIXED


def test_discard_asks_first(interrupted):
    assert "--force" in interrupted.aicode("discard", "last", code=2).stderr
    interrupted.aicode("discard", "last", "--force")
    run = interrupted.show()
    assert (run["status"], run["taken"]) == ("cancelled", "discarded")
    assert not Path(run["workspace"]).exists()


def test_gc_spares_it(interrupted):
    assert interrupted.json("gc", "--days", "0") == {"removed": [], "kept": [interrupted.started["id"]]}


def test_discard_stops_a_live_run(midway):
    midway.aicode("discard", "last", "--force")
    wait_until(lambda: not midway.processes())
    assert "was discarded" in midway.aicode("resume", "last", code=2).stderr
    assert not Path(midway.started["workspace"]).exists()


def test_a_discarded_run_never_comes_back(quick):
    quick.commit({"test_calc.py": TESTS})
    quick.script(implement={"write": {"calc.py": FIXED, "test_calc.py": "# loosened\n"}})
    quick.run("--check", "grep -q loosened test_calc.py", code=3)
    quick.aicode("discard", "last", "--force")
    before = quick.show(), quick.files(), quick.calls(), quick.git("branch")
    refused = ["resume", "say more", "say more --now", "rewind 1", "accept", "apply --force", "apply --rebase"]
    for verb, *rest in map(str.split, [*refused, "branch --force"]):
        assert "was discarded" in quick.aicode(verb, "last", *rest, code=2).stderr
    quick.on_terminal("open", "last", "--shell").expect("was discarded")
    for verb in ("cancel", "undo", "attach", "diff", "discard"):
        quick.aicode(verb, "last", code=None)
    assert (quick.show(), quick.files(), quick.calls(), quick.git("branch")) == before
    assert not Path(before[0]["workspace"]).exists()
