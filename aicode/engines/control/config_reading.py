"""The value of a setting, whichever layer gives it."""

from typing import Any

from aicode.config.document import Key, dotted
from aicode.config.shapes import ROOT, Shape
from aicode.engines.control.config_draft import ConfigDraft
from aicode.engines.control.config_givens import detected_checks
from aicode.errors import UsageError


def in_effect(draft: ConfigDraft, key: Key) -> Any:
    """With the defaults filled in, and the values of keys hidden."""
    if missing := next((path for path in draft.extra if not path.exists()), None):
        raise UsageError(f"Cannot read {missing}: there is no such file.")
    if draft.checkout and key[:1] in ((), ("checks",)) and not draft.setter(("checks",)):
        draft.detected = detected_checks(draft.checkout)
        draft.review()
    if draft.problems:
        raise draft.problems[0]
    shape = ROOT
    for at, part in enumerate(key, 1):
        if shape.kind != "section" and draft.value(key[:at]) is None:
            raise UsageError(f"There is no {dotted(key[:at])}. See `aicode config get {dotted(key[: at - 1])}`.")
        shape = shape.child(part) or shape
    return draft.secrets.hide(_filled(draft, key, shape))


def _filled(draft: ConfigDraft, key: Key, shape: Shape) -> Any:
    value = draft.value(key)
    if shape.kind == "section":
        fields = {name: _filled(draft, (*key, name), field) for name, field in shape.fields.items()}
        return {name: item for name, item in fields.items() if item not in (None, "", {})}
    if shape.kind == "mapping":
        return {name: _filled(draft, (*key, name), shape.item) for name in value or {}}
    if shape.kind == "list":
        return [_filled(draft, (*key, index), shape.item) for index in range(len(value or []))]
    return value
