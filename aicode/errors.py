"""Errors that are shown to the user as they are. Each message names the cause and the fix."""

import errno
from collections.abc import Iterable
from difflib import get_close_matches


class AicodeError(Exception):
    """Something could not be done, and nothing was lost."""

    exit_code = 1


class UsageError(AicodeError):
    """The command, its input or the configuration is wrong."""

    exit_code = 2


def explain(error: BaseException) -> str:
    if isinstance(error, AicodeError):
        return str(error)
    if not isinstance(error, OSError):
        return f"Internal error: {error!r}"
    fix = " Free some space, then try again." if error.errno in (errno.ENOSPC, errno.EDQUOT) else ""
    return f"{error.strerror or error}{f': {error.filename}' if error.filename else ''}.{fix}"


def suggest(wrong: str, valid: Iterable[str]) -> str:
    """A sentence that offers the nearest valid name, or else all of them."""
    names = sorted(valid)
    if nearest := get_close_matches(wrong.lower(), names, n=1):
        return f"Did you mean '{nearest[0]}'?"
    return f"Choose from: {', '.join(names)}."
