"""The part of a check's output that explains its failure, and whether two failures are the same."""

import hashlib
import re
from collections import deque
from pathlib import Path

from aicode.engines.checks.model import Result

_EXCERPTS, _SUMMARY, _WIDTH = 4000, 1500, 400  # characters
_BEFORE, _AFTER = 6, 10  # lines
_TROUBLE = re.compile(
    r"E  |Traceback \(|\s*(--- )?(FAIL|ERROR|not ok|[●✖×] )|\s*(fatal |npm )?error\b|panic: |thread .* panicked"
    r"|\s*[\w.]*(Error|Exception)\b|\S+[:(]\d+[:,\d)]*:? (fatal )?error|\s*\S+\.go:\d+:|_{3,} .* _{3,}$"
)
_PROGRESS = re.compile(
    r"\s*(PASS\b|ok\b|--- (PASS|SKIP)|=== [A-Z]|[✓✔] |(Compiling|Finished|Running) )"
    r"|.*( \.\.\. ok| PASSED.*|\[ *\d+%\])$|[.sxFE]+$|Test results written to: "
)
# Quoted source, stack frames and totals: they move with every edit.
_INCIDENTAL = re.compile(
    r"\s*(>?\s*\d*\s*\||at |❯ |(=+ )?\d+ (failed|passed)|Ran \d|[#ℹ] \w+ [\d.]+$|running \d|test result:|collected \d)"
    r"|\s*(Tests?|Test (Suites|Files)|Start at|Duration|Time)\b:? |[\s^~]*$"
)
_VARYING = re.compile(
    r"""(?<![\w.'"])(\d+(\.\d+)? ?(ns|µs|ms|s|sec|seconds)\b|\d\d:\d\d:\d\d[.,\d]*)"""  # times, unless quoted as values
    r"|duration_ms:? [\d.]+|\b0x[0-9a-f]{6,}|\b[0-9a-f]{16,}\b"
    r"""|(/private)?/(tmp|var/folders|var/tmp)/[^\s'":]*"""
    r"|\b(pid|process|goroutine|line)[ =:]+\d+|\(\d+\)(?= panicked)"
    r"|(?<=[a-z])(:\d+)+|(?<=\w)\(\d+,\d+\)",  # places in a file
    re.IGNORECASE,
)
_PYTHON_FRAME = re.compile(r'^ *File ".*", line \d+.*\n(?:    .*\n)*', re.MULTILINE)


class Digest:
    """Keeps the first signs of trouble with the lines around them, and the end, of output of any length."""

    def __init__(self, root: Path, scratch: Path) -> None:
        self._root, self._scratch = str(root), f"{scratch}/"
        self._count = self._size = self._until = 0
        self._kept: dict[int, str] = {}
        self._recent: deque[tuple[int, str]] = deque(maxlen=200)

    def feed(self, text: str) -> None:
        """Take whole lines of plain text."""
        for line in text.replace(f"{self._root}/", "").replace(self._root, ".").splitlines():
            if self._scratch in line:  # about our own report
                continue
            line = line.rstrip() if len(line) <= _WIDTH else line[:_WIDTH] + "…"
            if not line or _PROGRESS.match(line):
                continue
            self._count += 1
            self._recent.append((self._count, line))
            if self._size >= _EXCERPTS:
                continue
            if _TROUBLE.match(line):
                self._until = self._count + _AFTER
                self._keep(list(self._recent)[-_BEFORE - 1 :])
            elif self._count <= self._until:
                self._keep([(self._count, line)])

    def text(self) -> str:
        lines, room = dict(self._kept), _SUMMARY + max(_EXCERPTS - self._size, 0)
        for number, line in reversed(self._recent):
            if number not in lines and (room := room - len(line) - 1) < 0:
                break
            lines[number] = line
        return "\n".join(
            line if number == 1 or number - 1 in lines else f"[…]\n{line}" for number, line in sorted(lines.items())
        )

    def _keep(self, lines: list[tuple[int, str]]) -> None:
        for number, line in reversed(lines):
            if number not in self._kept and self._size < _EXCERPTS:
                self._kept[number] = line
                self._size += len(line) + 1


def signature(result: Result) -> str:
    """Equal for two results in which the same tests fail with the same messages."""
    lines = _PYTHON_FRAME.sub("", result.telling).splitlines()
    pytest_messages = [line for line in lines if line.startswith("E  ")]
    messages = {_VARYING.sub("#", line).strip() for line in pytest_messages or lines if not _INCIDENTAL.match(line)}
    # Sorted, since tests that run in parallel finish in any order.
    return hashlib.sha256(
        ascii([result.outcome, sorted(result.having("failed")), sorted(messages)]).encode()
    ).hexdigest()
