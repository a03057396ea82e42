"""What an agent's session updates mean."""

import re
from collections import defaultdict
from collections.abc import Callable

from acp import schema

from aicode.engines.agents import failures
from aicode.engines.agents.acp.calls import Call
from aicode.engines.agents.backend import REPLY_LIMIT, Progress, Retry, Signal
from aicode.engines.agents.buffers import Tail
from aicode.engines.agents.fields import Fields
from aicode.engines.agents.interface import Notice, Text, ToolCall, ToolResult, Usage

_GEMINI_RETRY = re.compile(r"(?s)\[Retry \d+/\d+\] (.*)\. Retrying in (\d{1,9})s\.\.\.")


class Updates:
    def __init__(self, tell: Callable[[Signal], None], cli: str) -> None:
        self.tell, self._cli = tell, cli
        self.live = False
        """Until the prompt is sent, updates only replay a loaded session."""
        self.message = Tail(REPLY_LIMIT)
        self.error = ""
        """What the program itself, and not its model, last said went wrong."""
        self.total_cost = 0.0
        self.counted = False
        """Whether it reports its tokens as it goes."""
        self.just_refused = False
        self._calls: defaultdict[str, Call] = defaultdict(Call)

    def see(self, update: object) -> None:
        match update if self.live else None:
            case schema.AgentMessageChunk(content=schema.TextContentBlock(text=text)):
                self._say(Fields(text).text)
            case schema.ToolCallStart() | schema.ToolCallProgress() as news:
                self.track(news)
            case schema.UsageUpdate(cost=schema.Cost(currency="USD", amount=amount)):
                self.total_cost = Fields(amount).number
            case schema.SessionUpdateTokenUsage(usage=usage):
                self.counted = True
                self.tell(Usage(Fields(usage.input_tokens).integer, Fields(usage.output_tokens).integer))
            case schema.SessionUpdateNotice(title=title):
                self.tell(Notice(Fields(title).text))
            case schema.AgentThoughtChunk(content=content):
                retry = _GEMINI_RETRY.fullmatch(getattr(content, "text", "")) if self._cli == "gemini" else None
                self.tell(Retry(failures.explain("gemini", retry[1]), int(retry[2])) if retry else Progress())

    def track(self, news: schema.ToolCallUpdate | schema.ToolCallStart, asking: bool = False) -> Call:
        call = self._calls[id := news.tool_call_id]
        call.update(news)
        if not call.shown and (asking or news.status != "pending"):  # a pending call may not have its input yet
            call.shown, self.message, self.just_refused = True, Tail(REPLY_LIMIT), False
            self.tell(ToolCall(id, call.kind, call.detail))
        if news.status in ("completed", "failed"):
            self.end(id, news.status == "completed", call.output)
        return call

    def end(self, id: str, ok: bool, output: str) -> None:
        if not self._calls[id].ended:
            self._calls[id].ended = True
            self.tell(ToolResult(id, ok, output))

    def _say(self, text: str) -> None:
        # Copilot sends its own remarks as the model's, though each in one piece.
        label, _, remark = text.partition(": ") if self._cli == "copilot" else ("", "", "")
        if label == "Error" and remark.count(" ") > 1:
            self.error = remark
        elif label == "Info" and remark.endswith("Retrying..."):
            self.tell(Retry(failures.explain("copilot", remark)))
        elif label in ("Info", "Warning") and remark:
            self.tell(Notice(remark))
        elif text:
            self.just_refused = False
            self.message.add(text)
            self.tell(Text(text))
