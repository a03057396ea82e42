"""How test ids are put together and taken apart."""

import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from aicode.engines.checks.model import TestOutcome

Tests = dict[str, TestOutcome]
Case = tuple[str, TestOutcome]

JAVASCRIPT = re.compile(r"\.[cm]?[jt]sx?$")
NESTING = " › "
# Failures that belong to no test. Their brackets set them apart from files.
COVERAGE = "(coverage threshold)"
UNHANDLED = "(unhandled errors)"


def merged(cases: Iterable[Case]) -> Tests:
    """For runners whose ids are unique: a test that is reported twice has failed if either report says so."""
    tests: Tests = {}
    for test, outcome in cases:
        if outcome == "failed" or tests.get(test, "skipped") == "skipped":
            tests[test] = outcome
    return tests


def numbered(cases: Iterable[Case]) -> Tests:
    """For runners where two tests may share a name: the second is `NAME ##2`."""
    seen: Counter[str] = Counter()
    distinct = []
    for test, outcome in cases:
        seen[test] += 1
        distinct.append((test if seen[test] == 1 or "::" not in test else f"{test} ##{seen[test]}", outcome))
    return merged(distinct)


def portable(tests: Tests, root: Path) -> Tests:
    """Names that are made from parameters can hold the workspace's path, or an object's address."""
    return numbered((re.sub(r" at 0x[0-9a-f]+", "", test.replace(f"{root}/", "")), tests[test]) for test in tests)


def title(test_id: str) -> str:
    """The test's name as its source has it, with no class, suite or parameters. For a whole file, the file's name."""
    file, _, name = re.sub(r" ##\d+$", "", test_id).partition("::")
    if not name:
        return Path(file).name
    if JAVASCRIPT.search(file):
        return name.rpartition(NESTING)[2]
    return re.split(r"[\[/(]", name)[0].rpartition("::")[2].strip() or name
