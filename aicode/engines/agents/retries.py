"""The line on stderr by which Gemini CLI, and aicode's plugin in OpenCode, tell of a failed call."""

import re

from aicode.engines.agents import failures
from aicode.engines.agents.backend import Retry

_ATTEMPT = re.compile(r"Attempt \d+ failed(?:, next in (?P<delay>\d{1,9})s)?")


def status_in(line: str) -> int:
    return int(status[1]) if (status := re.search(r"status:? (\d{3})", line)) else 0


def announced(backend: str, line: str) -> Retry | None:
    if not (attempt := _ATTEMPT.match(line)):
        return None
    error = line.replace(" Retrying with backoff...", "")
    kind = failures.classify(error, status_in(line))
    return Retry(failures.explain(backend, error, kind), int(attempt["delay"] or 0))
