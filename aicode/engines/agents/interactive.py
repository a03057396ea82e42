"""Opens a conversation that began headless in the CLI's own interface."""

from pathlib import Path

from aicode.engines.agents.arguments import own_command
from aicode.engines.agents.interface import Agent


def interactive_command(agent: Agent, conversation: str, cwd: Path) -> list[str] | None:
    """To be run in `cwd`, on the user's terminal. None for an agent that has no interface of its own."""
    match agent.backend:
        case "claude" | "gemini":
            return [*own_command(agent), f"--resume={conversation}"]
        case "codex":
            # Its daemon would outlive the interface, and work with another environment.
            return [*own_command(agent, "exec"), "resume", "--no-daemon", "-C", str(cwd), conversation]
        case _:
            return None
