"""One child process: its output as it comes, and its whole tree ended when it ends."""

import asyncio
import os
import termios
import time
import tty
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import ExitStack, asynccontextmanager, suppress
from pathlib import Path
from typing import Literal

import pexpect
import psutil
from pexpect.fdpexpect import fdspawn

from aicode.engines.processes import tree
from aicode.engines.processes.waiting import to_the_end

Stream = Literal["out", "err"]

# A session leader that opens a terminal is controlled by it, so it gets SIGHUP if the runner dies.
# pexpect's own spawn does this with a fork, which can deadlock while other threads run.
_ON_TERMINAL = ["/bin/sh", "-c", 'exec "$@" 1<>"$0"']
_READS_AT_ONCE, _READ_BYTES = 64, 4096  # split into short lines, a batch takes many times its size
_CENSUS_SECONDS = 1.0


class Child:
    def __init__(self, process: asyncio.subprocess.Process, fds: dict[Stream, int], mark: str, since: float) -> None:
        self._process, self._mark, self._since = process, mark, since
        self._readers: dict[Stream, fdspawn[str]] = {
            stream: fdspawn(fd, encoding="utf-8", codec_errors="replace", use_poll=True) for stream, fd in fds.items()
        }
        self._family: set[psutil.Process] = set()
        with suppress(psutil.Error):
            self._family.add(psutil.Process(process.pid))
        self._stirred = asyncio.Event()
        self._watcher = asyncio.create_task(self._watch())
        self._watcher.add_done_callback(lambda _: self._stirred.set())
        self._ended = False

    @property
    def exit_code(self) -> int | None:
        """Negative when a signal ended it."""
        return self._process.returncode

    async def read(self) -> list[tuple[Stream, str]]:
        """The next output. Empty once the process has exited, whatever its children still hold open.

        Safe to cancel. Nothing is read ahead, so a slow reader slows the writer and memory stays flat.
        """
        while True:
            await asyncio.sleep(0)  # a flood of output must not starve timers and signals
            if self.exit_code is not None:
                await self.end()
            if (output := self._drain()) or self._ended:
                return output
            await self._readable()

    async def end(self) -> None:
        if not self._ended:
            await to_the_end(self._end())

    async def _end(self) -> None:
        await tree.end(self._mark, self._family, self._since)
        await self._watcher
        self._ended = True

    async def _watch(self) -> None:
        # A descendant that drops its environment and its session can only be known while its parent lives.
        while self.exit_code is None:
            try:
                async with asyncio.timeout(_CENSUS_SECONDS):
                    await self._process.wait()
            except TimeoutError:
                leader = {process for process in self._family if process.pid == self._process.pid}
                self._family = leader | tree.find(self._mark, self._family, self._since)

    def _drain(self) -> list[tuple[Stream, str]]:
        output = []
        for stream, reader in list(self._readers.items()):
            parts = []
            try:
                for _ in range(_READS_AT_ONCE):
                    parts.append(reader.read_nonblocking(_READ_BYTES, timeout=0))
            except pexpect.TIMEOUT:
                pass
            except pexpect.EOF:
                del self._readers[stream]
            if text := "".join(parts):
                output.append((stream, text))
        return output

    async def _readable(self) -> None:
        loop = asyncio.get_running_loop()
        with ExitStack() as watching:
            for reader in self._readers.values():
                loop.add_reader(reader.child_fd, self._stirred.set)
                watching.callback(loop.remove_reader, reader.child_fd)
            await self._stirred.wait()
        self._stirred.clear()


@asynccontextmanager
async def start(
    argv: Sequence[str], *, cwd: Path, env: Mapping[str, str], stdin: Path = Path(os.devnull), terminal: bool = False
) -> AsyncIterator[Child]:
    """Run `argv` until the block is left.

    With `terminal`, stdout is a PTY and stderr is apart from it. Without, both are one pipe.
    """
    mark = f"{env.get(tree.MARK, '')}{os.urandom(6).hex()}/"
    since = time.time() - 2  # start times are rounded, and the clock may be nudged
    with ExitStack() as files:
        fds: dict[Stream, int] = {}
        if terminal:
            fds["out"], out = os.openpty()
            fds["err"], err = os.pipe()
            tty.setraw(out)
            termios.tcsetwinsize(out, (50, 200))
            argv = [*_ON_TERMINAL, os.ttyname(out), *argv]
        else:
            fds["out"], out = os.pipe()
            err = out
        for fd in {*fds.values(), out, err}:
            files.callback(os.close, fd)
        try:
            process = await asyncio.create_subprocess_exec(
                *argv,
                cwd=cwd,
                env={**env, "PWD": str(cwd), tree.MARK: mark},
                stdin=files.enter_context(stdin.open("rb")),
                stdout=out,
                stderr=err,
                start_new_session=True,
            )
        except asyncio.CancelledError:
            await to_the_end(tree.end(mark, since=since))
            raise
        child = Child(process, fds, mark, since)
        try:
            yield child
        finally:
            await child.end()
