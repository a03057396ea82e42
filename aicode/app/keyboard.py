"""Reads the terminal in place of Textual's own reader.

That one ends the app at a byte that is not UTF-8, and turns an escape sequence within a paste into key presses.
"""

import codecs
import os
import select
from collections.abc import Iterator

from textual._xterm_parser import XTermParser  # there is no public one; test_harmless_text.py guards it
from textual.drivers.linux_driver import LinuxDriver
from textual.events import Paste
from textual.message import Message
from textual.messages import ExitApp

_START, _END = "\x1b[200~", "\x1b[201~"


class Keyboard:
    """Takes pastes out of the input, whole, and leaves the rest to Textual's parser."""

    def __init__(self) -> None:
        self._parser = XTermParser()
        self._decode = codecs.getincrementaldecoder("utf-8")("replace").decode
        self._paste: list[str] | None = None
        self.held = ""
        """What may be the beginning of a marker."""

    def feed(self, data: bytes) -> Iterator[Message]:
        text = self.held + self._decode(data)
        while True:
            marker = _START if self._paste is None else _END
            before, found, text = text.partition(marker)
            if not found:
                break
            yield from self._take(before)
            if self._paste is not None:
                yield Paste("".join(self._paste))
            self._paste = [] if self._paste is None else None
        self.held = next((marker[:size] for size in range(1, len(marker)) if before.endswith(marker[:size])), "")
        yield from self._take(before.removesuffix(self.held))

    def pause(self) -> Iterator[Message]:
        """Nothing more came, so a lone Esc was the key."""
        if self._paste is None:
            held, self.held = self.held, ""
            yield from self._take(held)
        yield from self._parser.tick()

    def _take(self, text: str) -> Iterator[Message]:
        if self._paste is not None:
            self._paste.append(text)
        elif text:
            yield from self._parser.feed(text)


class KeyboardDriver(LinuxDriver):
    def run_input_thread(self) -> None:
        keyboard = Keyboard()
        while not self.exit_event.is_set():
            if not select.select([self.fileno], [], [], 0.02 if keyboard.held else 0.1)[0]:
                messages = keyboard.pause()
            elif data := os.read(self.fileno, 1 << 16):
                messages = keyboard.feed(data)
            else:  # the terminal has gone
                self.send_message(ExitApp())
                return
            for message in messages:
                self.process_message(message)
