"""Fills a prompt template with what an agent needs to know about the run so far."""

from collections.abc import Mapping

from msgspec import Struct

from aicode.config import templates
from aicode.engines.agents.interface import Failure
from aicode.engines.checks.evidence import Finding
from aicode.engines.processes.waiting import in_thread
from aicode.engines.runs.plan import Plan
from aicode.engines.runs.run import Run
from aicode.engines.runs.state import Step
from aicode.text import clip, listed

_DIFF_LIMIT = 300_000
_FILE_DIFF_LIMIT = 60_000
_REPEATED_TASK_LIMIT = 4000


class Answer(Struct, frozen=True):
    """The result of an agent's step."""

    text: str = ""
    findings: list[Finding] | None = None
    failure: Failure | None = None


def allowed_commands(plan: Plan) -> list[str]:
    return list(dict.fromkeys([*(check.run for check in plan.checks), *plan.allow]))


def opening_prompt(plan: Plan, name: str, values: Mapping[str, str]) -> str:
    commands = [f"`{check.run}`" + (f" (in {check.cwd}/)" if check.cwd else "") for check in plan.checks]
    sentence = f"These checks will judge your work, and you may run them: {', '.join(commands)}.\n" if commands else ""
    return templates.render(_template(plan, name), {"task": plan.task, "commands": sentence, **values})


async def prompt(run: Run, step: Step, values: Mapping[str, str]) -> str:
    context = await _context(run, step)
    values = {"context": "".join(f"\n{part}\n" for part in context), **values}
    if step.conversation and len(run.plan.task) > _REPEATED_TASK_LIMIT:
        values["task"] = "(as given earlier in this conversation)"
    if "diff" in templates.places(_template(run.plan, step.name)):
        values["diff"] = await in_thread(_diff, run)
    return opening_prompt(run.plan, step.name, values)


def _template(plan: Plan, name: str) -> str:
    return plan.prompts.get(name) or plan.prompts["implement"]


async def _context(run: Run, step: Step) -> list[str]:
    parts = []
    if run.plan.folder:
        parts.append(f"The user works in {run.plan.folder}/, and you start there. Other paths are from the top.")
    earlier = [other for other in run.steps if other.is_work and other.id < step.id and other.status == "done"]
    for other in earlier:
        if other.name == "plan" and not step.conversation:
            parts.append(f"<plan>\n{(await run.journal.result(other, Answer)).text}\n</plan>")
    if step.edits and not step.conversation and (story := await _story(run, earlier)):
        parts.append(f"<work-so-far>\n{story}\n</work-so-far>")
    if step.edits and step.after != step.before:
        partial = listed(run.store.changed_paths(step.before, step.after), 30)
        parts.append(f"This step was interrupted. Its edits so far are in place, in: {partial}.")
    if step.conversation and earlier and earlier[-1].kind == "manual":
        parts.append("The user has edited files by hand since your last reply. Keep their edits.")
    if messages := run.journal.secrets.reveal(run.state.messages):
        tagged = "\n".join(f"<message>\n{message}\n</message>" for message in messages)
        parts.append(f"The user has added to the task, and a later message outranks an earlier one:\n{tagged}")
    return parts


async def _story(run: Run, earlier: list[Step]) -> str:
    """Stands in for a conversation that this agent does not have."""
    lines = []
    for step in [step for step in earlier if step.edits and step.id > run.state.forget_before][-5:]:
        said = (await run.journal.result(step, Answer)).text if step.kind == "agent" else "Keep these edits."
        lines.append(f"{step.name} by {'the user' if step.kind == 'manual' else step.agent}: {clip(said, 1500)}")
    if changed := run.changed_files:
        lines.append(f"Files changed so far: {listed(changed, 30)}")
    return "\n".join(lines)


def _diff(run: Run) -> str:
    """One huge file, such as a lock file, must not crowd out the rest. Whatever is cut is said to be."""
    patch = run.store.patch(run.state.review_base or run.state.base, run.head).decode(errors="replace")
    if len(patch) <= _DIFF_LIMIT:
        return patch
    files = [f"diff --git {part}" for part in f"\n{patch}".split("\ndiff --git ")[1:]]
    share = min(_FILE_DIFF_LIMIT, max(200, _DIFF_LIMIT // len(files)))
    heading = "This diff is too long to give whole. Where a part is left out, read the file.\n"
    return heading + clip("\n".join(clip(file, share) for file in files), _DIFF_LIMIT)
