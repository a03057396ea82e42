"""How Aider is started: by its own Python, through inside.py."""

import json
import re
from pathlib import Path

from aicode.engines.agents import allowance
from aicode.engines.agents.arguments import tidy_aider
from aicode.engines.agents.backend import Launch, scratch_file
from aicode.engines.agents.fields import text_in
from aicode.engines.agents.interface import Agent, Request

_HEADLESS = (
    "--yes-always --no-pretty --no-fancy-input --no-detect-urls --no-show-model-warnings --no-check-update"
    " --no-show-release-notes --no-analytics --no-notifications --no-watch-files --no-gui"
)


def launch(agent: Agent, request: Request, history: Path) -> Launch:
    program, *arguments = tidy_aider(agent, str(history))
    arguments += [*_HEADLESS.split(), "--message-file", scratch_file(request, "prompt.txt", request.prompt)]
    if not request.edits:
        arguments += ["--chat-mode", "ask", "--dry-run"]
    if not (request.edits and request.unrestricted):
        arguments += ["--no-auto-lint"]  # which runs the workspace's own code
    if not (request.root / ".git").exists():
        arguments += ["--no-git"]
    policy = {
        "root": str(request.root.resolve()),
        "edits": request.edits,
        "allowed": "(?s).*" if request.unrestricted else allowance.pattern(request),
        "project_settings": request.loads_project_settings,
        "cache": str((request.memory or request.scratch) / "aider-map"),
    }
    inside = [str(Path(__file__).with_name("inside.py")), scratch_file(request, "policy.json", json.dumps(policy))]
    return Launch([_python(program), "-E", "-B", *inside, *arguments], "")


def _python(program: str) -> str:
    """The one in its first line. A wrapper, as pip writes for a long path, has it alongside."""
    first_line = re.match(r"#!(/\S*/python[\d.]*)\s", text_in(Path(program), 1000))
    return first_line[1] if first_line else str(Path(program).resolve().with_name("python"))
