"""Copies files into a workspace. Never by hard link: an edit there would change the user's file too."""

import errno
import os
import shutil
import stat
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from aicode.engines.workspace.paths import lineage
from aicode.errors import AicodeError
from aicode.text import one_line

_CLONE = ["cp", "-cRp"] if sys.platform == "darwin" else ["cp", "-a", "--reflink=auto"]
_GONE = (errno.ENOENT, errno.ENOTDIR)


def copy_files(
    source: Path, target: Path, paths: Sequence[str], copied: Callable[[Sequence[str]], None] = lambda _: None
) -> None:
    """Keeps times, so that git need not read the copies twice. Skips what is not a file or a link.

    `copied` hears of each batch as it is done.
    """
    folders = sorted({step for parent in {path.rpartition("/")[0] for path in paths} for step in lineage(parent)})
    # Git still lists the files of a folder that has since become a link or a file.
    real = {""}
    target.mkdir(parents=True, exist_ok=True)
    for folder in folders:
        if folder.rpartition("/")[0] in real and _is_folder(f"{source}/{folder}"):
            with suppress(FileExistsError):
                os.mkdir(f"{target}/{folder}")  # noqa: PTH102
            real.add(folder)
    size = max(1000, len(paths) // 6 + 1)
    for batch in (paths[start : start + size] for start in range(0, len(paths), size)):
        for path in batch:
            if path.rpartition("/")[0] in real:
                _copy(f"{source}/{path}", f"{target}/{path}")
        copied(batch)


def clone(source: Path, target: Path) -> None:
    """A file or a whole folder, by reflink where the file system has them."""
    target.parent.mkdir(parents=True, exist_ok=True)
    done = subprocess.run([*_CLONE, source.resolve(), target], capture_output=True, check=False)
    if done.returncode:
        raise AicodeError(f"Cannot copy {source} into the workspace: {one_line(os.fsdecode(done.stderr), 300)}")


def share(source: Path, target: Path) -> None:
    """Files that are never edited in place, such as git objects: by hard link where possible."""
    for folder, _, names in os.walk(source):
        here = target / os.path.relpath(folder, source)
        here.mkdir(parents=True, exist_ok=True)
        for name in names:
            try:
                os.link(f"{folder}/{name}", f"{here}/{name}")
            except (FileExistsError, FileNotFoundError):  # shared before, or packed away just now
                continue
            except OSError:
                shutil.copy(f"{folder}/{name}", here / ".partial")
                (here / ".partial").replace(here / name)


def _is_folder(path: str) -> bool:
    try:
        return stat.S_ISDIR(os.lstat(path).st_mode)
    except FileNotFoundError:
        return False


def _copy(source: str, target: str) -> None:
    # Plain descriptors and strings: shutil.copy2 takes more than twice as long on a tree of small files.
    try:
        reading = os.open(source, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
    except OSError as error:
        if error.errno == errno.ELOOP:
            shutil.copy2(source, target, follow_symlinks=False)
        elif error.errno not in _GONE:
            raise
        return
    try:
        status = os.fstat(reading)
        if stat.S_ISREG(status.st_mode):
            with open(os.open(target, os.O_WRONLY | os.O_CREAT, status.st_mode), "wb") as writing:  # noqa: PTH123
                while chunk := os.read(reading, 1 << 16):
                    writing.write(chunk)
            os.utime(target, ns=(status.st_atime_ns, status.st_mtime_ns))
    finally:
        os.close(reading)
