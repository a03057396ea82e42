"""Reads a message of the user's back into the separate things that it says."""

import re
from collections.abc import Collection
from typing import NamedTuple

from aicode.text import visible

COMMENTS_HEADING = "I reviewed the change. Deal with each of these comments."
REMOVED = " (a removed line)"
_PLACE = re.compile(rf"(.*?)(?::\d+)?(?:{re.escape(REMOVED)})?\n(?:> (.*)\n)?")


class Remark(NamedTuple):
    text: str
    file: str = ""
    code: str = ""


def remarks_in(message: str, files: Collection[str]) -> list[Remark]:
    """One for each line comment, or else the whole message. A comment can be on any of `files`."""
    if not message.startswith(f"{COMMENTS_HEADING}\n\n"):
        return [Remark(message)]
    paths, found = {visible(path): path for path in files}, list[Remark]()
    for part in message.split("\n\n")[1:]:
        if (place := _PLACE.match(part)) and place[1] in paths:
            found.append(Remark(part[place.end() :], paths[place[1]], place[2] or ""))
        elif found:
            found[-1] = found[-1]._replace(text=f"{found[-1].text}\n\n{part}")
        else:
            found.append(Remark(part))
    return found
