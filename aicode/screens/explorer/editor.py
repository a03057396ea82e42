"""The command that opens the user's editor at a line."""

import os
import shlex
from pathlib import Path

from aicode.engines.control.visiting import Visit
from aicode.errors import UsageError

_PLACE_AFTER_COLON = {"code": ["-g"], "codium": ["-g"], "cursor": ["-g"], "subl": [], "zed": [], "hx": []}


def editor_at(root: Path, file: str, line: int) -> Visit:
    try:
        editor = shlex.split(os.environ.get("EDITOR") or os.environ.get("VISUAL") or "")
    except ValueError as error:
        raise UsageError(f"Cannot read $EDITOR: {error}. Correct it, and start aicode again.") from error
    if not editor:
        raise UsageError("No editor is set. Start aicode with one, as in `EDITOR=vim aicode`.")
    path = root.absolute() / file  # so it cannot begin with - or +, and pass for an option
    options = _PLACE_AFTER_COLON.get(Path(editor[0]).name)
    place = [f"+{line}", str(path)] if options is None else [*options, f"{path}:{line}"]
    return Visit("your editor", [*editor, *place], root, dict(os.environ))
