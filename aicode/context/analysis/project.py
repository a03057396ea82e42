"""The project that an analyser looks at: its files, their text and its graph. Nothing outside it is read."""

from __future__ import annotations

import os
import re
import tempfile
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Self

from aicode.context.analysis.report import CannotLook, Report
from aicode.errors import UsageError
from aicode.git import Git

if TYPE_CHECKING:
    from aicode.context.code.graph import CodeGraph
    from aicode.context.exports.shape import Graph

Scope = Annotated[str, "A file or folder of the project."]
LARGEST = 20_000_000
_NEVER = ("node_modules/", ".venv/", "venv/", "__pycache__/", ".tox/")


def inside(root: Path, path: str | Path) -> Path:
    """The real place of a path, which may be relative to `root`. Raises `UsageError` if that is outside `root`."""
    try:
        real = Path(os.path.realpath(root / path))
    except ValueError:
        raise UsageError(f"{str(path)!r} is not a path.") from None
    if not real.is_relative_to(os.path.realpath(root)):
        raise UsageError(f"'{path}' leads outside the project. Name something within {root}.")
    return real


def within(file: str, scope: str) -> bool:
    return scope == "." or f"{file}/".startswith(f"{scope}/")


class Project:
    """Make one for each analysis, since it lists the files once. A server passes the graph that it keeps open."""

    def __init__(self, root: Path, graph: CodeGraph | None = None) -> None:
        self.root = root.resolve()
        self.is_repository = (self.root / ".git").exists()
        self._lent, self._unlisted = graph, dict[str, str]()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if "graph" in vars(self) and not self._lent:
            self.graph.close()

    @cached_property
    def graph(self) -> CodeGraph:
        from aicode.context.code.graph import CodeGraph

        graph = self._lent or CodeGraph(self.root)
        graph.refresh()
        return graph

    @cached_property
    def whole(self) -> Graph:
        return self.graph.whole()

    def scope(self, path: str) -> str:
        """A path that the caller gave, as it is from the root."""
        if not os.path.lexists(real := inside(self.root, path)):
            raise UsageError(f"There is no '{path}' in the project. Paths start at {self.root}.")
        return real.relative_to(self.root).as_posix()

    def files(self, path: str, report: Report, named: str = "") -> list[str]:
        """Those under `path` that are not ignored and match `named`. Folders that cannot be listed go in the report."""
        scope, listing = self.scope(path), self._listing
        for folder, reason in self._unlisted.items():
            if within(folder, scope) or within(scope, folder):
                report.skip(folder, reason)
        matches = re.compile(named, re.IGNORECASE).search
        return [file for file in listing if within(file, scope) and matches(file)]

    def bytes(self, file: str, most: int = LARGEST) -> bytes:
        try:
            if not (real := inside(self.root, file)).is_file():
                raise CannotLook("not a regular file")
            with real.open("rb") as opened:
                content = opened.read(min(real.stat().st_size, most) + 1)
        except UsageError:
            raise CannotLook(f"{'a link that ' * (self.root / file).is_symlink()}leads outside the project") from None
        except OSError as error:
            raise CannotLook(f"unreadable: {error.strerror}") from None
        if len(content) > most:
            raise CannotLook(f"larger than {most // 10**6} MB")
        return content

    def text(self, file: str, most: int = LARGEST) -> str:
        if b"\0" in (content := self.bytes(file, most))[:8000]:
            raise CannotLook("not UTF-8 text. If it is UTF-16, save it as UTF-8")
        return content.decode("utf-8-sig", "replace").replace("\r\n", "\n").replace("\r", "\n")

    @cached_property
    def _listing(self) -> list[str]:
        if self.is_repository:
            return self._listed_by(Git(self.root))
        with tempfile.TemporaryDirectory() as scratch:  # so that .gitignore means the same without a repository
            Git(Path(scratch))("init", "-q", "--bare")
            return self._listed_by(Git(self.root).using(GIT_DIR=scratch, GIT_WORK_TREE=self.root))

    def _listed_by(self, git: Git) -> list[str]:
        done = git.attempt("ls-files", "-zco", "--exclude-standard", *(f"--exclude={name}" for name in _NEVER))
        if done.returncode:
            raise CannotLook(f"git cannot list the files: {os.fsdecode(done.stderr)}")
        self._unlisted |= dict(re.findall(r"could not open directory '(.*)/': (.*)", os.fsdecode(done.stderr)))
        names = set(os.fsdecode(done.stdout).split("\0")[:-1])
        if (self.root / ".aicodeignore").is_file():
            names -= set(git.records("ls-files", "-zcoi", "--exclude-from=.aicodeignore"))
        files = []
        for name in sorted(names):
            if not os.path.isdir(path := f"{self.root}/{name}"):  # noqa: PTH112 - a `Path` for each file is slow
                files += [name] * os.path.lexists(path)
            elif not Path(path).is_symlink():
                self._unlisted[name.rstrip("/")] = "another repository: analyse it there, or list it in .aicodeignore"
        return files
