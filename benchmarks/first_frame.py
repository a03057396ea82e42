"""Times a terminal program as its user sees it: in a PTY, read by a terminal emulator."""

import re
from contextlib import suppress
from pathlib import Path
from time import perf_counter

import pexpect
import psutil
import pyte

COLUMNS, ROWS = 120, 40
_REPLIES = {
    b"\x1b[c": b"\x1b[?62;22c",  # device attributes
    b"\x1b[6n": b"\x1b[1;1R",  # cursor position
    b"\x1b[?2026$p": b"\x1b[?2026;2$y",  # synchronised output is available
}
_KEYBOARD_PROTOCOL = re.compile(rb"\x1b\[[<=>?][\d;]*[um]")  # pyte would take these for text or styles


class Program:
    """A running program, and the screen that it has drawn so far."""

    def __init__(self, command: list[str], cwd: Path) -> None:
        self._screen = pyte.Screen(COLUMNS, ROWS)
        self._stream = pyte.ByteStream(self._screen)
        self._bytes_read = 0
        self._since = perf_counter()
        self._child = pexpect.spawn(command[0], command[1:], cwd=cwd, dimensions=(ROWS, COLUMNS))
        self._child.delaybeforesend = None
        self._process = psutil.Process(self._child.pid)

    def __enter__(self) -> "Program":
        return self

    def __exit__(self, *_: object) -> None:
        self._child.close(force=True)

    def press(self, keys: str) -> "Program":
        self._since = perf_counter()
        self._child.send(keys)
        return self

    def ms_until(self, text: str) -> float:
        """From the start, or the last key, until the text arrives. The time that emulation takes is left out."""
        while (arrived := self._read()) < self._since + 60:
            if text in self._text():
                return 1000 * (arrived - self._since)
        raise TimeoutError(f"{text!r} never showed:\n{self._text()}")

    def ms_until_exit(self) -> float:
        """From the last key."""
        self._child.expect(pexpect.EOF, timeout=60)
        return 1000 * (perf_counter() - self._since)

    def watch(self, seconds: float) -> tuple[float, float]:
        """The percentage of a core that it uses, and the bytes a second that it writes."""
        cpu, written, deadline = sum(self._process.cpu_times()[:2]), self._bytes_read, perf_counter() + seconds
        while self._read() < deadline:
            pass
        return 100 * (sum(self._process.cpu_times()[:2]) - cpu) / seconds, (self._bytes_read - written) / seconds

    @property
    def megabytes(self) -> float:
        return self._process.memory_info().rss / 1e6

    def _text(self) -> str:
        rows = (self._screen.buffer[y] for y in range(ROWS))
        return "\n".join("".join(row[x].data for x in range(COLUMNS)) for row in rows)

    def _read(self) -> float:
        data = b""
        with suppress(pexpect.TIMEOUT):
            data = self._child.read_nonblocking(1 << 20, timeout=0.02)
            while True:  # a frame comes in several pieces
                data += self._child.read_nonblocking(1 << 20, timeout=0.002)
        arrived = perf_counter()
        self._bytes_read += len(data)
        for query, reply in _REPLIES.items():
            if query in data:
                self._child.send(reply)
        self._stream.feed(_KEYBOARD_PROTOCOL.sub(b"", data))
        return arrived
