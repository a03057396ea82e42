"""Worker processes, each holding one object whose methods are called on batches of items.

Workers are fresh interpreters on pipes. `multiprocessing` would fork beside running threads, or else need a real
stderr, which a Textual app lacks, and put the project's own folder on the import path.
"""

import gc
import os
import pickle
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from itertools import islice
from typing import Any, Self

from aicode.errors import AicodeError

_BATCH = 16
_MOST_WORKERS = 8
_DEATH = (EOFError, BrokenPipeError, pickle.UnpicklingError)
_PIPE_BYTES = 1 << 19  # holds the results of a batch, so that writing them does not wait

_Batches = deque[tuple[Sequence[Any], Future[list[Any]]]]


class Pool:
    def __init__(self, size: int | None) -> None:
        self.size = size or min(os.cpu_count() or 1, _MOST_WORKERS)
        self._workers: list[_Worker] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for worker in self._workers:
            worker.close()

    def hold(self, make: Callable[..., object], *arguments: object) -> None:
        """Have each worker replace its object."""
        self._workers = self._workers or [_Worker() for _ in range(self.size)]
        message = pickle.dumps((make, arguments))
        for worker in self._workers:
            worker.thread.submit(worker.hold, message)

    def tell(self, method: str, item: object) -> None:
        for call in [worker.thread.submit(worker.call, method, [item], None) for worker in self._workers]:
            call.result()

    def map(
        self, method: str, items: Sequence[Any], if_fatal: Callable[[Any], Any] | None = None, *, pinned: bool = True
    ) -> Iterator[Any]:
        """The results, in order. `if_fatal` stands in for an item that brings its worker down.

        A pinned item at the same position always goes to the same worker, which may have use for what it saw before.
        Others go to whichever is free.
        """
        batches: _Batches = deque((items[at : at + _BATCH], Future()) for at in range(0, len(items), _BATCH))
        shared = None if pinned else batches.copy()
        for number, worker in enumerate(self._workers):
            queue = deque(islice(batches, number, None, self.size)) if shared is None else shared
            worker.thread.submit(worker.drain, queue, method, if_fatal)
        while batches:
            yield from batches.popleft()[1].result()


class _Worker:
    def __init__(self) -> None:
        self.thread = ThreadPoolExecutor(1)
        self._process: subprocess.Popen[bytes] | None = None
        self._making = b""
        self._is_made = self._is_closed = False

    def hold(self, making: bytes) -> None:
        self._making, self._is_made = making, False

    def drain(self, queue: _Batches, method: str, if_fatal: Callable[[Any], Any] | None) -> None:
        with suppress(IndexError):  # the queue is empty
            while not self._is_closed:
                items, results = queue.popleft()
                try:
                    results.set_result(self.call(method, items, if_fatal))
                except Exception as error:
                    results.set_exception(error)

    def call(self, method: str, items: Sequence[Any], if_fatal: Callable[[Any], Any] | None) -> list[Any]:
        try:
            if not self._is_made:
                self._make()
            return self._exchange(pickle.dumps((method, items)))
        except _DEATH:
            had_started = self._is_made
            self._end()
            if not if_fatal or not had_started or self._is_closed:
                raise AicodeError("A worker of the scan ended early. Try `aicode graph scan --workers 1`.") from None
            if len(items) == 1:
                return [if_fatal(items[0])]
            return [result for item in items for result in self.call(method, [item], if_fatal)]

    def _make(self) -> None:
        """A worker that died while it was starting or idle is started once more."""
        try:
            self._exchange(self._making)
        except _DEATH:
            if self._is_closed:
                raise
            self._end()
            self._exchange(self._making)
        self._is_made = True

    def _exchange(self, message: bytes) -> list[Any]:
        command, pipe = [sys.executable, "-P", "-m", __name__], subprocess.PIPE
        self._process = self._process or subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, pipesize=_PIPE_BYTES
        )
        assert self._process.stdin and self._process.stdout
        self._process.stdin.write(message)
        self._process.stdin.flush()
        results: list[Any] = pickle.load(self._process.stdout)
        return results

    def close(self) -> None:
        self._is_closed = True
        self.thread.shutdown(cancel_futures=True)
        self._end()

    def _end(self) -> None:
        if self._process:
            with suppress(BrokenPipeError), self._process:
                self._process.kill()
        self._process, self._is_made = None, False


def _serve() -> None:
    """Ends with its input, so a killed scan leaves no worker behind."""
    gc.disable()
    held = None
    with suppress(EOFError):
        while True:
            action, items = pickle.load(sys.stdin.buffer)
            if callable(action):
                held, results = action(*items), []
            else:
                results = list(map(getattr(held, action), items))
            sys.stdout.buffer.write(pickle.dumps(results))
            sys.stdout.buffer.flush()


if __name__ == "__main__":
    _serve()
