"""Reads and changes the workspace's files for a model, and no others."""

import asyncio
import re
from collections.abc import Mapping
from pathlib import Path

from aicode.engines.agents.confine import confined
from aicode.engines.processes import child
from aicode.errors import AicodeError

_LARGEST_FILE = 1 << 23
_GIT = ["git", "--literal-pathspecs", "-c", "core.fsmonitor=false", "-c", "core.quotePath=false"]
_GIT_SECONDS = 30


class Mistake(AicodeError):
    """The model asked for something that cannot be done, and is told why."""


class Files:
    def __init__(self, root: Path, env: Mapping[str, str]) -> None:
        self._root, self._env = root, env

    def read(self, path: str, line: int, limit: int) -> str:
        lines = re.findall(r".*\n|.+", self._bytes(path).decode(errors="replace").replace("\r\n", "\n"))
        rest = "".join(lines[max(line, 1) - 1 :])
        if len(rest) <= limit:
            return rest or f"[The file has {len(lines)} lines.]"
        part = rest[: rest.rfind("\n", 0, limit) + 1] or f"{rest[:limit]} [The rest of this line is left out.]\n"
        following = max(line, 1) + part.count("\n")
        return f"{part}[The file has {len(lines)} lines. To go on, read from line {following}.]"

    async def listing(self, path: str, limit: int) -> str:
        command = ["ls-files", "--cached", "--others", "--exclude-standard", "--deduplicate"]
        return await self._git(command, path, limit) or "No files."

    async def search(self, pattern: str, path: str, limit: int) -> str:
        grep = ["grep", "--untracked", "--no-color", "-nIE", "-e", pattern]
        return await self._git(grep, path, limit) or "No matches."

    def edit(self, path: str, old: str, new: str) -> str:
        if not old:
            raise Mistake("`old` is empty. To create a file, use write.")
        data = self._bytes(path)
        pattern = re.compile(rb"\r?\n".join(map(re.escape, re.split(rb"\r?\n", old.encode()))))
        if not (found := pattern.search(data)):
            raise Mistake(f"`old` is not in {path}. Read the file, and copy the text exactly, with its indentation.")
        if pattern.search(data, found.start() + 1 + found[0].startswith(b"\r\n")):
            raise Mistake(f"`old` is in {path} more than once. Add lines around it, so that it matches one place.")
        replacement = _ending_like(found[0] if b"\n" in found[0] else data, new)
        self._place(path).write_bytes(data[: found.start()] + replacement + data[found.end() :])
        return f"Edited {path}."

    def write(self, path: str, content: str) -> str:
        place = self._place(path)
        data = _ending_like(self._bytes(path), content) if place.exists() else content.encode()
        place.parent.mkdir(parents=True, exist_ok=True)
        place.write_bytes(data)
        return f"Wrote {path}."

    def delete(self, path: str) -> str:
        self._place(path)
        (self._place(str(Path(path).parent)) / Path(path).name).unlink()  # a symlink goes, not what it points to
        return f"Deleted {path}."

    def _place(self, path: str) -> Path:
        return confined(self._root, self._root, path)

    def _bytes(self, path: str) -> bytes:
        if not (place := self._place(path)).is_file():
            raise Mistake(f"{path} is not a file. Use list to see what there is.")
        if place.stat().st_size > _LARGEST_FILE or b"\0" in (data := place.read_bytes()):
            raise Mistake(f"{path} is binary or too large.")
        return data

    async def _git(self, arguments: list[str], path: str, limit: int) -> str:
        argv, output = [*_GIT, *arguments, "--", str(self._place(path).relative_to(self._place(".")))], ""
        try:
            async with asyncio.timeout(_GIT_SECONDS), child.start(argv, cwd=self._root, env=self._env) as git:
                while len(output) <= limit and (pieces := await git.read()):
                    output += "".join(text for _, text in pieces)
                if (git.exit_code or 0) > 1:
                    raise Mistake(output.strip())
        except TimeoutError:
            raise Mistake("That took too long. Try a simpler pattern or a smaller folder.") from None
        if len(output) <= limit:
            return output
        return f"{output[: output.rfind(chr(10), 0, limit) + 1 or limit]}[There is more. Ask for less.]"


def _ending_like(data: bytes, text: str) -> bytes:
    """The text, with the line ending that most of `data` has."""
    return re.sub(rb"\r?\n", b"\r\n" if data.count(b"\r\n") * 2 > data.count(b"\n") else b"\n", text.encode())
