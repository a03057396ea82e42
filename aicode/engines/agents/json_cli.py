"""What the CLIs that print one JSON object a line have in common."""

import re
from abc import abstractmethod
from collections.abc import Iterator

from aicode.engines.agents import conversations, failures
from aicode.engines.agents.backend import REPLY_LIMIT, Backend, Signal
from aicode.engines.agents.buffers import Lines, Tail
from aicode.engines.agents.fields import Fields, parse_json
from aicode.engines.agents.interface import Agent, Failure, Refused, Reply, Request, Text, ToolCall
from aicode.engines.processes.child import Stream
from aicode.text import clip, plain

_LINE_LIMIT = 8_000_000
_ASIDE_LIMIT = 1000
_MISMATCH = re.compile(
    r"(?i)(?:unknown|unexpected|unrecognized) (?:option|argument)|AttributeError|ModuleNotFoundError"
)
_SHELLS = {"Bash", "bash", "shell", "run_shell_command"}
_DETAILS = "command file_path filePath notebook_path pattern path dir_path url query description"


class JsonCli(Backend):
    unknown_conversation: tuple[str, ...]
    """What it says when told to resume a conversation that it does not have."""

    def __init__(self, agent: Agent, request: Request) -> None:
        super().__init__(agent, request)
        self.message = Tail(REPLY_LIMIT)
        """What the agent has said since it last began a message."""
        self._lines = {"out": Lines(_LINE_LIMIT), "err": Lines(_LINE_LIMIT)}
        self._asides = Tail(8 * _ASIDE_LIMIT)
        self._printed = self._understood = self._speaking = False
        self._gap = ""
        self._commands: dict[str, str] = {}

    @abstractmethod
    def parse(self, event: Fields) -> Iterator[Signal]: ...

    def parse_aside(self, line: str) -> Iterator[Signal]:
        """The meaning of a line that is not an event, if it has one."""
        yield from ()

    def read(self, stream: Stream, text: str) -> Iterator[Signal]:
        for line in self._lines[stream].feed(text):
            self._printed |= stream == "out"
            if stream == "out" and (event := parse_json(line))["type"].text:
                for signal in self.parse(event):
                    self._understood = True
                    yield signal
            elif not line.lstrip().startswith(("at ", '{"type":')):  # a stack frame, or an event cut short
                aside = plain(line[:_ASIDE_LIMIT])
                self._asides.add(f"{aside}\n")
                yield from self.parse_aside(aside)

    def exited(self, code: int) -> Reply | Failure:
        asides = str(self._asides)
        if self._is_lost(asides):
            return self.failure(asides)
        return failures.explain_exit(self.agent.backend, code, asides)

    def is_foreign(self) -> bool:
        return not self._understood and (self._printed or bool(_MISMATCH.search(str(self._asides))))

    def failure(self, error: str, status: int = 0) -> Failure:
        if self._is_lost(error):
            return conversations.lost(self.request)
        return failures.explain(self.agent.backend, error, failures.classify(error, status))

    def begin_message(self) -> None:
        self.message = Tail(REPLY_LIMIT)
        self._gap = "\n\n" if self._speaking else ""

    def say(self, text: str) -> Iterator[Text]:
        if text:
            self.message.add(text)
            gap, self._gap, self._speaking = self._gap, "", True
            yield Text(gap + text)

    def call(self, id: Fields, tool: str, arguments: Fields) -> ToolCall:
        self._gap, self._speaking = "", False
        if tool in _SHELLS:
            self._commands[id.text] = arguments["command"].text
        details = (arguments[name].text for name in _DETAILS.split())
        return ToolCall(id.text, clip(tool, 200), next(filter(None, details), ""))

    def refused(self, id: Fields) -> Iterator[Refused]:
        """For a call that was denied, if it was a command that the user could allow."""
        if self.request.edits and (command := self._commands.pop(id.text, "")):
            yield Refused(command)

    def _is_lost(self, error: str) -> bool:
        return self.request.conversation is not None and any(words in error for words in self.unknown_conversation)
