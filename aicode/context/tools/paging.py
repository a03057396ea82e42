"""Long lists, a page at a time."""

from collections.abc import Sequence
from typing import Annotated, TypeVar

from msgspec import Meta

T = TypeVar("T")
Limit = Annotated[int, Meta(ge=1, le=200), "At most this many."]
Offset = Annotated[int, Meta(ge=0, le=10**9), "The `next_offset` of the last page."]


def page(items: Sequence[T], offset: int, limit: int) -> tuple[Sequence[T], int | None]:
    """And the offset of the next page, if there is one."""
    return items[offset : offset + limit], next_offset(len(items), offset, limit)


def next_offset(total: int, offset: int, limit: int) -> int | None:
    return offset + limit if total > offset + limit else None
