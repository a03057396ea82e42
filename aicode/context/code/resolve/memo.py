"""Remembers answers, and what each one read, so that a change re-resolves only the files that it can affect.

An answer that was cut short, by a cycle or by depth, depends on the order of the questions. It is kept only while one
file is resolved, where that order is fixed. This is what makes an incremental scan equal to a clean one.
"""

import sys
from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any, TypeVar, cast
from zlib import crc32

_DEEPEST = 24
_MOST_FRAMES = 6_000  # for the deepest expression at every depth, with both memories
_CUT_SHORT = 1_000

_Answer = tuple[tuple[Any, ...], tuple[int, ...], int]  # the result, the facts read, the depth needed
_Answers = dict[Any, _Answer]
_Method = TypeVar("_Method", bound=Callable[..., tuple[Any, ...]])


def fact_key(*parts: str) -> int:
    """Stands for one fact. Two facts with the same key only cause needless work."""
    return crc32("\0".join(parts).encode())


class Memo:
    def __init__(self) -> None:
        sys.setrecursionlimit(max(sys.getrecursionlimit(), _MOST_FRAMES))
        self.reads: set[int] = set()
        self.height = 0
        self.settled: _Answers = {}
        self.provisional: _Answers = {}
        self.asking: list[object] = []
        self.is_aside = False
        self._other: tuple[_Answers, _Answers, list[object]] = ({}, {}, [])

    @contextmanager
    def aside(self) -> Iterator[None]:
        """Ask with a second memory. Following calls backwards would otherwise tie all answers into one cycle."""
        self._swap()
        yield
        self._swap()

    def _swap(self) -> None:
        mine = self.settled, self.provisional, self.asking
        self.settled, self.provisional, self.asking = self._other
        self._other, self.is_aside = mine, not self.is_aside

    def forget_about(self, subjects: Container[object], newest: int) -> None:
        """Among that many of the newest answers. It only saves memory."""
        for question in list(islice(reversed(self.settled), newest)):
            if question[1][0] in subjects:
                del self.settled[question]

    def start_file(self) -> None:
        self.provisional.clear()
        self._other[1].clear()
        self.reads = set()


def remembered(method: _Method) -> _Method:
    def ask(memo: Memo, *arguments: object) -> tuple[Any, ...]:
        question, asking = (method, arguments), memo.asking
        depth = len(asking)
        answer = memo.settled.get(question)
        if answer is None or depth + answer[2] > _DEEPEST:
            if depth >= _DEEPEST or question in asking:
                if question != asking[-1]:  # `x = x.next()` reads the same from wherever it is asked
                    memo.height = _CUT_SHORT
                return ()
            answer = memo.provisional.get((question, depth))
            if answer is None:
                outer = memo.reads, memo.height
                memo.reads, memo.height = set(), 0
                asking.append(question)
                answer = method(memo, *arguments), tuple(memo.reads), memo.height + 1
                asking.pop()
                memo.reads, memo.height = outer
                if answer[2] < _CUT_SHORT:
                    memo.settled[question] = answer
                else:
                    memo.provisional[question, depth] = answer
        memo.reads.update(answer[1])
        if answer[2] > memo.height:
            memo.height = answer[2]
        return answer[0]

    return cast(_Method, ask)
