"""A run in plain words. Each line has a tone, which a front end turns into a mark and a colour."""

from collections.abc import Iterator

from aicode.engines.checks.evidence import CheckEvidence, Evidence, Reach
from aicode.engines.checks.model import TestOutcome, tally
from aicode.engines.reports.tones import MARKS as MARKS
from aicode.engines.reports.tones import Line as Line
from aicode.engines.reports.tones import Tone as Tone
from aicode.engines.runs.costs import dollars
from aicode.engines.runs.events import Ended, Started
from aicode.engines.runs.state import LIVE, State, Step
from aicode.text import counted, duration, listed, visible

STATUS_TONES: dict[str, Tone] = {
    "verified": "good",
    "answered": "good",
    "unverified": "doubt",
    "waiting": "doubt",
    "interrupted": "doubt",
    "failed": "bad",
    "cancelled": "info",
    "running": "busy",
}
_TEST_TONES: dict[TestOutcome, Tone] = {"failed": "bad", "skipped": "info", "passed": "good"}
_SEVERITY_TONES: dict[str, Tone] = {"BLOCK": "bad", "FIX": "doubt"}
_MOST_CALLED = 3


def headline(state: State) -> Line:
    taken = f", {state.taken}" if state.taken else ""
    return Line(STATUS_TONES[state.status], f"{state.status}{taken}{state.reason and f': {state.reason}'}")


def step_label(step: Step | Started) -> str:
    return f"{step.lane and f'[{step.lane}] '}{step.role or step.name}{step.agent and f' · {step.agent}'}"


def step_line(step: Step, state: State) -> Line:
    label = step_label(step)
    if step.status == "running":
        return (
            Line("busy", f"{label}{step.summary and f': {step.summary}'}")
            if state.status in LIVE
            else Line("info", f"{label}: interrupted")
        )
    ended = Ended(step.name, step.kind, step.status, step.ok, step.summary, (step.ended or step.started) - step.started)
    tone, text = ended_line(ended)
    if step.usage and (tokens := step.usage.input_tokens + step.usage.output_tokens):
        cost = "cost unknown" if step.usage.cost_usd is None else dollars(step.usage.cost_usd)
        text += f", {tokens:,} tokens, {cost}"
    return Line(tone, f"{label}: {text}")


def ended_line(ended: Ended) -> Line:
    tone: Tone = "good" if ended.ok else "bad"
    if ended.status in ("cancelled", "interrupted"):
        return Line("info", ", ".join(filter(None, [ended.status, ended.summary])))
    if ended.kind == "check" and ended.name.endswith("the change)"):
        tone = "info"  # a check on a tree without the change is neither good news nor bad
    return Line(tone, f"{ended.summary or ended.status} ({duration(ended.seconds)})")


def evidence_lines(state: State, evidence: Evidence | None) -> Iterator[Line]:
    if evidence:
        for check in evidence.checks:
            yield from _check_lines(check, bool(evidence.accepted_by))
        if evidence.changed and not evidence.checks:
            yield Line("doubt", "No check covers this change.")
        yield from _test_edit_lines(evidence)
        yield from (Line("bad", str(leak)) for leak in evidence.leaks)
        yield from _review_lines(evidence)
        yield from (Line("doubt", _sentence(doubt)) for doubt in evidence.doubts)
        if evidence.unfinished not in state.reason:
            yield Line("doubt", _sentence(evidence.unfinished))
        yield from _reach_lines(evidence.reach or Reach())
    if state.ignored:
        yield Line("doubt", f"Ignored by git, so left out of the change: {listed(state.ignored)}.")
    if state.outside and not (evidence and evidence.doubts):
        yield Line(
            "doubt", f"Written in a submodule or a dependency, so left out of the change: {listed(state.outside)}."
        )
    yield from (Line("doubt", f"An agent was not allowed to run: {visible(command)}") for command in state.refused)
    yield from (Line("info", note) for note in state.notes)
    if state.briefed:
        yield Line("info", briefed_line(state))
    if state.spending:
        yield Line("info", f"{state.spending}.")


def briefed_line(state: State) -> str:
    return f"Briefed with: {listed(state.briefed, 8)}."


def lines_per_test(check: CheckEvidence) -> Iterator[Line]:
    """Failures first."""
    if not check.tests:
        yield Line("info", "It gives no results per test.")
    for outcome, tone in _TEST_TONES.items():
        tests = (test for test, result in (check.tests or {}).items() if result == outcome)
        yield from (Line(tone, f"{outcome:8}{test}") for test in tests)


def next_moves(state: State, evidence: Evidence | None) -> list[str]:
    """The commands worth offering now."""
    if state.taken == "discarded":
        return []
    if state.status in LIVE:
        return ["say"] * bool(state.question) + ["resume"] * state.paused + ["attach", "cancel"]
    if state.taken:
        return ["undo", "say"]
    moves = [] if state.turn.finished and state.status != "interrupted" and not state.unfinished else ["resume"]
    moves += ["diff"] if state.changed_files else []
    moves += ["accept"] if evidence and evidence.can_accept and state.status == "unverified" else []
    moves += ["apply"] if state.changed_files and state.status in ("verified", "unverified") else []
    return moves + (["say"] if state.status != "verified" and state.turn.finished else [])


def _check_lines(check: CheckEvidence, accepted: bool) -> Iterator[Line]:
    if check.is_silent:
        yield Line("doubt", f"{check.name} proves nothing. {check.telling.partition(chr(10))[0]}")
        return
    counts = tally(check.tests) or check.outcome
    tone: Tone = "bad" if check.broken else "doubt" if check.costly and not accepted else "good"
    command = "" if check.command == check.name else f"  ({check.command})"
    yield Line(tone, f"{check.name}: {counts}{'' if check.whole else ', of those selected'}{command}")
    lists: list[tuple[Tone, str, list[str]]] = [
        ("bad", "Broken by the change", check.broken if check.tests else []),
        ("doubt" if tone == "doubt" else "info", "Failed before the change too", check.old_failures),
        ("good", "Failed before the change, and now passes", check.fixed),
        ("good", "New, and fails without the change", check.proving),
        ("doubt", "New, but passes without the change too, so proves nothing", check.vacuous),
        ("doubt", "Flaky, passing only on a retry", check.flaky),
    ]
    yield from (Line(tone, f"{label}: {listed(tests)}") for tone, label, tests in lists if tests)
    if tone != "good":
        yield from (Line("detail", line) for line in check.telling.splitlines()[-15:])


def _test_edit_lines(evidence: Evidence) -> Iterator[Line]:
    kept = [check.original_tests_pass for check in evidence.checks if check.original_tests_pass is not None]
    if kept and all(kept):
        yield Line("good", "It also passes with the tests as they were at the start.")
    yield from (Line("info" if evidence.accepted_by else "doubt", _sentence(text)) for text in evidence.weakened)
    if evidence.test_edits:
        yield Line("info", f"Existing tests or their settings were edited: {listed(evidence.test_edits)}")
    if evidence.accepted_by:
        yield Line("info", f"Accepted on the word of {evidence.accepted_by}.")


def _review_lines(evidence: Evidence) -> Iterator[Line]:
    if not (review := evidence.review):
        return
    if review.missing:
        yield Line("doubt", _sentence(review.missing))
    elif not review.having("BLOCK", "FIX"):
        remarks = f", with {counted(len(review.findings), 'remark')}" if review.findings else ""
        yield Line("good", f"The review leaves nothing to fix{remarks}.")
    yield from (Line(_SEVERITY_TONES.get(finding.severity, "info"), str(finding)) for finding in review.findings)


def _reach_lines(reach: Reach) -> Iterator[Line]:
    called = sorted(filter(reach.callers.get, reach.callers), key=lambda symbol: -len(reach.callers[symbol]))
    for symbol in called[:_MOST_CALLED]:
        yield Line("info", f"Changed {symbol} is called by {listed(reach.callers[symbol], 3)}")
    if rest := called[_MOST_CALLED:]:
        yield Line("info", f"Also changed, with callers: {listed(rest, 3)}")
    if reach.untested:
        yield Line("info", f"Changed, and no test was found to reach it: {listed(reach.untested)}")
    if reach.missing:
        yield Line(
            "info", _sentence(f"callers and tests were not {'all ' * bool(reach.callers)}traced: {reach.missing}")
        )


def _sentence(text: str) -> str:
    first = text.split()[0]
    return f"{text if not first.isalpha() else text[0].upper() + text[1:]}".rstrip(".") + "."
