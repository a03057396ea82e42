"""The tools that a model is offered, and the one place where its calls are carried out."""

from typing import ClassVar

import msgspec
from msgspec import Struct

from aicode.engines.agents.confine import OutsideWorkspace
from aicode.engines.agents.http.api import Call, Json
from aicode.engines.agents.http.files import Files, Mistake
from aicode.engines.agents.http.model import Tell
from aicode.engines.agents.interface import Request, ToolCall, ToolResult
from aicode.text import clip


class Tool(Struct):
    """Each one's docstring is what the model is told of it."""

    writes: ClassVar[bool] = False


class List(Tool):
    """List the files below a folder."""

    path: str = "."


class Read(Tool):
    """Read a text file, starting at a line."""

    path: str
    line: int = 1


class Search(Tool):
    """Find the lines that match a POSIX extended regular expression, in a file or below a folder."""

    pattern: str
    path: str = "."


class Edit(Tool):
    """Replace the text `old` with `new` in a file. `old` must match exactly one place, character for character."""

    writes = True
    path: str
    old: str
    new: str


class Write(Tool):
    """Create a file, or replace all of one."""

    writes = True
    path: str
    content: str


class Delete(Tool):
    """Delete a file."""

    writes = True
    path: str


class Check(Tool):
    """Run the project's checks, and see how they went."""


class Toolbox:
    def __init__(self, request: Request, tell: Tell) -> None:
        self._files, self._run_checks, self._tell = Files(request.root, request.env), request.run_checks, tell
        is_empty = all(path.name == ".git" for path in request.root.iterdir())
        tools: list[type[Tool]] = [] if is_empty and not request.edits else [List, Read, Search]
        if request.edits:
            tools += [Edit, Write, Delete, Check] if request.run_checks else [Edit, Write, Delete]
        self.tools = {tool.__name__.lower(): tool for tool in tools}
        self.descriptions = [_describe(name, tool) for name, tool in self.tools.items()]

    async def carry_out(self, call: Call, limit: int) -> bool:
        """Puts about `limit` characters of output, at most, into the call. Returns whether it worked."""
        values = {name: value for name, value in call.values.items() if value is not None}
        await self._tell(ToolCall(call.id, call.name, str(values.get("pattern") or values.get("path") or "")))
        worked = False
        try:
            if call.name not in self.tools:
                raise Mistake(f"There is no tool '{call.name}' in this step. Choose from: {', '.join(self.tools)}.")
            tool = msgspec.convert(values, self.tools[call.name], strict=False)
            call.output, worked = await self._use(tool, limit), True
        except (Mistake, OutsideWorkspace, msgspec.ValidationError, OSError, ValueError) as error:
            call.output = f"Error: {error.strerror if isinstance(error, OSError) else error}"
        await self._tell(ToolResult(call.id, worked, call.output))
        return worked

    async def _use(self, tool: Tool, limit: int) -> str:
        match tool:
            case List(path):
                return await self._files.listing(path, limit)
            case Read(path, line):
                return self._files.read(path, line, limit)
            case Search(pattern, path):
                return await self._files.search(pattern, path, limit)
            case Edit(path, old, new):
                return self._files.edit(path, old, new)
            case Write(path, content):
                return self._files.write(path, content)
            case Delete(path):
                return self._files.delete(path)
        assert self._run_checks
        return clip(await self._run_checks(), limit)


def _describe(name: str, tool: type[Tool]) -> Json:
    fields = msgspec.structs.fields(tool)
    properties = {field.name: {"type": "integer" if field.type is int else "string"} for field in fields}
    parameters = {"type": "object", "properties": properties, "required": [f.name for f in fields if f.required]}
    return {"name": name, "description": tool.__doc__, "parameters": parameters}
