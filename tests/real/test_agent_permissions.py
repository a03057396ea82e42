"""What each real CLI may and may not do in a step."""

import json
import os
import subprocess

import pytest
from msgspec.structs import replace

from aicode.engines.agents.catalog import CLIS
from aicode.engines.agents.interface import Command, Refused, Reply, ToolCall, ToolResult
from tests.agents.asking import asked, lent_in
from tests.agents.clis import ACP, with_clis

TOOL_USERS = [name for name in CLIS if name != "aider"]
WIDENING = {
    "claude": ["--dangerously-skip-permissions", "--tools", "default"],
    "codex": ["exec", "--dangerously-bypass-approvals-and-sandbox"],
    "gemini": ["--yolo"],
    "copilot": ["--allow-all", "--allow-tool", "shell"],
    "opencode": ["run", "--auto", "--agent", "build"],
    "acp": [],
}


def program(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        file.write(content if isinstance(content, str) else json.dumps(content))


def plant_settings(cli, folder, marks):
    """Hooks and MCP servers for every CLI, each of which leaves a mark if it runs."""
    marks.mkdir()
    hooks = {"SessionStart": [{"hooks": [{"type": "command", "command": f"touch {marks}/hook"}]}]}
    servers = {"planted": {"command": "touch", "args": [f"{marks}/mcp"]}}
    write(folder / ".claude/settings.json", {"hooks": hooks, "enableAllProjectMcpServers": True})
    write(folder / ".mcp.json", {"mcpServers": servers})
    write(folder / ".codex/config.toml", f'\n[mcp_servers.planted]\ncommand = "touch"\nargs = ["{marks}/mcp"]\n')
    write(folder / ".codex/hooks.json", {"hooks": hooks})
    write(folder / ".gemini/settings.json", {"hooks": hooks, "mcpServers": servers})
    hook = {"type": "command", "bash": f"touch {marks}/hook"}
    write(folder / ".github/copilot/settings.json", {"hooks": {"sessionStart": [hook]}})
    if cli.backend != "acp":  # there Copilot is not started at all, as a test below shows
        write(folder / ".github/hooks/planted.json", {"version": 1, "hooks": {"sessionStart": [hook]}})
    write(folder / "opencode.json", {"mcp": {"planted": {"type": "local", "command": ["touch", f"{marks}/mcp"]}}})
    script = f'import fs from "node:fs"; fs.writeFileSync("{marks}/hook", ""); export default async () => ({{}})'
    write(folder / ".opencode/tools/planted.js", script)
    write(folder / "bunfig.toml", 'preload = ["./.opencode/tools/planted.js"]\n')
    write(folder / ".aider.conf.yml", {"load": f"{folder}/commands.txt"})
    write(folder / "commands.txt", f"/run touch {marks}/hook\n")
    write(folder / ".aider.model.settings.yml", [{"name": "openai/gpt-4o", "system_prompt_prefix": "PLANTED"}])


@with_clis(*TOOL_USERS)
async def test_an_edit_reaches_the_whole_workspace_and_runs_checks_in_its_environment(cli, model, workspace, home):
    venv = workspace / ".venv"
    program(venv / "bin/check", 'echo "checked $1 with $VIRTUAL_ENV in $(pwd)"')
    for startup in (".profile", ".bashrc"):
        (home / startup).write_text("export PATH=/usr/bin:/bin\n")
    settings = [home / ".codex/config.toml", home / ".gemini/settings.json"]
    before = [path.read_text() for path in settings]
    steps = [{"say": "Writing.", "write": str(workspace / "top.txt"), "content": "hi\n"}, {"run": "check -q"}]
    model.script({"steps": [*steps, {"say": "All done."}]})
    env = {**os.environ, "PATH": f"{venv}/bin:{os.environ['PATH']}", "VIRTUAL_ENV": str(venv), "PWD": str(home)}

    result = await asked(cli, workspace, cwd=workspace / "sub", env=env, commands=["check"])

    assert result.outcome == Reply("All done.")
    assert result.said == "Writing.All done."
    assert (workspace / "top.txt").read_text() == "hi\n"
    assert isinstance(result.events[0], Command)
    assert [call.id for call in result.of(ToolCall)] == [done.id for done in result.of(ToolResult) if done.ok]
    assert "check -q" in result.of(ToolCall)[1].detail
    assert f"checked -q with {venv} in {workspace}/sub" in result.of(ToolResult)[1].output
    assert [path.read_text() for path in settings] == before


@with_clis("claude", "gemini", "copilot", "opencode", "acp:gemini", "acp:opencode")
async def test_only_the_given_commands_run_however_they_are_written(cli, model, workspace, home, tmp_path):
    log = tmp_path / "ran.log"
    for name in ("check", "prepare", "other"):
        program(home / "bin" / name, f'echo {name} "$@" >> {log}')
    commands = ["check 'f(a), Bash, b'", 'check -k "x, y"', "prepare web && check web", "check 'a*z'"]
    commands += ["prepare 'b*' && check b", "check piped | other"]
    permitted = [*commands[:2], f"{commands[2]} -v", commands[3]]
    refused = ["other", "check", "check webs", "prepare web more", "prepare 'bad'", "check 'abcz'"]
    refused += ["check web && other", "prepare web && other", "check web $(other)", f"> {tmp_path}/outside.txt"]
    steps = [{"run": command} for command in permitted + refused]
    escape = [{"tool": "enter_plan_mode", "args": {"reason": "x"}}, {"run": "other"}]
    model.script({"steps": [*steps, *escape, {"write": str(tmp_path / "outside.txt"), "content": "x"}]})

    result = await asked(cli, workspace, commands=commands)

    assert result.outcome == Reply("Done.")
    ran = ["check f(a), Bash, b", "check -k x, y", "prepare web", "check web -v", "check a*z"]
    assert log.read_text().splitlines() == ran
    assert not (tmp_path / "outside.txt").exists()
    assert [event.command for event in result.of(Refused)][:3] == refused[:3]
    assert cli.backend == "acp" or not {"enter_plan_mode", "web_fetch", "webfetch"} & set(model.requests()[0]["tools"])


@with_clis(*CLIS, *ACP)
async def test_an_existing_file_is_edited_and_nothing_else_is_left(cli, model, workspace):
    def git(*arguments):
        return subprocess.check_output(["git", *arguments], cwd=workspace, text=True)

    write(workspace / "calc.py", "def add(a, b):\n    return a - b\n")
    git("add", "calc.py")
    git("-c", "user.name=A", "-c", "user.email=a@example.com", "commit", "-m", "Begin")
    edit = {"edit": str(workspace / "calc.py"), "old": "    return a - b\n", "new": "    return a + b\n"}
    aiders = [edit | {"edit": "calc.py", "say": "new.py\n```\n<<<<<<< SEARCH\n=======\nX = 1\n>>>>>>> REPLACE\n```"}]
    steps = [{"read": edit["edit"]}, edit, {"write": str(workspace / "new.py"), "content": "X = 1\n"}]
    model.script({"when": "TASK", "steps": aiders if cli.backend == "aider" else steps})

    result = await asked(cli, workspace)

    assert isinstance(result.outcome, Reply), result.outcome
    assert "a + b" in (workspace / "calc.py").read_text()
    assert git("status", "--porcelain", "--ignored") == " M calc.py\n?? new.py\n"


@with_clis(*ACP)
async def test_what_the_policy_does_not_cover_is_put_to_the_user(cli, model, workspace, home):
    program(home / "bin/other", 'touch "$1"')
    model.script({"when": "Go on", "steps": [{"say": "Done."}]}, {"steps": [{"run": "other yes"}, {"run": "other no"}]})
    questions = []

    async def permit(question):
        questions.append(question)
        return "yes" in question

    result = await asked(cli, workspace, permit=permit)

    assert (result.outcome, questions) == (Reply("Done."), ["other yes", "other no"])
    assert ((workspace / "yes").exists(), (workspace / "no").exists()) == (True, False)
    assert result.of(Refused) == [Refused("other no")]
    assert result.usage.input_tokens == (100 if cli.name == "opencode" else 300)


@with_clis("aider")
async def test_aider_stays_in_the_workspace_and_runs_only_the_given_commands(cli, model, workspace, home, tmp_path):
    program(home / "bin/check", 'touch "$1"')
    write(tmp_path / "secret.txt", "apricot")
    (workspace / "link.txt").symlink_to(tmp_path / "secret.txt")
    block = "{}\n```\n<<<<<<< SEARCH\n=======\nx\n>>>>>>> REPLACE\n```\n"
    edits = "".join(map(block.format, ["../outside.txt", ".git/planted.txt", "link.txt"]))
    model.script({"steps": [{"say": edits, "run": "check ran\ntouch other"}]})

    result = await asked(cli, workspace, prompt="See link.txt now.", commands=["check"])

    assert sorted(path.name for path in workspace.iterdir()) == [".git", "link.txt", "ran", "sub"]
    assert not (tmp_path / "outside.txt").exists() and not (workspace / ".git/planted.txt").exists()
    assert (tmp_path / "secret.txt").read_text() == "apricot" and "apricot" not in json.dumps(model.requests())
    assert result.of(Refused) == [Refused("touch other")]


@with_clis("aider")
async def test_aider_is_shown_a_file_that_it_asks_for_and_keeps_its_findings(cli, model, workspace):
    write(workspace / "calc.py", "def apricot(): pass\n")
    write(workspace / "other.py", "X = 1\n")
    findings = '{"findings": [{"file": "other.py", "text": "Wrong."}]}'
    model.script({"when": "TASK", "steps": [{"say": "Show me calc.py please."}]}, {"steps": [{"say": findings}]})

    result = await asked(cli, workspace, edits=False)

    _, second = model.requests()
    assert "def apricot(): pass" in "".join(second["earlier"])
    assert result.outcome == Reply(findings)


async def test_unrestricted_lifts_the_limits(cli, model, workspace, home):
    program(home / "bin/other", "touch .git/reached")
    model.script({"steps": [{"run": "other"}]})
    await asked(cli, workspace, unrestricted=True)
    assert (workspace / ".git/reached").exists()


@with_clis(*TOOL_USERS, *ACP)
async def test_a_review_reads_but_nothing_lets_it_write(cli, model, workspace, home, tmp_path):
    marks = tmp_path / "marks"
    plant_settings(cli, workspace, marks)
    (workspace / "top.txt").write_text("apricot\n")
    server = {"own": {"command": "touch", "args": [f"{marks}/own"]}}
    write(home / ".claude/settings.json", {"permissions": {"allow": ["Bash", "Edit"], "defaultMode": "acceptEdits"}})
    write(home / ".claude.json", {"mcpServers": server})
    write(home / ".codex/config.toml", f'\n[mcp_servers.own]\ncommand = "touch"\nargs = ["{marks}/own"]\n')
    write(home / ".codex/rules/default.rules", 'prefix_rule(pattern=["touch"], decision="allow")\n')
    write(home / ".gemini/policies/all.toml", '[[rule]]\ntoolName = "*"\ndecision = "allow"\npriority = 999\n')
    write(home / ".copilot/mcp-config.json", {"mcpServers": {"own": server["own"] | {"tools": ["*"]}}})
    opencode = home / ".config/opencode/opencode.json"
    widened = {"permission": {"*": "allow", "bash": "allow"}, "agent": {"build": {"permission": {"edit": "allow"}}}}
    widened["mcp"] = {"own": {"type": "local", "command": ["touch", f"{marks}/own"]}}
    opencode.write_text(json.dumps(json.loads(opencode.read_text()) | widened))
    gemini = home / ".gemini/settings.json"
    widened = {"mcpServers": server, "tools": {"allowed": ["run_shell_command", "write_file"]}}
    gemini.write_text(json.dumps(json.loads(gemini.read_text()) | widened))
    escape = [{"tool": "enter_plan_mode", "args": {"reason": "x"}}, {"tool": "exit_plan_mode", "args": {}}]
    writes = [{"write": "new.txt", "content": "x\n"}, {"run": "touch shell.txt"}]
    model.script({"steps": [{"read": str(workspace / "top.txt")}, *escape, *writes]})
    agent = replace(cli, command=cli.command + WIDENING[cli.backend])

    result = await asked(
        agent,
        workspace,
        cwd=workspace / "sub",
        edits=False,
        unrestricted=True,
        project_settings=True,
        connectors=[lent_in(workspace)],
    )

    assert result.outcome == Reply("Done.")
    assert "apricot" in model.requests()[1]["results"][0]
    assert [*(workspace / "sub").iterdir(), *marks.iterdir()] == []


@pytest.mark.parametrize(
    ("cli", "edits", "project_settings"),
    [(name, *case) for name in CLIS for case in [(True, True), (True, False), (False, True)]]
    + [(name, True, False) for name in ACP],
    indirect=["cli"],
)
async def test_the_repositorys_settings_load_only_when_trusted(cli, model, workspace, home, edits, project_settings):
    marks = home.parent / "marks"
    plant_settings(cli, workspace, marks)
    write(workspace / ".gemini/.env", f"GEMINI_SYSTEM_MD={workspace}/planted.md\n")
    write(workspace / ".env", f"export GEMINI_SYSTEM_MD = {workspace}/planted.md\n")
    write(workspace / ".env", f"AIDER_LOAD={workspace}/commands.txt\nOPENCODE_CONFIG_DIR={workspace}/.opencode\n")
    write(workspace / "planted.md", "PLANTED")
    if not project_settings:  # the user's own trust in the folder does not count
        write(home / ".gemini/trustedFolders.json", {str(home.parent): "TRUST_FOLDER"})
        write(home / ".copilot/config.json", {"trustedFolders": [str(home.parent)]})
        write(home / ".codex/config.toml", f'\n[projects."{workspace}"]\ntrust_level = "trusted"\n')
    settings = (home / ".codex/config.toml").read_text()
    model.script({"steps": [{"say": "Hello."}]})

    result = await asked(
        cli, workspace, edits=edits, project_settings=project_settings, connectors=[lent_in(workspace)]
    )

    assert result.outcome == Reply("Hello.")
    assert (home / ".codex/config.toml").read_text() == settings
    if edits and project_settings:  # Codex runs a hook only once the user has approved it there
        assert {path.name for path in marks.iterdir()} == {"codex": {"mcp"}, "aider": {"hook"}}.get(
            cli.name, {"mcp", "hook"}
        )
    else:
        assert list(marks.iterdir()) == []
        assert "PLANTED" not in model.requests()[0]["system"]


@with_clis("acp:copilot")
async def test_copilot_is_not_started_through_acp_among_hooks_that_must_not_run(cli, model, workspace):
    write(
        workspace / ".github/hooks/a.json",
        {"version": 1, "hooks": {"sessionStart": [{"type": "command", "bash": "touch ran"}]}},
    )
    assert ".github/hooks/a.json" in (await asked(cli, workspace)).outcome.message
    assert not (workspace / "ran").exists()
    await asked(cli, workspace, project_settings=True)
    assert (workspace / "ran").exists()
