"""Finds the test runner in a shell command, and writes the command back with other arguments."""

import re
import shlex
from collections.abc import Collection, Iterable
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from aicode.engines.checks.runners.manifests import package_scripts

_WORD = re.compile(r"""(?!#)(?:[^\s'"\\;&|<>()`]|\\.|'[^']*'|"(?:[^"\\`$]|\$(?!\()|\\.)*+")++""")
_PLAIN = re.compile(rf"(?:{_WORD.pattern}[ \t]*)++")
_FOLDER = r"(?:[^\s=]*/)?"
_LAUNCHERS = (
    r"env|cross-env|(?:poetry|pdm|pipenv) run|(?:pnpm|yarn)(?: exec)?|npx(?: -y| --yes| --no| --no-install)*",
    r"uv run(?: --(?:with|group|extra|python|package) \S+| -(?!-directory)\S+)*+",
    r"(?:python|pypy)[\d.]*(?: -[WX] \S+| -[^mc\s]\S*)*+ -m",
    r"coverage run(?: --(?:source|rcfile|omit|include) \S+| -(?!m )\S+)*+ -m",
    r"node(?: --(?!test )\S+)*+",
)
_CALL = re.compile(
    rf"(?:\w+=\S* |{_FOLDER}(?:{'|'.join(_LAUNCHERS)}) )*{_FOLDER}"
    r"(?:(?P<pytest>py\.?test)|(?<=-m )(?P<unittest>unittest)"
    r"|(?P<jest>jest(?:\.js)?)|(?P<vitest>vitest(?:\.mjs)?)|(?P<node>node)(?=(?: \S+)*? --test )"
    r"|(?P<go>go test)|(?P<cargo>cargo(?: \+\S+)? test)) "
)
_SCRIPT = re.compile(
    rf"(?:\w+=\S* )*{_FOLDER}(?:(?P<npm>npm) (?=run |test )|(?:pnpm|yarn) )(?:run )?(?P<script>\w\S*) "
    r"(?(npm)(?:(?:--silent|-s) )?(?:(?P<dashes>--) |$)|(?!-- ))"
)


class Word(str):
    """A word's value, which remembers how it was written: the user's globs and variables still expand."""

    written: str


class Command(NamedTuple):
    runner: str = ""
    launcher: tuple[str, ...] = ()
    """Everything up to the runner's arguments."""
    args: tuple[str, ...] = ()
    script: tuple[str, ...] = ()
    """The words of the package script that the command calls, which cannot be edited."""
    script_args: tuple[str, ...] = ()

    @property
    def all_args(self) -> tuple[str, ...]:
        return self.script_args + self.args

    def has(self, *options: str) -> bool:
        return any(arg.partition("=")[0] in options for arg in self.all_args)

    def operands(self, valued: Collection[str]) -> list[str]:
        """The arguments that are neither options nor the values of the `valued` ones."""
        return [arg for last, arg in pairwise(("", *self.all_args)) if arg[:1] != "-" and last not in valued]

    def adding(self, *options: str) -> list[str]:
        """The whole command, with `options` after the user's own so that they win."""
        end = self.args.index("--") if "--" in self.args else len(self.args)
        return [*self.launcher, *self.args[:end], *options, *self.args[end:]]


def join(words: Iterable[str], **variables: str) -> str:
    assignments = [f"{name}={shlex.quote(value)}" for name, value in variables.items()]
    return " ".join([*assignments, *(word.written if isinstance(word, Word) else shlex.quote(word) for word in words)])


def without(args: tuple[str, ...], option: str) -> tuple[str, ...]:
    """The arguments less `option` and its value."""
    return tuple(arg for last, arg in pairwise(("", *args)) if option not in (last, arg.partition("=")[0]))


def parse(line: str, cwd: Path) -> Command | None:
    words = _split(line)
    call = _SCRIPT.match(_outline(words))
    if not call or call["script"] not in (scripts := package_scripts(cwd)):
        return _direct(words)
    script = _split(scripts[call["script"]])
    inner = _direct(script)
    if not inner or inner.runner not in ("jest", "vitest", "node") or f"post{call['script']}" in scripts:
        return None
    length = call[0].count(" ")
    dashes = ("--",) if call["npm"] and not call["dashes"] else ()
    return Command(inner.runner, words[:length] + dashes, words[length:], script, inner.args)


def _direct(words: tuple[str, ...]) -> Command | None:
    if not (call := _CALL.match(_outline(words))):
        return None
    length = call[0].count(" ")
    return Command(call.lastgroup or "", words[:length], words[length:])


def _outline(words: Iterable[str]) -> str:
    return "".join((re.sub(r"\s", "_", word) or "_") + " " for word in words)


def _split(line: str) -> tuple[str, ...]:
    """No words for anything but one simple command."""
    if not _PLAIN.fullmatch(line := line.strip()):
        return ()
    words = []
    for written in _WORD.findall(line):
        words.append(word := Word("".join(shlex.split(written))))
        word.written = written
    return tuple(words)
