"""The token lives in a file that only its owner can read, so it is in no command line and no environment."""

import os
import re
import secrets
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile

from aicode.config.files import read_text
from aicode.config.paths import data_folder
from aicode.errors import UsageError

_SHAPE = re.compile(r"[A-Za-z0-9._~+/=-]{20,500}")


def token_path() -> Path:
    return data_folder() / "token"


def load_token(path: Path | None = None) -> str:
    """That of the given file, or the user's own, which is made on first use."""
    if not path and not token_path().exists():
        with NamedTemporaryFile("w", dir=data_folder()) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(32))
            draft.flush()
            os.link(draft.name, token_path())  # whole or not at all, when two servers start at once
    path = path or token_path()
    token = read_text(path, 4096).strip()
    if path.stat().st_mode & 0o077:
        raise UsageError(f"Other users can read or change {path}. Run `chmod 600` on it.")
    if not _SHAPE.fullmatch(token):
        raise UsageError(f"{path} should hold one token of 20 to 500 letters, digits or ._~+/=- and nothing else.")
    return token
