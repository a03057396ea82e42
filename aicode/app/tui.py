"""The Textual app."""

from collections.abc import Sequence
from pathlib import Path

from aicode.engines.workspace.checkout import Checkout


def open_app(checkout: Checkout, config_files: Sequence[Path]) -> None:
    raise NotImplementedError
