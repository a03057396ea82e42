"""Puts one step's request to an agent, through interruptions and lost conversations."""

import asyncio
from collections.abc import Mapping
from typing import Any

from aicode.engines.agents.ask import ask
from aicode.engines.agents.catalog import CLIS
from aicode.engines.agents.interface import AgentEvent, Conversation, Failure, Notice, Reply, Request, Usage
from aicode.engines.processes.waiting import to_the_end
from aicode.engines.runs import briefing, inbox
from aicode.engines.runs.events import Prompt
from aicode.engines.runs.run import Run
from aicode.engines.runs.state import Step
from aicode.engines.workspace.paths import within
from aicode.engines.workspace.workspace import Workspace


async def attempt(
    run: Run,
    step: Step,
    workspace: Workspace,
    values: Mapping[str, str],
    schema: Mapping[str, Any] | None = None,
    reminder: str = "",
) -> Reply | Failure:
    while True:
        await inbox.listen(run)
        step.heard = len(run.state.messages)
        prompt = "" if reminder and step.conversation else await briefing.prompt(run, step, values)
        outcome = await _interruptibly(run, step, workspace, prompt + reminder, schema)
        if outcome is None:
            reminder = ""
            await run.emit(step, Notice("Interrupted, to pass on your message."))
        elif isinstance(outcome, Failure) and outcome.kind == "lost_conversation" and step.conversation:
            step.conversation = None
            await run.emit(step, Notice(f"{step.agent} no longer knows this conversation, so a fresh one begins."))
        else:
            return outcome


async def _interruptibly(
    run: Run, step: Step, workspace: Workspace, prompt: str, schema: Mapping[str, Any] | None
) -> Reply | Failure | None:
    """None when the user broke in."""

    async def emit(event: AgentEvent) -> None:
        if isinstance(event, Conversation):
            step.conversation = event.id
            await run.journal.save_step(run.state.id, step)
        elif isinstance(event, Usage):
            step.usage = _total([step.usage, event])
        await run.emit(step, event)

    plan, agent = run.plan, run.plan.agents[step.agent]
    await run.emit(step, Prompt(prompt))
    with run.scratch() as scratch:
        request = Request(
            prompt=prompt,
            root=workspace.root,
            cwd=workspace.ready_for_agent(plan.folder),
            env=workspace.environment(plan.folder) | {"AICODE_RUN": run.state.id, "AICODE_STEP": step.name},
            scratch=scratch,
            edits=step.edits,
            commands=briefing.allowed_commands(plan),
            unrestricted=plan.unrestricted,
            project_settings=plan.project_settings and step.edits and not _settings_were_edited(run, step),
            conversation=step.conversation,
            spent=_total([s.usage for s in run.steps if step.conversation and s.conversation == step.conversation]),
            schema=schema,
            idle_timeout=plan.idle_timeout,
            retry_timeout=plan.retry_timeout,
        )
        asking = asyncio.create_task(ask(agent, request, emit))
        listening = asyncio.create_task(inbox.interruption(run))
        try:
            await asyncio.wait([asking, listening], return_when=asyncio.FIRST_COMPLETED)
        finally:
            asking.cancel()
            listening.cancel()
            await to_the_end(asyncio.wait([asking, listening]))
    return listening.result() if asking.cancelled() else asking.result()


def _settings_were_edited(run: Run, step: Step) -> bool:
    """The user trusted the hooks that the repository had, not any that an agent has written since."""
    settings = {path for cli in CLIS.values() for path in cli.settings_paths}
    settings.add(".env")  # Gemini CLI takes its own settings from it
    settings |= {f"{run.plan.folder}/{path}" for path in settings}
    written = [*run.store.changed_paths(run.state.base, step.after), *run.state.ignored, *run.state.outside]
    return any(within(path, settings) for path in written) or any(within(path, written) for path in settings)


def _total(usages: list[Usage | None]) -> Usage:
    known = [usage for usage in usages if usage]
    costs = [usage.cost_usd for usage in known if usage.cost_usd is not None]
    tokens = sum(usage.input_tokens for usage in known), sum(usage.output_tokens for usage in known)
    return Usage(*tokens, sum(costs) if costs else None)
