"""Puts one step's request to one agent, through interruptions and lost conversations."""

import asyncio
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from aicode.engines.agents import interface
from aicode.engines.agents.ask import ask
from aicode.engines.agents.catalog import CLIS
from aicode.engines.agents.interface import AgentEvent, Failure, Notice, Reply, Request, Usage
from aicode.engines.checks.scope import relevant
from aicode.engines.processes.waiting import in_thread, to_the_end
from aicode.engines.runs import budget, costs, inbox, lending, prompting
from aicode.engines.runs.bench import check_on, summary
from aicode.engines.runs.events import Prompt
from aicode.engines.runs.prompting import Cueing
from aicode.engines.runs.run import Run
from aicode.engines.runs.state import Step
from aicode.engines.workspace.paths import within
from aicode.engines.workspace.workspace import Workspace

_MOST_REFUSALS = 20


class Attempt:
    def __init__(
        self, run: Run, step: Step, workspace: Workspace, patience: float, schema: Mapping[str, Any] | None = None
    ) -> None:
        self._run, self._step, self._workspace, self._patience, self._schema = run, step, workspace, patience, schema
        self._model_spoke = False

    async def ask(self, cue: Cueing, reminder: str = "") -> Reply | Failure:
        run, step = self._run, self._step
        while True:
            await inbox.listen(run)
            step.heard = len(run.state.messages)
            prompt = "" if reminder and step.conversation else await prompting.prompt(run, step, cue(step))
            outcome = await self._interruptibly(prompt + reminder)
            if outcome is None:
                reminder = ""
                await run.emit(step, Notice("Interrupted, to pass on your message."))
            elif isinstance(outcome, Failure) and outcome.kind == "lost_conversation" and step.conversation:
                step.conversation = None
                await run.emit(step, Notice(f"{step.agent} no longer knows this conversation, so a fresh one begins."))
            elif isinstance(outcome, Failure) and not self._model_spoke and not step.usage:
                step.usage = Usage(cost_usd=0) if outcome.kind in ("no_login", "limit", "transient") else None
                return outcome
            else:
                await budget.note_uncounted(run, step.agent, step.usage)
                return outcome

    async def _interruptibly(self, prompt: str) -> Reply | Failure | None:
        """None when the user broke in."""
        run = self._run
        await run.emit(self._step, Prompt(prompt))
        with run.scratch() as scratch:
            servers = await lending.servers_for(run, self._step, self._workspace, scratch)
            request = replace(self._request(prompt, scratch), connectors=servers)
            asking = asyncio.create_task(ask(run.plan.agents[self._step.agent], request, self._emit))
            listening = asyncio.create_task(inbox.interruption(run, self._step.heard))
            try:
                await asyncio.wait([asking, listening], return_when=asyncio.FIRST_COMPLETED)
            finally:
                asking.cancel()
                listening.cancel()
                await to_the_end(asyncio.wait([asking, listening]))
        return listening.result() if asking.cancelled() else asking.result()

    def _request(self, prompt: str, scratch: Path) -> Request:
        run, step, plan, workspace = self._run, self._step, self._run.plan, self._workspace
        same_conversation = (other for other in run.steps if other.conversation == step.conversation)
        role = run.record.role if run.lane else step.role
        return Request(
            prompt=prompt,
            root=workspace.root,
            cwd=workspace.ready_for_agent(plan.folder),
            env=run.environment(plan.folder, workspace) | {"AICODE_STEP": step.name, "AICODE_ROLE": role},
            scratch=scratch,
            edits=step.edits,
            commands=list(dict.fromkeys([*(check.run for check in plan.checks), *plan.allow, *run.state.allowed])),
            unrestricted=plan.unrestricted,
            project_settings=plan.project_settings and step.edits and not self._settings_were_edited(),
            conversation=step.conversation,
            spent=costs.total(other.usage for other in same_conversation if step.conversation),
            schema=self._schema,
            idle_timeout=plan.idle_timeout,
            retry_timeout=self._patience,
            dollars_left=budget.dollars_left(run),
            memory=_made(run.state.folder / "conversations"),
            permit=lambda what: inbox.permit(run, step, what),
            run_checks=self._run_checks if step.edits and plan.checks else None,
        )

    async def _emit(self, event: AgentEvent) -> None:
        run, step = self._run, self._step
        await run.emit(step, event)
        match event:
            case interface.Conversation():
                step.conversation = event.id
                await run.journal.save_step(run.state.id, step)
            case Usage():
                step.usage = costs.total([step.usage, event])
                await run.journal.save_step(run.state.id, step)
            case interface.Refused(command) if step.edits and command not in run.state.refused:
                run.state.refused = [*run.state.refused, command][-_MOST_REFUSALS:]
                await run.journal.save(run.state)
            case interface.Text():
                self._model_spoke = True
            case interface.ToolCall():
                self._model_spoke = True
                budget.check_budget(run)  # a last reply is let through: it is paid for

    async def _run_checks(self) -> str:
        run = self._run
        commit, run.place.ignored = await in_thread(run.workspace.checkpoint, self._step.name)
        checks = relevant(run.plan.checks, run.store.changed_paths(run.state.base, commit))
        results = [(await check_on(run, check, commit)).result for check in checks]
        return "\n\n".join(f"{result.name}: {summary(result)}\n{result.telling}".strip() for result in results)

    def _settings_were_edited(self) -> bool:
        """The user trusted the hooks that the repository had, not any that an agent has written since."""
        run = self._run
        settings = {".env", *(path for cli in CLIS.values() for path in cli.settings_paths)}  # Gemini CLI reads .env
        settings |= {f"{run.plan.folder}/{path}" for path in settings}
        written = [*run.store.changed_paths(run.state.base, self._step.after), *run.place.ignored, *run.place.outside]
        return any(within(path, settings) for path in written) or any(within(path, written) for path in settings)


def _made(folder: Path) -> Path:
    folder.mkdir(exist_ok=True)
    return folder
