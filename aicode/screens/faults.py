"""An error in one view never ends the app: it is told once, and its traceback is kept.

Textual has no public way to that. It ends the app at any error, and a widget's handling of messages with it, so this
wraps three of its private methods. tests/app/test_faults.py fails if they change.
"""

import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.app import App
from textual.geometry import Region
from textual.message import Message
from textual.message_pump import MessagePump
from textual.screen import Screen
from textual.strip import Strip
from textual.widget import Widget
from textual.worker import WorkerFailed

from aicode.config.paths import data_folder
from aicode.errors import AicodeError, explain
from aicode.text import one_line

_QUIET_SECONDS = 30
_LONGEST_LOG = 1 << 20


def report(error: Exception) -> str:
    """What to tell the user. The traceback of a fault of our own goes to a file, for a bug report."""
    if not isinstance(error, AicodeError | OSError):
        with suppress(OSError):
            log = data_folder() / "app-errors.log"
            mode = "a" if log.exists() and log.stat().st_size < _LONGEST_LOG else "w"
            with log.open(mode, encoding="utf-8", errors="replace") as file:
                file.writelines([f"{time.ctime()}\n", *traceback.format_exception(error), "\n"])
            return f"{one_line(explain(error), 300)}\nRuns go on. The details are in {log}"
    return explain(error)


def contain_faults(app: App[Any]) -> None:
    register, end, told = app._register, app._handle_exception, dict[str, float]()

    def tell(error: Exception) -> None:
        if isinstance(error, WorkerFailed) and isinstance(error.error, Exception):
            error = error.error
        if not app.is_running:
            end(error)
        elif time.monotonic() > told.get(repr(error), 0):  # a fault in drawing comes back with every frame
            told[repr(error)] = time.monotonic() + _QUIET_SECONDS
            app.notify(report(error), severity="error", timeout=15, markup=False)

    def register_guarded(parent: Any, *widgets: Widget, **options: Any) -> list[Widget]:
        for widget in widgets:
            if "render_lines" not in vars(widget):
                _guard_messages(widget, tell)
                _guard_drawing(widget, tell)
        return register(parent, *widgets, **options)

    vars(app).update(_handle_exception=tell, _register=register_guarded)
    _guard_messages(app, tell)


def _guard_messages(pump: MessagePump, tell: Callable[[Exception], None]) -> None:
    dispatch = pump._dispatch_message

    async def guarded(message: Message) -> None:
        try:
            await dispatch(message)
        except Exception as error:
            tell(error)
        if isinstance(message, events.Compose) and isinstance(pump, Screen):
            pump.app.call_later(_leave_if_empty, pump)

    vars(pump)["_dispatch_message"] = guarded


def _leave_if_empty(screen: Screen[Any]) -> None:
    """It could not be composed."""
    from aicode.screens.dialogs import Dialog  # which is built on this module

    if all(child.has_class("-textual-system") for child in screen.children) and screen.is_active:
        if isinstance(screen, Dialog):
            screen.close(None)
        elif len(screen.app.screen_stack) > 1:
            screen.app.pop_screen()


def _guard_drawing(widget: Widget, tell: Callable[[Exception], None]) -> None:
    draw = widget.render_lines

    def guarded(crop: Region) -> list[Strip]:
        try:
            return draw(crop)
        except Exception as error:
            tell(error)
            texts = (" ✗ This panel could not be drawn." * (not y) for y in crop.line_range)
            lines = (Strip([Segment(text.ljust(crop.right), Style())]) for text in texts)
            return [line.crop(crop.x, crop.right) for line in lines]

    vars(widget)["render_lines"] = guarded
