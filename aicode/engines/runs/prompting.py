"""Fills a prompt template with what an agent needs to know about the run so far."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from msgspec import Struct

from aicode.config import templates
from aicode.context.briefing.model import Briefing
from aicode.engines.agents.interface import Failure, Text, ToolCall
from aicode.engines.checks.evidence import Finding
from aicode.engines.processes.waiting import in_thread
from aicode.engines.runs.grounding import briefing_for
from aicode.engines.runs.plan import Plan
from aicode.engines.runs.run import Run
from aicode.engines.runs.state import Step
from aicode.text import clip, listed, one_line

_DIFF_LIMIT = 300_000
_REPEATED_TASK_LIMIT = 4000
_TOLD = ("done", "failed")


class Answer(Struct, frozen=True):
    """The result of an agent's step."""

    text: str = ""
    findings: list[Finding] | None = None
    failure: Failure | None = None


class Cue(NamedTuple):
    template: str
    values: Mapping[str, str] = {}


Cueing = Callable[[Step], Cue]
"""Asked just before each prompt, when it is known whose conversation the step goes on."""


def opening_prompt(plan: Plan, cue: Cue, briefing: Briefing, context: Sequence[str] = ()) -> str:
    """What is the same for every task comes first, where a service can cache it."""
    commands = [f"`{check.run}`" + (f" (in {check.cwd}/)" if check.cwd else "") for check in plan.checks]
    sentence = f"These checks will judge your work, and you may run them: {', '.join(commands)}.\n" if commands else ""
    told = "".join(f"\n{part.strip()}\n" for part in [briefing.specific, *context] if part)
    values = {"task": plan.task, "commands": sentence, "context": told, **cue.values}
    return "\n\n".join(filter(None, [briefing.stable.strip(), templates.render(_template(plan, cue.template), values)]))


async def prompt(run: Run, step: Step, cue: Cue) -> str:
    values, goes_on = dict(cue.values), last_in_conversation(run, step)
    if goes_on and len(run.plan.task) > _REPEATED_TASK_LIMIT:
        values["task"] = "(as given earlier in this conversation)"
    if "diff" in templates.places(_template(run.plan, cue.template)):
        patch = await in_thread(run.store.patch, run.state.review_base or run.state.base, run.head)
        values["diff"] = fit_diff(patch.decode(errors="replace"), _DIFF_LIMIT)
    briefing = Briefing() if goes_on else await briefing_for(run)
    return opening_prompt(run.plan, Cue(cue.template, values), briefing, await _context(run, step))


def last_in_conversation(run: Run, step: Step) -> Step | None:
    """The latest other step that the same conversation carried out."""
    same = (other for other in reversed(run.own_steps) if other.conversation == step.conversation and other is not step)
    return next((other for other in same if other.ok), None) if step.conversation else None


def _template(plan: Plan, name: str) -> str:
    return plan.prompts.get(name) or plan.prompts["implement"]


async def _context(run: Run, step: Step) -> list[str]:
    parts = []
    last = last_in_conversation(run, step)
    if run.plan.folder and not last:
        parts.append(f"The user works in {run.plan.folder}/, and you start there. Other paths are from the top.")
    if run.guidance and not last:
        parts.append(run.guidance)
    earlier = [other for other in run.own_steps if other.is_work and other.id < step.id and other.status in _TOLD]
    for other in earlier:
        if other.name == "plan" and other.ok and not step.conversation:
            parts.append(f"<plan>\n{(await run.journal.result(other, Answer)).text}\n</plan>")
    witnessed = max((other.id for other in earlier if other.conversation == step.conversation), default=0)
    unseen = [other for other in earlier if other.edits and (not step.conversation or other.id > witnessed)]
    if step.role:  # the chat tells of the other turns
        unseen = [other for other in unseen if not other.role or other.status == "failed"]
    if step.edits and (unseen or not step.conversation) and (story := await _story(run, unseen)):
        parts.append(f"<work-so-far>\n{story}\n</work-so-far>")
    if step.edits and step.after != step.before:
        partial = listed(run.store.changed_paths(step.before, step.after), 30)
        parts.append(f"This step was interrupted. Its edits so far are in place, in: {partial}.")
    if step.edits and step.conversation and earlier and earlier[-1].status == "failed":
        parts.append("The last attempt at this step was cut short. Go on from the files as they are.")
    if messages := run.journal.secrets.reveal(run.state.messages[last.heard if last else 0 : step.heard]):
        tagged = "\n".join(f"<message>\n{message}\n</message>" for message in messages)
        parts.append(f"The user has added to the task, and a later message outranks an earlier one:\n{tagged}")
    return parts


async def _story(run: Run, earlier: list[Step]) -> str:
    """What happened outside this agent's conversation."""
    lines = []
    for step in [step for step in earlier if step.id > run.state.forget_before and step.kind != "merge"][-5:]:
        said = "Keep these edits." if step.kind == "manual" else (await run.journal.result(step, Answer)).text
        if step.status == "failed":
            said = f"It stopped before it had finished, and its edits are in place.\n{await _last_moves(run, step)}"
        lines.append(f"{step.name} by {'the user' if step.kind == 'manual' else step.agent}: {clip(said, 1500)}")
    if changed := run.changed_files:
        lines.append(f"Files changed so far: {listed(changed, 30)}")
    return "\n".join(lines)


async def _last_moves(run: Run, step: Step) -> str:
    await run.log.flush()
    after, moves = await run.journal.tail(run.state.id, 30_000, step.id), []
    for entry in await run.journal.events(run.state.id, after, step.id, limit=-1):
        match entry.event:
            case Text(text):
                moves.append(text)
            case ToolCall(_, tool, detail):
                moves.append(f"\n[{tool}: {one_line(detail, 200)}]\n")
    return "".join(moves).strip()


def fit_diff(patch: str, limit: int) -> str:
    """One huge file, such as a lock file, must not crowd out the rest. Whatever is cut is said to be."""
    if len(patch) <= limit:
        return patch
    files = [f"diff --git {part}" for part in f"\n{patch}".split("\ndiff --git ")[1:]]
    left, shares = limit, {}
    for rank, file in enumerate(sorted(files, key=len)):  # what a short one does not use goes to the longer ones
        shares[file] = max(200, left // (len(files) - rank))
        left -= min(len(file), shares[file])
    heading = "This diff is too long to give whole. Where a part is left out, read the file.\n"
    return heading + clip("\n".join(clip(file, shares[file]) for file in files), limit + limit // 10)
