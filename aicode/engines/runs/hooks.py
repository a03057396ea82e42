"""Runs the user's own commands at points of a run, in order and off its path. One that fails costs only a notice."""

import asyncio
import json
import tempfile
from pathlib import Path
from typing import Literal

from aicode import git
from aicode.engines.agents.interface import Command, Notice
from aicode.engines.processes import child, tree
from aicode.engines.runs.log import Log
from aicode.engines.runs.plan import Plan
from aicode.engines.runs.state import State, Step
from aicode.engines.secrets import Secrets
from aicode.errors import explain
from aicode.text import duration, one_line

Point = Literal["run_start", "step_end", "needs_input", "run_end"]


class Hooks:
    def __init__(self, plan: Plan, state: State, log: Log, secrets: Secrets) -> None:
        self._plan, self._state, self._log, self._secrets = plan, state, log, secrets
        self._in_order = asyncio.Lock()
        self._calls: list[asyncio.Task[None]] = []

    def fire(self, point: Point, step: Step | None = None) -> None:
        for command in self._plan.hooks.get(point, []):
            event = json.dumps(self._secrets.hide(self._event(point, step)))
            self._calls.append(asyncio.create_task(self._call(point, command, event)))

    @property
    def are_busy(self) -> bool:
        return not all(call.done() for call in self._calls)

    async def finish(self) -> None:
        await asyncio.gather(*self._calls)
        await self._log.flush()

    def _event(self, point: Point, step: Step | None) -> dict[str, object]:
        from aicode.engines.runs.discretion import Discretion

        state, hide = self._state, Discretion().text  # it may well go to a service that notifies a phone
        fields = ("name", "kind", "agent", "lane", "role", "status", "ok")
        return {
            "event": point,
            "run": state.id,
            "project": state.root,
            "task": hide(state.title),
            "status": state.status,
            "reason": hide(state.reason),
            "question": hide(state.question.text) if state.question else None,
            "changed_files": state.changed_files,
            "cost_usd": state.cost_usd,
            "step": {field: getattr(step, field) for field in fields} | {"summary": hide(step.summary)}
            if step
            else None,
        }

    async def _call(self, point: Point, command: str, event: str) -> None:
        async with self._in_order:
            await self._log.emit(0, Command(command))
            try:
                problem = await self._execute(command, event)
            except TimeoutError:
                problem = f"it was stopped after {duration(self._plan.hook_timeout)}"
            except OSError as error:
                problem = explain(error)
            if problem:
                await self._log.emit(0, Notice(f"The {point} hook `{one_line(command)}` failed: {problem}"))

    async def _execute(self, command: str, event: str) -> str:
        with tempfile.NamedTemporaryFile("w") as stdin:
            print(event, file=stdin, flush=True)
            env, output = git.environment() | {"AICODE_RUN": self._state.id, tree.MARK: ""}, ""  # it outlives the run
            starting = child.start(
                ["/bin/sh", "-c", command], cwd=Path(self._state.root), env=env, stdin=Path(stdin.name)
            )
            async with asyncio.timeout(self._plan.hook_timeout), starting as process:
                while parts := await process.read():
                    output = (output + "".join(text for _, text in parts))[-300:]
            return f"exit {process.exit_code}. {one_line(output, 300)}".strip() if process.exit_code else ""
