"""What a run's checks showed on each of its trees, read back from the journal."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import dropwhile, takewhile

from aicode.engines.checks.model import Result
from aicode.engines.runs.bench import Reading
from aicode.engines.runs.journal import Journal
from aicode.engines.runs.state import Step
from aicode.engines.workspace.store import Store

_COMPLAINT = re.compile(r"(?:error|exception)\b|\b(?:assert|panic|expected)", re.IGNORECASE)
_NOISE = re.compile(r"\s*|E\s*(?:\+ +(?:where|and) .*)?|\[…\]|The command exited with code \d+\.")


async def results_by_tree(journal: Journal, store: Store, steps: Sequence[Step]) -> dict[str, list[Result]]:
    found: dict[str, list[Result]] = defaultdict(list)
    for step in steps:
        if step.kind == "check" and step.status == "done":
            reading = await journal.result(step, Reading)
            found[store.tree(reading.commit)].append(reading.result)
    return found


def passes(results: list[Result], check: str, test: str) -> bool:
    """By the last word on it. A test that was deleted or skipped does not pass."""
    for result in reversed([result for result in results if result.name == check]):
        if test in (result.tests or {}):
            return test in result.having("passed")
        if "::" not in test and (result.whole or result.outcome == "passed"):  # the check, or a file that did not load
            return result.outcome == "passed"
    return False


def complaints(test: str, telling: str) -> str:
    """From the test's own part of the output. In whole lines, so that no secret is cut in two before it is masked."""
    lines = [line for line in telling.split("\n") if not _NOISE.fullmatch(line)]
    name = re.compile(rf"(?<!\w){re.escape(re.split('::| › ', test)[-1])}(?!\w)")
    start = next((number for number, line in enumerate(lines) if test and name.search(line)), 0)
    own = lines[start:]
    marked = takewhile(_is_marked, dropwhile(lambda line: not _is_marked(line), own))
    chosen = [line[1:] for line in marked] or list(filter(_COMPLAINT.search, own))
    return "\n".join(dict.fromkeys(line.strip() for line in chosen[:3] or lines[-3:]))


def _is_marked(line: str) -> bool:
    return line.startswith("E  ")  # as pytest marks an error
