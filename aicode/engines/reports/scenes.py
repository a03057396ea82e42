"""What a team, a race, a swarm or the router has to report, in words."""

from collections.abc import Iterator

from msgspec import Struct

from aicode.engines.checks.evidence import Review
from aicode.engines.reports.lines import STATUS_TONES, Line, Tone
from aicode.engines.runs.journal import Journal
from aicode.engines.runs.scenes import Board, Candidate, Route, Standings
from aicode.engines.runs.state import LIVE, Lane, State
from aicode.engines.runs.tasks import Tasks
from aicode.text import counted

_LANE_TONES: dict[str, Tone] = {
    "done": "good",
    "failed": "bad",
    "blocked": "doubt",
    "working": "busy",
    "merging": "busy",
}


class Scene(Struct, omit_defaults=True):
    board: Board | None = None
    standings: Standings | None = None
    plan: Tasks | None = None
    route: Route | None = None


async def scene_of(journal: Journal, state: State) -> Scene:
    match state.strategy:
        case "team":
            return Scene(board=await journal.document(state.id, Board))
        case "race":
            return Scene(standings=await journal.document(state.id, Standings))
        case "swarm":
            return Scene(plan=await journal.document(state.id, Tasks))
        case "ask":
            return Scene(route=await journal.document(state.id, Route))
    return Scene()


def lane_status(lane: Lane, state: State) -> str:
    return "stopped" if lane.is_busy and state.status not in LIVE else lane.status


def lane_tone(lane: Lane, state: State) -> Tone:
    verdict = STATUS_TONES.get(lane.reason.partition(":")[0]) if lane.status == "done" else None
    return verdict or _LANE_TONES.get(lane_status(lane, state), "info")


def lane_line(name: str, state: State) -> Line:
    lane = state.lanes[name]
    status, role = lane_status(lane, state), lane.role and f"{lane.role.replace('_', ' ')}, "
    said = lane.reason if status == "done" and lane.reason else f"{status}{lane.reason and f': {lane.reason}'}"
    return Line(lane_tone(lane, state), f"{name} ({role}{lane.agent}): {said}")


def scene_lines(state: State, scene: Scene) -> Iterator[Line]:
    ranked = scene.standings.candidates if scene.standings else []
    for place, candidate in enumerate(ranked, 1):
        picked = " ← picked" if state.lanes[candidate.lane].taken else ""
        text = f"{place}. {candidate.lane} ({candidate.agent}): {describe(candidate)}{picked}"
        yield Line(STATUS_TONES[candidate.checks] if picked or candidate.checks == "failed" else "info", text)
    if scene.standings and len(ranked) > 1:
        yield Line("detail", f"{ranked[0].lane} leads, as {scene.standings.why}.")
    yield from (lane_line(name, state) for name in state.lanes if all(name != it.lane for it in ranked))
    for card in scene.board.cards if scene.board else []:
        tone: Tone = "good" if card.state.lower() == "done" else "info"
        yield Line(tone, f"{card.title or card.id} ({', '.join(filter(None, [card.owner, card.state or 'todo']))})")
    yield from (Line("info", f"From memory: {text}") for text in (scene.route.memories if scene.route else []))


def describe(candidate: Candidate) -> str:
    marks = [mark for tests in candidate.rival_tests.values() for mark in tests.values() if mark != "not_loaded"]
    parts = [candidate.reason or ("checks pass" if candidate.checks == "verified" else "no change")]
    if marks:
        parts.append(f"passes {marks.count('passed')} of the others' {counted(len(marks), 'new test')}")
    if review := candidate.review:
        parts.append(f"{'' if review.missing else 'review: '}{review_line(review).text}")
    return "; ".join([*parts, counted(candidate.lines, "line")])


def review_line(review: Review) -> Line:
    found = [f"{len(review.having(kind))} {kind}" for kind in ("BLOCK", "FIX") if review.having(kind)]
    if review.missing:
        return Line("doubt", "not reviewed")
    return Line("bad" if review.having("BLOCK") else "doubt" if found else "good", ", ".join(found) or "approved")
