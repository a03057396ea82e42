"""After a change that is meant: pytest tests/app/test_pictures.py --snapshot-update, and look at the pictures."""

import asyncio
import os

import pytest

from aicode.app.application import Aicode
from aicode.engines.runs.journal import open_journal
from aicode.engines.workspace.checkout import Checkout
from tests.app.driving import User
from tests.app.shop import SHOP
from tests.support.project import FIX, findings

PLUGIN_VARIABLES = {name: value for name, value in os.environ.items() if name.startswith("TEXTUAL_SNAPSHOT")}


@pytest.fixture
def finished(quick):
    """A real run, with its random id and its times replaced."""

    async def steady(run_id):
        async with open_journal() as journal:
            state = await journal.state(run_id)
            for number, step in enumerate(await journal.steps(run_id)):
                step.started, step.ended = 2 * number + 1, 2 * number + 3
                await journal.save_step("k3f9", step)
            await journal.save_document("k3f9", await journal.plan(run_id))
            await journal.save_document("k3f9", await journal.evidence(run_id))
            await journal.database.run("DELETE FROM runs")
            state.folder.rename(state.folder.with_name("k3f9"))
            state.id = "k3f9"
            await journal.save(state)

    steps = [{"agent": "writer", "task": "implement"}, {"agent": "reviewer", "task": "review"}]
    quick.configure(checks=quick.checks, workflows={"default": steps})
    quick.script(implement=FIX, review=findings("NIT"))
    asyncio.run(steady(quick.run()["id"]))
    return quick


@pytest.mark.parametrize(
    ("size", "theme", "keys"),
    [((80, 24), "dark", ""), ((200, 60), "dark", ""), ((80, 24), "light", "v"), ((200, 60), "high-contrast", "v")],
    ids=["workflow", "workflow-wide", "review", "review-wide"],
)
def test_picture(finished, snap_compare, size, theme, keys):
    async def arrange(pilot):
        user, pilot.app.theme = User(pilot), theme
        await user.sees("implement writer → review")
        await user.select_run()
        await user.type(keys)
        await user.sees("NIT a NIT remark" if keys else "NIT calc.py:2")
        await user.settle()

    os.environ.update(PLUGIN_VARIABLES)  # the scratch environment has none of them
    assert snap_compare(Aicode(Checkout.around(finished.root)), terminal_size=size, run_before=arrange)


@pytest.mark.parametrize(
    ("size", "typed", "shown"), [((80, 24), "fix @ta", "prices.py:5"), ((200, 60), "", "")], ids=["mention", "wide"]
)
def test_no_runs(quick, snap_compare, size, typed, shown):
    async def arrange(pilot):
        user = User(pilot)
        await user.sees("implement writer", "What next")
        await user.type(typed)
        await user.sees(shown)
        await user.settle()

    quick.write(SHOP)
    os.environ.update(PLUGIN_VARIABLES)
    assert snap_compare(Aicode(Checkout.around(quick.root)), terminal_size=size, run_before=arrange)


def test_explorer(quick, snap_compare):
    async def arrange(pilot):
        user = User(pilot)
        await user.press("ctrl+g")
        await user.sees("Pointing to it")
        await user.type("\nljlH")
        await user.sees("1 ahead")
        await user.settle()

    quick.write(SHOP)
    os.environ.update(PLUGIN_VARIABLES)
    assert snap_compare(Aicode(Checkout.around(quick.root)), terminal_size=(80, 24), run_before=arrange)


def test_studio(quick, snap_compare):
    async def arrange(pilot):
        user = User(pilot)
        await user.sees("implement writer")
        await user.press("f2")
        await user.type("j\njj\njjjjj<")
        await user.sees("unsaved")
        await user.settle()

    os.environ.update(PLUGIN_VARIABLES)
    assert snap_compare(Aicode(Checkout.around(quick.root)), terminal_size=(80, 24), run_before=arrange)
