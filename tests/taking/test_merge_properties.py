"""Over random trees: a merge loses nobody's work, and its undo is exact."""

import subprocess
import tempfile
from pathlib import Path

from hypothesis import event, given, settings
from hypothesis import strategies as st

from aicode.engines.workspace.checkout import Checkout
from aicode.engines.workspace.edits import carry_out, obstacles
from aicode.engines.workspace.merge import merge
from aicode.engines.workspace.paths import lineage, remove
from aicode.engines.workspace.store import Store
from aicode.engines.workspace.workspace import Workspace
from tests.support.project import contents

LINES = [f"line {number}\n".encode() for number in range(12)]
paths = st.lists(st.sampled_from(["a", "b", "é c"]), min_size=1, max_size=3).map("/".join)
texts = st.sets(st.integers(0, 11), max_size=2).map(
    lambda edited: b"".join(b"edited " + line if number in edited else line for number, line in enumerate(LINES))
)
files = st.tuples(st.one_of(texts, texts, st.binary(max_size=4)), st.sampled_from([0o644, 0o644, 0o755, 0o600]))
entries = st.one_of(files, files, st.sampled_from(["a", "../b", "nowhere"]), st.none())
changes = st.lists(st.tuples(paths, entries), max_size=5)


def change(root, steps):
    """Put each entry in place, whatever is in its way. A string is a link, and None a removal."""
    for path, entry in steps:
        for folder in reversed(list(lineage(path))[1:]):
            if (root / folder).is_symlink() or not (root / folder).is_dir():
                remove(root / folder)
                (root / folder).mkdir()
        remove(root / path)
        if isinstance(entry, str):
            (root / path).symlink_to(entry)
        elif entry:
            (root / path).write_bytes(entry[0])
            (root / path).chmod(entry[1])


def data(root):
    found = contents(root, skip={".git"}).items()
    return {path: (mode[0], mode[3], content) for path, (mode, content) in found if mode[0] != "d"}


@settings(max_examples=120)
@given(start=changes, theirs=changes, ours=st.one_of(st.just([]), changes))
def test_apply_and_undo(start, theirs, ours):
    with tempfile.TemporaryDirectory() as folder:
        top = Path(folder).resolve()
        root = top / "repo"
        subprocess.run(["git", "init", "-q", "--template=", root], check=True)
        change(root, start)
        at_start = data(root)
        workspace = Workspace(top / "workspace", "repo", Store(top / "store.git"))
        base, _ = workspace.create(Checkout.around(root), 1e6, runnable=False)
        change(workspace.root, theirs)
        result, _ = workspace.checkpoint("change")
        change(root, ours)
        before, mine, wanted = contents(root), data(root), data(workspace.root)

        landing = merge(workspace.store, base, result, workspace.store.changes(base, result), root)
        assert contents(root) == before
        event("conflict" if landing.conflicts else "clean")
        if landing.conflicts:
            assert ours
            return
        carry_out(root, landing.edits)
        after = data(root)
        if not ours:
            assert after == wanted
        renames = workspace.store.renames(base, result)
        for path in {*at_start, *mine, *wanted, *after} - {*renames, *renames.values()}:
            if wanted.get(path) == at_start.get(path):
                assert after.get(path) == mine.get(path)
            elif mine.get(path) == at_start.get(path):
                assert after.get(path) == wanted.get(path)

        undo = [edit.reverse() for edit in landing.edits]
        assert obstacles(root, undo) == []
        carry_out(root, undo)
        assert contents(root) == before
