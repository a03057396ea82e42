"""How Claude Code is started."""

import json
import re

from aicode.engines.agents import allowance, wiring
from aicode.engines.agents.arguments import own_command
from aicode.engines.agents.backend import Launch, scratch_file
from aicode.engines.agents.interface import Agent, Request

_HEADLESS = "-p --input-format stream-json --output-format stream-json --verbose --include-partial-messages"
_READ_ONLY = (
    "--permission-mode dontAsk --tools Read,Grep,Glob --disallowedTools Bash,Edit,Write,NotebookEdit"
    " --strict-mcp-config"
)
_SAFE_MODE = "--safe-mode --disallowedTools mcp__*"
# Safe mode starts no server, not even ours. These shut out whatever else it keeps from running.
_ALL_BUT_SERVERS = '--settings {"disableAllHooks":true} --disable-slash-commands --no-chrome'
_NEED_SAFE_MODE = ("--settings", "--mcp-config", "--plugin", "--agent", "--chrome")
"""The user's own options that those would displace, or not contain."""
# In place of bypassPermissions, which refuses to run as root.
_EVERYTHING = ["Bash", "Read", "Edit", "WebFetch", "WebSearch"]


def launch(agent: Agent, request: Request) -> Launch:
    argv = [*own_command(agent), *_HEADLESS.split()]
    takes_servers = request.edits or not any(word.startswith(_NEED_SAFE_MODE) for word in agent.command)
    servers = wiring.wire(request) if takes_servers else []
    if request.edits:
        argv += _editing(agent, request)
    else:
        argv += f"{_READ_ONLY} {_ALL_BUT_SERVERS if servers else _SAFE_MODE}".split()
    if servers:
        settings = json.dumps({"mcpServers": {server.name: server.entry() for server in servers}})
        argv += ["--mcp-config", scratch_file(request, "mcp.json", settings)]
        argv += ["--allowedTools", *(f"mcp__{server.name}" for server in servers)]
    if not request.loads_project_settings:
        argv += ["--setting-sources", "user"]
    if request.cwd != request.root:
        argv += ["--add-dir", str(request.root)]
    if request.schema:
        argv += ["--json-schema", json.dumps(dict(request.schema))]
    if request.dollars_left is not None:
        argv += ["--max-budget-usd", f"{request.dollars_left:.6f}"]
    if request.conversation:
        argv += [f"--resume={request.conversation}"]
    # A message that the client composed is delivered as written: no @path is attached and no /command is run.
    message = {"type": "user", "message": {"role": "user", "content": request.prompt}, "client_composed": True}
    return Launch(
        argv,
        json.dumps(message, ensure_ascii=False) + "\n",
        # They would still be at work after the result.
        env={"CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1"} | wiring.variables_of(servers),
        notices=allowance.notices(request),
    )


def _editing(agent: Agent, request: Request) -> list[str]:
    rules = _EVERYTHING if request.unrestricted else [_rule(each) for each in allowance.allowed(request.commands)]
    # Work done in a worktree of its own would not be in the result.
    argv = ["--permission-mode", "acceptEdits", "--disallowedTools", "EnterWorktree"]
    # The flag takes any ")" for the end of a rule. A file has no such trouble, but displaces the user's own.
    if for_flag := [rule for rule in rules if ")" not in rule[:-1]]:
        argv += ["--allowedTools", *for_flag]
    if for_flag != rules and not any(word.startswith("--settings") for word in agent.command):
        argv += ["--settings", scratch_file(request, "settings.json", json.dumps({"permissions": {"allow": rules}}))]
    return argv


def _rule(allowed: allowance.Allowed) -> str:
    pattern = f"{allowed.command}:*" if allowed.more_arguments else allowed.command.replace("*", r"\*")
    escaped = re.sub(r"[\\()]", r"\\\g<0>", pattern)
    return f"Bash({escaped})"
