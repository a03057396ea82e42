"""Edits YAML, with each mistake shown at its line."""

import re
from collections.abc import Mapping

from rich.cells import cell_len
from rich.text import Text
from textual import events
from textual.strip import Strip

from aicode.widgets.ink import Span, fit, strip, style_of
from aicode.widgets.text_box import TextBox

_TOKENS = re.compile(
    r"""(?P<literal>"(?:[^"\\]|\\.)*"|(?<!\w)'[^']*')|(?P<muted>(?<!\S)#.*)|(?P<name>[\w./-]++(?=:(?: |$)))"""
)
_LONGEST_COLOURED = 500


class YamlEditor(TextBox):
    def __init__(self, *, id: str) -> None:
        self._problems: Mapping[int, str] = {}
        super().__init__(id=id)
        self.add_class("panel")
        self.soft_wrap, self.show_line_numbers, self.highlight_cursor_line = False, True, True
        self._own_keys |= {"pageup", "pagedown"}

    def show_problems(self, problems: Mapping[int, str]) -> None:
        """By line number."""
        if problems != self._problems:
            self._problems = problems
            self.refresh()

    def go_to_line(self, number: int) -> None:
        row = min(number, self.document.line_count) - 1
        line = self.document[row]
        self.move_cursor((row, len(line) - len(line.lstrip())))
        self.call_after_refresh(self._centre)  # by when it has its size

    def _centre(self) -> None:
        top = self.cursor_location[0] - self.size.height // 2
        self.scroll_to(0, top, animate=False, force=True)

    def check_consume_key(self, key: str, character: str | None = None) -> bool:
        return key == "tab" or super().check_consume_key(key, character)

    def key_tab(self, event: events.Key) -> None:
        event.stop()
        self._type("  ")

    def submit(self) -> None:
        """A new line, under the key before it."""
        row, column = self.cursor_location
        before = self.document[row][:column]
        indent = len(before) - len(before.lstrip(" -" if re.match(r" *- [\w-]+:", before) else " "))
        self._type("\n" + " " * (indent + 2 * before.rstrip().endswith(":")))

    def get_line(self, line_index: int) -> Text:
        line = self.document.get_line(line_index)
        if not line.isprintable():  # one character for another, so that the cursor keeps its place
            line = "".join(each if each.isprintable() or each == "\t" else "\ufffd" for each in line)
        text = Text(line, end="", no_wrap=True)
        for token in _TOKENS.finditer(line[:_LONGEST_COLOURED]):
            text.stylize(style_of(f"${token.lastgroup}", self.app.theme), *token.span())
        return text

    def render_line(self, y: int) -> Strip:
        drawn, row = super().render_line(y), y + self.scroll_offset.y
        if (problem := self._problems.get(row + 1)) is None or row >= self.document.line_count:
            return drawn
        gutter, width = self.gutter_width, self.scrollable_content_region.width
        end = gutter + max(0, cell_len(self.document[row].expandtabs(self.indent_width)) + 1 - self.scroll_offset.x)
        parts = [drawn.crop(0, gutter - 2), self._painted([("✗ ", "bold $bad")]), drawn.crop(gutter, end)]
        return Strip.join([*parts, self._painted(fit([(f" {problem}", "italic $bad")], max(0, width - end)))])

    def _painted(self, spans: list[Span]) -> Strip:
        return strip(spans, self.app.theme)

    def _stand_in(self, text: str) -> str:
        return text
