"""Paths within the project. The root is the empty string."""

import posixpath
from collections.abc import Iterable, Iterator
from functools import lru_cache

from aicode.context.code.languages.outline import Layout


@lru_cache(maxsize=1 << 12)
def join(*parts: str) -> str:
    path = posixpath.normpath(posixpath.join("", *parts))
    return "" if path == "." else path


def folders_above(path: str) -> Iterator[str]:
    """Nearest first, ending with the root."""
    while path:
        path = path.rpartition("/")[0]
        yield path


def first_existing(layout: Layout, paths: Iterable[str]) -> str | None:
    return next(filter(layout.exists, paths), None)


def nearest(paths: Iterable[str], to: str) -> list[str]:
    """Those that share the longest run of folders with `to`."""
    shared = {path: posixpath.commonprefix([path, to]).count("/") for path in paths}
    most = max(shared.values(), default=0)
    return [path for path, count in shared.items() if count == most]
