"""Changes Aider's own functions. Like all that runs inside Aider, it needs only the standard library."""

import pkgutil
from collections.abc import Callable
from typing import Any

Function = Callable[..., Any]
CODER = "aider.coders.base_coder:Coder"


def around(owner: str, name: str) -> Callable[[Function], None]:
    """Put the decorated function in the place of another, which it gets as its first argument.

    Raises if there is no such function, so that an Aider that has changed does not run without its limits.
    """

    def install(replacement: Function) -> None:
        holder = pkgutil.resolve_name(owner)
        original = getattr(holder, name)
        setattr(holder, name, lambda *args, **kwargs: replacement(original, *args, **kwargs))

    return install
