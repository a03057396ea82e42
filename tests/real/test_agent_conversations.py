"""Continuing a conversation, headless and in the CLI's own interface."""

import json
import os
import subprocess
import uuid

import pexpect
import pytest
from msgspec.structs import replace

from aicode.engines.agents.catalog import CLIS
from aicode.engines.agents.conversations import tied
from aicode.engines.agents.interactive import interactive_command
from aicode.engines.agents.interface import Reply, Usage
from aicode.engines.processes import tree
from tests.agents.asking import asked
from tests.agents.clis import ACP, with_clis


@with_clis(*CLIS, *ACP)
async def test_a_resumed_conversation_remembers_and_counts_only_its_own_usage(cli, model, workspace):
    model.script({"when": "Again", "steps": [{"say": "Yes."}]}, {"steps": [{"write": "a.txt", "content": "a\n"}]})
    first = await asked(cli, workspace, prompt="Remember apricot, @someone.")
    spent = first.usage

    second = await asked(cli, workspace, prompt="Again.", conversation=first.conversation, spent=spent)

    assert (second.outcome, second.conversation) == (Reply("Yes."), first.conversation)
    assert "apricot" in "".join(model.requests()[-1]["earlier"])
    assert second.said == "Yes."
    if cli.backend == "aider":  # it counts the tokens itself
        assert 0 < second.usage.output_tokens < spent.output_tokens and second.usage.cost_usd > 0
    else:  # through ACP, OpenCode reports only its last call
        assert spent.input_tokens == (100 if (cli.backend, cli.name) == ("acp", "opencode") else 200)
        assert second.usage == Usage(100, 20, spent.cost_usd / 2 if cli.backend == "claude" else None)


async def test_resuming_elsewhere_never_edits_the_first_folder(cli, model, workspace, tmp_path):
    model.script({"when": "Again", "steps": [{"write": "a.txt", "content": "a\n"}]})
    first = await asked(cli, workspace)
    elsewhere = tmp_path / "elsewhere"
    subprocess.run(["git", "init", "-q", elsewhere], check=True)

    second = await asked(cli, elsewhere, prompt="Again.", conversation=first.conversation)

    assert not (workspace / "a.txt").exists()
    if cli.backend in ("gemini", "opencode"):
        assert second.outcome.kind == "lost_conversation"
    else:
        assert (elsewhere / "a.txt").exists()


async def test_an_editing_conversation_resumed_as_a_review_cannot_write(cli, model, workspace):
    model.script({"when": "Again", "steps": [{"write": "a.txt", "content": "a\n"}]})
    first = await asked(cli, workspace, unrestricted=True)
    second = await asked(cli, workspace, prompt="Again.", conversation=first.conversation, edits=False)
    assert isinstance(second.outcome, Reply), second.outcome
    assert not (workspace / "a.txt").exists()


@with_clis(*CLIS, *ACP)
async def test_an_unknown_conversation_is_lost(cli, model, workspace):
    unknown = {"opencode": "ses_d2a084892ffeosZUlBAvIwNUWx"}.get(cli.name, str(uuid.uuid4()))
    if cli.backend in ("opencode", "acp"):
        unknown = tied(unknown, workspace).id
    result = await asked(cli, workspace, conversation=unknown)
    assert result.outcome.kind == "lost_conversation"
    assert model.requests() == []


@pytest.mark.filterwarnings("ignore:.*fork")
async def test_the_clis_own_interface_opens_the_conversation(cli, model, workspace, home):
    model.script({"steps": [{"say": "Apricots."}]})
    if cli.backend == "codex":
        cli = replace(cli, model="scripted")  # for a model that it knows, it first offers a newer one
    first = await asked(cli, workspace)
    # As for a user who has opened each CLI before, and trusts the folder.
    known = {"hasCompletedOnboarding": True, "customApiKeyResponses": {"approved": [os.environ["ANTHROPIC_API_KEY"]]}}
    trusted = {"projects": {str(workspace): {"hasTrustDialogAccepted": True}}}
    (home / ".claude.json").write_text(json.dumps(known | trusted))
    (home / ".gemini/trustedFolders.json").write_text(json.dumps({str(workspace): "TRUST_FOLDER"}))
    (home / ".copilot").mkdir(exist_ok=True)
    (home / ".copilot/config.json").write_text(json.dumps({"trustedFolders": [str(workspace)]}))
    with (home / ".codex/config.toml").open("a") as settings:
        settings.write(f'\n[projects."{workspace}"]\ntrust_level = "trusted"\n')

    program, *arguments = interactive_command(cli, first.conversation, workspace)
    mark = uuid.uuid4().hex
    env = {**os.environ, tree.MARK: mark}
    with pexpect.spawn(program, arguments, cwd=workspace, env=env, dimensions=(50, 120), timeout=60) as terminal:
        try:
            sign = "Restored previous conversation" if cli.backend == "aider" else "Apricots."
            found = terminal.expect_exact([sign, pexpect.EOF, pexpect.TIMEOUT])
        finally:
            await tree.end(mark)
    assert found == 0, terminal.before[-3000:]
