"""Whether to welcome the user. It is asked before the first frame, so it loads no settings and waits for no lock."""

import re
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from aicode.config.files import MAX_CONFIG_BYTES, read_text
from aicode.config.paths import config_in, data_folder, user_config_folder
from aicode.engines.workspace.checkout import Checkout
from aicode.errors import UsageError

_AGENTS = re.compile(r"""^[^#\n]*\bagents["']?\s*:""", re.MULTILINE)
_KNOWN = "SELECT 1 FROM runs WHERE project = :id UNION ALL SELECT 1 FROM facts WHERE project = :id AND kind = 'trust'"


def is_first_run(checkout: Checkout, extra: Sequence[Path]) -> bool:
    """The user has set up no agents, and has neither trusted this project nor run anything in it."""
    try:
        if any(
            _AGENTS.search(read_text(file, MAX_CONFIG_BYTES)) for file in (*config_in(user_config_folder()), *extra)
        ):
            return False
        if not (journal := data_folder() / "journal.db").exists():
            return True
        with closing(sqlite3.connect(journal, timeout=0)) as database:
            is_blank = not database.execute("SELECT 1 FROM sqlite_master").fetchone()  # its making was cut short
            return is_blank or not database.execute(_KNOWN, {"id": checkout.project}).fetchone()
    except (UsageError, OSError, sqlite3.Error):  # the usual screen says what is wrong
        return False
