"""What the events of reports.py mean."""

import uuid
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from aicode.engines.agents import conversations, resets
from aicode.engines.agents.aider.launch import launch
from aicode.engines.agents.backend import REPLY_LIMIT, Launch, Retry, Signal
from aicode.engines.agents.fields import Fields
from aicode.engines.agents.interface import Agent, Conversation, Failure, Notice, Reply, Request, ToolResult, Usage
from aicode.engines.agents.json_cli import JsonCli

_WORTH_SHOWING = (
    "The LLM did not conform",
    "Only ",
    "Skipping edits",
    "Unable to ",
    "Empty response",
    "Your estimated",
)


class Aider(JsonCli):
    """A conversation is a history file, and its id that file's path."""

    unknown_conversation = ()

    def __init__(self, agent: Agent, request: Request) -> None:
        super().__init__(agent, request)
        self._history = Path(request.conversation or (request.memory or request.scratch) / f"aider-{uuid.uuid4()}.md")
        self._outcome: Reply | Failure = Failure("crashed", "It ended without calling its model.")
        self._turns = self._calls = 0

    def launch(self) -> Launch | Failure:
        if self.request.conversation and not self._history.is_file():
            return conversations.lost(self.request)
        return launch(self.agent, self.request, self._history)

    def parse(self, event: Fields) -> Iterator[Signal]:
        match event["type"].text:
            case "turn":
                self._turns += 1
                if self._turns == 1 and self.request.memory:
                    yield Conversation(str(self._history))
                self.begin_message()
            case "text":
                yield from self.say(event["text"].text)
            case "answered":
                self._outcome = Reply("")
                yield Usage(event["sent"].integer, event["received"].integer, event["cost"].number or None)
            case "message" if isinstance(self._outcome, Reply):
                if not str(self.message):  # its model does not stream
                    yield from self.say(event["text"].text)
                self._outcome = Reply(event["text"].text.strip()[-REPLY_LIMIT:])
            case "error":
                # The wording comes first, since a missing key is given the status 500.
                if (failure := self.failure(event["message"].text)).kind == "crashed":
                    failure = self.failure(event["message"].text, event["status"].integer)
                wait = resets.retry_after(event["retry_after"].text)
                self._outcome = failure = replace(failure, resets_at=wait or failure.resets_at)
                if event["retries"] or failure.kind == "no_login":
                    yield Retry(failure)
            case "tool":
                self._calls += 1
                yield self.call(Fields(str(self._calls)), event["tool"].text, event["input"])
            case "result":
                yield ToolResult(str(self._calls), bool(event["ok"]), event["output"].text)
                if event["refused"]:
                    yield from self.refused(Fields(str(self._calls)))
            case "notice":
                yield Notice(event["text"].text)
            case "end":
                yield self._outcome

    def parse_aside(self, line: str) -> Iterator[Signal]:
        if line.startswith(_WORTH_SHOWING):
            yield Notice(line)
