"""What OpenCode's output means, with the events that plugin.js adds to it."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from aicode.engines.agents import conversations, failures, resets, retries
from aicode.engines.agents.backend import Launch, Progress, Signal
from aicode.engines.agents.fields import Fields
from aicode.engines.agents.interface import Agent, Failure, Notice, Reply, Request, ToolResult, Usage
from aicode.engines.agents.json_cli import JsonCli
from aicode.engines.agents.opencode.launch import launch

_REFUSALS = ("This command is not allowed here", "The user has specified a rule", "The user rejected permission")
_NO_PROVIDER = re.compile(r"ProviderModelNotFoundError|NoProvidersError|ProviderAuthError")


class OpenCode(JsonCli):
    unknown_conversation = ("Session not found",)

    def __init__(self, agent: Agent, request: Request) -> None:
        super().__init__(agent, request)
        self._session = self._logged = ""
        self._begun: set[str] = set()
        self._ended: set[str] = set()
        """The parts already told of. What the plugin reports, OpenCode repeats when it ends."""
        self._finished = False

    def launch(self) -> Launch | Failure:
        if conversations.began_elsewhere(self.request):
            return conversations.lost(self.request)
        return launch(self.agent, self.request)

    def parse(self, event: Fields) -> Iterator[Signal]:
        session, part = event["sessionID"].text, event["part"]
        if session and not self._session:
            self._session = session
            yield conversations.tied(session, self.request.cwd)
        is_new = part["id"].text not in self._begun
        match event["type"].text if session == self._session else "subagent":
            case "delta" if not part:
                yield Progress()
            case "delta" | "text" as kind if is_new or kind == "delta":
                if is_new:
                    self.begin_message()
                yield from self.say(part["text"].text)
            case "tool_start" | "tool_use" as kind:
                if is_new:
                    yield self.call(part["callID"], part["tool"].text, part["state"]["input"])
                if kind == "tool_use" and part["id"].text not in self._ended:
                    self._ended.add(part["id"].text)
                    yield from self._result(part)
            case "step_finish":
                self._finished = part["reason"].text != "tool-calls"
                yield _usage(part)
            case "error":
                yield self._error(event["error"])
        self._begun.add(part["id"].text)

    def parse_aside(self, line: str) -> Iterator[Signal]:
        if retry := retries.announced("opencode", line):
            yield retry
        elif logged := re.search(r' level=ERROR .*?message=failed .*?error="([^"]+)', line):
            self._logged = logged[1]

    def exited(self, code: int) -> Reply | Failure:
        # No event ends a turn: a step that stops may yet be followed by another.
        return Reply(str(self.message)) if code == 0 and self._finished else super().exited(code)

    def _result(self, part: Fields) -> Iterator[Signal]:
        state = part["state"]
        ok = state["status"].text == "completed" and part["tool"].text != "invalid"
        yield ToolResult(part["callID"].text, ok, state["output"].text or state["error"].text)
        if state["error"].text.startswith(_REFUSALS):
            yield from self.refused(part["callID"])

    def _error(self, error: Fields) -> Failure | Notice:
        name, data = error["name"].text, error["data"]
        message = (self._logged if data["ref"] else "") or data["message"].text or name  # a ref points into its log
        if name == "ContextOverflowError":  # it compacts the conversation and goes on
            return Notice(message)
        if _NO_PROVIDER.search(f"{name} {message}"):
            return failures.explain("opencode", f"The model is unknown, or has no login: {message}", "no_login")
        failure = self.failure(message, data["statusCode"].integer)
        wait = resets.retry_after(data["responseHeaders"]["retry-after"].text)
        return replace(failure, resets_at=wait) if wait and failure.kind == "limit" else failure


def _usage(step: Fields) -> Usage:
    tokens = step["tokens"]
    sent = tokens["input"].integer + tokens["cache"]["read"].integer + tokens["cache"]["write"].integer
    return Usage(sent, tokens["output"].integer + tokens["reasoning"].integer, step["cost"].number or None)
