"""What Claude Code's output means."""

import json
from collections.abc import Iterator

from aicode.engines.agents.backend import REPLY_LIMIT, Launch, Progress, Retry, Signal, since
from aicode.engines.agents.buffers import Tail
from aicode.engines.agents.claude.launch import launch
from aicode.engines.agents.fields import Fields
from aicode.engines.agents.interface import Agent, Conversation, Failure, Reply, Request, ToolResult, Usage
from aicode.engines.agents.json_cli import JsonCli


class Claude(JsonCli):
    unknown_conversation = ("No conversation found", "--resume requires a valid session")

    def __init__(self, agent: Agent, request: Request) -> None:
        super().__init__(agent, request)
        self._resets_at: float | None = None
        self._streamed = False
        self._all_said = Tail(REPLY_LIMIT)

    def launch(self) -> Launch:
        return launch(self.agent, self.request)

    def parse(self, event: Fields) -> Iterator[Signal]:
        match event["type"].text, event["subtype"].text:
            case "system", "init" if event["session_id"].text:
                yield Conversation(event["session_id"].text)
            case "system", "api_retry":
                status = event["error_status"].integer
                error = f"API error {status} ({event['error'].text})" if status else "Connection error"
                yield Retry(self._api_failure(error, status), event["retry_delay_ms"].number / 1000)
            case "rate_limit_event", _:
                # Healthy runs send these too, and paid overage carries on past a rejection.
                limit = event["rate_limit_info"]
                rejected = limit["status"].text == "rejected" and not limit["isUsingOverage"]
                self._resets_at = (limit["resetsAt"].number or None) if rejected else None
            case "stream_event", _:
                yield from self._fragment(event["event"], bool(event["parent_tool_use_id"]))
            case "assistant" | "user", _ if not event["is_api_error_message"]:
                speaks = event["type"].text == "assistant" and not event["parent_tool_use_id"]
                for block in event["message"]["content"]:
                    yield from self._block(block, speaks)
            case "result", _:
                for denial in event["permission_denials"]:
                    yield from self.refused(denial["tool_use_id"])
                yield from self._usage(event)
                yield self._outcome(event)

    def _fragment(self, event: Fields, from_subagent: bool) -> Iterator[Signal]:
        if (text := event["delta"]["text"].text) and not from_subagent:
            self._streamed = True
            yield from self.say(text)
        elif event["delta"]:
            yield Progress()

    def _block(self, block: Fields, speaks: bool) -> Iterator[Signal]:
        match block["type"].text:
            case "text" if speaks:
                if not self._streamed:
                    yield from self.say(block["text"].text)
                self._all_said.add(block["text"].text + "\n\n")
                self._streamed = False
                self.begin_message()
            case "tool_use":
                yield self.call(block["id"], block["name"].text, block["input"])
            case "tool_result":
                yield ToolResult(block["tool_use_id"].text, not block["is_error"], block["content"].content)

    def _usage(self, result: Fields) -> Iterator[Usage]:
        # The tokens are this request's, but the cost is the whole conversation's.
        usage = result["usage"]
        inputs = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
        tokens = sum(usage[name].integer for name in inputs), usage["output_tokens"].integer
        cost = since(self.request.spent.cost_usd or 0, result["total_cost_usd"].number)
        if any(tokens):
            yield Usage(*tokens, round(cost, 8) or None)

    def _outcome(self, result: Fields) -> Reply | Failure:
        if (structured := result["structured_output"].value) is not None:
            return Reply(Fields(json.dumps(structured, ensure_ascii=False)).text)
        if result["is_error"] and "structured_output" not in result["subtype"].text:  # the subtype may say "success"
            error = result["result"].text or " ".join(each.text for each in result["errors"]) or result["subtype"].text
            return self._api_failure(error, result["api_error_status"].integer)
        # A model that gives its JSON as text is told to use a tool instead, so its last words may not be the answer.
        return Reply(str(self._all_said).strip() if self.request.schema else result["result"].text)

    def _api_failure(self, error: str, status: int) -> Failure:
        failure = self.failure(error, status)
        return (
            Failure("limit", failure.message, self._resets_at)
            if failure.kind == "limit" and self._resets_at
            else failure
        )
