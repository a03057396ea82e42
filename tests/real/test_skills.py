"""Claude Code and Codex find what `aicode skills export` writes."""

import json
import subprocess

import pytest

from aicode.config.paths import user_config_folder
from aicode.context.library.library import load
from tests.library.conftest import skill, write

# For a model that it knows, Codex names its agents only in answer to a search for tools.
COMMANDS = {"claude": ["claude", "-p"], "codex": ["codex", "exec", "--model", "scripted"]}


def told(model, repo, tool):
    """Everything that the CLI sent to the model."""
    done = subprocess.run([*COMMANDS[tool], "Hello"], cwd=repo.root, stdin=subprocess.DEVNULL, capture_output=True)
    assert done.returncode == 0, done.stderr
    return json.dumps([request["body"] for request in model.requests()])


@pytest.mark.parametrize("where", [[], ["--user"]], ids=["project", "user"])
@pytest.mark.parametrize("tool", COMMANDS)
def test_the_cli_offers_every_skill_and_specialist(model, repo, home, tool, where):
    manual = skill("manual", description="Only when named.", more="disable-model-invocation: true\n")
    write(user_config_folder(), {"skills/manual/SKILL.md": manual})
    with (home / ".codex/config.toml").open("a") as config:
        config.write(f'\n[projects."{repo.root}"]\ntrust_level = "trusted"\n')
    repo.aicode("skills", "export", tool, *where)
    sent = told(model, repo, tool)
    entries = load().of_kind("skill", "specialist", *["rule"] * (tool == "codex"))
    unseen = [e.name for e in entries if e.description[:30] not in sent and f"/{e.name}/SKILL.md" not in sent]
    assert unseen == ["manual"]


def test_claude_applies_a_rule_to_its_files_only(model, repo):
    repo.commit({"app/migrations/0001.py": "pass\n"})
    repo.aicode("skills", "export", "claude")
    model.script({"steps": [{"read": str(repo.root / "app/migrations/0001.py")}]})
    sent = told(model, repo, "claude")
    assert [entry.name for entry in load().of_kind("rule") if entry.body[:40] in sent] == ["database-rules"]
