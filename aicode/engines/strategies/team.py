"""A team: roles that address one another in turns, until the lead finishes with the checks passing."""

from aicode.engines.checks.evidence import Evidence
from aicode.engines.runs import agents, inbox
from aicode.engines.runs.events import Told
from aicode.engines.runs.options import Team
from aicode.engines.runs.plan import Plan
from aicode.engines.runs.prompting import Answer, Cue, last_in_conversation
from aicode.engines.runs.run import Run
from aicode.engines.runs.state import Question, Step
from aicode.engines.runs.verifier import Verifier
from aicode.engines.strategies import workflow
from aicode.engines.strategies.chat import AICODE, TURN, USER, Chat, Move, mentioned
from aicode.text import counted, one_line


async def carry_out(run: Run) -> Evidence:
    if run.turn.kind in ("task", "follow-up") or run.turn.goes_on:
        return await _Meeting(run).hold()
    return await workflow.carry_out(run)


def first_cue(plan: Plan) -> Cue:
    team = plan.options(Team)
    return _introduction(team, team.lead, "")


class _Meeting:
    def __init__(self, run: Run) -> None:
        team = run.plan.options(Team)
        self._run, self._team, self._chat, self._verifier = run, team, Chat(team), Verifier(run)
        self._turns = self._last_step = 0
        self._addressed: list[str] = []
        """The roles that have been addressed and have not spoken since, in order."""
        self._heard = dict.fromkeys(team.roles, run.heard)
        self._askers: dict[int, str] = {}
        """For each of the user's messages that is an answer, whose question it was."""

    async def hold(self) -> Evidence:
        run, team, answer = self._run, self._team, None
        await self._recall_earlier_turns()
        while answer is None and self._turns < team.max_turns:
            self._turns += 1
            answer = await self._give_turn(await self._next_speaker())
        run.heard = min([len(run.state.messages), *self._unanswered()]) if answer else max(self._heard.values())
        await self._verifier.settle(None)
        evidence = await self._verifier.evidence(None, answer or "", meant_to_edit=True)
        evidence.unfinished = "" if answer else f"the team used its {counted(team.max_turns, 'turn')} without finishing"
        return evidence

    async def _recall_earlier_turns(self) -> None:
        run = self._run
        for step in run.steps:
            if step.name == "turn" and step.status == "done" and step.turn < run.turn.number:
                self._chat.take(step.id, step.role, (await run.journal.result(step, Answer)).text)
        self._chat.routes.clear()

    async def _next_speaker(self) -> str:
        """The user's messages come before the team's."""
        if recorded := self._run.upcoming("turn"):
            return recorded.role
        await inbox.sit_out_pause(self._run)
        return [*self._unanswered().values(), *self._addressed, self._team.lead][0]

    def _unanswered(self) -> dict[int, str]:
        """The user's messages that have not reached the role they are for."""
        found = {}
        for number, text in enumerate(self._run.state.messages):
            named = mentioned(text, self._team.roles)
            if number >= self._heard[role := self._askers.get(number) or named or self._team.lead]:
                found[number] = role
        return found

    async def _give_turn(self, role: str) -> str | None:
        """Returns the final response, once there is one that stands."""
        run, team = self._run, self._team
        self._addressed = [other for other in self._addressed if other != role]
        stage = next(stage for stage in run.plan.stages if stage.role == role)
        try:
            step, text = await agents.fill_in(
                run, stage, self._cue, TURN, edits=team.roles[role].edits, then=self._tell
            )
        except agents.AgentFailed as failure:
            if role == team.lead:
                raise
            self._heard[role] = len(run.state.messages)
            await self._remark(f"The turn of {role} failed. {failure}")
            return None
        self._heard[role], run.heard, self._last_step = step.heard, step.heard, step.id
        move = self._chat.take(step.id, role, text)
        if not run.replaying:
            await run.journal.save_document(run.state.id, self._chat.board(self._turns))
        return await self._act_on(move)

    async def _act_on(self, move: Move) -> str | None:
        told = move.told
        if move.finishes:
            await self._verifier.check(whole=True)
            if not (failures := await self._verifier.objections()):
                return told.text
            await self._remark(f"The team cannot finish while the checks fail.\n{failures}")
        elif move.remark:
            await self._remark(move.remark)
        elif told.receiver == USER:
            response = await inbox.ask_user(self._run, "question", Question(told.text))
            self._askers[response.heard - 1] = told.sender
        else:
            self._addressed.append(told.receiver)
        return None

    def _cue(self, step: Step) -> Cue:
        last = last_in_conversation(self._run, step)
        news = self._chat.news(last.id if last else 0) + f"\nThis is turn {self._turns} of {self._team.max_turns}."
        return Cue("next-turn", {"message": news}) if last else _introduction(self._team, step.role, news)

    async def _tell(self, step: Step, text: str) -> None:
        move = self._chat.move(step.role, text)
        said = "finishes" if move.finishes else f"to {move.told.receiver}"
        step.summary = ", ".join(filter(None, [said, step.summary if step.after != step.before else ""]))
        await self._run.emit(step, move.told)

    async def _remark(self, text: str) -> None:
        run, told = self._run, Told(AICODE, self._team.lead, text)
        self._chat.add(self._last_step, told)
        self._addressed.insert(0, self._team.lead)
        if not run.upcoming("turn"):  # or it was shown before a resume
            await run.emit(None, told)


def _introduction(team: Team, name: str, news: str) -> Cue:
    role = team.roles[name]
    rights = "You may edit files. Do not commit." if role.edits else "You may read the repository, but not edit it."
    finishing = (
        'You lead. When the task is done, end with {"action": "finalize"} and a "final_response" for the user instead.'
        " The checks then run, and any failure comes back to you."
        if name == team.lead
        else f"Only {team.lead} can finish."
    )
    roster = [
        f"- {other}: {one_line(its.responsibilities or its.title, 300)} ({'edits' if its.edits else 'reads only'})"
        for other, its in team.roles.items()
    ]
    values = {"role": f"{name} ({role.title}). {rights} {finishing}", "choices": "\n".join(roster), "message": news}
    return Cue("turn", values if role.edits else values | {"commands": ""})
