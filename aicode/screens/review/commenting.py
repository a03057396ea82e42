"""The user's comments on lines. They stay on the desk until they have been sent."""

from aicode.engines.control import steering
from aicode.engines.reports.comments import Place, as_message
from aicode.screens import obstacles
from aicode.screens.dialogs import Confirm, Write
from aicode.screens.run_view import RunActions, RunView
from aicode.text import counted, visible
from aicode.widgets.actions import key_of
from aicode.widgets.diff_rows import Remark
from aicode.widgets.diff_view import DiffView
from aicode.widgets.ink import Paragraph
from aicode.widgets.offers import offer


class Commenting(RunActions):
    def __init__(self, view: RunView, diff: DiffView) -> None:
        super().__init__(view)
        self._diff = diff

    @property
    def comments(self) -> dict[Place, str]:
        return self.desk.comments[self.run.state.id]

    @property
    def remarks(self) -> list[Remark]:
        return [Remark(place, "» You", text, "$focus") for place, text in self.comments.items()]

    def _cannot_comment(self) -> str:
        return obstacles.say(self.run) or ("" if self._diff.place else "There is no line to comment on.")

    @offer("comment", unless=_cannot_comment)
    async def comment(self) -> None:
        place = self._diff.place
        assert place
        quote = [Paragraph(visible(place.code[:300].strip()), "$muted")] if place.code.strip() else []
        title, earlier = f"Comment on {place if place.path else 'the change'}", self.comments.get(place, "")
        text = await Write(title, quote, "Keep", earlier, "Leave it empty for no comment").ask(self.view)
        if text is not None and text.strip():
            self.comments[place] = text
        elif text is not None:
            self.comments.pop(place, None)

    def _cannot_send(self) -> str:
        return obstacles.say(self.run) or (
            "" if self.comments else f"Comment on a line first, with {key_of('comment')}."
        )

    @offer("send", unless=_cannot_send)
    async def send(self) -> None:
        run_id, sent = self.run.state.id, dict(self.comments)
        message, count = as_message(sent), counted(len(sent), "comment")
        if await Confirm(f"Send {count} to run {run_id}?", [Paragraph(message)], "Send").ask(self.view):
            await steering.say(await self.desk.journal(), self.desk.checkout, run_id, message)
            for place in sent:
                self.comments.pop(place, None)
            self.view.tell(f"Sent {count}. The new diff shows here when it is ready.")
