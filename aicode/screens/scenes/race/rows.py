"""What the matrix says of each candidate."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from aicode.engines.reports.lines import STATUS_TONES, Line
from aicode.engines.reports.scenes import review_line
from aicode.engines.runs.scenes import Candidate, Standings
from aicode.engines.runs.state import State, Step
from aicode.screens.scenes.words import cost_of, doing
from aicode.text import counted
from aicode.widgets.ink import TONES, Span, mark

_MARKS = {"passed": Line("good", "passes"), "failed": Line("bad", "fails"), "not_loaded": Line("info", "cannot load")}


class Row(NamedTuple):
    label: str
    cells: dict[str, list[Span]]


def rows_of(state: State, standings: Standings | None, steps: Mapping[str, Sequence[Step]]) -> list[Row]:
    """In the order in which they decide the ranking."""
    ranked = {candidate.lane: candidate for candidate in standings.candidates} if standings else {}
    names = {name: [(f"{name} ", "bold"), (lane.agent, "")] for name, lane in state.lanes.items()}
    now = {name: _cell(doing(state, name, steps.get(name, []))) for name in state.lanes}
    rows = [Row("Candidate", names)]
    if ranked:
        checks = {name: _cell(_checks(it)) for name, it in ranked.items()}
        places = {name: _place(place, state.lanes[name].taken) for place, name in enumerate(ranked, 1)}
        rows += [Row("Rank", now | places), Row("Checks", checks), *_test_rows(list(ranked.values()))]
        rows.append(Row("Review", {name: _cell(review_line(it.review)) for name, it in ranked.items() if it.review}))
        rows.append(Row("Size", {name: [(counted(it.lines, "line"), "")] for name, it in ranked.items()}))
    else:
        rows.append(Row("Now", now))
    rows.append(Row("Cost", {name: [(cost, "")] for name in state.lanes if (cost := cost_of(steps.get(name, [])))}))
    return [row for row in rows if row.cells]


def _test_rows(candidates: list[Candidate]) -> Iterator[Row]:
    """A test that fails somewhere comes first."""
    found = []
    for author in sorted(candidates, key=lambda it: it.lane):
        for test in author.new_tests:
            marks = {
                it.lane: outcome for it in candidates if (outcome := it.rival_tests.get(author.lane, {}).get(test))
            }
            cells = {it.lane: [("  not run", "$muted")] for it in candidates} | {author.lane: [("  its own", "$muted")]}
            cells |= {lane: _cell(_MARKS[outcome]) for lane, outcome in marks.items()}
            found.append(("failed" not in marks.values(), Row(test, cells)))
    yield from (row for _, row in sorted(found, key=lambda pair: pair[0]))


def _checks(candidate: Candidate) -> Line:
    if candidate.broken:
        return Line("bad", f"breaks {candidate.broken}")
    words = {"verified": "pass", "answered": "no change"}.get(candidate.checks, candidate.checks)
    return Line("info" if candidate.checks == "answered" else STATUS_TONES[candidate.checks], words)


def _place(place: int, picked: bool) -> list[Span]:
    return [(f"{place} ", "bold"), ("★ picked" * picked, "bold $good")]


def _cell(line: Line) -> list[Span]:
    return [mark(line.tone), (line.text, TONES[line.tone])]
