"""Hides secrets in what is passed on: the audit trail, the log, reports, resources and hooks' events."""

import re

from aicode.context.memory.redaction import Redactor

_NAME = r"(?:token|secret|passw(?:or)?d|api[_-]?key)"
_VALUE = r"""(?!["']?[$\[-])(?:"[^"]{4,500}"|'[^']{4,500}'|\S{4,})"""
_GIVEN = re.compile(rf"({_NAME}=|[?&]key=|--(?:\w{{1,20}}-){{0,3}}{_NAME} ){_VALUE}", re.IGNORECASE)
_HEADER = rf"""(?:-H|--header)[ =]?["'][\w-]{{0,40}}(?:{_NAME}|authorization): ?(?:\w{{3,10}} )?+"""
_LOGIN = r"""\bcurl [^|;&\n]{0,300}?(?<= )(?:-u ?|--user )["']?[^\s:]{0,100}:"""
_SENT = re.compile(rf"""({_HEADER}|{_LOGIN})(?![$\[`])[^\s"']{{4,}}""", re.IGNORECASE)


class Discretion(Redactor):
    """Also knows how a command line is given one."""

    def text(self, text: str) -> str:
        return _SENT.sub(r"\1[masked]", _GIVEN.sub(r"\1[masked]", super().text(text)))
