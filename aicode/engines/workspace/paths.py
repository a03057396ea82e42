"""Paths inside a tree, as git writes them: relative, with forward slashes."""

import os
import shutil
from collections.abc import Container, Iterator
from pathlib import Path


def lineage(path: str) -> Iterator[str]:
    """The path, then each folder above it, up to but not including the top."""
    path = path.rstrip("/")
    while path:
        yield path
        path = path.rpartition("/")[0]


def within(path: str, others: Container[str]) -> bool:
    return any(step in others for step in lineage(path))


def holds_file(root: Path, path: str) -> bool:
    """Whether a file or a link is there, with no link on the way to it."""
    place = root / path
    return place.parent.resolve() == place.parent and (place.is_symlink() or place.is_file())


def remove(path: Path) -> None:
    """Whatever is there, read-only folders included. Links are never followed."""
    if path.is_symlink() or not path.is_dir():
        path.unlink(missing_ok=True)
        return
    shutil.rmtree(path, ignore_errors=True)
    if path.exists():
        path.chmod(0o700)
        for child in path.iterdir():
            remove(child)
        path.rmdir()


def prune(root: Path, path: str) -> None:
    """Remove the folders that the loss of `path` left empty."""
    for folder in list(lineage(path))[1:]:
        try:
            (root / folder).rmdir()
        except OSError:
            return


def write_whole(path: Path, data: bytes) -> None:
    """After a crash the file has its old content or its new one."""
    partial = path.with_name(f"{path.name}.partial")
    with partial.open("wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    partial.replace(path)
