"""How OpenCode is started."""

import json
import re
from pathlib import Path
from typing import Any

from aicode.engines.agents import allowance, conversations, wiring
from aicode.engines.agents.arguments import own_command
from aicode.engines.agents.backend import Launch, objection
from aicode.engines.agents.fields import parse_json, text_in
from aicode.engines.agents.interface import Agent, Failure, Request

# The rules of an agent outrank all of the user's general ones, and one of our own has no others.
_AGENT = "aicode"
_READING = {"*": "allow", "*.env": "deny", "*.env.*": "deny", "*.env.example": "allow"}


def launch(agent: Agent, request: Request) -> Launch | Failure:
    argv = own_command(agent)
    if "run" not in argv:
        argv.insert(1, "run")
    # Without --dir it follows $PWD, and without a title it asks a model for one.
    argv += ["--format", "json", "--print-logs", "--log-level", "ERROR", "--dir", str(request.cwd), "--agent", _AGENT]
    argv += [
        f"--session={conversations.session_of(request.conversation)}" if request.conversation else "--title=aicode"
    ]
    if request.edits and request.unrestricted:
        argv += ["--auto"]
    return objection(request, plugins) or Launch(argv, request.prompt, environment(request, asks=False))


def plugins(folder: Path) -> list[Path]:
    """Told to skip a repository's settings, it still imports the plugins among them."""
    settings = [*folder.glob("opencode.json*"), *folder.glob(".opencode/opencode.json*")]
    naming = [path for path in settings if path.is_file() and re.search(r'"plugins?"|\\u00', text_in(path))]
    return [*folder.glob(".opencode/plugin*/*.[jt]s"), *naming]


def environment(request: Request, asks: bool) -> dict[str, str]:
    """With `asks`, it is driven through ACP, and leaves edits and commands for the client to approve."""
    gated = request.edits and not request.unrestricted
    allowed = gated and allowance.pattern(request).replace(r"\{", r"\x7b")  # it expands {env:...} and {file:...}
    servers = [] if asks else wiring.wire(request)  # the protocol has its own way
    kept = request.edits or [server.name for server in servers]
    options = {"agent": _AGENT, "allowed": allowed, "servers": kept, "asks": asks}
    permissions = _permissions(request, asks) | {f"{connector.alias}_*": "allow" for connector in request.connectors}
    own = parse_json(request.env.get("OPENCODE_CONFIG_CONTENT", ""))
    plugin = [Path(__file__).with_name("plugin.js").as_uri(), options]
    settings = own.mapping | {
        "plugin": [*(each.value for each in own["plugin"]), plugin],
        "agent": own["agent"].mapping | {_AGENT: {"mode": "primary", "permission": permissions}},
        "mcp": own["mcp"].mapping | {server.name: _server(server) for server in servers},
        "default_agent": _AGENT,
        "experimental": own["experimental"].mapping | {"continue_loop_on_deny": True},
        "snapshot": False,
        "autoupdate": False,
    }
    if not request.loads_project_settings:  # these run the repository's own tools, with its settings for them
        settings |= {"lsp": False, "formatter": False}
    return wiring.variables_of(servers) | {
        "OPENCODE_CONFIG_CONTENT": json.dumps(settings),
        "OPENCODE_DISABLE_PROJECT_CONFIG": "false" if request.loads_project_settings else "true",
        "OPENCODE_PURE": "false",
    }


def _server(server: wiring.Wired) -> dict[str, Any]:
    if not server.url:
        return {"type": "local", "command": server.command, "enabled": True}
    return server.entry("{{env:{}}}".format) | {"type": "remote", "oauth": False, "enabled": True}


def _permissions(request: Request, asks: bool) -> dict[str, Any]:
    if not request.edits:
        return {"*": "deny", "read": _READING, "grep": "allow", "glob": "allow", "list": "allow"}
    rules: dict[str, Any] = {"question": "deny"} | ({} if request.loads_project_settings else {"skill": "deny"})
    if request.unrestricted:
        return rules
    rules |= {"task": "deny"}  # a subagent would have rules of its own
    if asks:
        return rules | dict.fromkeys(["edit", "bash", "webfetch", "external_directory"], "ask")
    edit = {"*": "allow", ".git/*": "deny"}
    return rules | {"edit": edit} | dict.fromkeys(["bash", "webfetch", "external_directory"], "deny")
