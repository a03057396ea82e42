"""What Codex's output means."""

from collections.abc import Iterator

from aicode.engines.agents.backend import Launch, Progress, Retry, Signal, since
from aicode.engines.agents.codex.launch import launch
from aicode.engines.agents.fields import Fields
from aicode.engines.agents.interface import Agent, Conversation, Notice, Reply, Request, ToolCall, ToolResult, Usage
from aicode.engines.agents.json_cli import JsonCli

_TOOLS = {"command_execution": "shell", "file_change": "edit", "mcp_tool_call": "mcp", "web_search": "web_search"}


class Codex(JsonCli):
    unknown_conversation = ("no rollout found", "thread not found")

    def __init__(self, agent: Agent, request: Request) -> None:
        super().__init__(agent, request)
        self._running: set[str] = set()

    def launch(self) -> Launch:
        return launch(self.agent, self.request)

    def parse(self, event: Fields) -> Iterator[Signal]:
        match event["type"].text:
            case "thread.started" if event["thread_id"].text:
                yield Conversation(event["thread_id"].text)
            case "item.started" | "item.completed" as stage:
                yield from self._item(event["item"], completed=stage == "item.completed")
            case "error" if event["message"].text.startswith("Reconnecting"):  # a final error comes again below
                yield Retry(self.failure(event["message"].text))
            case "turn.failed":
                yield self.failure(event["error"]["message"].text)
            case "turn.completed":
                total, spent = event["usage"], self.request.spent
                yield Usage(
                    int(since(spent.input_tokens, total["input_tokens"].number)),
                    int(since(spent.output_tokens, total["output_tokens"].number)),
                )
                yield Reply(str(self.message))

    def parse_aside(self, line: str) -> Iterator[Signal]:
        if refusal := line.partition("codex_core::tools::router: error=")[2]:  # it has no event
            yield Notice(refusal)

    def _item(self, item: Fields, completed: bool) -> Iterator[Signal]:
        kind, id = item["type"].text, item["id"].text
        if kind in _TOOLS:
            if id not in self._running:
                self._running.add(id)
                yield self._call(item, _TOOLS[kind])
            if completed:
                self._running.discard(id)
                output = item["aggregated_output"].text or item["result"]["content"].content
                ok = item["status"].text not in ("failed", "declined")
                yield ToolResult(id, ok, output or item["error"]["message"].text)
        elif kind == "agent_message" and completed:
            self.begin_message()
            yield from self.say(item["text"].text)
        elif kind == "error":
            yield Notice(item["message"].text)
        else:
            yield Progress()

    def _call(self, item: Fields, tool: str) -> ToolCall:
        call = self.call(item["id"], ".".join(filter(None, [item["server"].text, item["tool"].text])) or tool, item)
        return ToolCall(call.id, call.tool, call.detail or ", ".join(each["path"].text for each in item["changes"]))
