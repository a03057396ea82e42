"""Makes a workspace's two repositories: the store, and the one that the agent sees and may do anything to."""

import os
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path

from aicode.engines.workspace import litter
from aicode.engines.workspace.checkout import Checkout
from aicode.engines.workspace.copying import share
from aicode.engines.workspace.inventory import Inventory
from aicode.engines.workspace.paths import holds_file, remove
from aicode.engines.workspace.store import Store
from aicode.git import Git, joined

# What decides how the user's files are hashed. Remotes, hooks and credentials stay behind.
_INHERITED = r"^(filter\..*|core\.(autocrlf|eol|filemode|symlinks|excludesfile|attributesfile))$"
_FIXED = """
[core]
bare = false
hooksPath = /dev/null
fsmonitor = false
splitIndex = false
untrackedCache = false
sparseCheckout = false
ignoreStat = false
trustctime = true
checkStat = default
safecrlf = false
quotePath = false
fsync = committed
fsyncMethod = batch
[submodule]
recurse = false
[gc]
auto = 0
[maintenance]
auto = false
[commit]
gpgSign = false
[user]
name = aicode
email = aicode@localhost
"""


def prepare_store(store: Store, checkout: Checkout) -> None:
    """Make the store, or bring it up to date with the checkout. It needs nothing of the checkout afterwards."""
    if not store.path.exists():
        fresh = store.path.with_suffix(".partial")
        remove(fresh)
        Git(fresh.parent)(
            "init", "-q", "--bare", "--template=", f"--object-format={checkout.object_format}", fresh.name
        )
        with (fresh / "config").open("ab") as config:
            config.write(os.fsencode(_FIXED + _inherited_settings(checkout)))
        (fresh / "info").mkdir(exist_ok=True)
        fresh.rename(store.path)
    share_objects(store, checkout)
    (store.path / "index").unlink(missing_ok=True)
    for name in ("shallow", "info/attributes", "info/exclude"):
        (store.path / name).unlink(missing_ok=True)
        if (checkout.common_dir / name).is_file():
            shutil.copyfile(checkout.common_dir / name, store.path / name)
    _append_excludes(store, litter.PATTERNS)
    # Tools such as setuptools-scm take the version from the tags.
    tags = checkout.git("for-each-ref", "--format=%(objectname) %(refname)", "refs/tags")
    (store.path / "tags").write_bytes(tags)


def share_objects(store: Store, checkout: Checkout) -> None:
    for name in ("lfs/objects", "git-crypt"):
        share(checkout.common_dir / name, store.path / name)
    sources = [checkout.common_dir / "objects"]
    for source in sources:
        if (alternates := source / "info/alternates").is_file():
            lines = os.fsdecode(alternates.read_bytes()).splitlines()
            borrowed = [(source / line).resolve() for line in lines if line and not line.startswith("#")]
            sources += [folder for folder in borrowed if folder not in sources]
        # Packs come last: a repack moves loose objects into them while we look.
        for folder in [*source.glob("??"), source / "pack"]:
            share(folder, store.path / "objects" / folder.name)


def exclude(store: Store, paths: Iterable[str]) -> None:
    """Keep these exact paths out of every checkpoint."""
    escaped = ("".join("?" if c in "\r\n" else f"\\{c}" if c in "\\*?[ " else c for c in path) for path in paths)
    _append_excludes(store, [f"/{path}" for path in escaped])


def start_index(git: Git, inventory: Inventory) -> None:
    """Give an empty index the user's entries, for `update_index` to bring up to date."""
    git("update-index", "-z", "--index-info", stdin=joined(inventory.staged))


def update_index(git: Git, paths: Sequence[str], *options: str) -> None:
    """Make the index say of each path what the disk does."""
    update = ["update-index", "-z", "--add", "--remove", "--replace", *options, "--stdin"]
    if git.attempt(*update, stdin=joined(paths)).returncode:
        # Git stops at a path that has become a folder or a pipe, or that now lies behind a link.
        files = {path for path in paths if holds_file(git.cwd, path)}
        git("update-index", "-z", "--force-remove", "--stdin", stdin=joined(set(paths) - files))
        git(*update, stdin=joined(files))


def give_repository(store: Store, folder: Path, commit: str) -> None:
    """A .git in `folder` at `commit`. It borrows the store's objects and shares nothing else with anyone."""
    git_dir = folder / ".git"
    remove(git_dir)
    for name in ("objects/info", "refs", "info"):
        (git_dir / name).mkdir(parents=True)
    (git_dir / "objects/info/alternates").write_bytes(os.fsencode(f"{store.common / 'objects'}\n"))
    for name in ("config", "index", "shallow", "info/exclude", "info/attributes"):
        if (source := (store.path if name == "index" else store.common) / name).exists():
            shutil.copy2(source, git_dir / name)
    shutil.copyfile(store.common / "tags", git_dir / "packed-refs")
    (git_dir / "HEAD").write_text(f"{commit}\n")


def _append_excludes(store: Store, patterns: Iterable[str]) -> None:
    with (store.path / "info/exclude").open("ab") as file:
        file.write(os.fsencode("\n".join(["", *patterns, ""])))


def _inherited_settings(checkout: Checkout) -> str:
    def quoted(text: str) -> str:
        return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'

    lines = []
    found = os.fsdecode(checkout.git.attempt("config", "-z", "--get-regexp", _INHERITED).stdout)
    for setting in found.split("\0")[:-1]:
        key, has_value, value = setting.partition("\n")
        section, *middle, name = key.split(".")
        header = f"{section} {quoted('.'.join(middle))}" if middle else section
        lines.append(f"[{header}]\n{name} = {quoted(value) if has_value else 'true'}\n")
    return "".join(lines)
