"""The form of one section or entry, under the pipeline of the workflow that it is about."""

from rich.cells import cell_len
from textual.app import ComposeResult
from textual.containers import Vertical

from aicode.config.document import Key, dotted
from aicode.config.shapes import shape_at
from aicode.config.spelling import dig
from aicode.engines.control.config_draft import ConfigDraft
from aicode.screens.studio.about import own_help
from aicode.screens.studio.rows import Row, as_text, rows_of, task_of
from aicode.widgets.ink import content, fit, flat
from aicode.widgets.listing import Listing, Sides
from aicode.widgets.pipeline import Box, Pipeline

_WIDE, _ROOM_FOR_HELP = 80, 38


class Form(Vertical):
    def __init__(self, draft: ConfigDraft) -> None:
        super().__init__(id="form", classes="panel")
        self._draft, self._pipeline, self._widths = draft, Pipeline(id="pipeline"), [1, 1]
        self.list = Listing(self._describe, lambda row: (row.key, row.role == "add"), id="rows")
        self.page: Key = ("agents",)

    def compose(self) -> ComposeResult:
        yield self._pipeline
        yield self.list

    @property
    def key(self) -> Key:
        """Of the row at the cursor."""
        return self.list.current.key if self.list.current else self.page

    def open(self, page: Key) -> None:
        self.page = page
        self.renew()
        self.list.put_cursor(0)

    def reveal(self, key: Key) -> None:
        """Open the form that has the key, or as much of it as there is, with the cursor on it."""
        while key and not shape_at(key):
            key = key[:-1]
        if key:
            self.open(_page_of(key))
            any(self.list.select((key[:end], False)) for end in range(len(key), 0, -1))

    def renew(self) -> None:
        draft, cursor = self._draft, self.list.cursor
        while len(self.page) > 1 and dig(draft.data, self.page) is None and not draft.unparsed:
            self.page = _page_of(self.page)
        shape = shape_at(self.page)
        rows = list(rows_of(draft, self.page, shape)) if shape and not draft.unparsed else []
        cells = [(cell_len(flat(row.label)), cell_len(flat(row.text))) for row in rows if row.source]
        self._widths = [max(1, *column) for column in zip((1, 1), *cells, strict=True)]
        was_at = self.key
        self.list.show(rows)
        if self.key != was_at:  # its row has gone
            self.list.put_cursor(cursor)
        self.list.refresh()
        self.list.when_empty("The forms are back once the YAML can be read." if draft.unparsed else "")
        self.border_title = content([(f"2 {dotted(self.page)}", "")])

    def draw_pipeline(self) -> None:
        key = self.key
        steps = dig(self._draft.data, (*key[:2], "steps"))
        self._pipeline.display = key[0] == "workflows" and bool(self.list.items)
        boxes = [
            Box(task_of(step), as_text(dig(step, ("agent",))) or "you", as_text(dig(step, ("fallback",))))
            for step in (steps if isinstance(steps, list) else [])
        ]
        self._pipeline.show_steps(boxes, next((part for part in key if isinstance(part, int)), None))

    def _describe(self, row: Row) -> Sides:
        sign, width = ("✗" if row.is_wrong else " ", "$bad"), self.list.width
        if row.role in ("heading", "add"):
            return [sign, (row.label, "bold" if row.role == "heading" else "$focus")], []
        label = fit([(row.label, "")], min(self._widths[0], width // 2))
        text = [(row.text, "$literal" if row.is_set else "$muted") if row.text else ("–", "$muted")]
        if width >= _WIDE and width - sum(self._widths) >= _ROOM_FOR_HELP and (said := own_help(row.key)):
            text = [*fit(text, self._widths[1]), (f"   {said}", "italic $muted")]
        return [sign, *label, ("  ", ""), *text], [(f"{row.source} ", "" if row.is_set else "$muted")]


def _page_of(key: Key) -> Key:
    """The nearest entry around the key, or else its section."""
    for end in range(len(key) - 1, 1, -1):
        if (holder := shape_at(key[: end - 1])) and holder.kind != "section":
            return key[:end]
    return key[:1]
