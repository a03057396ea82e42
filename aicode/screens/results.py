"""A run's result for a panel: its evidence in words, and its diff with the findings."""

import asyncio
from itertools import islice

from msgspec.structs import asdict

from aicode.engines.checks.evidence import CheckEvidence
from aicode.engines.control.board import Dossier, Version
from aicode.engines.control.watching import change_of
from aicode.engines.reports.comments import Place
from aicode.engines.reports.lines import Line, evidence_lines, lines_per_test
from aicode.engines.reports.patches import FileDiff, read_diff
from aicode.engines.reports.scenes import Scene, scene_lines, scene_of
from aicode.engines.runs.journal import Journal
from aicode.engines.runs.state import LIVE
from aicode.errors import AicodeError
from aicode.screens import obstacles
from aicode.text import clip, counted, listed, one_line, visible
from aicode.widgets.actions import key_of
from aicode.widgets.diff_rows import Remark
from aicode.widgets.ink import Paragraph, heading, paragraph

_SEVERITIES = {"BLOCK": ("✗", "$bad"), "FIX": ("!", "$doubt")}
_SCENES = {"team": "Board", "race": "Candidates", "swarm": "Parts", "ask": "Route"}
_MOST_TESTS = 500


class Staged(Dossier, frozen=True):
    """With what its team, race, swarm or router has to report."""

    scene: Scene | None = None


async def staged(journal: Journal, run: Dossier) -> Staged:
    return Staged(**asdict(run), scene=await scene_of(journal, run.state))


def evidence(run: Dossier) -> list[Paragraph]:
    lines = [paragraph(line) for line in evidence_lines(run.state, run.evidence)]
    if not obstacles.accept(run):
        lines.insert(
            0, paragraph(Line("doubt", f"If this is as you meant it, press {key_of('accept')} to accept."), "bold")
        )
    if not run.evidence:
        when = "when the run ends" if run.state.status in LIVE else f"if you resume the run with {key_of('resume')}"
        lines.insert(
            0,
            Paragraph(
                f"There is none: the run was {run.state.taken} first." if run.state.taken else f"It comes {when}.",
                "$muted",
            ),
        )
    return lines


def summary(run: Dossier) -> list[Paragraph]:
    """What came of the run, what it was asked, and last the tests, which may be many."""
    state = run.state
    facts = [f"{counted(len(files), 'file')}: {listed(files, 8)}"] if (files := state.changed_files) else []
    facts += [f"On the branch {state.branch}"] if state.branch else []
    scene = scene_lines(state, run.scene) if isinstance(run, Staged) and run.scene else []
    how = f"with the workflow {state.workflow}" if state.workflow != state.strategy else f"run as: {state.strategy}"
    sections = {
        "Question": [Paragraph(visible(state.question.text))] if state.question else [],
        "Answer": [Paragraph(run.evidence.answer)] if run.evidence and run.evidence.answer else [],
        _SCENES.get(state.strategy, ""): [paragraph(line) for line in scene],
        "Evidence": evidence(run),
        "Change": [paragraph(Line("info", fact)) for fact in facts],
        f"Task, {how}": [Paragraph(clip(run.task, 3000).strip("\n"))],
        "You said": [paragraph(Line("info", clip(message, 1000))) for message in state.messages],
    }
    for check in run.evidence.checks if run.evidence else []:
        sections[f"Test by test ({check.name})"] = _tests(check, state.id) if check.tests else []
    return [each for title, body in sections.items() if body for each in (Paragraph(), heading(title), *body)][1:]


def _tests(check: CheckEvidence, run_id: str) -> list[Paragraph]:
    lines = [paragraph(line) for line in islice(lines_per_test(check), _MOST_TESTS)]
    if more := len(check.tests or ()) - len(lines):
        lines.append(Paragraph(f"… and {more:,} more, in `aicode show {run_id} --tests`", "$muted"))
    return lines


def findings(run: Dossier, version: Version) -> list[Remark]:
    """They are about the whole change: in one step's diff, their numbers would point at other lines."""
    if version.step or not run.evidence:
        return []
    label, style, advice = "· Existing tests", "$muted", ""
    if run.evidence.weakened and not obstacles.accept(run):
        label, style, advice = (
            "! Existing tests",
            "$doubt",
            f" If that is meant, press {key_of('accept')} to accept it.",
        )
    edited = f"or their settings were edited here.{advice}"
    remarks = [Remark(Place(path), label, edited, style) for path in run.evidence.test_edits]
    for finding in run.evidence.leaks + (run.evidence.review.findings if run.evidence.review else []):
        glyph, style = _SEVERITIES.get(finding.severity, ("·", "$muted"))
        place = Place((finding.file or "").removeprefix("./"), finding.line or 0)
        remarks.append(Remark(place, f"{glyph} {finding.severity}", finding.text, style))
    return remarks


class Diffs:
    """Reads a diff, and keeps it until another is asked for."""

    def __init__(self) -> None:
        self._key = ("", "", "")
        self._files: list[FileDiff] = []
        self._problem = ""

    async def read(self, run: Dossier, version: Version) -> tuple[list[FileDiff], str]:
        """The files, and what to say if there are none."""
        if (key := (run.state.id, version.old, version.new)) != self._key:
            try:
                change_of(run.state)
                self._files, self._problem = await asyncio.to_thread(read_diff, run.state.store, *key[1:]), ""
            except AicodeError as error:
                self._files, self._problem = [], one_line(str(error), 400)
            self._key = key
        return self._files, self._problem or _why_empty(run, version)


def _why_empty(run: Dossier, version: Version) -> str:
    if run.state.status in LIVE and (not version.step or version.step.status == "running"):
        return "No change yet. An agent's edits show here when its step ends."
    if version.step:
        return "This step changed no file. Select another."
    return "This run changed no file." + ("" if obstacles.say(run) else f" Press {key_of('say')} to follow up.")
