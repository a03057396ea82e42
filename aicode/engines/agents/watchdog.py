"""Decides how a step ended, and when to stop waiting for it."""

import time

from aicode.engines.agents.backend import Asking, Progress, Retry, Signal
from aicode.engines.agents.failures import is_usage_limit
from aicode.engines.agents.interface import Agent, Failure, Reply, Request, Text, ToolCall, ToolResult

# After its result a CLI saves the conversation, and after an error it reports what it used.
SECONDS_AFTER_REPLY = 3.0
SECONDS_AFTER_FAILURE = 0.5
_LONGEST_FIRST_BACKOFF = 8.0


class Watchdog:
    def __init__(self, agent: Agent, request: Request) -> None:
        self._agent, self._request = agent, request
        self._started = self._heard = time.monotonic()
        self._tools: set[str] = set()
        self._failed_at: tuple[float, float] | None = None
        """The first and the last of the failed calls since there was progress."""
        self._backed_off = self._asked_at = 0.0
        self._questions = 0
        self._grace_ends = 0.0
        self.outcome: Reply | Failure | None = None

    def heard(self) -> None:
        self._heard = time.monotonic()

    def see(self, signal: Signal) -> None:
        if isinstance(signal, Text | ToolCall | ToolResult | Progress):
            self._failed_at, self._backed_off = None, 0
        match signal:
            case ToolCall():
                self._tools.add(signal.id)
            case ToolResult():
                self._tools.discard(signal.id)
            case Retry():
                self._retried(signal)
            case Asking():
                self._asked(signal)
            case Reply() | Failure():
                self._conclude(signal)

    def seconds_left(self) -> float:
        if self.outcome:
            deadline = self._grace_ends
        elif self._questions:
            return self._agent.timeout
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
        now, failure = time.monotonic(), retry.failure
        first, last = self._failed_at or (now, now)
        self._failed_at = first, now
        if retry.delay > _LONGEST_FIRST_BACKOFF + 2 * self._backed_off:  # so its server asked for it
            kind = "limit" if failure.kind == "crashed" else failure.kind
            failure = Failure(kind, failure.message, failure.resets_at or time.time() + retry.delay)
        self._backed_off += retry.delay
        # A CLI that does not say how long it will wait doubles its last wait.
        delay = max(retry.delay or 2 * (now - last), (failure.resets_at or 0) - time.time())
        hopeless = failure.kind == "no_login" or (failure.kind == "limit" and is_usage_limit(failure.message))
        if hopeless or now + delay - first >= self._request.retry_timeout:
            self._conclude(Failure("transient", failure.message) if failure.kind == "crashed" else failure)

    def _asked(self, asking: Asking) -> None:
        if self._questions:  # the user's time is not the agent's
            self._started += time.monotonic() - self._asked_at
        self._questions += 1 if asking.open else -1
        self._asked_at = self._heard = time.monotonic()

    def _conclude(self, outcome: Reply | Failure) -> None:
        if self.outcome is None:
            self.outcome = outcome
            grace = SECONDS_AFTER_REPLY if isinstance(outcome, Reply) else SECONDS_AFTER_FAILURE
            self._grace_ends = time.monotonic() + grace
