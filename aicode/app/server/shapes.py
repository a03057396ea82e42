"""What the API takes and gives, for OpenAPI. Answers are those of the commands' `--json`, and may hold more."""

from pydantic import BaseModel, ConfigDict, Field

from aicode.context.memory.model import LONGEST_TEXT, NodeType, Scope, Side
from aicode.engines.runs.state import Status


class _Request(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Message(_Request):
    text: str
    now: bool = Field(False, description="Interrupt the agent that is working.")


class NewMemory(_Request):
    text: str = Field(max_length=LONGEST_TEXT)
    type: NodeType = "concept"
    scope: Scope = "project"
    files: list[str] = Field([], max_length=100, description="Those that it is about, from the top of the project.")


class _Answer(BaseModel):
    model_config = ConfigDict(extra="allow")


class Problem(_Answer):
    detail: str


class Step(_Answer):
    name: str
    agent: str
    status: str


class Check(_Answer):
    name: str
    passed: bool


class Run(_Answer):
    id: str
    status: Status
    reason: str
    task: str
    workflow: str
    strategy: str
    workspace: str
    pid: int | None
    created: float
    ended: float | None
    changed_files: list[str]
    cost_usd: float | None
    question: str | None
    steps: list[Step]
    checks: list[Check]


class Diff(_Answer):
    id: str
    files: list[str]
    patch: str


class Symbol(_Answer):
    id: str
    kind: str
    name: str
    file: str
    line: int
    end_line: int


class Neighbour(Symbol):
    edge: str
    edge_line: int
    outgoing: bool


class Explanation(Symbol):
    incoming: list[Neighbour]
    outgoing: list[Neighbour]
    incoming_total: int
    outgoing_total: int


class Dependent(Symbol):
    distance: int


class Impact(_Answer):
    changed: list[Symbol]
    dependents: list[Dependent]
    tests: list[Symbol]


class RankedFile(_Answer):
    file: str
    score: float


class GraphStats(_Answer):
    files: int
    lines: int
    languages: dict[str, int]
    nodes: dict[str, int]
    edges: dict[str, int]


class Memory(_Answer):
    id: str
    type: NodeType
    text: str
    scope: Scope
    created: float
    files: list[str]
    stale: bool


class Hit(Memory):
    found_by: list[Side]
    score: float


class Found(_Answer):
    hits: list[Hit]
    notices: list[str] = Field(description="What held the search back, such as a missing model.")


class MemoryStats(_Answer):
    nodes: int
    edges: int
    by_type: dict[str, int]
