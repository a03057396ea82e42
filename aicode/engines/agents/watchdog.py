"""Decides how a step ended, and when to stop waiting for it."""

import time

from aicode.engines.agents.backend import Progress, Retry, Signal
from aicode.engines.agents.interface import Agent, Failure, Reply, Request, Text, ToolCall, ToolResult

# After its result a CLI saves the conversation, and after an error it reports what it used.
SECONDS_AFTER_REPLY = 3.0
SECONDS_AFTER_FAILURE = 0.5


class Watchdog:
    def __init__(self, agent: Agent, request: Request) -> None:
        self._agent, self._request = agent, request
        self._started = self._heard = time.monotonic()
        self._tools: set[str] = set()
        self._retrying_since: float | None = None
        self._grace_ends = 0.0
        self.outcome: Reply | Failure | None = None

    def heard(self) -> None:
        self._heard = time.monotonic()

    def see(self, signal: Signal) -> None:
        if isinstance(signal, Text | ToolCall | ToolResult | Progress):
            self._retrying_since = None
        match signal:
            case ToolCall():
                self._tools.add(signal.id)
            case ToolResult():
                self._tools.discard(signal.id)
            case Retry():
                self._retried(signal)
            case Reply() | Failure():
                self._conclude(signal)

    def seconds_left(self) -> float:
        if self.outcome:
            deadline = self._grace_ends
        else:
            deadline = self._started + self._agent.timeout
            if not self._tools:
                deadline = min(deadline, self._heard + self._request.idle_timeout)
        return deadline - time.monotonic()

    def expired(self) -> Failure:
        if time.monotonic() >= self._started + self._agent.timeout:
            limit = self._agent.timeout
            return Failure("timeout", f"Still working after {limit:g}s. To allow longer, raise the agent's `timeout`.")
        limit = self._request.idle_timeout
        return Failure("silent", f"No output for {limit:g}s. To wait longer, raise `settings.idle_timeout`.")

    def _retried(self, retry: Retry) -> None:
        # Judged only when another attempt fails: after one that worked, a model may think for minutes unseen.
        now = time.monotonic()
        self._retrying_since = self._retrying_since or now
        hopeless = retry.failure.kind == "no_login" or retry.failure.resets_at is not None
        if hopeless or now + retry.delay - self._retrying_since >= self._request.retry_timeout:
            unexplained = retry.failure.kind == "crashed"
            self._conclude(Failure("transient", retry.failure.message) if unexplained else retry.failure)

    def _conclude(self, outcome: Reply | Failure) -> None:
        if self.outcome is None:
            self.outcome = outcome
            grace = SECONDS_AFTER_REPLY if isinstance(outcome, Reply) else SECONDS_AFTER_FAILURE
            self._grace_ends = time.monotonic() + grace
