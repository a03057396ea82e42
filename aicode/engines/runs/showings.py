"""What a run's checks showed on each of its trees, read back from the journal."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import dropwhile, takewhile

from aicode.engines.checks.model import Check, Result
from aicode.engines.runs.bench import Reading
from aicode.engines.runs.journal import Journal
from aicode.engines.runs.state import Step
from aicode.engines.workspace.store import Store

_COMPLAINT = re.compile(r"(?:error|exception)\b|\b(?:assert|panic|expected)", re.IGNORECASE)
_NOISE = re.compile(r"\s*|E\s*(?:\+ +(?:where|and) .*)?|\[…\]|The command exited with code \d+\.")


async def results_by_tree(
    journal: Journal, store: Store, steps: Sequence[Step], checks: Sequence[Check]
) -> dict[str, list[Result]]:
    """A check's step knows only where its line stood, which is not always the tree that it ran on."""
    names = {check.name for check in checks}
    found: dict[str, list[Result]] = defaultdict(list)
    midway: dict[tuple[str, str], Result] = {}
    for step in steps:
        # One with another label ran on another tree, such as the one before the change.
        if step.kind == "check" and step.status == "done" and step.name.removesuffix(" (retry)") in names:
            result, tree = (await journal.result(step, Reading)).result, store.tree(step.before)
            if edit := next((edit for edit in steps if _is_during(step, edit)), None):
                midway[store.tree(edit.after), result.name] = result  # the agent itself asked for it
            elif step.name not in names or not any(each.whole for each in found[tree] if each.name == result.name):
                found[tree].append(result)  # a second whole one is the trial of a branch
    for (tree, name), result in midway.items():
        if all(each.name != name for each in found[tree]):  # so the agent's last was on the tree that it left
            found[tree].append(result)
    return found


def _is_during(check: Step, edit: Step) -> bool:
    return edit.edits and edit.lane == check.lane and edit.id < check.id and check.started < (edit.ended or 0)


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
