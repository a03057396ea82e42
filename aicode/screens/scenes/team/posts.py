"""Gathers a team's events into the posts of its chat: one for each turn, message, check and notice."""

from dataclasses import dataclass, field

from aicode.engines.agents.interface import Notice, Refused, Text, ToolCall, ToolResult
from aicode.engines.control.board import Dossier
from aicode.engines.processes.waiting import in_thread
from aicode.engines.reports.excerpts import excerpt
from aicode.engines.runs.events import Asked, Ended, Event, Prompt, Said, Started, Told
from aicode.engines.runs.journal import Journal
from aicode.engines.runs.options import Team
from aicode.engines.runs.state import Step
from aicode.engines.strategies.chat import USER, mentioned
from aicode.text import clip, counted, visible

_LONGEST_TEXT, _OUTPUT_LINES = 60_000, 12


@dataclass(eq=False)
class Post:
    step: Step | None = None
    told: Told | None = None
    work: list[str | ToolCall | Notice] = field(default_factory=list)
    """What went on during the step, in order."""
    results: dict[str, ToolResult] = field(default_factory=dict)
    """By the id of the call."""
    prompts: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    is_open: bool = False
    revision: int = 0


class Posts:
    def __init__(self, team: Team, task: str) -> None:
        self._team, self._after = team, 0
        self.all = [Post(told=Told(USER, team.lead, clip(task, 3000)))]
        self._by_step: dict[int, Post] = {}
        self.asker = ""
        """The role whose question the user's next message answers."""

    def receiver_of(self, text: str) -> str:
        return self.asker or mentioned(text, self._team.roles) or self._team.lead

    async def pull(self, journal: Journal, run: Dossier, latest: int) -> None:
        steps = {step.id: step for step in run.steps}
        for entry in await excerpt(journal, run.state.id, [0, *steps], self._after, latest):
            self._take(entry.event, steps.get(entry.step))
        self._after = latest
        for number, post in self._by_step.items():
            if (step := steps[number]) != post.step:
                post.step, post.revision = step, post.revision + 1
                if step.before != step.after and run.state.store.path.is_dir():
                    post.files = await in_thread(run.state.store.changed_paths, step.before, step.after)

    def _take(self, event: Event, step: Step | None) -> None:
        match event:
            case Asked() if step:
                speakers = (post.told.sender for post in reversed(self._by_step.values()) if post.told)
                self.asker = step.role or next(speakers, "")
            case Ended(kind="agent"):  # nobody answered what it asked leave for
                self.asker = ""
            case Said(text):
                self.all.append(Post(told=Told(USER, self.receiver_of(text), clip(text, 3000))))
                self.asker = ""
            case Told() if not step:
                self.all.append(Post(told=event))
            case Notice() if not step:
                self.all.append(Post(work=[event]))
            case Started() if step and step.kind != "question" and step.id not in self._by_step:
                self.all.append(self._by_step.setdefault(step.id, Post()))
            case _ if step and step.id in self._by_step:
                _add(self._by_step[step.id], event)


def _ends(output: str) -> str:
    """Its first and last lines, which say what ran and how that ended."""
    lines, kept = output.strip("\n").split("\n"), _OUTPUT_LINES // 2
    if len(lines) > _OUTPUT_LINES + 1:
        lines[kept:-kept] = [f"… {counted(len(lines) - _OUTPUT_LINES, 'more line')}"]
    return "\n".join(line[:300] for line in lines).rstrip()


def _add(post: Post, event: Event) -> None:
    post.revision += 1
    match event:
        case Text(text):
            earlier = post.work.pop() if post.work and isinstance(post.work[-1], str) else ""
            post.work.append(f"{earlier}{text}"[-_LONGEST_TEXT:])
        case ToolCall(tool="StructuredOutput"):
            pass  # how Claude Code hands over the closing JSON
        case ToolCall() | Notice():
            post.work.append(event)
        case ToolResult(call, ok, output):
            post.results[call] = ToolResult(call, ok, _ends(output))
        case Refused(command):
            post.work.append(Notice(f"Not allowed: {visible(command)}"))
        case Prompt(text):
            post.prompts.append(text)
            post.work.append("")  # what follows is another reply
        case Told():
            post.told = event
