"""The `keys` setting. The app reads it before its first frame, so this does without pydantic."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from aicode.config.actions import ACTIONS
from aicode.config.files import MAX_CONFIG_BYTES, read_text
from aicode.errors import UsageError, suggest

_NAMED = r"enter|escape|tab|space|backspace|delete|insert|home|end|pageup|pagedown|up|down|left|right|f[1-9]|f1[0-2]"
_KEY = re.compile(rf"(ctrl\+)?(shift\+)?({_NAMED})|ctrl\+[a-z]")
_SPELLINGS = {"esc": "escape", "pgup": "pageup", "pgdn": "pagedown", "return": "enter", "del": "delete"}
_SENT_AS = {"ctrl+h": "backspace", "ctrl+i": "tab", "ctrl+m": "enter"}


class BadKeys(UsageError):
    def __init__(self, action: str, problem: str) -> None:
        super().__init__(f"keys.{action}: {problem}")
        self.action, self.problem = action, problem


def keymap(chosen: Mapping[str, str]) -> dict[str, list[str]]:
    """The keys of every action. Those that are chosen for one replace all its own."""
    keys = {name: action.default_keys.split() for name, action in ACTIONS.items() if name not in chosen}
    owners = {key: name for name in keys for key in keys[name]}
    for name, text in chosen.items():
        if name not in ACTIONS:
            raise BadKeys(name, f"unknown action. {suggest(name, ACTIONS)}")
        keys[name] = [_key(name, word) for word in text.split()]
        for key in keys[name]:
            if (owner := owners.setdefault(key, name)) != name:
                raise BadKeys(name, f"{key} is the key of `{owner}`. Pick another, or give `{owner}` other keys.")
        typed = [len(key) == 1 or key == "space" for key in keys[name]]
        if not typed or (name in ("enter", "back") and all(typed)) or (name == "newline" and any(typed)):
            raise BadKeys(name, "needs a key that works in a text box, such as ctrl+r or f12.")
    return keys


def chosen_keys(files: Sequence[Path]) -> dict[str, list[str]]:
    """With a mistake in the files, the usual keys: the app must open, to show it."""
    chosen: dict[str, str] = {}
    with suppress(UsageError):
        for path in files:
            if re.search(r"""\bkeys["']?\s*:""", text := read_text(path, MAX_CONFIG_BYTES)):
                from aicode.config.document import Document

                section = Document.parse(path, text).data.get("keys")
                for name, keys in section.items() if isinstance(section, dict) else ():
                    chosen[name] = " ".join(map(str, keys)) if isinstance(keys, list) else str(keys)
        return keymap(chosen)
    return keymap({})


def _key(action: str, word: str) -> str:
    if len(word) == 1 and word.isprintable():
        return word
    key = "+".join(_SPELLINGS.get(part, part) for part in word.lower().split("+"))
    if key in _SENT_AS:
        raise BadKeys(action, f"terminals send {key} as {_SENT_AS[key]}. Pick another.")
    if not _KEY.fullmatch(key):
        raise BadKeys(action, f"'{word}' is not a key. Write one such as y, Y, ctrl+r, f5, space or shift+up.")
    return key
