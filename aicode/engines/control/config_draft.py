"""The settings with changes that are not saved yet. The files' texts are the truth, and all else follows from them."""

from collections.abc import Callable, Sequence
from copy import copy
from pathlib import Path
from typing import Any

from aicode.config import editing
from aicode.config.document import ConfigError, Key, dotted
from aicode.config.layers import merged
from aicode.config.shapes import shape_at
from aicode.config.spelling import dig, in_full, written
from aicode.engines.control.config_files import Layer, examine, layers_of, leak_in, secrets_of
from aicode.engines.control.config_givens import givens
from aicode.engines.control.roster import Roster
from aicode.engines.workspace.checkout import Checkout
from aicode.errors import UsageError


class ConfigDraft:
    def __init__(self, checkout: Checkout | None, extra: Sequence[Path]) -> None:
        self.checkout, self.extra, self.root = checkout, extra, checkout.root if checkout else Path.cwd()
        self.layers = layers_of(checkout, extra)
        self.target = self.layers[-1 if extra else 0]
        """Where changes go, unless a later file would override them."""
        self.detected: list[dict[str, Any]] = []
        self.roster: Roster | None = None
        """Of the last texts that were valid."""
        self.history: list[tuple[Layer, str]] = []
        self.review()

    def review(self) -> None:
        """Call it when a text has changed."""
        self._reviewed = [layer.text for layer in self.layers]
        found = examine(self.layers, self.root)
        self.roster = found if isinstance(found, Roster) else self.roster
        self.secrets = secrets_of(self.roster)
        self.problems = [] if isinstance(found, Roster) else [found, *found.others]
        self.problems += filter(None, (leak_in(layer, self.secrets) for layer in self.changed))
        self._own: dict[Layer, Any] = {}
        self.unparsed: ConfigError | None = None
        """While there is one, that file can be changed only as text."""
        for layer in self.layers:
            try:
                own = self._own[layer] = in_full(layer.document().data)
            except ConfigError as error:
                self.unparsed = self.unparsed or error
                continue
            if layer.origin == "project":
                own.pop("keys", None)
        self._set = merged(self._own.values())
        self._given = givens(self.roster) | ({"checks": self.detected} if self.detected else {})
        self.data = merged([self._given, self._set])

    def over(self, layers: list[Layer]) -> "ConfigDraft":
        """With only some of the files."""
        draft = copy(self)
        draft.layers = layers
        draft.review()
        return draft

    @property
    def changed(self) -> list[Layer]:
        return [layer for layer in self.layers if layer.is_changed]

    @property
    def is_behind(self) -> bool:
        return self._reviewed != [layer.text for layer in self.layers]

    def layer_at(self, path: Path) -> Layer:
        return next(layer for layer in self.layers if layer.path == path)

    def value(self, key: Key) -> Any:
        value, shape = dig(self.data, key), shape_at(key)
        if value is None and key[::2] == ("agents", "offline") and self.roster and key[1] in self.roster.candidates:
            return self.roster.candidates[str(key[1])].agent.local  # a server on this machine counts by itself
        return shape.default if value is None and shape and shape.kind != "section" else value

    def setter(self, key: Key) -> Layer | None:
        """The file whose value is in effect."""
        found = (layer for layer, own in reversed(self._own.items()) if dig(own, key) is not None)
        return None if dig(self._set, key) is None else next(found, None)

    def source(self, key: Key) -> str:
        if layer := self.setter(key):
            return layer.label
        if dig(self.data, key) is None:
            return "default"
        return {"agents": "found", "checks": "detected", "keys": "default"}.get(dotted(key[:1]), "built in")

    def line_of(self, layer: Layer, key: Key) -> int | None:
        """Of as much of the key as the file has."""
        if layer not in self._own or self.is_behind:
            return None
        document = layer.document()
        return document.lines.get(document.locate(written(document.data, key).key))

    def home(self, key: Key) -> Layer:
        """The file that a change of this key goes to."""
        setter = self.setter(key[:2] if key[0] == "agents" else _whole(key) or key)
        layers = [layer for layer in self.layers if layer in (self.target, setter)]
        if key[0] == "checks" and not setter and self.target.origin == "user":  # they are this project's
            layers += [layer for layer in self.layers if layer.origin == "project"]
        return self.layers[0] if key[0] == "keys" and layers[-1].origin == "project" else layers[-1]

    def put(self, key: Key, value: Any, into: Layer | None = None) -> Layer:
        """A value that is wrong in itself is refused. One that leaves something else to mend is not."""
        layer, known = into or self.home(key), {(each.key, each.problem) for each in self.problems}
        for at, part in enumerate(key):
            if isinstance(part, int) and part > (count := len(self.value(key[:at]) or [])):
                raise UsageError(f"There is no {dotted(key[: at + 1])}. The next to add is number {count}.")
        value = in_full(value, shape_at(key))
        self._change(layer, key, lambda text: editing.put(layer.path, text, key, value))
        new = (each for each in self.problems if (each.key, each.problem) not in known)
        if wrong := next((each for each in new if each.key[: len(key)] == key or not each.key), None):
            self.undo()
            raise UsageError(wrong.problem)
        return layer

    def why_unset(self, key: Key) -> str:
        """Empty if a file sets it."""
        can_be_off = (shape := shape_at(key)) and "enabled" in shape.fields
        advice = " To do without it, switch its `enabled` off." if can_be_off else ""
        return "" if self.setter(key) else f"No file sets {dotted(key)}.{advice}"

    def remove(self, key: Key) -> Layer:
        is_item = isinstance(key[-1], int)
        if not (layer := self.home(key) if is_item else self.setter(key)):
            raise UsageError(self.why_unset(key))
        self._change(layer, key if is_item else (), lambda text: editing.remove(layer.path, text, key))
        return layer

    def swap(self, key: Key, index: int) -> Layer:
        """That item of a list, and the next."""
        layer = self.home((*key, index))
        self._change(layer, (*key, index), lambda text: editing.swap(layer.path, text, key, index))
        return layer

    def rewrite(self, layer: Layer, text: str) -> None:
        self.history.append((layer, layer.text))
        layer.text = text
        self.review()

    def undo(self) -> None:
        layer, text = self.history.pop()
        layer.text = text
        self.review()

    def _change(self, layer: Layer, key: Key, edit: Callable[[str], str]) -> None:
        layer.document()
        text, whole = layer.text, _whole(key) or (key[:2] if dig(self._given, (*key[:2], "model")) else ())
        # What files replace whole must be there whole before a part of it is changed.
        is_missing = dig(self._own[layer] if _whole(key) else self._set, whole) is None
        if whole and whole != key and is_missing and (current := self.value(whole)):
            text = editing.put(layer.path, text, whole, current)
        self.rewrite(layer, edit(text))


def _whole(key: Key) -> Key:
    """The workflow or the list that the key is in, if any."""
    if key[:1] == ("workflows",) and len(key) > 1:
        return key[:2]
    return next((key[:at] for at, part in enumerate(key) if isinstance(part, int)), ())
