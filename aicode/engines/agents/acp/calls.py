"""What an agent says about one tool call, over several messages, and whether the policy covers it."""

import re
import shlex
from dataclasses import dataclass, field

from acp.schema import ContentToolCallContent, ToolCallStart, ToolCallUpdate

from aicode.engines.agents import allowance
from aicode.engines.agents.confine import OutsideWorkspace, confined
from aicode.engines.agents.fields import Fields
from aicode.engines.agents.interface import Request

_READS, _WRITES = ("read", "search"), ("edit", "delete", "move")


@dataclass
class Call:
    kind: str = "other"
    title: str = ""
    input: Fields = field(default_factory=lambda: Fields(None))
    paths: list[str] = field(default_factory=list)
    output: str = ""
    shown: bool = False
    ended: bool = False

    def update(self, news: ToolCallUpdate | ToolCallStart) -> None:
        self.kind, self.title = news.kind or self.kind, news.title or self.title
        self.input = Fields(news.raw_input) or self.input
        content = news.content or []
        paths = [each.path for each in [*(news.locations or []), *content] if hasattr(each, "path")]
        self.paths = list(dict.fromkeys(paths)) or self.paths
        texts = [getattr(each.content, "text", "") for each in content if isinstance(each, ContentToolCallContent)]
        self.output = Fields("\n".join(texts)).text or self.output

    @property
    def command(self) -> str:
        """A title counts only where there is no input, since elsewhere it is the model's own description."""
        if self.kind != "execute":
            return ""
        given = self.input["command"]
        return given.text or shlex.join(word.text for word in given) if self.input else Fields(self.title).text

    @property
    def detail(self) -> str:
        return Fields(self.command or (self.kind != "execute" and ", ".join(self.paths)) or self.title).text

    def is_covered(self, request: Request) -> bool:
        if self.kind == "think" or (request.edits and request.unrestricted):
            return True
        if self.kind in _READS or (request.edits and self.kind in _WRITES):
            return bool(self.paths) and _inside(request, self.paths)
        folders = [self.input[name].text for name in ("cwd", "workdir", "dir_path", "directory")]
        allowed = request.edits and re.fullmatch(allowance.pattern(request), self.command.strip())
        return bool(allowed) and _inside(request, [*self.paths, *folders])

    def may_be_asked(self, request: Request) -> bool:
        """Nobody can let a review write. In another mode, an agent might stop asking."""
        return self.kind != "switch_mode" and (request.edits or self.kind in (*_READS, "fetch"))


def _inside(request: Request, paths: list[str]) -> bool:
    try:
        for path in paths:
            confined(request.root, request.cwd, path)
    except OutsideWorkspace:
        return False
    return True
