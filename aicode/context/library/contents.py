"""A bundle's files, read from a commit or from where they were installed."""

import hashlib
import os
from pathlib import Path
from typing import NamedTuple

from aicode.errors import UsageError
from aicode.git import Git
from aicode.text import visible

MAX_FILES, MAX_BYTES = 10_000, 100 * 2**20
SIGNATURE_FILE = "skills.sig"

_LITTER = {"__pycache__", ".DS_Store"}  # it appears by itself, so it is neither installed nor signed


class File(NamedTuple):
    data: bytes
    executable: bool = False


Files = dict[str, File]


def in_commit(git: Git, commit: str) -> Files:
    """Straight from the objects, so no filter or hook runs. Links and submodules are left out."""
    found = []
    for record in git.records("ls-tree", "-r", "-l", "-z", "--full-tree", commit):
        about, path = record.split("\t", 1)
        mode, _, blob, size = about.split()
        if {"", ".", "..", ".git"} & set(path.lower().split("/")):
            raise UsageError(f"The bundle has a file that would leave its folder: {visible(path)}.")
        if mode.startswith("100") and _LITTER.isdisjoint(path.split("/")):
            found.append((path, blob, int(size), mode == "100755"))
    if len(found) > MAX_FILES or sum(size for _, _, size, _ in found) > MAX_BYTES:
        raise UsageError(f"A bundle may have {MAX_FILES:,} files and {MAX_BYTES >> 20} MB, and this one has more.")
    output = git("cat-file", "--batch=", stdin="".join(f"{blob}\n" for _, blob, _, _ in found).encode())
    files, start = {}, 1  # each comes between two line breaks
    for path, _, length, executable in found:
        files[path] = File(output[start : start + length], executable)
        start += length + 2
    return files


def in_folder(folder: Path) -> Files:
    paths = {
        path.relative_to(folder).as_posix(): path for path in folder.rglob("*") if path.is_symlink() or path.is_file()
    }
    return {name: read(path) for name, path in paths.items() if _LITTER.isdisjoint(name.split("/"))}


def read(path: Path) -> File:
    """A link reads as where it leads, so that putting one in a file's place is a change."""
    if path.is_symlink():
        return File(os.fsencode(path.readlink()))
    return File(path.read_bytes(), bool(path.stat().st_mode & 0o100))


def create(path: Path, file: File) -> None:
    """Raises `FileExistsError` rather than replace anything or follow a link."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o777 if file.executable else 0o666)) as out:
        out.write(file.data)


def digest(files: Files) -> str:
    """Of every file but the signature: its path, whether it can be run, and its content."""
    total = hashlib.sha256()
    for name, file in sorted((os.fsencode(path), file) for path, file in files.items() if path != SIGNATURE_FILE):
        total.update(name + (b"\0x" if file.executable else b"\0-") + hashlib.sha256(file.data).digest())
    return total.hexdigest()
