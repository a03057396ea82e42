"""How Codex is started."""

import json
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from aicode.engines.agents import wiring
from aicode.engines.agents.arguments import own_command
from aicode.engines.agents.backend import Launch, scratch_file
from aicode.engines.agents.connector import OWN_SERVER
from aicode.engines.agents.interface import Agent, Request
from aicode.engines.processes import tree
from aicode.text import clip

_PROMPT_LIMIT = 1_048_576


def launch(agent: Agent, request: Request) -> Launch:
    argv = own_command(agent)
    if "exec" not in argv:
        argv.insert(1, "exec")
    sandbox = "read-only" if not request.edits else "danger-full-access" if request.unrestricted else "workspace-write"
    # Without -C, a resumed conversation works where it began.
    argv += ["--json", "--skip-git-repo-check", "--sandbox", sandbox, "-C", str(request.cwd)]
    if not request.edits:
        argv += ["--ignore-rules"]  # a rule that allows a command runs it outside the sandbox
    elif request.cwd != request.root:
        argv += ["--add-dir", str(request.root)]
    servers = wiring.wire(request)
    for setting in [*_settings(agent, request), *map(_server, servers)]:
        argv += ["-c", setting]
    if request.schema:
        argv += ["--output-schema", scratch_file(request, "schema.json", json.dumps(dict(request.schema)))]
    if request.conversation:
        argv += ["resume", request.conversation]
    # A first-level bash that takes itself for a remote shell reads ~/.bashrc, which may reorder PATH.
    return Launch([*argv, "-"], _prompt(request), env={"SHLVL": "2"} | wiring.variables_of(servers))


def _prompt(request: Request) -> str:
    if len(request.prompt) <= _PROMPT_LIMIT:
        return request.prompt
    path = scratch_file(request, "prompt.txt", request.prompt)
    return (
        f"My message is too long to send, so it is in the file {path} ({len(request.prompt):,} characters). "
        "Read it, in parts, and act on it as if I had typed it here. These are its beginning and its end.\n\n"
        + clip(request.prompt, 30_000)
    )


def _settings(agent: Agent, request: Request) -> Iterator[str]:
    yield 'approval_policy="never"'
    yield "features.unbounded_connection_retries=false"
    # A login shell, or a snapshot of one, would reset PATH and lose the workspace's own tools.
    yield "allow_login_shell=false"
    yield "features.shell_snapshot=false"
    # Said either way: left open, Codex would inherit trust from the user's settings, or record its own there.
    trust = "trusted" if request.loads_project_settings else "untrusted"
    yield _table("projects", [str(folder.resolve()) for folder in request.folders], f'trust_level="{trust}"')
    if any(connector.name != OWN_SERVER for connector in request.connectors):
        yield "mcp_optional_startup_grace_ms=0"  # or it begins without those that take over a second to start
    if not request.edits:
        yield from (f"features.{feature}=false" for feature in ("hooks", "apps", "plugins"))
        if servers := sorted(set(_mcp_servers(agent, request))):
            yield _table("mcp_servers", servers, "enabled=false")


def _server(server: wiring.Wired) -> str:
    def toml(value: object) -> str:
        return json.dumps(value, ensure_ascii=False, separators=(",", "="))

    if server.url:
        fields: dict[str, object] = {"url": server.url, "env_http_headers": server.headers}
    else:
        fields = {"command": server.command[0], "args": server.command[1:], "env_vars": [*server.variables, tree.MARK]}
    return f"mcp_servers.{server.name}={toml(fields | {'enabled': True, 'default_tools_approval_mode': 'approve'})}"


def _mcp_servers(agent: Agent, request: Request) -> Iterator[str]:
    """The user's own. They run outside the sandbox, and can only be turned off by name."""
    home = Path(request.env.get("CODEX_HOME") or Path(request.env.get("HOME", "/"), ".codex"))
    words = {word.rpartition("=")[2] for word in agent.command}
    profiles = [path for path in home.glob("*.config.toml") if path.name.removesuffix(".config.toml") in words]
    for path in [home / "config.toml", *profiles]:
        with suppress(OSError, ValueError, TypeError):  # Codex itself reports a broken file
            yield from tomllib.loads(path.read_text(encoding="utf-8")).get("mcp_servers", {})


def _table(name: str, keys: list[str], setting: str) -> str:
    # Inline, since a dotted key cannot hold a dot.
    entries = ",".join(f"{json.dumps(key, ensure_ascii=False)}={{{setting}}}" for key in keys)
    return f"{name}={{{entries}}}"
