"""The action table's keys as the user has set them: for Textual, and as they are shown."""

from collections.abc import Callable, Mapping

from textual.binding import Binding
from textual.keys import REPLACED_KEYS, _character_to_key, key_to_character

from aicode.config.actions import ACTIONS, GROUPS, MOVING, Action
from aicode.config.keys import keymap

__all__ = ["ACTIONS", "GROUPS", "MOVING", "Action", "bindings", "key_of", "keys_of", "remap", "shown_keys", "text_of"]

_KEY_NAMES = {"escape": "Esc", "pagedown": "PgDn", "pageup": "PgUp", "up": "↑", "down": "↓", "left": "←", "right": "→"}
_keys = keymap({})


def remap(keys: Mapping[str, list[str]]) -> None:
    _keys.update(keys)


def keys_of(name: str) -> list[str]:
    """By Textual's names for them."""
    return [_character_to_key(key) if len(key) == 1 else key for key in _keys[name]]


def bindings() -> list[Binding]:
    """With priority, so that keys typed ahead act in order. A text box still keeps the keys that it uses."""
    return [
        Binding(key, f"perform('{name}', {position})", priority=True)
        for name in ACTIONS
        for position, key in enumerate(keys_of(name))
    ]


def shown_keys(name: str) -> list[str]:
    return [key if len(key) == 1 else _KEY_NAMES.get(key) or key.title() for key in _keys[name]]


def key_of(name: str, *, taken: Callable[[str], bool] = lambda _: False) -> str:
    """For sentences that tell the user what to press: the first of its keys that a text box has not `taken`."""
    return next((shown for key, shown in zip(keys_of(name), shown_keys(name), strict=True) if not taken(key)), "")


def text_of(key: str) -> str:
    """What the key types, if anything."""
    character = key_to_character(REPLACED_KEYS.get(key, key)) or ""  # it does not know its own short names
    return character if character.isprintable() else ""
