"""Tells what a server's error means, and what the user can do about it."""

import re
from collections.abc import Mapping

from aicode.engines.agents.failures import classify, is_usage_limit
from aicode.engines.agents.interface import Failure, FailureKind
from aicode.engines.agents.resets import reset_time, retry_after
from aicode.errors import AicodeError
from aicode.text import one_line

_TOO_LARGE = re.compile(
    r"context.(?:length|size|window)|prompt is too long|request.too.large|exceeds the maximum number of tokens"
    r"|reduce the length",
    re.I,
)
_NO_SCHEMAS = re.compile(r"response.(?:format|mime)|json.(?:schema|mode)|output.(?:config|format)|structured out", re.I)
_NO_TOOLS = re.compile(r"support\w* (?:tool|function)|tool.{0,30}(?:not supported|requires --)", re.I)
_NO_CREDIT = re.compile(r"insufficient.(?:quota|balance|credits)|credit balance", re.I)


class Trouble(AicodeError):
    """A failure on its way out. One that is `lasting` is not tried again."""

    status = 0
    """Of the server's answer, if there was one."""

    def __init__(
        self, kind: FailureKind, problem: str, fix: str = "", *, resets_at: float | None = None, lasting: bool = False
    ) -> None:
        self.problem, self.fix = one_line(problem, 400).rstrip("."), fix
        self.failure = Failure(kind, f"{self.problem}. {fix}".strip(), resets_at)
        self.may_pass = kind in ("transient", "limit") and not lasting
        super().__init__(self.failure.message)


class TooLarge(Trouble):
    def __init__(self, problem: str) -> None:
        fix = "Give the agent a larger `context_size` or a larger model, or split the task."
        super().__init__("crashed", f"The prompt is too large: {problem}", fix)


class SchemaRefused(Trouble):
    """The server or the model cannot hold a reply to a schema."""


class NotFound(Trouble):
    """The server has no such model, or no such path."""


def from_error(status: int, error: str, code: str, headers: Mapping[str, str], key_variable: str | None) -> Trouble:
    """`status` is 0 for an error in the middle of a stream."""
    problem, words = f"HTTP {status}: {error}" if status else error, f"{code} {error}"
    kind = classify(words, status)
    if 300 <= status < 400:
        return Trouble("crashed", f"HTTP {status}: a redirect, which is not followed", "Check the agent's `endpoint`.")
    if status == 402 or _NO_CREDIT.search(words):
        return Trouble("limit", problem, "Add credit to the account.", lasting=True)
    if status == 413 or (status != 429 and _TOO_LARGE.search(words)):
        return TooLarge(error)
    if kind == "no_login" or status == 403:
        fix = f"Check the key in {key_variable}." if key_variable else "Set `api_key_env`, or sign in at the server."
        return Trouble("no_login", problem, fix)
    if kind == "limit":
        resets_at = retry_after(headers.get("retry-after", "")) or reset_time(error)
        return Trouble("limit", problem, resets_at=resets_at, lasting=is_usage_limit(error) and not resets_at)
    if _NO_TOOLS.search(words):
        return Trouble("crashed", problem, "Set `tools: false` for this agent.")
    if _NO_SCHEMAS.search(words):
        return SchemaRefused("crashed", problem)
    if status == 404:
        return NotFound("crashed", problem, "Check the agent's `endpoint` and `model`.")
    if "more system memory" in error:
        return Trouble("crashed", problem, "Choose a smaller model or `context_size`.")
    # Groq reports a garbled tool call as a bad request, and another try usually works.
    return Trouble("transient" if not status or status == 408 or code == "tool_use_failed" else kind, problem)
