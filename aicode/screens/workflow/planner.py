"""Plans in a thread. Loading the config and finding the checks take too long for the loop that draws."""

from __future__ import annotations

import asyncio
from typing import TYPE_CHECKING

from aicode.screens.desk import Desk

if TYPE_CHECKING:
    from aicode.engines.control.planning import Draft


async def draft(desk: Desk, task: str | None, workflow: str) -> Draft:
    async def plan() -> Draft:
        from aicode.engines.control import planning
        from aicode.engines.control.order import Order
        from aicode.engines.runs.journal import open_journal

        order = Order(task=task, workflow=workflow, config_files=desk.config_files)
        async with open_journal() as journal:
            return await planning.draft(journal, desk.checkout, order)

    return await asyncio.to_thread(lambda: asyncio.run(plan()))


async def workflows(desk: Desk) -> dict[str, str]:
    """Each name with its description. The repository's own are listed too: starting one asks for trust."""

    def read() -> dict[str, str]:
        from aicode.engines.control.project import Project, Supplied

        project = Project(desk.checkout, desk.config_files, supplied=Supplied(desk.checkout, desk.config_files))
        return {
            name: workflow.description or ", ".join(step.kind for step in workflow.steps)
            for name, workflow in project.workflows.items()
        }

    return await asyncio.to_thread(read)
