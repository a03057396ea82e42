"""What Copilot CLI's output means."""

import re
import time
import uuid
from collections.abc import Iterator

from msgspec.structs import replace

from aicode.engines.agents.backend import Launch, Progress, Retry, Signal, since
from aicode.engines.agents.copilot.launch import LOG_FOLDER, USAGE_FILE, launch
from aicode.engines.agents.fields import Fields, json_in, text_in
from aicode.engines.agents.interface import Agent, Conversation, Failure, Notice, Reply, Request, ToolResult, Usage
from aicode.engines.agents.json_cli import JsonCli

_STATUSES = {"authentication": 401, "rate_limit": 429, "quota": 429}


class Copilot(JsonCli):
    unknown_conversation = ("No session, task, or name matched",)

    def __init__(self, agent: Agent, request: Request) -> None:
        super().__init__(agent, request)
        self._session = request.conversation or str(uuid.uuid4())  # left to itself, it names it in its last line
        self._streamed = self._announced = False
        self._error: Failure | None = None

    def launch(self) -> Launch:
        return launch(self.agent, self.request, self._session)

    def parse(self, event: Fields) -> Iterator[Signal]:
        data = event["data"]
        from_subagent = bool(event["agentId"] or data["parentToolCallId"])
        match event["type"].text:
            case "user.message" if not self._announced:
                self._announced = True
                yield Conversation(self._session)
            case "assistant.message_delta" | "assistant.message" as kind if not from_subagent:
                yield from self._speak(data, whole=kind == "assistant.message")
            case "assistant.message_delta" | "assistant.reasoning_delta" | "assistant.tool_call_delta":
                yield Progress()
            case "tool.execution_start":
                yield self.call(data["toolCallId"], data["toolName"].text, data["arguments"])
            case "tool.execution_complete":
                output = data["result"]["content"].text or data["error"]["message"].text
                yield ToolResult(data["toolCallId"].text, bool(data["success"]), output)
                if data["error"]["code"].text == "denied":
                    yield from self.refused(data["toolCallId"])
            case "model.call_failure":
                status = data["statusCode"].integer
                error = f"API error {status}" if status else "Connection error"
                yield Retry(self._with_reset(self.failure(f"{error}: {data['errorMessage'].text}", status)))
            case "session.error":
                status = _STATUSES.get(data["errorType"].text) or data["statusCode"].integer
                self._error = self.failure(data["message"].text, status)
            case "session.warning":
                yield Notice(data["message"].text)
            case "result" if event["exitCode"].value == 0:
                yield Reply(str(self.message))
            case "result":
                yield self._with_reset(self._error or self.failure(""))

    def leftovers(self) -> Iterator[Signal]:
        models, spent = json_in(self.request.scratch / USAGE_FILE)["modelMetrics"], self.request.spent
        # These are the whole conversation's, so no change means that nothing was used.
        sent, received = (
            sum(models[name]["usage"][kind].integer for name in models.mapping)
            for kind in ("inputTokens", "outputTokens")
        )
        if sent and sent != spent.input_tokens:
            yield Usage(int(since(spent.input_tokens, sent)), int(since(spent.output_tokens, received)))

    def _speak(self, data: Fields, whole: bool) -> Iterator[Signal]:
        if not self._streamed:
            self.begin_message()
        if not (whole and self._streamed):
            yield from self.say(data["content" if whole else "deltaContent"].text)
        self._streamed, self._error = not whole, None

    def _with_reset(self, failure: Failure) -> Failure:
        """Retry-After shows only in its log."""
        log = "".join(map(text_in, (self.request.scratch / LOG_FOLDER).glob("*.log")))
        _, _, last_failure = log.rpartition("Model provider request failed")
        if failure.kind in ("limit", "transient") and (wait := re.search(r'"retry_after_ms":(\d{1,11})', last_failure)):
            return replace(failure, resets_at=time.time() + int(wait[1]) / 1000)
        return failure
