"""Turns the journal of a run into nodes and edges. The same journal always gives the same ones."""

from typing import Any

from msgspec import Struct

from aicode.context.memory.model import BLOCKED, BROKE, TASK, Edge, EdgeType, Node, file_node, id_for, mistake_text
from aicode.context.memory.redaction import Redactor
from aicode.engines.agents.replies import last_fit
from aicode.engines.runs.journal import Journal
from aicode.engines.runs.mistakes import Mistake, answer_of, mistakes_in
from aicode.engines.runs.plan import Plan
from aicode.engines.runs.remarks import COMMENTS_HEADING, remarks_in
from aicode.engines.runs.state import State, Step
from aicode.text import clip, listed, one_line, plain

_MOST_FILES = 50
_READ = 20_000
"""Of any one text. Far more than is kept, so that a secret is masked before the cut."""
_FEWEST_WORDS = 3


class _TeamTurn(Struct):
    action: str
    message: str | None = None
    final_response: str | None = None


class Lessons:
    def __init__(self, journal: Journal, state: State, plan: Plan, steps: list[Step]) -> None:
        self._journal, self._state, self._plan, self._steps = journal, state, plan, steps
        self._redactor = Redactor()
        self._task = self._clean(plan.task)
        self.nodes: list[Node] = []
        self.edges: list[Edge] = []
        self.files: set[str] = set()

    async def gather(self, fate: str) -> None:
        state = self._state
        agents = dict.fromkeys(step.agent for step in self._steps if step.kind == "agent" and step.agent)
        details = {"outcome": state.status, "reason": self._clean(state.reason), "agents": ", ".join(agents)}
        details = {name: value for name, value in (details | {"result": fate}).items() if value}
        self._add("task", state.changed_files, type="task", text=clip(self._task, 2000) or state.id, details=details)
        for mistake in await mistakes_in(self._journal, state.store, self._steps):
            await self._add_mistake(mistake, await self._confirmation(mistake, fate))
        if state.messages:
            await self._add_preferences()

    async def _confirmation(self, mistake: Mistake, fate: str) -> str:
        is_result = not mistake.made.lane  # a lane's work may never have reached the result
        evidence = await self._journal.evidence(self._state.id)
        doubtful = bool(evidence and evidence.weakened and not evidence.accepted_by)  # it may have mended the test
        # A check that broke is a fact. A BLOCK is an opinion, and the user can overrule it by discarding.
        overruled = not mistake.subjects and fate == "discarded"
        if (mistake.holds or (is_result and self._state.status == "verified")) and not (doubtful or overruled):
            return "checks"
        return "user" if is_result and fate in ("applied", "branched") and not mistake.subjects else ""

    async def _add_mistake(self, mistake: Mistake, confirmed: str) -> None:
        store, last = self._state.store, mistake.fixes[-1]
        files = store.changed_paths(mistake.fixes[0].before, last.after)
        if mistake.file in self._state.changed_files and mistake.file not in files:
            files = [str(mistake.file), *files]
        said = "The user mended it by hand." if last.kind == "manual" else (await answer_of(self._journal, last)).text
        if last.role and (turn := last_fit(said, _TeamTurn)):
            said = turn.message or turn.final_response or ""
        fix = f"{one_line(self._clean(said), 400)} (in {listed(files) or 'no file'})".lstrip()
        problem = one_line(self._clean(mistake.problem), 400)
        if mistake.subjects:
            problem = ": ".join(filter(None, [one_line(self._clean(listed(mistake.subjects, 3)), 200), problem]))
        text = mistake_text((BROKE if mistake.subjects else BLOCKED) + problem, one_line(self._task, 200), fix)
        when, details = last.ended or last.started, {"made by": mistake.made.agent, "fixed by": last.agent}
        self._add(mistake.key, files, type="mistake", text=text, confirmed=confirmed, created=when, details=details)
        patch = self._clean(store.patch(mistake.fixes[0].before, last.after).decode(errors="replace"))
        self._add(f"{mistake.key}/fix", files, type="pattern", text=f"{fix}\n\n{patch[:2000]}".strip(), created=when)
        self._link(mistake.key, "fixed_by", f"{mistake.key}/fix")
        self._link(mistake.key, "learned_from", "task")

    async def _add_preferences(self) -> None:
        state, files = self._state, set[str]()
        if any(message.startswith(COMMENTS_HEADING) for message in state.messages):
            edits = (step for step in self._steps if step.edits)
            files = {path for step in edits for path in state.store.changed_paths(step.before, step.after)}
        permits = {say.text for _, say in await self._journal.commands(state.id, 0) if say.allow}  # in our words
        for message in dict.fromkeys(message for message in state.messages if message not in permits):
            for said, file, code in remarks_in(message, {*files, *state.changed_files}):
                if file or len(said.split()) >= _FEWEST_WORDS or not said.isascii():  # "go on" is no preference
                    key, quote = f"said/{file}/{said}", f", at: {self._clean(code)}" * bool(code)
                    lines = [clip(self._clean(said).strip(), 1000), f"In {file}{quote}" * bool(file)]
                    text = "\n".join(filter(None, [*lines, TASK + one_line(self._task, 200)]))
                    self._add(key, [file] * bool(file), type="preference", text=text, confirmed="user")
                    self._link(key, "learned_from", "task")

    def _add(self, key: str, files: list[str], created: float = 0, **fields: Any) -> None:
        name, when = self._id(key), created or self._state.ended or self._state.created
        self.nodes.append(Node(id=name, origin="run", source=self._state.id, created=when, updated=when, **fields))
        for path in map(plain, files[:_MOST_FILES]):
            self.files.add(path)
            self.edges.append(Edge(name, "references", file_node(path).id))

    def _link(self, source: str, type: EdgeType, target: str) -> None:
        self.edges.append(Edge(self._id(source), type, self._id(target)))

    def _id(self, key: str) -> str:
        return id_for(self._state.id, self._state.created, key)

    def _clean(self, text: str) -> str:
        return self._redactor.output(self._journal.secrets.hide_in(text[:_READ]))
