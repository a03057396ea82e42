"""Points copied dependency folders at the workspace, where they pointed at the user's checkout."""

import os
import re
import shlex
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path

_PYTHON_SHEBANG = re.compile(rb"#!/\S*/python[\d.]*(?=\s)[^\n]*|#!/bin/sh\n'''exec' [^\n]*\n' '''")
_MAX_SCRIPT_BYTES = 1 << 20
EDITABLE_HOOKS = ("*.pth", "*.egg-link", "_*editable*.py")


class Relocation:
    def __init__(self, moves: Mapping[Path, Path]) -> None:
        self._moves = {str(old): str(new) for old, new in moves.items()}
        # A new place may lie inside an old one, and must then be left alone.
        places = sorted({*self._moves, *self._moves.values()}, key=len, reverse=True)
        self._places = re.compile(rf"(?<![\w.-])(?:{'|'.join(map(re.escape, places))})(?![\w.-])")

    def text(self, text: str) -> str:
        return self._places.sub(lambda found: self._moves.get(found[0], found[0]), text)

    def existing(self, command: str) -> str:
        """A shell command with its paths moved, but for those that name something that was not copied."""

        def move(found: re.Match[str]) -> str:
            rest = re.split(r"[\s'\";&|)]", command[found.end() :])[0]
            new = self._moves.get(found[0], found[0])
            return new if os.path.lexists(new + rest) or not os.path.lexists(found[0] + rest) else found[0]

        return self._places.sub(move, command)

    def file(self, source: Path, target: Path, python: Path | None = None) -> None:
        """Write `source` to `target` with its paths moved. A Python script gets `python` as its interpreter."""
        if source.is_symlink() or not source.is_file() or source.stat().st_size > _MAX_SCRIPT_BYTES:
            return
        old, mode = source.read_bytes(), source.stat().st_mode
        if b"\0" in old:
            return
        new = os.fsencode(self.text(os.fsdecode(old)))
        if python and (shebang := _PYTHON_SHEBANG.match(new)):
            new = _shebang(python) + new[shebang.end() :]
        if new != old or target != source:
            target.unlink(missing_ok=True)
            target.write_bytes(new)
            target.chmod(mode)

    def links(self, links: Iterable[Path], copy: Path, original: Path) -> None:
        """Make the links in `copy` lead where they did from `original`, but never into the user's checkout."""
        for link in links:
            target = link.readlink()
            wanted = self.text(os.path.normpath(original / link.parent.relative_to(copy) / target))
            if wanted != os.path.normpath(link.parent / target):
                link.unlink()
                link.symlink_to(wanted)

    def folder(self, copy: Path, original: Path) -> None:
        links = []
        for entry in walk(copy):
            if entry.is_symlink():
                links.append(Path(entry.path))
            elif entry.path.endswith(f"/.bin/{entry.name}"):  # pnpm writes absolute paths into its shims
                self.file(Path(entry.path), Path(entry.path))
        self.links(links, copy, original)
        if (copy / "pyvenv.cfg").is_file():
            for script in copy.glob("bin/*"):
                self.file(script, script, copy / "bin/python")
            for pattern in (*EDITABLE_HOOKS, "*.dist-info/direct_url.json"):
                for hook in copy.glob(f"lib/*/site-packages/{pattern}"):
                    self.file(hook, hook)


def walk(folder: Path, skip: Callable[[str], bool] = lambda name: False) -> Iterator[os.DirEntry[str]]:
    """Every file and link below `folder`, but for those in the folders to `skip`."""
    pending = [str(folder)]
    while pending:
        with os.scandir(pending.pop()) as entries:
            for entry in entries:
                if not entry.is_dir(follow_symlinks=False):
                    yield entry
                elif not skip(entry.name):
                    pending.append(entry.path)


def interpreter_of(script: Path) -> bytes:
    """The lines that choose a Python script's interpreter. Empty for any other file."""
    try:
        with script.open("rb") as file:
            shebang = _PYTHON_SHEBANG.match(file.read(1024))
    except OSError:
        return b""
    return shebang[0] if shebang else b""


def _shebang(python: Path) -> bytes:
    path = str(python)
    if len(path) < 120 and " " not in path:
        return os.fsencode(f"#!{path}")
    return os.fsencode(f"#!/bin/sh\n'''exec' {shlex.quote(path)} \"$0\" \"$@\"\n' '''")
