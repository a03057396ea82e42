"""What Gemini CLI's output means."""

import re
from collections.abc import Iterator

from aicode.engines.agents import retries
from aicode.engines.agents.backend import Launch, Signal
from aicode.engines.agents.fields import Fields
from aicode.engines.agents.gemini.launch import launch
from aicode.engines.agents.interface import Conversation, Failure, Notice, Reply, ToolResult, Usage
from aicode.engines.agents.json_cli import JsonCli


class Gemini(JsonCli):
    unknown_conversation = ("Error resuming session",)
    _status = 0
    """Of the last failed call. Only the stack trace gives it, a line before the result."""
    _last_error = ""

    def launch(self) -> Launch:
        return launch(self.agent, self.request)

    def parse(self, event: Fields) -> Iterator[Signal]:
        match event["type"].text:
            case "init" if event["session_id"].text:
                yield Conversation(event["session_id"].text)
            case "message" if event["role"].text == "assistant":
                self._status = 0
                yield from self.say(event["content"].text)
            case "tool_use":
                self._status = 0
                self.begin_message()
                yield self.call(event["tool_id"], event["tool_name"].text, event["parameters"])
            case "tool_result":
                output = event["output"].text or event["error"]["message"].text
                yield ToolResult(event["tool_id"].text, event["status"].text == "success", output)
                if event["error"]["type"].text in ("policy_violation", "tool_not_registered"):
                    yield from self.refused(event["tool_id"])
            case "error":
                self._last_error = event["message"].text
                yield Notice(self._last_error)
            case "result":
                yield from self._result(event)

    def parse_aside(self, line: str) -> Iterator[Signal]:
        if status := re.fullmatch(r"\s*status: (\d{3}),?", line):
            self._status = int(status[1])
        elif retry := retries.announced("gemini", line):
            self._status = retries.status_in(line)
            yield retry

    def _result(self, result: Fields) -> Iterator[Signal]:
        usage = Usage(result["stats"]["input_tokens"].integer, result["stats"]["output_tokens"].integer)
        if usage != Usage():
            yield usage
        if result["status"].text != "success":
            yield self.failure(result["error"]["message"].text or self._last_error, self._status)
        elif usage == Usage() and not str(self.message):
            yield Failure("crashed", "It ended without calling its model. The prompt may not fit the model's context.")
        else:
            yield Reply(str(self.message))
