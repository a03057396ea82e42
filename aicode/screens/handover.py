"""Lends the terminal to another program."""

import sys

from textual.app import App

from aicode.engines.control.visiting import Visit
from aicode.errors import AicodeError
from aicode.text import plain


def hand_over(app: App[object], visit: Visit) -> None:
    failure = None
    with app.suspend():
        sys.stdout.write(plain(f"Opening {visit.what} in {visit.cwd}. Leave it to go back to aicode.\n"))
        try:
            visit.enter()
        except OSError as error:  # if it left `suspend`, the app would never get its terminal back
            failure = AicodeError(f"Cannot start {visit.argv[0]}: {error.strerror}.")
    if failure:
        raise failure
