"""A run and its steps, as the journal keeps them. Only the holder of the run's lock writes these."""

from pathlib import Path
from typing import Literal

from msgspec import Struct, field

from aicode.config.paths import data_folder
from aicode.engines.agents.interface import Usage
from aicode.engines.checks.evidence import Evidence, Review, Verdict
from aicode.engines.runs.plan import Budget
from aicode.engines.workspace.store import Store
from aicode.engines.workspace.workspace import Workspace

Status = Literal[Verdict, "cancelled", "running", "waiting", "interrupted"]
CANCEL_MARK = "cancelled"
LOG_FILE = "runner.log"
"""Two files in a run's folder, which say how it stopped when the journal could not."""
LIVE = ("running", "waiting")
StepKind = Literal["agent", "manual", "check", "setup", "question", "merge"]
LaneStatus = Literal["waiting", "working", "merging", "done", "failed", "blocked", "stopped"]
TurnKind = Literal["task", "follow-up", "recheck", "rewind", "rebase"]


def run_folder(run_id: str) -> Path:
    return data_folder("runs") / run_id


class Step(Struct, kw_only=True):
    id: int = 0
    key: str
    """What a resumed run finds it by."""
    name: str
    kind: StepKind
    agent: str = ""
    lane: str = ""
    """Empty for the run's own line of work."""
    role: str = ""
    turn: int = 1
    edits: bool = False
    status: Literal["running", "done", "failed", "cancelled", "interrupted"] = "running"
    ok: bool = True
    """False for a check that failed, or a review that blocks."""
    summary: str = ""
    started: float = 0
    ended: float | None = None
    base: str = ""
    """The snapshot that its checkpoints are measured from."""
    before: str = ""
    after: str = ""
    """The checkpoints on either side of it."""
    conversation: str | None = None
    usage: Usage | None = None
    heard: int = 0
    """How many of the user's messages it was given."""

    @property
    def is_work(self) -> bool:
        """The steps that are numbered, and that `rewind` goes back to."""
        return self.kind in ("agent", "manual", "merge")


class Turn(Struct):
    """One pass of the strategy. Each follow-up, rewind or hand edit begins another."""

    number: int = 1
    kind: TurnKind = "task"
    start: str = ""
    """The checkpoint that it begins at. Empty to begin from the user's checkout as it is then."""
    review: Review | None = None
    """The verdict that still stands from earlier turns."""
    clashes: str = ""
    """After a rebase: the part of the change that no longer applied, as a patch."""
    unfinished: str = ""
    """The part of the task that earlier turns left undone."""
    answers: int = 0
    """For a follow-up: how many messages there were. It answers them however it goes, or it would never end."""
    merged: str = ""
    """The checkpoint that holds the work of the lanes that have been merged."""
    finished: bool = False

    @property
    def goes_on(self) -> bool:
        """Whether it is for taking up what was left undone."""
        return bool(self.unfinished) and self.kind in ("follow-up", "recheck")


class Question(Struct, frozen=True):
    text: str
    yes_or_no: bool = False


class Trial(Struct):
    """A request to check one commit, and nothing else."""

    commit: str
    base: str
    status: Status
    reason: str
    """The run's own status and reason, to go back to."""
    problem: str | None = None
    """The answer: empty when it passed."""


class Place(Struct, kw_only=True):
    """What is known of one workspace."""

    workspaces: int = 0
    """How many times it has been made."""
    head: str = ""
    by_hand: str | None = None
    """A checkpoint of the user's own edits, which is not a step yet."""
    ignored: list[str] = []
    """New files that git ignores, and so the result leaves out."""
    outside: list[str] = []
    """Writes that the result cannot hold: in submodules and dependencies."""


class Lane(Place, kw_only=True):
    """A line of work beside the run's own: a race's candidate, or a swarm's task."""

    agent: str
    role: str = ""
    turn: int = 0
    start: str = ""
    """The checkpoint that it was forked at. Empty until then."""
    snapshot: str = ""
    built_on: str = ""
    """For one that takes up a change which an earlier turn could not merge: what that change is measured from."""
    onto: str = ""
    """The checkpoint that its change has been carried on to since, if any."""
    status: LaneStatus = "waiting"
    reason: str = ""
    built: bool = False
    """Its head holds its whole change, which needs only merging."""
    merged: bool = False
    taken: bool = False
    """Its work is in the run's result. A rewind can take merged work out again."""
    caveats: list[str] = []
    """What only the user can excuse in it."""

    @property
    def is_busy(self) -> bool:
        return self.status in ("working", "merging")

    def add_caveat(self, text: str) -> None:
        if text not in self.caveats:
            self.caveats.append(text)


class State(Place, kw_only=True):
    id: str
    project: str
    root: str
    name: str
    """Of the workspace's folder, which keeps it when the repository moves."""
    title: str
    workflow: str
    strategy: str = "workflow"
    created: float
    ended: float | None = None
    status: Status = "running"
    reason: str = ""
    question: Question | None = None
    waiting_until: float | None = None
    paused: bool = False
    """No agent is given another step until the user says so."""
    budget: Budget = Budget()
    refused: list[str] = []
    """Commands that an agent wanted to run, and was not allowed to."""
    allowed: list[str] = []
    """Those that the user has allowed since, for this run."""
    turn: Turn = field(default_factory=Turn)
    trial: Trial | None = None
    origin: str | None = None
    """The user's HEAD at the snapshot."""
    base: str = ""
    """The snapshot."""
    review_base: str = ""
    landed: str = ""
    """The snapshot, with as much of the change as has been applied."""
    changed_files: list[str] = []
    lanes: dict[str, Lane] = {}
    unfinished: str = ""
    notes: list[str] = []
    briefed: list[str] = []
    """The files, memories and skills that its agents were told of."""
    checks: dict[str, bool] = {}
    cost_usd: float | None = None
    """None while that of any step is unknown."""
    spending: str = ""
    """Tokens and dollars, in words."""
    handled: int = 0
    """The last command that was taken in."""
    messages: list[str] = []
    heard: int = 0
    """How many of them the finished turns have dealt with."""
    forget_before: int = 0
    """The conversations of steps up to this id speak of files that have since been rewound."""
    accepted: dict[str, str] = {}
    """Whose word stands for each set of terms that `accept` was given."""
    may_install: bool | None = None
    taken: Literal["", "applied", "discarded"] = ""
    applies: int = 0
    """How many applies `undo` can reverse."""
    branch: str = ""
    branched: str = ""
    """The checkpoint that the branch was made from."""
    meant_to_edit: bool = True

    @property
    def exit_code(self) -> int:
        if self.status == "answered":
            return 3 if self.meant_to_edit else 0
        return {"verified": 0, "unverified": 3, "cancelled": 130}.get(self.status, 1)

    @property
    def folder(self) -> Path:
        return run_folder(self.id)

    @property
    def shelf(self) -> Path:
        """Keeps what the change cannot carry, once its workspace has gone."""
        return self.folder / "left-out"

    @property
    def process_mark(self) -> str:
        """What its processes are found by. The id alone may be that of a run in another data folder too."""
        return f"{self.id}-{self.created}/"

    @property
    def has_files(self) -> bool:
        """Whether the workspace holds this turn's files, and is neither gone nor half made."""
        return bool(self.turn.start) and self.workspace.exists

    @property
    def store(self) -> Store:
        return Store(self.folder / "store.git")

    @property
    def workspace(self) -> Workspace:
        return Workspace(data_folder("workspaces") / self.id, self.name, self.store)

    def conclude(self, evidence: Evidence) -> None:
        self.status, self.reason = evidence.verdict()
        self.meant_to_edit, self.unfinished = evidence.meant_to_edit, evidence.unfinished
        self.checks = {check.name: check.outcome == "passed" for check in evidence.checks}

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def begin_turn(self, kind: TurnKind, review: Review | None) -> None:
        afresh = kind == "rebase" or self.taken == "applied"
        start, standing = "" if afresh else self.head, None if self.taken else review
        last, unfinished = self.turn, self.unfinished
        if not last.finished:  # a rewind or a pick is the user's own choice of where to stop
            cut_short = kind == "rebase" and last.kind in ("task", "follow-up")
            unfinished = last.unfinished or "it was stopped before it had finished" * cut_short
        for lane in self.lanes.values() if self.taken == "applied" else ():
            lane.caveats, lane.outside = [], []
        self.turn = Turn(last.number + 1, kind, start, standing, unfinished=unfinished)
        self.turn.answers = len(self.messages) if kind == "follow-up" else 0
