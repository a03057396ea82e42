"""The tools that tell of agents, workflows and settings."""

from msgspec import Struct

from aicode.app.mcp.session import Session
from aicode.context.tools.tool import Tool
from aicode.errors import UsageError

_ENGINES = {
    "orchestrator": ("orchestrator_execute", "A workflow: agents implement, review and refine in a fixed order."),
    "agentic_team": ("agentic_team_execute", "Roles that pass messages until their lead says that it is done."),
    "worker": ("spawn_worker", "One agent, then the checks."),
}


class Engine(Struct, omit_defaults=True):
    name: str
    tool: str
    description: str
    problem: str = ""


class Engines(Struct, omit_defaults=True):
    engines: list[Engine]


class AgentEntry(Struct, omit_defaults=True):
    name: str
    type: str
    available: bool
    model: str | None = None
    offline: bool = False
    problem: str = ""


class Agents(Struct, omit_defaults=True):
    agents: list[AgentEntry]
    notices: list[str] = []


class WorkflowEntry(Struct, omit_defaults=True):
    name: str
    steps: list[str]
    description: str = ""
    problem: str = ""


class Workflows(Struct, omit_defaults=True):
    workflows: list[WorkflowEntry]
    notices: list[str] = []


class Validity(Struct, omit_defaults=True):
    valid: bool
    problems: list[str] = []
    warnings: list[str] = []
    files: list[str] = []


class Health(Struct, omit_defaults=True):
    healthy: bool
    findings: list[str]


async def list_engines(session: Session) -> Engines:
    """List the ways to have a task carried out, each with its tool and whatever keeps it from starting now."""
    orders = {"orchestrator": {}, "agentic_team": {"strategy": "team"}, "worker": {"workflow": "quick"}}
    return Engines([Engine(name, *about, await obstacle(session, **orders[name])) for name, about in _ENGINES.items()])


async def list_agents(session: Session) -> Agents:
    """List the coding agents, and whether each can be given work."""
    from aicode.engines.runs.rests import rest_of

    (project, notices), agents = await session.project(), []
    for name, each in project.roster.candidates.items():
        problem = each.problem or str(await rest_of(await session.journal(), each.agent) or "")
        agents.append(AgentEntry(name, each.agent.backend, not problem, each.agent.model, each.agent.local, problem))
    return Agents(agents, notices)


async def list_workflows(session: Session) -> Workflows:
    """List the workflows, with the agents that would take their steps."""
    (project, notices), workflows = await session.project(), []
    for name, workflow in project.workflows.items():
        try:
            steps, problem = list(map(str, project.cast(name).stages)), ""
        except UsageError as error:
            steps, problem = [step.kind for step in workflow.steps], str(error).partition(". ")[0]
        workflows.append(WorkflowEntry(name, steps, workflow.description, problem))
    return Workflows(workflows, notices)


async def validate_config(session: Session) -> Validity:
    """Check the user's and the project's config files and prompt templates. A problem has its file and line."""
    from aicode.engines.control import connectors
    from aicode.engines.control.project import Project, Supplied

    checkout, extra = session.checkout_if_any, session.config_files
    try:
        project = Project(checkout, extra, supplied=Supplied(checkout, extra) if checkout else None)
        files = [str(document.path) for document in project.layers.documents] if project.prompts else []
        warnings = project.layers.without_effect() + connectors.check(project)
    except UsageError as error:
        return Validity(False, list(map(str, [error, *getattr(error, "others", [])])))
    return Validity(True, warnings=warnings, files=files)


async def orchestrator_health(session: Session) -> Health:
    """Check git, storage, the config, each agent's program and login, the checks and the trust. No model is called."""
    return await health(session)


async def health(session: Session, **order: str) -> Health:
    from aicode.engines.control.doctor import diagnose

    findings = await diagnose(session.folder, session.config_files, live=False)
    lines = [f"{it.status}: {it.name}: {it.detail}. {it.fix}".strip() for it in findings if it.status != "note"]
    if problem := await obstacle(session, **order):
        lines.append(f"problem: starting a run: {problem}")
    return Health(not any(line.startswith("problem") for line in lines), lines)


async def obstacle(session: Session, **order: str) -> str:
    """What would keep such a run from starting."""
    from aicode.engines.control import planning
    from aicode.engines.control.requests import RunRequest

    wanted = RunRequest.model_validate({"task": "Any task.", **order}).order(session.config_files)
    try:
        draft = await planning.draft(await session.journal(), session.checkout, wanted)
    except UsageError as error:
        return str(error)
    return "The user must first run `aicode trust` in this project." if draft.consent else ""


TOOLS = [Tool(each) for each in (list_engines, list_agents, list_workflows, validate_config, orchestrator_health)]
