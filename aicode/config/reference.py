"""Every setting that has an effect, by its full name."""

from collections.abc import Iterator

from aicode.config.shapes import ROOT, Shape


def settings(shape: Shape = ROOT, key: str = "") -> Iterator[tuple[str, Shape]]:
    """NAME stands for an entry of a mapping, and [N] for an item of a list."""
    if shape.kind == "section":
        for name, field in shape.fields.items():
            if not field.no_effect:
                yield f"{key}.{name}".lstrip("."), field
                yield from settings(field, f"{key}.{name}".lstrip("."))
    elif not shape.is_plain:
        yield from settings(shape.item, f"{key}[N]" if shape.kind == "list" else f"{key}.NAME")
