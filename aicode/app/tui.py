"""Opens the Textual app."""

import gc
from collections.abc import Sequence
from pathlib import Path

from aicode.engines.workspace.checkout import Checkout


def open_app(checkout: Checkout, config_files: Sequence[Path]) -> None:
    gc.disable()  # loading leaves no garbage, and looking for some takes a sixth of the time to the first frame
    from aicode.app.application import Aicode

    Aicode(checkout, config_files).run()
