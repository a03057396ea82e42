"""Takes secrets and terminal escapes out of whatever is about to be remembered."""

import os
import re

from msgspec.structs import replace

from aicode.config.key_variables import Keys
from aicode.context.analysis.secrets import masked
from aicode.context.analysis.secrets.values import is_random
from aicode.context.memory.model import Node
from aicode.text import plain

_MASK = "[masked]"
_LONG_WORD = re.compile(r"(?<![\w+=-])[\w+=-]{20,}+", re.ASCII)
_BASE64 = re.compile(r"(?<![A-Za-z\d+/])[A-Za-z\d+/]{32,}+=*")
_PASSWORD = re.compile(
    r"""((?:passw(?:or)?d|passphrase|pwd|secret)["']?(?:[ \t]{0,8}[:=]{1,2}[ \t]{0,8}| is ))"""
    r"""(?:(["'`])[^"'`\n]{4,200}\2|(?=[^\s]{0,60}[\d!@#$%^&*])[^\s"'`(\[]{4,200}+(?![(\[]))""",
    re.IGNORECASE,
)
_LOGIN = re.compile(r"""(://[^\s:/@"']{0,100}:|Authorization["']?: ["']?Basic )(?:[^\s/@]{1,500}(?=@)|[\w+/]{8,}=*)""")


class Redactor:
    def __init__(self) -> None:
        self._keys = Keys(os.environ)

    def text(self, text: str) -> str:
        """For what the user wrote: only what is plainly a secret goes."""
        return masked(self._keys.hide_in(plain(text)))

    def output(self, text: str) -> str:
        """For what an agent or a check wrote: whatever could be one goes, named or not. Do this before cutting it."""
        text = self.text(text)
        for pattern in (_BASE64, _LONG_WORD):
            text = pattern.sub(lambda word: _MASK if is_random(word[0]) else word[0], text)
        return _LOGIN.sub(rf"\1{_MASK}", _PASSWORD.sub(rf"\1{_MASK}", text))

    def node(self, node: Node) -> Node:
        clean = self.output if node.origin == "agent" else self.text
        details = {plain(name): clean(value) for name, value in node.details.items()}
        return replace(node, text=clean(node.text), details=details, source=plain(node.source))
