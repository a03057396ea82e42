"""Why each action on a run cannot be done now. An empty answer means that it can; the engine has the last word."""

from aicode.engines.control.board import Dossier
from aicode.engines.runs.state import LIVE
from aicode.widgets.actions import key_of


def say(run: Dossier) -> str:
    return "This run was discarded." if run.state.taken == "discarded" else ""


def interrupt(run: Dossier) -> str:
    return "" if run.state.status == "running" else f"No agent is working. Press {key_of('say')} to send a message."


def cancel(run: Dossier) -> str:
    return "" if run.state.status in (*LIVE, "interrupted") else "This run has ended."


def resume(run: Dossier) -> str:
    if run.state.paused and run.state.status in LIVE:
        return ""
    return _unsettled(run) or (_applied(run) if run.state.turn.finished else "")


def allow(run: Dossier) -> str:
    return say(run) or _applied(run) or ("" if run.state.refused else "No agent was refused a command.")


def rewind(run: Dossier) -> str:
    return _unsettled(run) or _applied(run)


def visit(run: Dossier) -> str:
    return say(run) or _applied(run)


def branch(run: Dossier) -> str:
    return _unsettled(run) or ("" if run.state.changed_files else "This run changed nothing.")


def apply(run: Dossier) -> str:
    return branch(run) or _applied(run)


def undo(run: Dossier) -> str:
    return _going(run) or ("" if run.state.applies else "Nothing of this run has been applied.")


def accept(run: Dossier) -> str:
    waiting = run.evidence and run.evidence.can_accept and run.state.status == "unverified"
    return say(run) or ("" if waiting else "No old failures or test edits wait for your word.")


def discard(run: Dossier) -> str:
    return say(run) or (_applied(run) if run.state.turn.finished else "")


def _going(run: Dossier) -> str:
    return f"This run is still going. Wait, or press {key_of('cancel')} to stop it." if run.state.status in LIVE else ""


def _unsettled(run: Dossier) -> str:
    return say(run) or _going(run)


def _applied(run: Dossier) -> str:
    return f"This run was applied. Press {key_of('undo')} to take that back." if run.state.taken == "applied" else ""
