"""Installs a bundle from a git repository, and runs nothing in it."""

import os
import re
import tempfile
from pathlib import Path
from typing import NamedTuple

from aicode.context.library import bundles, contents, signing
from aicode.context.library.bundles import Bundle
from aicode.context.library.contents import Files
from aicode.context.library.formats import slug
from aicode.context.library.library import Library
from aicode.context.library.signing import Verdict
from aicode.errors import UsageError
from aicode.git import Git
from aicode.text import one_line

_PROTOCOLS = "file:git:http:https:ssh"  # never `ext`, whose address is a command
_LOGIN = re.compile(r"(?i)(?<=http://)[^/\s]*@|(?<=https://)[^/\s]*@")


class Installed(NamedTuple):
    bundle: Bundle
    verdict: Verdict
    library: Library
    """Its own entries."""


def add(url: str, *, ref: str | None = None, name: str | None = None, require_signature: bool = False) -> Installed:
    """Adding the same address again moves the pin. If anything fails, what was installed stays."""
    url = str(Path(url).resolve()) if url and os.path.isdir(url) else url  # noqa: PTH112  (pathlib's can raise)
    public = _LOGIN.sub("", url).rstrip("/")
    if not (name := slug(name or re.split("[/:]", public.removesuffix(".git").rstrip("/"))[-1])):
        raise UsageError("The bundle needs a name. Give one with --name.")
    old = bundles.get(name) if name in bundles.names() else None
    if old and old.url.removesuffix(".git") != public.removesuffix(".git"):
        raise UsageError(f"A bundle named {name} came from {old.url}. Remove it, or give this one a --name.")
    with _scratch() as scratch:
        commit, files = _fetch(url, ref, Path(scratch))
        verdict = signing.check(files)
        _needs_trust(verdict, old, require_signature=require_signature)
        digest = contents.digest(files)
        bundle = Bundle(name, public, commit, digest, old.approved if old and old.digest == digest else ())
        _unpack(bundle, files, draft := Path(scratch, "new"))
        if old:
            old.home.rename(Path(scratch, "old"))
        draft.rename(bundle.home)
    return Installed(bundle, verdict, _entries(bundle.folder, name))


def remove(name: str) -> None:
    with _scratch() as scratch:
        (bundles.store() / bundles.known(name)).rename(Path(scratch, "old"))


def _scratch() -> tempfile.TemporaryDirectory[str]:
    """Beside the bundles, so that one arrives or goes in a single rename."""
    bundles.store().mkdir(exist_ok=True)
    return tempfile.TemporaryDirectory(prefix=".", dir=bundles.store())


def _fetch(url: str, ref: str | None, scratch: Path) -> tuple[str, Files]:
    if ref and not re.fullmatch(r"\w[\w./@+-]*", ref):
        raise UsageError(f"'{one_line(ref)}' is not a branch, a tag or a commit.")
    outside = Git(scratch).using(GIT_ALLOW_PROTOCOL=_PROTOCOLS)
    git = Git(scratch / "git", outside.variables).using(GIT_DIR=scratch / "git")
    depth = [] if ref else ["--depth=1"]  # a commit that is named may be anywhere in the history
    done = outside.attempt("clone", "-q", "--bare", "--no-local", "--template=", *depth, "--", url, "git")
    if done.returncode:
        raise UsageError(_LOGIN.sub("", f"Cannot fetch {url}: {one_line(os.fsdecode(done.stderr), 400)}"))
    if not (commit := git.commit_id(ref or "HEAD")):
        missing = f"nothing named '{ref}'" if ref else "no commit on its default branch"
        raise UsageError(f"That repository has {missing}. Name a branch, a tag or a commit with --ref.")
    return commit, contents.in_commit(git, commit)


def _needs_trust(verdict: Verdict, old: Bundle | None, *, require_signature: bool) -> None:
    if verdict.state == "signed":
        return
    if verdict.state == "invalid":
        advice = "It was changed after it was signed: tell its author."
    elif require_signature:
        advice = "`skills.require_signature` is on. Get its author's key, and run `aicode skills trust NAME KEY`."
    elif old and old.verify().state == "signed":
        advice = f"The installed version is signed. If you expect that, run `aicode skills remove {old.name}` first."
    else:
        return
    raise UsageError(f"Not installed: the bundle is {verdict}. {advice}")


def _unpack(bundle: Bundle, files: Files, home: Path) -> None:
    for path, file in files.items():
        contents.create(home / bundle.name / path, file)
    if not (found := _entries(home / bundle.name, bundle.name)).entries:
        cause = "".join(found.problems[:1]).replace(f"{home}/", "") or "A skill is a folder with a SKILL.md."
        raise UsageError(f"Not installed: the bundle has no skill that can be read. {cause}")
    bundle.save(home)


def _entries(folder: Path, name: str) -> Library:
    library = Library()
    library.read_bundle(folder, name)
    return library
