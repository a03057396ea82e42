"""Breaks a line into rows, quickly enough to do it for a whole transcript."""

from rich.cells import cell_len, set_cell_size


def wrap(text: str, width: int) -> list[str]:
    """At spaces where there are any. The text holds no tabs or control characters."""
    rows, start, width = list[str](), 0, max(width, 2)
    narrow = text.isascii()
    while True:
        end = start + width
        if not narrow and cell_len(text[start:end]) > width:
            end = start + max(1, len(set_cell_size(text[start:end], width).rstrip(" ")))
        if end >= len(text):
            return [*rows, text[start:]]
        space = text.rfind(" ", start + (end - start) // 3, end + 1)
        rows.append(text[start : space if space > start else end])
        start = space + 1 if space > start else end


def stretches(text: str, width: int) -> list[tuple[int, int]]:
    """Where each row begins and ends in the text."""
    found, start = [], 0
    for row in wrap(text, width):
        found.append((start, end := start + len(row)))
        start = end + text.startswith(" ", end)
    return found
