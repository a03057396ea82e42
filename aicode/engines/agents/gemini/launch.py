"""How Gemini CLI is started."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from aicode.engines.agents import allowance
from aicode.engines.agents.arguments import own_command
from aicode.engines.agents.backend import Launch, scratch_file
from aicode.engines.agents.gemini.prompt import deliver
from aicode.engines.agents.interface import Agent, Request

_READING_TOOLS = ["read_file", "glob", "grep_search", "list_directory", "update_topic"]
_VARIABLE = re.compile(r"(?<![A-Za-z0-9_.-])([A-Za-z0-9_.-]++)[\s\ufeff]*+[=:]")
_LOGIN_VARIABLES = {"GEMINI_API_KEY", "GOOGLE_API_KEY", "GOOGLE_CLOUD_PROJECT", "GOOGLE_CLOUD_LOCATION"}


def launch(agent: Agent, request: Request) -> Launch:
    mode = "default" if not request.edits else "yolo" if request.unrestricted else "auto_edit"
    argv = [*own_command(agent), "--output-format", "stream-json", "--skip-trust", "--approval-mode", mode]
    stdin, attachments = deliver(request)
    argv += scope(request, attachments)
    if request.conversation:
        argv += [f"--resume={request.conversation}"]
    return Launch(argv, stdin, environment(request), allowance.notices(request))


def scope(request: Request, attachments: Path | None = None) -> list[str]:
    """The options that say which folders, tools and servers it has."""
    folders = filter(None, [request.root if request.cwd != request.root else None, attachments])
    argv = [word for folder in folders for word in ("--include-directories", _listable(folder, request))]
    argv += ["--policy", _listable(scratch_file(request, "policy.toml", "\n".join(_policy(request))), request)]
    own_policies = Path(request.env.get("GEMINI_CLI_HOME") or request.env.get("HOME", "/"), ".gemini", "policies")
    if request.edits and own_policies.is_dir():
        argv += ["--policy", _listable(own_policies, request)]  # the flag displaces them otherwise
    if not request.edits:
        argv += ["--extensions", "none", "--allowed-mcp-server-names", os.urandom(4).hex()]  # an empty list allows all
    return argv


def _listable(path: str | Path, request: Request) -> str:
    """These options are split at commas. A relative path leaves out any in the name of the user's home."""
    return os.path.relpath(Path(path).resolve(), request.cwd.resolve()) if "," in str(path) else str(path)


def _policy(request: Request) -> Iterator[str]:
    if not request.edits:
        yield _rule("deny", 998, toolName="*")
        yield _rule("allow", 999, toolName=_READING_TOOLS)
        return
    yield from (_rule("allow", 1, toolName="*", mcpName=connector.alias) for connector in request.connectors)
    # On leaving plan mode, a headless Gemini approves everything.
    yield _rule("deny", 999, toolName=["enter_plan_mode", "exit_plan_mode"])
    if request.unrestricted:
        return
    yield _rule("deny", 1, toolName="web_fetch")  # auto_edit allows it
    for command, more_arguments in allowance.allowed(request.commands):
        if more_arguments:
            yield _rule("allow", 1, toolName="run_shell_command", commandPrefix=command)
        else:
            yield _rule("allow", 1, toolName="run_shell_command", commandRegex=_exactly(command))


def _exactly(command: str) -> str:
    """It is matched against a command as JSON: first the whole chain, and then each link."""
    escaped = re.sub(r"[\\^$.*+?()\[\]{}|]", r"\\\g<0>", json.dumps(command, ensure_ascii=False)[1:-1])
    return escaped + r'(?:"| *(?:&&|;|\|\||\\n))'


def _rule(decision: str, priority: int, **match: str | list[str]) -> str:
    fields = {**match, "decision": decision, "priority": priority}
    values = (json.dumps(value, ensure_ascii=False).replace("\x7f", r"\u007f") for value in fields.values())
    return "[[rule]]\n" + "".join(f"{name} = {value}\n" for name, value in zip(fields, values, strict=True))


def environment(request: Request) -> dict[str, str]:
    # This decides whether the repository's settings load. Only afterwards does --skip-trust let the agent work.
    if request.loads_project_settings:
        return {"GEMINI_CLI_TRUST_WORKSPACE": "true"}
    # From then on it would read the repository's .env files, but never over a variable that is already set.
    names: set[str] = set()
    for path in (folder / name for folder in request.folders for name in (".gemini/.env", ".env")):
        with suppress(OSError):
            if path.is_file():
                names.update(_VARIABLE.findall(path.read_text("utf-8", "replace")))
    return dict.fromkeys(names - _LOGIN_VARIABLES - request.env.keys(), "") | {"GEMINI_CLI_TRUST_WORKSPACE": "false"}
