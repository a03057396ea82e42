"""The checks alone, on the user's own change. No agent takes part."""

from aicode.engines.checks.evidence import Evidence
from aicode.engines.runs.judge import Judge
from aicode.engines.runs.plan import Plan
from aicode.engines.runs.prompting import Cue
from aicode.engines.runs.proof import prove
from aicode.engines.runs.run import Run
from aicode.engines.runs.verifier import Verifier


async def carry_out(run: Run) -> Evidence:
    verifier = Verifier(run)
    await verifier.settle(None)
    evidence = await verifier.evidence(None, "", meant_to_edit=False)
    if not evidence.changed:  # by the run, that is: the change that it judges was there before it
        evidence.changed, evidence.doubts = True, run.workspace.surroundings.doubts
        await prove(Judge(run, run.state.review_base), run.head, evidence)
    return evidence


def first_cue(plan: Plan) -> Cue:
    return Cue("review", {"diff": "(no agent is asked)"})
