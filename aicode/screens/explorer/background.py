"""Scans and slow queries, in threads that have all ended before the graph is closed."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from aicode.context.code.graph import CodeGraph

T = TypeVar("T")
_REPORT_SECONDS = 0.2


class _Closing(Exception):
    pass


class Background:
    def __init__(self, graph: CodeGraph) -> None:
        self._graph, self._threads = graph, ThreadPoolExecutor(4)
        self._is_closing, self._one_scan = False, asyncio.Lock()
        self._progress = ""

    def ask(self, question: Callable[[], T]) -> asyncio.Future[T]:
        return asyncio.get_running_loop().run_in_executor(self._threads, question)

    async def scan(self, report: Callable[[str], None]) -> None:
        """One that ends at once reports nothing."""
        async with self._one_scan:
            self._progress = "Looking for changes"
            scan = self.ask(lambda: self._graph.refresh(self._note))
            try:
                while not (await asyncio.wait([scan], timeout=_REPORT_SECONDS))[0]:
                    report(self._progress)
                scan.result()
            finally:
                scan.cancel()

    def _note(self, stage: str, done: int, total: int) -> None:
        if self._is_closing:
            raise _Closing
        self._progress = f"{stage} {done:,} of {total:,} files" if total else stage

    async def close(self) -> None:
        self._is_closing = True
        await asyncio.to_thread(self._threads.shutdown, cancel_futures=True)
        self._graph.close()
