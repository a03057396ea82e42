"""Hides secrets in what is passed on: the audit trail, the log and reports."""

import re

from aicode.context.memory.redaction import Redactor

_NAME = r"(?:token|secret|passw(?:or)?d|api[_-]?key)"
_VALUE = r"""(?!["']?[$\[-])(?:"[^"]{4,500}"|'[^']{4,500}'|\S{4,})"""
_GIVEN = re.compile(rf"({_NAME}=|--(?:\w{{1,20}}-){{0,3}}{_NAME} ){_VALUE}", re.IGNORECASE)


class Discretion(Redactor):
    """Also knows how a command line is given one."""

    def text(self, text: str) -> str:
        return _GIVEN.sub(r"\1[masked]", super().text(text))
