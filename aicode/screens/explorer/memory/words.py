"""Memories, edges and counts, as rows and paragraphs."""

from collections.abc import Mapping, Sequence

from aicode.context.memory.model import Hit, Link, Node, Version, day_of
from aicode.context.memory.stats import Stats
from aicode.widgets.ink import Paragraph, heading
from aicode.widgets.listing import Sides

_BAR = 12
_PERIODS = 12


def hit_row(hit: Hit) -> Sides:
    return _named(hit.node), [(hit.side or day_of(hit.node.created)[5:], "$muted")]


def link_row(link: Link) -> Sides:
    arrow = f"─{link.type}─▶ " if link.outgoing else f"◀─{link.type}─ "
    return [(arrow, "$muted"), *_named(link.node)], []


def reading(node: Node, versions: Sequence[Version]) -> list[Paragraph]:
    lines = [Paragraph(node.text), Paragraph()]
    lines += [Paragraph(value, "$muted", (f"{name}: ", "$muted")) for name, value in node.facts.items()]
    for version in reversed(versions):
        lines += [Paragraph(), heading(f"As it was on {day_of(version.written)}"), Paragraph(version.text, "$muted")]
    return lines


def counts(stats: Stats) -> list[Paragraph]:
    if not stats.nodes:
        return []
    newest_first = dict(reversed(stats.over_time(_PERIODS).items()))
    return [*_bars(stats.by_type), Paragraph(), heading("Added"), *_bars(newest_first)]


def _named(node: Node) -> list[tuple[str, str]]:
    flags = [(f"{flag} ", "$doubt" if flag == "stale" else "$muted") for flag in node.flags]
    return [(f"{node.type} ", "$muted"), *flags, (node.title, "")]


def _bars(numbers: Mapping[str, int]) -> list[Paragraph]:
    most = max(numbers.values())
    return [
        Paragraph("▇" * max(1, _BAR * count // most), "$focus", (f"{name:<12} {count:>{len(f'{most:,}')},} ", ""))
        for name, count in numbers.items()
    ]
