"""A branch holds the run's own change, and nothing of the user's uncommitted work."""

from pathlib import Path

import pytest

from tests.support.project import BUGGY, FIXED


@pytest.fixture
def quick(quick):
    Path("~/.gitconfig").expanduser().write_text("[user]\nname = The User\nemail = user@example.invalid\n")
    return quick


def test_one_commit_on_head_with_the_users_identity(quick):
    quick.run(task="fix the add function\n\nIt subtracts.")
    files, index = quick.files(), (quick.root / ".git/index").read_bytes()
    made = quick.json("branch", "last", code=0)
    assert made["branch"].endswith("-fix-the-add-function-it")
    log = quick.git("log", "--format=%an|%s|%b", f"main..{made['branch']}")
    assert log == "The User|Fix the add function|It subtracts.\n\nChecks passed: tests"
    assert (quick.git("show", f"{made['branch']}:calc.py"), made["rechecked"]) == (FIXED.strip(), False)
    assert (quick.files(), (quick.root / ".git/index").read_bytes()) == (files, index)
    assert "exists already" in quick.aicode("branch", "last", code=2).stderr
    quick.git("fsck", "--strict")


def test_uncommitted_work_stays_out_and_the_commit_is_checked_again(quick):
    quick.write({"secret.txt": "private", "calc.py": BUGGY + "# private\n"})
    quick.script(implement={"write": {"calc.py": FIXED + "# private\n"}})
    quick.run()
    assert quick.json("branch", "last", "--name", "fix", code=0)["rechecked"]
    assert quick.git("diff", "--name-only", "main", "fix") == "calc.py"
    assert "private" not in quick.git("cat-file", "--batch-all-objects", "--batch").replace("private\n", "private")
    assert quick.show()["status"] == "verified"


def test_also_when_an_apply_had_merged_it_with_the_change(quick):
    quick.script(implement={"write": {"calc.py": FIXED}}, follow_up={"write": {"more.py": ""}})
    quick.run("-w", "quick")
    quick.write({"calc.py": BUGGY + "# private\n"})
    quick.aicode("apply", "last")
    quick.aicode("say", "last", "and more")
    assert "aicode undo" in quick.aicode("rewind", "last", "1", code=2).stderr
    quick.aicode("undo", "last")
    quick.aicode("branch", "last", "--name", "fix")
    assert (quick.git("show", "fix:calc.py"), quick.git("show", "fix:more.py")) == (FIXED.strip(), "")


def test_a_commit_that_fails_without_the_uncommitted_work_is_refused(quick):
    quick.write({"helper.py": ""})
    quick.run("--check", "! grep -q + calc.py || test -e helper.py", code=0)
    assert "helper.py" in quick.aicode("branch", "last", code=1).stderr
    assert (quick.git("branch"), quick.show()["status"]) == ("* main", "verified")


def test_so_is_one_that_fails_there_just_as_head_does(quick):
    quick.write({"helper.py": ""})
    quick.run("--check", "grep -q + calc.py && test -e helper.py", code=0)
    assert "helper.py" in quick.aicode("branch", "last", code=1).stderr


def test_gc_spares_what_was_added_after_the_branch(quick):
    quick.script(implement={"write": {"calc.py": FIXED}}, follow_up={"write": {"more.py": ""}})
    run = quick.run("-w", "quick")["id"]
    quick.aicode("branch", run)
    quick.aicode("say", run, "and more")
    assert quick.json("gc", "--days", "0") == {"removed": [], "kept": [run]}
    quick.aicode("branch", run, "--name", "more")
    assert quick.json("gc", "--days", "0") == {"removed": [run], "kept": []}


def test_a_conflict_names_the_uncommitted_files_that_it_needs(quick):
    quick.write({"draft.py": "one\n", "unrelated.py": ""})
    quick.script(implement={"write": {"draft.py": "two\n", "calc.py": FIXED}})
    quick.run()
    assert "uncommitted work in draft.py. Commit" in quick.aicode("branch", "last", code=1).stderr
    quick.commit()
    quick.aicode("branch", "last")


def test_in_a_repository_with_no_commit(repo):
    Path("~/.gitconfig").expanduser().write_text("[user]\nname = The User\nemail = user@example.invalid\n")
    repo.script(implement={"write": {"first.py": ""}})
    repo.run(code=3)
    repo.aicode("branch", "last", code=2)
    repo.aicode("branch", "last", "--force", "--name", "first")
    assert repo.git("ls-tree", "--name-only", "first") == "first.py"


def test_a_pull_request_goes_to_gh_with_the_evidence(quick, home, tmp_path):
    quick.git("init", "-q", "--bare", str(tmp_path / "remote"))
    quick.git("remote", "add", "origin", str(tmp_path / "remote"))
    (home / "bin/gh").unlink(missing_ok=True)
    (home / "bin/gh").write_text(f'#!/bin/sh\n(echo "$@"; cat) > {tmp_path}/gh.log; echo the-address\n')
    (home / "bin/gh").chmod(0o755)
    quick.run()
    assert quick.json("branch", "last", "--name", "fix", "--pr", code=0)["pr"] == "the-address"
    assert quick.git("rev-parse", "fix", cwd=tmp_path / "remote") == quick.git("rev-parse", "fix")
    sent = (tmp_path / "gh.log").read_text()
    assert sent.startswith("pr create --head=fix --title=Fix add --body-file=-")
    assert "✓ tests: passed" in sent
