"""How a widget, a screen or a helper of one offers an action of the table."""

from collections.abc import Awaitable, Callable, Iterable
from functools import cache, partial
from typing import Any, NamedTuple, TypeVar

from aicode.widgets.actions import ACTIONS, Action

Method = TypeVar("Method", bound=Callable[..., Awaitable[None] | None])


class Offer(NamedTuple):
    action: Action
    do: Callable[..., Awaitable[None] | None]
    why_not: Callable[[], str]
    """Empty when it can be done now."""


def offer(name: str, *, unless: Callable[[Any], str] = lambda _: "") -> Callable[[Method], Method]:
    """Mark a method as what the action does. `unless` is given the method's object, and says why not."""

    def mark(method: Method) -> Method:
        vars(method)["offered"] = ACTIONS[name], unless
        return method

    return mark


def offers_of(providers: Iterable[object]) -> dict[str, Offer]:
    """Where several offer the same action, the first one has it."""
    found: dict[str, Offer] = {}
    for provider in providers:
        kind: type = type(provider)
        for attribute, (action, unless) in _marked(kind).items():
            found.setdefault(action.name, Offer(action, getattr(provider, attribute), partial(unless, provider)))
    return found


@cache
def _marked(kind: type) -> dict[str, tuple[Action, Callable[[Any], str]]]:
    members = (member for base in kind.__mro__ for member in vars(base).items())
    return {name: value.offered for name, value in members if callable(value) and hasattr(value, "offered")}
