"""Whether a CLI has a login. Whether its server would accept it, only a call could tell."""

import re
from collections.abc import Mapping
from pathlib import Path

from aicode.engines.agents.fields import text_in
from aicode.engines.agents.interface import Agent
from aicode.engines.agents.versions import query

_KEYS = {
    "codex": ["CODEX_API_KEY"],
    "gemini": ["GEMINI_API_KEY", "GOOGLE_API_KEY"],
    "copilot": ["COPILOT_GITHUB_TOKEN", "GH_TOKEN", "GITHUB_TOKEN", "COPILOT_PROVIDER_API_KEY"],
}


async def is_logged_in(agent: Agent, env: Mapping[str, str]) -> bool | None:
    """None when the login may be somewhere that cannot be asked, such as a keychain or another provider."""
    home = Path(env.get("HOME", "/"))
    if any(env.get(name) for name in _KEYS.get(agent.backend, [])):
        return True
    match agent.backend:
        case "claude":
            return await _status(agent, ["auth", "status"], env, r'"loggedIn": false')
        case "codex":
            settings = text_in(Path(env.get("CODEX_HOME") or home / ".codex", "config.toml"))
            other_provider = "model_provider" in settings or {"--oss", "--profile", "-p", "-c"} & {*agent.command}
            return None if other_provider else await _status(agent, ["login", "status"], env, "Not logged in")
        case "gemini":
            return Path(env.get("GEMINI_CLI_HOME") or home, ".gemini", "oauth_creds.json").exists() or None
        case "opencode":
            _, output = await query(agent, ["auth", "list"], env)
            return bool(re.search(r"[1-9]\d* (?:credential|environment variable)", output)) or None
        case _:
            return None


async def _status(agent: Agent, arguments: list[str], env: Mapping[str, str], logged_out: str) -> bool | None:
    code, output = await query(agent, arguments, env)
    return True if code == 0 else False if logged_out in output else None
