"""Turns shell text into the single commands that a CLI's permission rules can name."""

import re
import shlex
from collections.abc import Iterable
from typing import NamedTuple

from aicode.engines.agents.interface import Request

_WORDS = r"""(?:[^'"\\&|;<>()`$#\n\0]|\$\w|'[^'\n\0]*'|"(?:[^"\\`$\n\0]|\$\w|\\.)*"|\\.|(?<=\S)#)+"""
_CHAIN = re.compile(rf"(?>{_WORDS})(?:(?:&&|\|\||;|\n)\s*+(?>{_WORDS}))*")
_ASSIGNMENTS = re.compile(r"""(?:\w+=(?:[^\s'"\\]|'[^']*'|"(?:[^"\\]|\\.)*"|\\.)*+\s*)+""")


class Allowed(NamedTuple):
    command: str
    more_arguments: bool


def is_expressible(command: str) -> bool:
    """Pipes, redirections and substitutions are not: allowing the `sh` of `a | sh` would allow everything."""
    return bool(_CHAIN.fullmatch(command.strip()))


def allowed(commands: Iterable[str]) -> list[Allowed]:
    """The CLIs judge each link of `a && b` alone. Further arguments can only ever reach the last one."""
    rules = []
    for command in filter(is_expressible, commands):
        *first, last = filter(None, (link.strip() for link in re.findall(_WORDS, command)))
        rules += [Allowed(link, False) for link in first]
        rules.append(Allowed(last, not _ASSIGNMENTS.fullmatch(last)))  # after `A=1` comes any command
    return list(dict.fromkeys(rules))


def pattern(request: Request) -> str:
    """Matches in full the shell text that an editing agent may run, for agents whose commands aicode judges itself.

    It reads the same in JavaScript and in older Pythons, so its lookaheads stand in for atomic groups.
    """
    moves = [f"cd {quote(str(folder))}" for folder in request.folders for quote in (shlex.quote, '"{}"'.format)]
    rules = [*allowed(request.commands), *(Allowed(move, False) for move in moves if is_expressible(move))]
    end = r"[ \t]*(?:$|[;&|\n])"
    starts = "|".join(re.escape(text) + (rf"(?:[ \t]|{end})" if more else end) for text, more in rules)
    link = rf"(?=[ \t]*(?:{starts or '(?!)'})){_WORDS}(?:(?<= 2)>&1[ \t]*)?"
    verbatim = [re.escape(command.strip()) for command in request.commands if command.strip()]
    return "|".join([*verbatim, rf"{link}(?:(?:&&|\|\||;|\n)\n*{link})*"])


def notices(request: Request) -> list[str]:
    commands = request.commands if request.edits and not request.unrestricted else []
    return [
        f"The agent may not run `{command}`: no permission rule can name it safely. Move it into a script."
        for command in commands
        if command.strip() and not is_expressible(command)
    ]
