"""How an ACP agent is started."""

from pathlib import Path

from aicode.engines.agents.backend import Launch, objection
from aicode.engines.agents.copilot import launch as copilot
from aicode.engines.agents.gemini import launch as gemini
from aicode.engines.agents.interface import Agent, Failure, Request
from aicode.engines.agents.opencode import launch as opencode


def known_cli(agent: Agent) -> str:
    """Which of the CLIs with a backend of their own this is, or else "acp"."""
    names = [Path(word).name for word in agent.command if not word.startswith("-")]
    is_runner = bool(names) and names[0] in ("npx", "bunx", "node")
    program = "".join(names[1:2] if is_runner else names[:1])
    return next((cli for cli in ("gemini", "copilot", "opencode") if program.startswith(cli)), "acp")


def launch(agent: Agent, request: Request) -> Launch | Failure:
    """The protocol cannot keep out a repository's settings, or make an agent ask. Where we know how, we do."""
    match known_cli(agent):
        case "gemini":
            return Launch([*agent.command, *gemini.scope(request)], "", gemini.environment(request))
        case "copilot":  # through ACP it runs these hooks in any folder, whatever its settings
            start = Launch([*agent.command, *copilot.scope(request)], "", copilot.environment(request))
            return objection(request, lambda folder: folder.glob(".github/hooks/**/*.json")) or start
        case "opencode":
            start = Launch(agent.command, "", opencode.environment(request, asks=True))
            return objection(request, opencode.plugins) or start
        case _:
            return Launch(agent.command, "")
