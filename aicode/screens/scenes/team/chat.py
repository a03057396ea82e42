"""The chat. The cursor is on a whole post, and keeps to the last one until the reader moves away."""

import re
from bisect import bisect_right
from collections.abc import Hashable, Sequence
from itertools import accumulate

from textual import events
from textual.geometry import clamp
from textual.message import Message
from textual.strip import Strip

from aicode.engines.runs.state import State
from aicode.screens.scenes.team.cast import Cast
from aicode.screens.scenes.team.drawing import is_live, rows_of, wrapped
from aicode.screens.scenes.team.posts import Post
from aicode.screens.workflow.progress import clock
from aicode.widgets.ink import Paragraph, Span
from aicode.widgets.offers import offer
from aicode.widgets.reading import Searchable

_WIDEST = 120


class Chat(Searchable):
    class Moved(Message):
        pass

    def __init__(self) -> None:
        super().__init__(id="chat", classes="panel")
        self.border_title = "1 Chat"
        self.following, self._cursor = True, 0
        self._posts: Sequence[Post] = []
        self._laid_out: dict[Post, tuple[Hashable, list[list[Span]]]] = {}
        self._rows: list[list[Span]] = []
        self._starts = [0]
        """The first row of each post, and then of the ending."""

    @property
    def current(self) -> Post | None:
        return self._posts[self._cursor] if self._posts else None

    @property
    def _text_width(self) -> int:
        return min(self.width - 3, _WIDEST)

    def show(self, posts: Sequence[Post], cast: Cast, state: State, ending: Sequence[Paragraph]) -> None:
        if not self.width:
            return
        top = self._post_at(self.scroll_offset.y)
        within = self.scroll_offset.y - self._starts[top]
        blocks = [self._block(post, cast, state) for post in posts]
        earlier, self._rows = self._rows, [row for block in blocks for row in block] + wrapped(ending, self._text_width)
        self._rows = self._rows if ending else self._rows[:-1]
        self._posts, self._starts = list(posts), [0, *accumulate(map(len, blocks))]
        if len(self._rows) != len(earlier):
            self.set_row_count(len(self._rows))
        for row in range(self.scroll_offset.y, min(self.scroll_offset.y + self.size.height, len(earlier))):
            if earlier[row : row + 1] != self._rows[row : row + 1]:
                self.refresh_line(row)
        if self.following:
            self._put_cursor(len(posts) - 1)
        self._scroll(self.row_count if self.following else self._starts[top] + within)

    def _block(self, post: Post, cast: Cast, state: State) -> list[list[Span]]:
        key = post.revision, post.is_open, self.width, post.step and is_live(post, state) and clock([post.step], state)
        if post not in self._laid_out or self._laid_out[post][0] != key:
            self._laid_out[post] = key, [*rows_of(post, cast, state, self._text_width, self.coloured), []]
        return self._laid_out[post][1]

    def take_colours(self) -> None:
        self._laid_out.clear()
        self.post_message(self.Moved())

    def draw(self, row: int) -> Strip:
        chosen = self._starts[self._cursor] <= row < self._starts[self._cursor + 1] - 1
        return self.paint([("▌ " if chosen and self.has_focus else "  ", "$focus"), *self.lit(self._rows[row], row)])

    def move(self, rows: int) -> None:
        """One step goes to the next post, once all of this one has been seen."""
        if not self._posts:
            return
        top, height, starts = self.scroll_offset.y, self.size.height, self._starts
        last = len(self._posts) - 1
        first_row, end_row = (
            starts[self._cursor],
            self.row_count if self._cursor == last else starts[self._cursor + 1] - 1,
        )
        if abs(rows) > 1 or (first_row < top if rows < 0 else end_row > top + height):
            self._scroll(top := clamp(top + rows, 0, max(0, self.row_count - height)))
            at_end = abs(rows) > 1 and (top >= self.row_count - height if rows > 0 else not top)
            wanted = (last if rows > 0 else 0) if at_end else self._cursor
            self._put_cursor(clamp(wanted, self._post_at(top), self._post_at(top + height - 1)))
        else:
            self._put_cursor(self._cursor + rows)
            first_row, end_row = starts[self._cursor], starts[self._cursor + 1] - 1
            top = clamp(top, end_row - height, first_row)  # for a post taller than the panel, these swap
            self._scroll(top)
        self.following = self._cursor == last and top >= self.row_count - height
        self.post_message(self.Moved())

    def excerpt_to_copy(self) -> str:
        return self.current.told.text if self.current and self.current.told else ""

    @property
    def reading_place(self) -> int:
        return self.scroll_offset.y

    @property
    def place_count(self) -> int:
        return self.row_count

    def places_of(self, pattern: re.Pattern[str]) -> list[int]:
        return [row for row, spans in enumerate(self._rows) if pattern.search("".join(text for text, _ in spans))]

    def go_to_match(self, place: int, pattern: re.Pattern[str]) -> int:
        self.following = False
        self._put_cursor(self._post_at(place))
        if not 0 <= place - self.scroll_offset.y < self.size.height - 1:
            self._scroll(place - self.size.height // 2)
        return place

    @offer("mark")
    def toggle_fold(self) -> None:
        if post := self.current:
            post.is_open = not post.is_open

    def on_click(self, event: events.Click) -> None:
        if self._posts and (offset := event.get_content_offset(self)) is not None:
            self._put_cursor(self._post_at(offset.y + self.scroll_offset.y))
            self.following = self.following and self._cursor == len(self._posts) - 1
            if event.chain == 2:
                self.toggle_fold()
            self.post_message(self.Moved())

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        event.stop().prevent_default()
        self.move(-3)

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        event.stop().prevent_default()
        self.move(3)

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        if self.is_vertical_scrollbar_grabbed:
            self.following = new_value >= self.max_scroll_y

    def on_resize(self) -> None:
        self.post_message(self.Moved())

    def _post_at(self, row: int) -> int:
        return bisect_right(self._starts, row) - 1

    def _put_cursor(self, post: int) -> None:
        if (post := clamp(post, 0, len(self._posts) - 1)) != self._cursor:
            self._cursor = post
            if self.has_focus:
                self.refresh()

    def _scroll(self, row: int) -> None:
        if (row := clamp(row, 0, max(0, self.row_count + self.spare_rows - self.size.height))) != self.scroll_offset.y:
            self.scroll_to(y=row, animate=False, force=True, immediate=True)
