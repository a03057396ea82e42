"""Drives the app as a user does: by keys, and by what is on screen."""

import asyncio
import time
from contextlib import asynccontextmanager

from aicode.app.application import Aicode
from aicode.app.keyboard import Keyboard
from aicode.engines.workspace.checkout import Checkout

PATIENCE = 90


class User:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    @property
    def screen(self):
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    def colour_of(self, text):
        segments = (segment for strip in self.app.screen._compositor.render_strips() for segment in strip)
        return next((segment.style.color.name for segment in segments if text in segment.text), None)

    async def until(self, condition, what="the condition never held"):
        deadline = time.monotonic() + PATIENCE
        while not (result := condition()):
            assert time.monotonic() < deadline, f"{what}:\n{self.screen}"
            assert self.app.is_running
            await asyncio.sleep(0.05)
        return result

    async def sees(self, *texts):
        await self.until(lambda: all(text in self.screen for text in texts), f"{texts} never showed")

    async def no_longer_sees(self, text):
        await self.until(lambda: text not in self.screen, f"{text!r} stayed")

    async def is_told(self, text):
        """In a notification, where a line may break anywhere."""
        await self.until(lambda: any(text in note.message for note in self.app._notifications), f"never told {text!r}")

    async def press(self, *keys):
        await self.pilot.press(*keys)

    async def type(self, text):
        """All at once, as over a slow link. Pilot waits for the app after each key, which is slow."""
        for message in Keyboard().feed(text.replace("\n", "\r").encode()):
            self.app.post_message(message)
        await self.pilot.pause()

    async def start(self, task="fix add"):
        await self.type(f"{task}\n")

    async def select_run(self, status="verified"):
        """Leave the task box for the newest run, once it has that status."""
        await self.press("escape")
        await self.sees_status(status)

    async def sees_status(self, status):
        def shown():
            run = getattr(self.app.screen, "run", None)
            return run and run.task and f"{run.state.id} {status}" in self.screen

        await self.until(shown, f"no run read {status!r}")

    async def settle(self):
        """Wait until no action is under way, and nothing is being loaded."""
        await self.pilot.pause()
        await self.until(lambda: not self.app.desk.errands and all(w.group == "journal" for w in self.app.workers))
        await self.pilot.pause()


@asynccontextmanager
async def using(project, size=(120, 40)):
    app, told = Aicode(Checkout.around(project.root)), []
    notify = app.notify
    app.notify = lambda message, **options: (told.append(message), notify(message, **options))
    async with app.run_test(size=size, notifications=True) as pilot:
        user = User(pilot)
        await user.until(lambda: app.screen_stack[0].is_whole)
        yield user
    assert not (faults := [message for message in told if "Internal error" in message]), faults
