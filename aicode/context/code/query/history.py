"""What git knows: which files change often, and which lines have changed."""

import codecs
import os
import re
from collections import Counter
from pathlib import Path
from shutil import which

from aicode.errors import UsageError
from aicode.git import Git

_COMMITS = 2000
_HUNK = re.compile(r"@@ -\d+(?:,(\d+))? \+(\d+)(?:,(\d+))? @@")
_WHOLE = (1, 1 << 30)


def churn(root: Path) -> Counter[str]:
    """How many recent commits touched each file. Empty without git or a repository."""
    options = ["--format=", "--name-only", "--no-renames", "--no-merges", "--no-show-signature", "--relative", "-z"]
    log = Git(root).attempt("log", f"-{_COMMITS}", *options).stdout if which("git") else b""
    return Counter(filter(None, os.fsdecode(log).split("\0")))


def tracked(root: Path) -> set[str]:
    """The files, and their folders with a last slash. Empty without git or a repository."""
    files = os.fsdecode(Git(root).attempt("ls-files", "-z").stdout).split("\0") if which("git") else []
    parents = {path[: path.rfind("/") + 1] for path in files}
    return {*files, *(parent[: slash.end()] for parent in parents for slash in re.finditer("/", parent))}


def index_of(marker: Path) -> str:
    """From a checkout's `.git`, which in a linked worktree is a file that names the folder."""
    if marker.is_file():
        marker = marker.parent / os.fsdecode(marker.read_bytes()).removeprefix("gitdir:").strip()
    return str(marker / "index")


def changes_since(root: Path, revision: str) -> dict[str, list[tuple[int, int]]]:
    """The working tree's lines that differ from a commit, untracked files included."""
    git = Git(root).using(GIT_OPTIONAL_LOCKS="0")
    if not (commit := git.commit_id(revision)):
        raise UsageError(f"'{revision}' is not a commit of a git repository at {root}. Name one, or give a patch.")
    # `git diff` would refresh the user's index.
    patch = git("diff-index", "-p", "-U0", "--relative", "--no-ext-diff", "--no-textconv", commit)
    untracked = git.records("ls-files", "-z", "--others", "--exclude-standard")
    return changed_lines(patch.decode(errors="replace")) | {path: [_WHOLE] for path in untracked}


def changed_lines(patch: str) -> dict[str, list[tuple[int, int]]]:
    """Of a unified diff that is already applied. A removal counts for the line before it."""
    ranges: dict[str, list[tuple[int, int]]] = {}
    path, line, old_left, new_left = "", 0, 0, 0
    removed = False
    for text in patch.split("\n"):
        if old_left > 0 or new_left > 0:
            mark = text[:1]
            old_left -= mark in (" ", "-", "")
            new_left -= mark in (" ", "+", "")
            is_over = old_left <= 0 and new_left <= 0
            if mark == "+":
                ranges[path].append((line, line))
            elif (removed and mark in (" ", "")) or (mark == "-" and is_over):
                ranges[path].append((line - 1, line - 1))
            removed = mark == "-" or (removed and mark == "\\")
            line += mark in (" ", "+", "")
        elif text.startswith("+++ "):
            path = _unquoted(text[4:].rstrip("\r").partition("\t")[0]).removeprefix("b/")
        elif hunk := _HUNK.match(text):
            old_left, line, new_left = (int(number or 1) for number in hunk.groups())
            line, removed = line + (new_left == 0), False
            ranges.setdefault(path, [])
    ranges.pop("/dev/null", None)
    return ranges


def _unquoted(path: str) -> str:
    if not path.startswith('"'):
        return path
    return (
        codecs.decode(path[1:-1].encode(), "unicode_escape", "replace")
        .encode("latin-1", "replace")
        .decode(errors="replace")
    )
