"""How Copilot CLI is started."""

import json
import os
import shlex
import sys
from pathlib import Path

from aicode.engines.agents import allowance, wiring
from aicode.engines.agents.arguments import own_command
from aicode.engines.agents.backend import Launch, scratch_file
from aicode.engines.agents.fields import Fields, json_in
from aicode.engines.agents.interface import Agent, Request

USAGE_FILE, LOG_FOLDER = "usage.json", "logs"
_HEADLESS = "--output-format json --no-ask-user --no-auto-update --log-level warning"
_READ_ONLY = "--deny-tool write shell --disallow-temp-dir --available-tools view grep rg glob"
_OPT_INS = [f"GITHUB_COPILOT_PROMPT_MODE_{what}" for what in ("REPO_HOOKS", "WORKSPACE_MCP", "EXTENSIONS")]


def launch(agent: Agent, request: Request, session: str) -> Launch:
    # Without -C, a resumed conversation works where it began.
    argv = [*own_command(agent), *_HEADLESS.split(), "-C", str(request.cwd)]
    argv += ["--usage-output-file", str(request.scratch / USAGE_FILE), "--log-dir", str(request.scratch / LOG_FOLDER)]
    argv += [f"--resume={session}" if request.conversation else f"--session-id={session}"]
    if not request.edits:
        argv += [*_READ_ONLY.split(), *(connector.alias for connector in request.connectors)]
    elif request.unrestricted:
        argv += ["--allow-all"]
    else:
        argv += ["--allow-tool", "write", "--disallow-temp-dir", "--plugin-dir", _gate(request)]
    return Launch([*argv, *scope(request)], request.prompt, environment(request))


def scope(request: Request) -> list[str]:
    """The options that say which folders, servers and instructions it has."""
    argv = ["--add-dir", str(request.root)] if request.cwd != request.root else []
    if lent := {server.name: server.entry() | {"tools": ["*"]} for server in wiring.wire(request)}:
        settings = scratch_file(request, "mcp.json", json.dumps({"mcpServers": lent}))
        argv += ["--additional-mcp-config", f"@{settings}", *(f"--allow-tool={name}" for name in lent)]
    if not request.loads_project_settings:  # --add-dir trusts the skills and agents that it finds
        argv += ["--no-custom-instructions", "--excluded-tools", "skill", "task"]
    if not request.edits:
        servers = json_in(_home(request) / "mcp-config.json")["mcpServers"]
        argv += ["--disable-builtin-mcps", *(f"--disable-mcp-server={name}" for name in servers.mapping)]
    return argv


def environment(request: Request) -> dict[str, str]:
    trusted = request.loads_project_settings
    env = dict.fromkeys(_OPT_INS, "true" if trusted else "false") | {"COPILOT_ALLOW_ALL": "false"}
    env |= wiring.variables_of(wiring.wire(request))
    return env if trusted else env | _distrust(request)


def _home(request: Request) -> Path:
    return Path(request.env.get("COPILOT_HOME") or Path(request.env.get("HOME", "/"), ".copilot"))


def _distrust(request: Request) -> dict[str, str]:
    """No option overrides the user's trust in a folder above the workspace, so it gets a home that lacks that."""
    home = _home(request)
    files = {name: json_in(home / name).mapping for name in ("config.json", "settings.json")}
    folders = [each.text for settings in files.values() for each in Fields(settings.pop("trustedFolders", None))]
    if not any(request.cwd.resolve().is_relative_to(os.path.realpath(each)) for each in folders if each):
        return {}
    stand_in = request.scratch / "copilot-home"
    stand_in.mkdir(mode=0o700)
    (home / "session-state").mkdir(parents=True, exist_ok=True)  # or the conversation would end with the request
    for name, settings in files.items():
        (stand_in / name).write_text(json.dumps(settings))
    for path in home.iterdir():
        if path.name not in files:
            (stand_in / path.name).symlink_to(path)
    return {"COPILOT_HOME": str(stand_in)}


def _gate(request: Request) -> str:
    """Its own rules name only a program, so allowing `python3 -m pytest` would allow any Python."""
    pattern = scratch_file(request, "allowed.txt", allowance.pattern(request))
    command = shlex.join([sys.executable, "-I", "-S", str(Path(__file__).with_name("gate.py")), pattern])
    hooks = {"version": 1, "hooks": {"permissionRequest": [{"type": "command", "bash": command}]}}
    scratch_file(request, "plugin/hooks.json", json.dumps(hooks))
    return str(Path(scratch_file(request, "plugin/plugin.json", '{"name": "aicode"}')).parent)
