"""Single questions to an agent, outside any run. It is asked from an empty folder, so it sees only the prompt."""

import re
import tempfile
from pathlib import Path

from aicode.config import templates
from aicode.config.paths import data_folder
from aicode.engines.agents.ask import ask
from aicode.engines.agents.interface import Agent, AgentEvent, Failure, Reply, Request
from aicode.engines.control.planning import Consent
from aicode.engines.control.project import Project
from aicode.engines.runs import rests
from aicode.engines.runs.journal import Journal
from aicode.engines.runs.prompting import fit_diff
from aicode.engines.workspace.checkout import Checkout
from aicode.errors import AicodeError, UsageError
from aicode.git import Git, environment
from aicode.text import plain

_DIFF_LIMITS = {True: 8_000, False: 100_000}
"""Characters, by whether the agent is local."""


async def errand(journal: Journal, agent: Agent, kind: str, prompt: str, idle_timeout: float) -> Reply | Failure:
    async def ignore(_: AgentEvent) -> None:
        pass

    journal.secrets.add([agent.key_variable])
    (data_folder("prompts") / f"{kind}.md").write_text(journal.secrets.hide(prompt), "utf-8", "replace")
    with tempfile.TemporaryDirectory(prefix="aicode-") as name:
        root, scratch = Path(name).resolve() / "empty", Path(name).resolve() / "scratch"
        scratch.mkdir()
        Git(scratch)("init", "-q", "--template=", str(root))
        env = environment() | {"AICODE_RUN": "", "AICODE_STEP": kind}
        request = Request(
            prompt=prompt, root=root, cwd=root, env=env, scratch=scratch, edits=False, memory=scratch,
            idle_timeout=idle_timeout, retry_timeout=10,
        )  # fmt: skip
        outcome = await ask(agent, request, ignore)
    await rests.note_outcome(journal, agent, outcome if isinstance(outcome, Failure) else None)
    return outcome


async def choose_writer(
    journal: Journal, checkout: Checkout, project: Project, only: str | None
) -> tuple[Agent, Consent | None]:
    """A local agent if there is one, and else one that is approved and not resting."""
    if only:
        return project.roster.agent(only), None
    trusted = await journal.facts(checkout.project, "trust")
    agents = project.roster.ready(offline=project.config.settings.offline.enabled)
    unapproved = {
        a.name for a in agents if f"agent:{a.name}" not in trusted and not project.is_named_by_user("agents", a.name)
    }
    resting = {agent.name for agent in agents if await rests.rest_of(journal, agent)}
    agent = min(agents, key=lambda agent: (not agent.local, agent.name in resting, agent.name in unapproved))
    consent = Consent({f"agent:{agent.name}"}, {"This agent will see your staged change": [str(agent)]})
    return agent, consent if agent.name in unapproved else None


def staged_change(checkout: Checkout) -> str:
    if not (patch := checkout.git("diff", "--cached", "-M", "--no-color", "--no-ext-diff", "--no-textconv")):
        raise UsageError("Nothing is staged. Stage the change with `git add` first.")
    return patch.decode(errors="replace")


async def commit_message(
    journal: Journal, checkout: Checkout, project: Project, agent: Agent, patch: str, hint: str
) -> str:
    subjects = checkout.git.attempt("log", "-8", "--no-show-signature", "--format=%s").stdout.decode(errors="replace")
    context = subjects and f"\nFollow the style of the latest subjects:\n{subjects}"
    values = {"task": hint, "diff": fit_diff(patch, _DIFF_LIMITS[agent.local]), "context": context}
    prompt = templates.render(project.prompts["commit-message"], values)
    outcome = await errand(journal, agent, "commit-message", prompt, project.config.settings.idle_timeout)
    message = (
        "" if isinstance(outcome, Failure) else re.sub(r"\A```\w*\n|\n```\Z", "", plain(outcome.text).strip()).strip()
    )
    if not message:
        cause = outcome.message.rstrip(".") if isinstance(outcome, Failure) else "it gave an empty reply"
        raise AicodeError(f"{agent.name} wrote no message: {cause}. Try another with --agent NAME.")
    return message
