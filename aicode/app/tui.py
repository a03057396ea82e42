"""Opens the Textual app, and whatever it leads to."""

import gc
from collections.abc import Sequence
from pathlib import Path

from aicode.engines.workspace.checkout import Checkout


def open_app(checkout: Checkout | None, config_files: Sequence[Path]) -> None:
    """With no checkout, the user is asked for one. The demo leads back to where it was chosen."""
    gc.disable()  # loading leaves no garbage, and looking for some takes a sixth of the time to the first frame
    from aicode.app.application import Aicode
    from aicode.engines.control.first_run import is_first_run
    from aicode.screens.welcome import DEMO

    config_files = [file.absolute() for file in config_files]
    while True:
        if checkout:
            wish = Aicode(checkout, config_files, welcome=is_first_run(checkout, config_files)).run()
        else:
            from aicode.app.outside import Outside

            wish = Outside(config_files).run()
        if not wish:
            return
        if wish == DEMO:
            from aicode.app.demo.application import open_demo

            open_demo()
        else:
            from aicode.engines.control.places import settle_in

            checkout = settle_in(Path(wish))
