"""Opens a conversation that began headless in the CLI's own interface."""

from pathlib import Path

from aicode.engines.agents.arguments import own_command, tidy_aider
from aicode.engines.agents.conversations import session_of
from aicode.engines.agents.interface import Agent


def interactive_command(agent: Agent, conversation: str, cwd: Path) -> list[str] | None:
    """To be run in `cwd`, on the user's terminal. None for an agent that has no interface of its own."""
    match agent.backend:
        case "claude" | "gemini":
            return [*own_command(agent), f"--resume={conversation}"]
        case "codex":
            # Its daemon would outlive the interface, and work with another environment.
            return [*own_command(agent, "exec"), "resume", "--no-daemon", "-C", str(cwd), conversation]
        case "copilot":
            return [*own_command(agent), "-C", str(cwd), f"--resume={conversation}"]
        case "opencode":
            return [*own_command(agent, "run"), f"--session={session_of(conversation)}", str(cwd)]
        case "aider":
            return [*tidy_aider(agent, conversation), "--map-tokens", "0"]  # it keeps the map in the workspace
        case _:
            return None
