"""The demo as lines of text, or as JSON."""

from aicode.app.cli.common import echo, echo_json, echo_line
from aicode.app.cli.following import Printer
from aicode.app.demo import tour
from aicode.app.demo.part import Part
from aicode.app.demo.parts import PARTS
from aicode.engines.control.watching import follow, look
from aicode.engines.reports import export
from aicode.engines.reports.lines import evidence_lines, headline
from aicode.engines.reports.scenes import scene_lines, scene_of
from aicode.engines.runs.journal import Journal
from aicode.engines.runs.state import State
from aicode.engines.workspace.checkout import Checkout

_LABEL = "A demo. The agents are scripts, and no model is called. The checks and the verdicts are real."
_NEXT = "The sample is removed, and nothing of yours was changed. Next: run `aicode` in a project of your own."


async def play(journal: Journal, checkout: Checkout, *, as_json: bool) -> int:
    """All parts run at once, and are printed in order. Returns the exit code."""
    echo(_LABEL, err=as_json)
    runs = [await tour.start(journal, checkout, part) for part in PARTS]
    states = [await _show(journal, part, run, err=as_json) for part, run in zip(PARTS, runs, strict=True)]
    echo(f"\n{_NEXT}", err=as_json)
    if as_json:
        shown = [await export.as_json(journal, state, None, with_evidence=True) for state in states]
        echo_json({"scripted": True, "runs": shown})
    return int(any(state.status != "verified" for state in states))


async def _show(journal: Journal, part: Part, run_id: str, *, err: bool) -> State:
    echo(f"\n== {part.title} ==\n$ {part.command}\n{part.opening}\n", err=err, bold=True)
    printer = Printer(run_id, verbose=False, err=err)
    async for entry in follow(journal, run_id):
        printer.show(entry)
    printer.finish()
    state = (await look(journal, run_id)).state
    echo(err=err)
    echo_line(headline(state), err=err, bold=True)
    scene, evidence = await scene_of(journal, state), await journal.evidence(run_id)
    for line in (*scene_lines(state, scene), *evidence_lines(state, evidence)):
        echo_line(line, err=err, indent="  ")
    if state.status == "verified":
        echo(part.ending, err=err)
    return state
