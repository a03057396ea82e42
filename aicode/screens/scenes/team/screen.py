"""A team: its chat, with a box to join in, and beside them who is there and what is on the board."""

import asyncio
from collections.abc import Iterable, Mapping

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.widget import Widget

from aicode.engines.control import steering
from aicode.engines.reports.lines import headline
from aicode.engines.runs.journal import Journal
from aicode.engines.runs.options import Team
from aicode.engines.runs.state import LIVE, State, Step
from aicode.engines.strategies.chat import mentioned
from aicode.screens import obstacles, results
from aicode.screens.desk import Desk
from aicode.screens.dialogs import Notice
from aicode.screens.scenes.base import SceneScreen
from aicode.screens.scenes.pane import prompt_of
from aicode.screens.scenes.team.box import MessageBox
from aicode.screens.scenes.team.cast import Cast
from aicode.screens.scenes.team.chat import Chat
from aicode.screens.scenes.team.posts import Posts
from aicode.screens.scenes.team.side import Exchanges, Roster, board_of
from aicode.text import one_line, visible
from aicode.widgets.actions import key_of
from aicode.widgets.ink import Paragraph, Span, content, mark, paragraph
from aicode.widgets.offers import offer
from aicode.widgets.page import Page


class TeamScreen(SceneScreen):
    AUTO_FOCUS = ""

    def __init__(self, desk: Desk, state: State) -> None:
        super().__init__(desk, state)
        self.chat, self.roster, self.exchanges = Chat(), Roster(), Exchanges()
        self.board = Page(id="board", classes="panel")
        self.board.border_title = "4 Board"
        self._draft = desk.messages.get(state.id, "")
        self.box = MessageBox(self._draft)
        self._message = Vertical(self.box, id="message", classes="panel")
        self._borders: object = None
        self._team: tuple[Cast, Posts] | None = None
        self._sending = asyncio.Lock()

    def compose(self) -> ComposeResult:
        side = Vertical(self.roster, self.exchanges, self.board, id="side")
        yield from (self.banner, Horizontal(Vertical(self.chat, self._message), side), self.key_bar)

    def on_mount(self) -> None:
        # While the team is at work, words that are meant for it must not be taken for keys.
        self.set_focus(self.box if self.run.state.status in LIVE else self.chat)

    def panels(self) -> list[Widget]:
        return [self.chat, self._message, self.roster, self.board]

    def helpers(self) -> Iterable[object]:
        return [self.chat, *super().helpers()]

    def hints(self) -> Mapping[str, str]:
        if self.panel is self._message:
            return {"enter": "Send", "back": "Chat", "pause": self.pause_label, "newline": "", "page_up": "Earlier"}
        post = self.chat.current
        fold = {"enter": "Fold" if post.is_open else "Unfold"} if post and any(post.work) and post.step else {}
        own = fold if self.panel is self.chat else {"enter": "Write to"} if self.panel is self.roster else {}
        return {"say": ""} | own | dict(super().hints())

    @property
    def step(self) -> Step | None:
        return self.chat.current.step if self.chat.current else None

    @property
    def reviewed_step(self) -> Step | None:
        return None if self.chat.following else self.step

    async def show(self, journal: Journal) -> None:
        run = self.run
        if not self._team:
            assert run.plan
            team = run.plan.options(Team)
            self._team = cast, _ = Cast(team), Posts(team, run.task)
            self.box.names = [cast.name(role) for role in team.roles]
        cast, posts = self._team
        await posts.pull(journal, run, self.latest)
        unread = [it.text for _, it in await journal.commands(run.state.id, run.state.handled) if it.text]
        self.chat.show(posts.all, cast, run.state, self._ending(unread))
        self.roster.show_team(cast, run, posts.asker)
        told = self.chat.current.told if self.chat.current else None
        self.exchanges.show(cast, [post.told for post in posts.all if post.told], told)
        self.board.show(board_of(self.scene.board, cast))
        self.board.when_empty("Any role may put cards and notes here.")
        if (draft := self.desk.messages.get(run.state.id, "")) != self._draft:  # a dialog has changed or sent it
            self._draft = draft
            self.box.put(draft)
        self._label_box()

    def _ending(self, unread: list[str]) -> list[Paragraph]:
        state = self.run.state
        if unread:  # a run that is busy with its checks takes in no message
            return [Paragraph(f"Sent: {one_line(text, 200)}", "$muted", mark("info")) for text in unread]
        if state.question and state.question.yes_or_no:
            return [Paragraph(visible(state.question.text), "bold", mark("doubt"))]
        if state.status in LIVE:
            return []
        keys = f"From the chat, {key_of('review')} reviews the change and {key_of('apply')} applies it."
        advice = [] if obstacles.apply(self.run) else [Paragraph(), Paragraph(f"{keys} Or write to go on.", "$muted")]
        return [paragraph(headline(state), "bold"), *results.evidence(self.run), *advice]

    def _label_box(self) -> None:
        if not self._team:
            return
        (cast, posts), text = self._team, self.box.text
        verb = "Answer" if posts.asker else "To" if self.run.state.status in LIVE else "Follow up with"
        title: list[Span] = [(f"2 {verb} ", ""), cast.span(posts.receiver_of(text))]
        note: list[Span] = []
        if (matches := self.box.matches) and not posts.asker:
            note = [(f"{key_of('next_panel')} ", "bold $focus"), (f"@{matches[0]}", "$foreground")]
            note += [(f" @{name}", "$muted") for name in matches[1:]]
        elif self.box.mention and not posts.asker and not mentioned(text, cast.team.roles):
            note = [(f"There is no role @{self.box.mention}", "$doubt")]
        if (title, note) != self._borders:
            self._borders = title, note
            self.box.placeholder = "Your answer" if posts.asker else "Write to the lead, or begin with @ and a role"
            self._message.border_title, self._message.border_subtitle = content(title), content(note)

    def on_text_area_changed(self) -> None:
        self.desk.messages[self.run.state.id] = self._draft = self.box.value
        self._label_box()

    def on_chat_moved(self) -> None:
        self.stir()

    def on_message_box_left(self) -> None:
        self.next_panel()

    def on_message_box_sent(self, event: MessageBox.Sent) -> None:
        if event.text.strip():
            self.chat.following = True
            self.desk.send_on_errand(f"message {id(event)}", self._send(event.text))

    async def _send(self, text: str) -> None:
        """In the order they were written. One that cannot be sent goes back into the box."""
        state = self.run.state
        async with self._sending:
            try:
                await steering.say(await self.desk.journal(), self.desk.checkout, state.id, text)
            except Exception as error:
                self.desk.messages[state.id] = f"{text}\n{self.desk.messages.get(state.id, '')}".strip()
                self.fail(error)
        self.stir()

    @offer("say", unless=lambda screen: obstacles.say(screen.run))
    def write(self) -> None:
        self.go_to(self._message)

    @offer("enter")
    def go_in(self) -> None:
        if self.panel is self._message:
            self.box.submit()
        elif self.panel is self.roster and (member := self.roster.current):
            self.box.address(member.name[0])
            self.write()
        elif self.panel is self.chat:
            self.chat.toggle_fold()

    def _has_no_prompt(self) -> str:
        return "" if self.chat.current and self.chat.current.prompts else "Select a role's turn first."

    @offer("prompt", unless=_has_no_prompt)
    async def show_prompt(self) -> None:
        post = self.chat.current
        assert post and post.step
        await Notice("Prompt", [each for text in post.prompts for each in prompt_of(post.step, text)]).ask(self)
