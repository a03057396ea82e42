"""Apply, undo, discard and gc, through the command line."""

import json
import os
from pathlib import Path

from tests.support.project import BUGGY, FIX, FIXED, contents

MINE = BUGGY.replace("a * 2", "2 * a")
CLASH = BUGGY.replace("a - b", "b + a")


def test_apply_merges_and_leaves_everything_else_byte_identical(quick):
    quick.commit({".gitignore": ".env\n", "other.txt": "committed"})
    quick.run()
    quick.write({"other.txt": "staged"})
    quick.git("add", "other.txt")
    quick.write({"other.txt": "unstaged", ".env": "SECRET=1", "calc.py": MINE})
    (quick.root / "calc.py").chmod(0o600)
    before = contents(quick.root)

    assert "verdict was for an older tree" in quick.aicode("apply", "last").stdout
    assert contents(quick.root) == before | {"calc.py": ("-rw-------", MINE.replace("a - b", "a + b").encode())}
    assert "already applied" in quick.aicode("apply", "last", code=1).stderr
    quick.aicode("undo", "last")
    assert contents(quick.root) == before
    quick.aicode("undo", "last", code=1)
    quick.aicode("apply", "last")


def test_binary_files_modes_links_renames_and_odd_names(quick):
    lines = "".join(f"line {n}\n" for n in range(20))
    quick.commit({"logo.png": b"\x00\x01\r\n", "run.sh": "", "old name.txt": lines, "dir/only": "", "-n": ""})
    script = r"""
        printf '\000\002\r\n' > logo.png; chmod +x run.sh; ln -s 'né w.txt' link; mv 'old name.txt' 'né w.txt'
        rm -r dir ./-n; echo x > dir; echo x > "$(printf 'two\nlines')"; echo x > '*[a]"'"""
    quick.script(implement={"sh": script})
    run = quick.run(code=0)
    expected = contents(Path(run["workspace"]), skip={".git"})
    quick.git("apply", "--check", str(save(quick, quick.aicode("diff", "last").raw)))

    quick.write({"old name.txt": lines + "mine\n"})
    before = quick.files()
    quick.aicode("apply", "last")
    assert quick.files() == expected | {"né w.txt": ("-rw-r--r--", f"{lines}mine\n".encode())}
    quick.aicode("undo", "last")
    assert quick.files() == before


def save(project, patch):
    (project.stage / "change.patch").write_bytes(patch)
    return project.stage / "change.patch"


def test_line_endings_stay_as_the_user_has_them(quick):
    quick.commit({".gitattributes": "* text=auto\n", "calc.py": BUGGY.replace("\n", "\r\n")})
    quick.run(code=0)
    assert quick.aicode("diff", "last").stdout.count("\n+ ") == 1
    quick.write({"calc.py": MINE.replace("\n", "\r\n")})
    quick.aicode("apply", "last")
    assert quick.read("calc.py") == MINE.replace("a - b", "a + b").replace("\n", "\r\n")


def test_a_conflict_changes_nothing(quick):
    quick.commit({".gitignore": "local.cfg\n"})
    quick.script(implement={"write": {"calc.py": FIXED, "a.py": "", ".gitignore": "", "local.cfg": "theirs"}})
    quick.run()
    quick.write({"calc.py": CLASH, "local.cfg": "mine"})
    before = contents(quick.root)
    assert "calc.py, local.cfg conflicts" in quick.aicode("apply", "last", "--force", code=1).stderr
    assert contents(quick.root) == before


def test_apply_never_writes_through_a_link(quick, tmp_path):
    quick.script(implement={"write": {"docs/new.md": ""}})
    quick.run()
    (tmp_path / "outside").mkdir()
    (quick.root / "docs").symlink_to(tmp_path / "outside")
    quick.aicode("apply", "last", code=1)
    assert contents(tmp_path / "outside") == {}


def test_a_conflict_can_be_redone_by_an_agent(quick):
    quick.script(implement={"write": {"calc.py": FIXED, "a.py": "a"}}, redo={"sh": "echo '# redone' >> calc.py"})
    quick.run()
    quick.write({"calc.py": CLASH})
    terminal = quick.on_terminal("apply", "last")
    terminal.expect_exact("redo it on today's files?")
    terminal.sendline("y")
    terminal.expect_exact("Applied a.py, calc.py")
    assert (quick.read("calc.py"), quick.read("a.py")) == (CLASH + "# redone\n", "a")
    assert "+    return a + b" in quick.calls("redo")[0]["prompt"]
    assert quick.steps_called() == ["implement", "review", "redo", "review"]


def test_the_merged_tree_can_be_checked_first(quick):
    quick.run("--check", "! (grep -q + calc.py && cat mine.py)", code=0)
    quick.write({"mine.py": ""})
    assert "the change breaks" in quick.aicode("apply", "last", "--rebase", code=2).stderr
    assert quick.read("calc.py") == BUGGY

    (quick.root / "mine.py").rename(quick.root / "harmless.py")
    assert not quick.json("apply", "last", "--rebase", code=0)["moved_on"]
    assert (quick.read("calc.py"), quick.steps_called()) == (FIXED, ["implement", "review"])


def test_on_a_terminal_apply_asks_first(repo):
    repo.script(implement=FIX)
    repo.run(code=3)
    repo.write({"mine.py": ""})
    terminal = repo.on_terminal("apply", "last")
    for question, answer in (("Apply it anyway?", "y"), ("Check the merged tree first?", "n")):
        terminal.expect_exact(question)
        terminal.sendline(answer)
    terminal.expect_exact("Applied calc.py")


def test_chosen_files_are_applied_and_the_rest_kept(quick):
    quick.script(implement={"write": {"calc.py": FIXED, "docs/a.md": "a"}})
    quick.run()
    quick.aicode("apply", "last", "nope", code=2)
    assert quick.json("apply", "last", "docs/")["remaining"] == ["calc.py"]
    assert (quick.read("calc.py"), quick.read("docs/a.md")) == (BUGGY, "a")
    quick.write({"docs/a.md": "edited since"})
    assert quick.json("apply", "last")["files"] == ["calc.py"]

    quick.aicode("undo", "last")
    assert "docs/a.md changed after the apply" in quick.aicode("undo", "last", code=1).stderr
    assert (quick.read("calc.py"), quick.read("docs/a.md")) == (BUGGY, "edited since")


def test_undoing_both_applies_of_a_followed_up_run_loses_neither_change(quick):
    quick.script(implement=FIX, follow_up={"write": {"more.py": ""}})
    before = quick.files()
    quick.run()
    for command in (["apply"], ["say", "more"], ["apply"], ["undo"], ["undo"]):
        quick.aicode(command[0], "last", *command[1:])
    assert quick.files() == before
    assert quick.json("apply", "last")["files"] == ["calc.py", "more.py"]


def test_a_rebase_keeps_ignored_files_and_leaves_an_applied_run_alone(quick):
    quick.commit({".gitignore": "local.cfg\n"})
    quick.script(implement={"write": {"calc.py": FIXED, "local.cfg": "theirs"}})
    quick.run("-w", "quick")
    assert Path(quick.json("apply", "last", "--rebase", code=0)["left_out"], "local.cfg").read_text() == "theirs"
    assert "already applied" in quick.aicode("apply", "last", "--rebase", code=1).stderr
    assert quick.show()["status"] == "verified"


def test_a_run_is_applied_only_to_its_own_project(quick, tmp_path):
    run = quick.run()
    quick.git("init", "-q", str(tmp_path / "other"))
    assert "belongs to" in quick.aicode("apply", run["id"], cwd=tmp_path / "other", code=2).stderr


def test_discard_asks_and_keeps_the_checkpoints_until_gc(quick):
    run = quick.run()
    assert "--force" in quick.aicode("discard", "last", code=2).stderr
    quick.aicode("discard", "last", "--force")
    assert not Path(run["workspace"]).exists()
    assert "a + b" in quick.aicode("diff", "last").stdout
    assert quick.json("gc")["removed"] == []
    assert quick.json("gc", "--days", "0")["removed"] == [run["id"]]
    assert "removed" in quick.aicode("diff", "last", code=2).stderr
    assert quick.show()["status"] == "verified"


def test_gc_spares_unapplied_work_and_live_runs(quick):
    unapplied, applied = quick.run()["id"], quick.run()["id"]
    quick.aicode("apply", applied)
    quick.script(implement={"gate": "working"})
    live = quick.start()
    quick.reach("working")
    assert quick.json("gc", "--days", "0") == {"removed": [applied], "kept": [unapplied]}
    assert quick.json("gc", "--days", "0", "--force") == {"removed": [unapplied], "kept": []}
    assert os.listdir(Path(live["workspace"]).parent.parent) == [live["id"]]  # noqa: PTH208


def test_handoff_writes_a_summary_and_the_run(quick, tmp_path):
    run = quick.run(task="fix add\n```\n# not a heading")
    summary = quick.aicode("handoff", "last", "-o", str(tmp_path / "out")).stdout
    assert (tmp_path / "out" / f"{run['id']}.md").read_text() == summary
    assert json.loads((tmp_path / "out" / f"{run['id']}.json").read_text()) == run
    for part in ("> # not a heading", "1. implement · writer: 1 file changed", "✓ verified"):
        assert part in summary
