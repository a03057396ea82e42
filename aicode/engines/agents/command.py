"""Any program as an agent: the prompt on stdin, the reply on stdout."""

from collections.abc import Iterator

from aicode.engines.agents import failures
from aicode.engines.agents.backend import REPLY_LIMIT, Backend, Launch, Signal
from aicode.engines.agents.buffers import Lines, Tail
from aicode.engines.agents.interface import Agent, Failure, Notice, Reply, Request, Text
from aicode.engines.processes.child import Stream
from aicode.text import one_line, plain

_ERROR_LIMIT = 4000


class Program(Backend):
    def __init__(self, agent: Agent, request: Request) -> None:
        super().__init__(agent, request)
        self._reply, self._errors = Tail(REPLY_LIMIT), Tail(_ERROR_LIMIT)
        self._error_lines = Lines(_ERROR_LIMIT)

    def launch(self) -> Launch:
        return Launch(self.agent.command, self.request.prompt)

    def read(self, stream: Stream, text: str) -> Iterator[Signal]:
        if stream == "out":
            self._reply.add(text)
            yield Text(text)
        elif lines := "\n".join(self._error_lines.feed(text)):
            self._errors.add(f"{lines}\n")
            yield Notice(lines)

    def flush(self) -> Iterator[Signal]:
        return self.read("err", "\n")

    def exited(self, code: int) -> Reply | Failure:
        # Seeing a terminal, a program may colour its reply.
        reply, errors = plain(str(self._reply)).strip(), plain(str(self._errors)).strip()
        if code == 0:
            said = reply or errors
            return failures.explain("command", said, "limit") if failures.is_only_a_limit(said) else Reply(reply)
        last_lines = reply[-_ERROR_LIMIT:].splitlines()[-3:]
        complaints = "\n".join([*filter(failures.is_error_line, last_lines), errors]).strip()
        failure = failures.explain_exit("command", code, complaints)
        if last_lines and not complaints:
            return Failure(failure.kind, f"{failure.message} It last said: {one_line(last_lines[-1], 200)}")
        return failure
