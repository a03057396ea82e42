"""Gets a swarm its tasks: from the planner, the user's file or the user's edits."""

from aicode.engines.agents.interface import Notice
from aicode.engines.agents.replies import last_fit
from aicode.engines.runs import agents
from aicode.engines.runs.forms import TEXT, Form, list_of, one_of, record
from aicode.engines.runs.inbox import ask_user
from aicode.engines.runs.options import Swarm
from aicode.engines.runs.prompting import Cue
from aicode.engines.runs.run import Run
from aicode.engines.runs.state import Question, Step
from aicode.engines.runs.tasks import PERSPECTIVES, Tasks
from aicode.text import counted

CUE = Cue("split", {"choices": ", ".join(PERSPECTIVES)})
_FORM = Form(
    Tasks,
    record(tasks=list_of(record(id=TEXT, task=TEXT, needs=list_of(TEXT), perspective=one_of(*PERSPECTIVES)))),
    'Your reply held no plan that can be read. Reply with one JSON object alone, whose key "tasks" is a list of objects'
    ' with "id", "task", "needs" and "perspective".',
    Tasks.problem,
    tries=3,
)


async def split(run: Run) -> Tasks | str:
    """The plan, or else why there is none."""
    options = run.plan.options(Swarm)
    if run.state.lanes and not any(step.name == "plan" for step in run.this_turn):
        return await run.journal.document(run.state.id, Tasks) or "the plan is gone"
    plan = Tasks(options.tasks) if options.tasks else await _from_planner(run, None)
    if options.tasks and not run.this_turn:
        await run.emit(None, Notice(str(plan)))
    while isinstance(plan, Tasks):
        await run.journal.save_document(run.state.id, plan)
        if not options.approve:
            break
        question = Question(f"Start {counted(len(plan.tasks), 'task')}? Or say what to change.", yes_or_no=True)
        if not (response := await ask_user(run, "approve", question, no_ends_run=True)).yes:
            plan = await _from_planner(run, plan)
        elif not response.edited:
            break
        else:  # checked by whoever posted it
            await run.journal.save_document(run.state.id, plan := last_fit(response.edited, Tasks) or plan)
            break
    return plan


async def _from_planner(run: Run, earlier: Tasks | None) -> Tasks | str:
    async def report(step: Step, text: str) -> None:
        plan = _FORM.read(text)
        step.summary = counted(len(plan.tasks), "task") if plan else "no plan that can be used"
        await run.emit(step, Notice(str(plan or _FORM.complaint(text))))

    last_plan = f"\nThe plan so far, which the user wants changed:\n{earlier}\n" if earlier else ""
    cue = Cue(CUE.template, {**CUE.values, "message": last_plan})
    planner = next(stage for stage in run.plan.stages if stage.task == "plan")
    step, text = await agents.fill_in(run, planner, lambda _: cue, _FORM, then=report)
    run.heard = step.heard
    problem = _FORM.complaint(text) if last_fit(text, Tasks) else "Its reply held none."
    return _FORM.read(text) or f"{step.agent} gave no plan that can be used. {problem}".rstrip(".")
