"""The process behind one browser tab. Its arguments are the folder and any config files."""

import os
import sys
from contextlib import AbstractContextManager
from pathlib import Path
from typing import ClassVar

from textual.drivers.web_driver import WebDriver

from aicode.app.application import Aicode
from aicode.engines.runs.ledger import Ledger
from aicode.engines.workspace.checkout import Checkout
from aicode.errors import AicodeError

_FROM_TEXTUAL_SERVE = "TEXTUAL_DRIVER TEXTUAL_FPS TEXTUAL_COLOR_SYSTEM TERM_PROGRAM TERM_PROGRAM_VERSION COLUMNS ROWS"


class _Driver(WebDriver):
    def start_application_mode(self) -> None:
        for name in _FROM_TEXTUAL_SERVE.split():  # they have been read, and would mislead agents and checks
            os.environ.pop(name, None)
        super().start_application_mode()

    def run_input_thread(self) -> None:
        super().run_input_thread()
        if not self.exit_event.is_set():  # the server has died
            self.on_meta("quit", {})


class InBrowser(Aicode):
    CSS_PATH: ClassVar = [f"../{path}" for path in Aicode.CSS_PATH]

    def suspend(self) -> AbstractContextManager[None]:  # type: ignore[override]
        raise AicodeError("A browser has no terminal to lend. Run aicode in one for that.")


def main(folder: Path, *config_files: Path) -> None:
    os.chdir(folder)
    Ledger.usual_way_in = "browser"
    app = InBrowser(Checkout.around(folder), config_files)
    app.driver_class = _Driver
    app.run()


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
