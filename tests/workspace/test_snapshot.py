"""The workspace starts as the user's tree, in every state that git allows, and shares nothing with it."""

import os
import shutil
from pathlib import Path

import pytest

from tests.support.project import BUGGY, FIX, FIXED, Project, contents


def no_commit(project):
    project.git("update-ref", "-d", "HEAD")


def detached(project):
    project.git("checkout", "-q", "--detach")


def staged_then_modified(project):
    project.write({"notes.txt": "staged"})
    project.git("add", "notes.txt")
    project.write({"notes.txt": "and modified", "later.txt": "intended"})
    project.git("add", "-N", "later.txt")


def hooks_and_signing(project):
    for hook in ("pre-commit", "post-checkout", "reference-transaction", "post-index-change", "fsmonitor"):
        project.write({f".git/hooks/{hook}": '#!/bin/sh\ntouch "$HOME/hook-ran"; exit 1\n'})
        (project.root / ".git/hooks" / hook).chmod(0o755)
    settings = f"[commit]\ngpgsign = true\n[gpg]\nprogram = false\n[core]\nhooksPath = {project.root}/.git/hooks\n"
    Path("~/.gitconfig").expanduser().write_text(f"{settings}fsmonitor = '{project.root}/.git/hooks/fsmonitor'\n")


def hidden_edits(project):
    project.commit({"a.txt": "old", "b.txt": "old"})
    project.git("update-index", "--assume-unchanged", "a.txt")
    project.git("update-index", "--skip-worktree", "b.txt")
    project.git("update-index", "--split-index")
    project.write({"a.txt": "new", "b.txt": "new"})


def unfinished_merge(project):
    project.git("checkout", "-qb", "other")
    project.commit({"both.txt": "theirs"})
    project.git("checkout", "-q", "main")
    project.commit({"both.txt": "ours"})
    with pytest.raises(AssertionError):
        project.git("merge", "other")


def kinds_swapped(project):
    project.commit({"was-file": "", "was-folder/x": "", "now-link/x": "", "gone": "", "real/x": "real"})
    for name in ("was-folder", "now-link"):
        shutil.rmtree(project.root / name)
    for name in ("was-file", "gone"):
        (project.root / name).unlink()
    project.write({"was-file/inside": "1", "was-folder": "2"})
    (project.root / "now-link").symlink_to("real")


def sparse(project):
    project.commit({"in/a": "", "out/b": ""})
    project.git("sparse-checkout", "init", "--cone", "--sparse-index")
    project.git("sparse-checkout", "set", "in")


def shallow_with_borrowed_objects(project):
    project.commit({"second": ""})
    source = project.root.rename(project.root.with_name("source"))
    project.git("clone", "-q", "--depth=1", source.as_uri(), "shallow", cwd=source.parent)
    project.git("clone", "-q", "--shared", "source", project.root.name, cwd=source.parent)
    shutil.copy(source.parent / "shallow/.git/shallow", project.root / ".git")


def sha256(project):
    shutil.rmtree(project.root / ".git")
    project.git("init", "-q", "--object-format=sha256")
    project.commit()


def filtered(project):
    project.git("config", "filter.rot.clean", "tr a-z n-za-m")
    project.git("config", "filter.rot.smudge", "tr a-z n-za-m")
    project.commit({".gitattributes": "*.py filter=rot\n", "calc.py": BUGGY + "\n"})


def large_file_storage(project):
    if not shutil.which("git-lfs"):
        pytest.skip("git-lfs is not installed")
    project.git("lfs", "install", "--local", "--skip-repo")
    project.commit({".gitattributes": "*.py filter=lfs -text\n", "calc.py": BUGGY + "\n"})


def many_files_and_a_late_rule(project):
    project.commit({f"many/{number}.txt": "x\r\n" for number in range(1100)})
    project.write({"many/.gitattributes": "* text\n"})


STATES = [
    many_files_and_a_late_rule,
    no_commit,
    detached,
    staged_then_modified,
    hooks_and_signing,
    hidden_edits,
    unfinished_merge,
    kinds_swapped,
    sparse,
    shallow_with_borrowed_objects,
    sha256,
    filtered,
    large_file_storage,
]


@pytest.mark.parametrize("arrange", STATES)
def test_any_state_of_the_checkout(quick, home, arrange):
    arrange(quick)
    quick.script(implement=FIX | {"sh": "git log --oneline && git status --short"})
    git, files = contents(quick.root / ".git"), quick.files()
    fixed = files | {"calc.py": (files["calc.py"][0], FIXED.encode())}

    run = quick.run("-w", "quick", code=0)
    assert (run["changed_files"], quick.files()) == (["calc.py"], files)
    assert contents(Path(run["workspace"]), skip={".git"}) == fixed

    assert not quick.json("apply", "last", code=0)["moved_on"]
    assert (quick.files(), contents(quick.root / ".git")) == (fixed, git)
    assert not (home / "hook-ran").exists()


def test_agents_start_in_the_users_subfolder_of_a_linked_worktree(quick, tmp_path):
    quick.git("worktree", "add", "-q", str(tmp_path / "linked"))
    (here := tmp_path / "linked/empty sub").mkdir()
    quick.script(implement={"write": {"made.txt": "here"}})
    run = quick.run(cwd=here, code=0)
    assert [call["cwd"] for call in quick.calls()] == [f"{run['workspace']}/empty sub"] * 2
    quick.aicode("apply", "last", cwd=here)
    assert (here / "made.txt").read_text() == "here"
    assert not (quick.root / "empty sub").exists()


@pytest.mark.parametrize(
    "command",
    [
        "git add -A && git commit -qm mine && git checkout -qb elsewhere",
        "git stash -q && git stash pop -q && ! git stash pop && ! git push && git config user.name Mallory",
        "rm -rf .git",
        "echo calc.py >> .git/info/exclude && git update-index --assume-unchanged calc.py",
        "git config core.fsmonitor 'touch $HOME/ran' && git config filter.x.clean 'touch $HOME/ran' && echo '* filter=x' > .git/info/attributes",
    ],
)  # fmt: skip
def test_whatever_the_agent_does_with_git(quick, home, command):
    quick.write({"calc.py": "stashed"})
    quick.git("stash", "-q")
    quick.script(implement=FIX | {"sh": command})
    before = contents(quick.root)
    assert quick.run(code=0)["changed_files"] == ["calc.py"]
    assert contents(quick.root) == before
    assert not (home / "ran").exists()


def test_a_repository_that_the_agent_makes_arrives_as_files(quick):
    quick.script(implement={"write": {"tool/main.rs": "fn main() {}"}, "sh": "git init -q tool"})
    assert quick.run(code=0)["changed_files"] == ["tool/main.rs"]


def test_an_edit_that_keeps_size_and_time_is_seen(quick):
    quick.commit({"a": "1", "b": "2"})
    for name in "ab":
        os.utime(quick.root / name, (1e9, 1e9))
    quick.script(implement={"sh": "cp -p a b"})
    assert quick.run(code=0)["changed_files"] == ["b"]


def test_variables_of_a_calling_git_are_not_inherited(quick, monkeypatch):
    monkeypatch.setenv("GIT_DIR", str(quick.root / ".git"))
    monkeypatch.setenv("GIT_INDEX_FILE", str(quick.root / ".git/index"))
    quick.script(implement=FIX | {"sh": "git commit -qam mine"})
    before = contents(quick.root)
    quick.run(code=0)
    assert contents(quick.root) == before


def test_submodules_are_there_to_read_and_writes_in_them_cost_the_verdict(quick, tmp_path):
    library = Project(tmp_path / "library", tmp_path / "unused")
    library.commit({"lib.py": "old"})
    quick.configure(checks=["cat vendor/lib/lib.py nested/file"])
    quick.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(library.root), "vendor/lib")
    quick.commit()
    quick.write({"nested/file": "in a repository with no commit"})
    quick.git("init", "-q", "nested")
    assert quick.run(code=0)["left_out"] == []

    quick.script(implement={"write": {"calc.py": FIXED, "vendor/lib/lib.py": "new"}})
    run = quick.run(code=3)
    assert (run["changed_files"], run["left_out"]) == (["calc.py"], ["vendor/lib/lib.py"])
    assert "vendor/lib/lib.py" in run["reason"]
    kept = quick.json("apply", "last", "--force")["left_out"]
    assert (quick.read("vendor/lib/lib.py"), Path(kept, "vendor/lib/lib.py").read_text()) == ("old", "new")


def test_huge_untracked_files_are_left_out_and_reported(quick):
    quick.configure(checks=["test ! -e dump.bin -a -e small.bin"], workspace={"max_untracked_mb": 0.01})
    quick.write({"dump.bin": b"x" * 20_000, "small.bin": b"x"})
    assert "too large to copy: dump.bin" in quick.aicode("run", "fix add").stdout


def test_new_ignored_files_are_reported_and_no_check_can_lean_on_them(quick):
    quick.commit({".gitignore": "generated/\n"})
    quick.script(implement={"write": {"calc.py": FIXED, "generated/table.py": "x"}})
    run = quick.run("--check", "grep -q 'a - b' calc.py || test -f generated/table.py", code=1)
    assert (run["changed_files"], run["left_out"]) == (["calc.py"], ["generated"])
    assert Path(run["workspace"], "generated/table.py").exists()
    assert "left out of the change: generated" in quick.aicode("show", "last").stdout


def test_a_fixture_named_like_litter_is_reported_too(quick):
    quick.script(implement={"write": {"calc.py": FIXED, "tests/data/node_modules/a.js": ""}})
    assert quick.run(code=0)["left_out"] == ["tests/data/node_modules"]


def test_listed_ignored_files_ride_along_and_stay_out_of_the_change(quick):
    quick.commit({".gitignore": ".env\nlocal/\n", ".worktreeinclude": b"\xef\xbb\xbf.env\r\nlocal/*.ini\r\n"})
    quick.write({".env": "TOKEN=1", "local/a.ini": "", "local/big.log": ""})
    quick.script(implement={"write": {"calc.py": FIXED, ".gitignore": ""}})
    run = quick.run("--check", "grep TOKEN .env && test -e local/a.ini -a ! -e local/big.log", code=0)
    assert run["changed_files"] == [".gitignore", "calc.py"]


def test_setup_runs_once_and_its_products_stay_out_of_the_change(quick):
    quick.configure(checks=["test $(wc -l < made.lock) = 1"], workspace={"setup": "echo x >> made.lock"})
    assert quick.run(code=0)["changed_files"] == ["calc.py"]
    quick.configure(checks=["true"], workspace={"setup": "echo no network; false"})
    assert "no network" in quick.run(code=1)["reason"]
    assert len(quick.calls("implement")) == 1


def test_litter_never_enters_the_change(quick):
    check = "echo $$ > report.xml; echo '# formatted' >> calc.py; mkdir -p out; touch out/x .coverage; touch data.json"
    quick.script(implement=FIX | {"sh": "echo 1 > report.xml; mkdir __pycache__; touch __pycache__/a.pyc .coverage"})
    assert quick.run("--check", check, code=0)["changed_files"] == ["calc.py"]
    quick.aicode("apply", "last")
    assert quick.read("calc.py") == FIXED


def test_a_new_file_that_a_check_only_reformats_is_kept(quick):
    quick.script(implement={"write": {"settings.json": "{ }"}})
    run = quick.run("--check", "for file in *.json; do test ! -e $file || echo {} > $file; done", code=0)
    assert run["changed_files"] == ["settings.json"]


def test_a_check_that_names_the_checkout_runs_on_the_workspace(quick):
    quick.run("--check", f"cd '{quick.root}' && grep -q 'a + b' calc.py", code=0)
