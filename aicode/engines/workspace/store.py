"""A workspace's checkpoints: a git repository outside its files, where no agent's git command reaches."""

import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from msgspec import Struct

from aicode.git import Git, joined

_IDENTITY = {
    f"GIT_{who}_{what}": value
    for who in ("AUTHOR", "COMMITTER")
    for what, value in (("NAME", "aicode"), ("EMAIL", "aicode@localhost"))
}


class Change(Struct, frozen=True):
    path: str
    old_mode: str
    new_mode: str
    old_blob: str
    new_blob: str

    @property
    def added(self) -> bool:
        return not int(self.old_mode)

    @property
    def deleted(self) -> bool:
        return not int(self.new_mode)


class Store:
    def __init__(self, path: Path, common: Path | None = None) -> None:
        self.path = path
        self.common = common or path
        """Holds the objects and settings. A lane's store has only a HEAD and an index of its own."""
        self.git = Git(path, _IDENTITY).using(GIT_DIR=path)
        self._changes: dict[tuple[str, str], list[Change]] = {}
        self._trees: dict[str, str] = {}

    def over(self, folder: Path) -> Git:
        return Git(folder, self.git.variables).using(GIT_WORK_TREE=folder)

    def commit(self, tree: str, parent: str | None, message: str) -> str:
        parents = ["-p", parent] if parent else []
        commit = self.git.line("commit-tree", "--no-gpg-sign", *parents, "-m", message, tree)
        self._trees[commit] = tree
        return commit

    def empty_commit(self) -> str:
        """Stands in for HEAD in a repository that has no commit yet."""
        return self.commit(self.git.line("mktree"), None, "Nothing")

    def tree(self, commit: str) -> str:
        if commit not in self._trees:
            self._trees[commit] = self.git.line("rev-parse", f"{commit}^{{tree}}")
        return self._trees[commit]

    def subject(self, commit: str) -> str:
        return self.git.line("cat-file", "commit", commit).partition("\n\n")[2]

    def changes(self, old: str, new: str) -> list[Change]:
        if old != new and (old, new) not in self._changes:
            fields = self.git.records("diff-tree", "-r", "-z", "--no-renames", old, new)
            pairs = zip(fields[::2], fields[1::2], strict=True)
            self._changes[old, new] = [Change(path, *about[1:].split()[:4]) for about, path in pairs]
        return self._changes.get((old, new), [])

    def changed_paths(self, old: str, new: str) -> list[str]:
        return [change.path for change in self.changes(old, new)]

    def renames(self, old: str, new: str) -> dict[str, str]:
        """New name to old name."""
        fields = self.git.records("diff-tree", "-r", "-z", "-M", "--diff-filter=R", "--name-status", old, new)
        return dict(zip(fields[2::3], fields[1::3], strict=True))

    def history(self, old: str, new: str) -> list[str]:
        """The commits that lead from `old` to `new`."""
        return self.git.line("rev-list", f"{old}..{new}").split()

    def sizes(self, old: str, new: str) -> dict[str, int]:
        """Lines added and removed in each file. A binary file counts as one."""
        rows = (row.split("\t", 2) for row in self.git.records("diff-tree", "-r", "-z", "--numstat", old, new))
        return {path: 1 if added == "-" else int(added) + int(removed) for added, removed, path in rows}

    def patch(self, old: str, new: str, *, binary: bool = False) -> bytes:
        return self.git("diff-tree", "-r", "-p", "-M", *(["--binary"] if binary else []), old, new)

    def patch_as_text(self, old: str, new: str, largest: int) -> bytes:
        """With the lines of what git calls binary too, in files of up to so many bytes."""
        if b"\nBinary files " not in (patch := self.patch(old, new)):
            return patch
        changes = [change for change in self.changes(old, new) if not change.deleted]
        blobs = "".join(f"{change.new_blob}\n" for change in changes).encode()
        sizes = self.git("cat-file", "--batch-check=%(objectsize)", stdin=blobs).splitlines()
        large = [it.path for it, size in zip(changes, sizes, strict=True) if size.isdigit() and int(size) > largest]
        return self.git("diff-tree", "-r", "-p", "-M", "--text", "--diff-filter=d", old, self.without(new, large))

    def texts(self, blobs: Iterable[str]) -> dict[str, str]:
        """The content of each blob. One that does not exist, such as the old side of a new file, is empty."""
        texts = dict.fromkeys(blobs, "")
        output = self.git("cat-file", "--batch", stdin="\n".join([*texts, ""]).encode()) if texts else b""
        start = 0
        for blob in texts:
            end = output.index(b"\n", start)
            size, start = output[start:end].split()[-1], end + 1
            if size != b"missing":
                texts[blob] = output[start : start + int(size)].decode("utf-8-sig", "replace")
                start += int(size) + 1
        return texts

    def revert(self, commit: str, changes: Sequence[Change], rewritten: Mapping[str, str] = {}) -> str:
        """A commit like `commit`, with the old side of `changes`, or the `rewritten` text for that path."""
        entries = []
        for change in sorted(changes, key=lambda change: not change.added):
            mode, blob = change.old_mode, change.old_blob
            if change.path in rewritten:
                mode = change.new_mode if change.added else mode
                blob = self.git.line("hash-object", "-w", "--stdin", stdin=rewritten[change.path].encode())
            entries.append(f"{mode} {blob}\t{change.path}")
        return self._amend(commit, entries)

    def adopt(self, commit: str, changes: Sequence[Change]) -> str:
        """A commit like `commit`, with the new side of `changes`."""
        ordered = sorted(changes, key=lambda change: not change.deleted)
        return self._amend(commit, [f"{change.new_mode} {change.new_blob}\t{change.path}" for change in ordered])

    def without(self, commit: str, paths: Sequence[str]) -> str:
        return self._amend(commit, [f"0 {'0' * len(commit)}\t{path}" for path in paths])

    def export(self, commit: str, paths: Sequence[str], folder: Path) -> None:
        """Write files as a checkout would: with their modes, line endings and filters."""
        folder.mkdir(parents=True, exist_ok=True)
        with self.scratch_index(commit, folder) as git:
            git("checkout-index", "-z", "--stdin", stdin=joined(paths))

    @contextmanager
    def scratch_index(self, commit: str | None, folder: Path | None = None) -> Iterator[Git]:
        with tempfile.TemporaryDirectory(dir=self.path) as scratch:
            if not folder:
                (folder := Path(scratch, "files")).mkdir()
            git = self.over(folder).using(GIT_INDEX_FILE=f"{scratch}/index")
            if commit:
                git("read-tree", commit)
            yield git

    def _amend(self, commit: str, entries: list[str]) -> str:
        if not entries:
            return commit
        with self.scratch_index(commit) as git:
            git("update-index", "-z", "--replace", "--index-info", stdin=joined(entries))
            tree = git.line("write-tree", "--missing-ok")
        # With no date of its own, it is the same commit when a resumed run makes it again.
        timeless = self.git.using(GIT_AUTHOR_DATE="@0 +0000", GIT_COMMITTER_DATE="@0 +0000")
        return timeless.line("commit-tree", "--no-gpg-sign", "-p", commit, "-m", "Amend", tree)
