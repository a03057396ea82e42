import pytest

from aicode.app.application import Aicode
from aicode.config.paths import data_folder
from aicode.engines.workspace.checkout import Checkout
from aicode.screens.dialogs import Notice
from tests.app.driving import User


@pytest.fixture
def app(quick):
    return Aicode(Checkout.around(quick.root))


async def test_no_error_in_a_view_ends_the_app_or_deafens_a_panel(app):
    def failing(where):
        def fail(*_):
            raise ValueError(f"in {where} [/x]")

        return fail

    async def work():
        failing("a worker")()

    async with app.run_test(size=(120, 40), notifications=True) as pilot:
        user, screen = User(pilot), app.screen
        await user.sees("No runs here yet")
        screen.runs.render_line = failing("drawing")
        screen.runs.refresh()
        await user.sees("This panel could not be drawn", "ValueError('in drawing [/x]')")
        del screen.runs.render_line
        screen.runs.refresh()
        await user.sees("No runs here yet")

        screen.composer.box.call_later(failing("a handler"))
        screen.set_timer(0.01, failing("a timer"))
        screen.run_worker(work())
        broken = Notice("Broken", [])
        broken.compose = failing("composing")
        app.push_screen(broken)
        for where in ("a handler", "a timer", "a worker", "composing"):
            await user.is_told(f"in {where}")
        await user.until(lambda: app.screen is screen)
        await user.type("still here")
        await user.sees("still here")
    assert (data_folder() / "app-errors.log").read_text().count("ValueError: in drawing") == 1
