import hashlib
import json
import shutil
import tomllib

import pytest
from ruamel.yaml import YAML

from aicode.config.paths import user_config_folder
from aicode.context.library.library import load
from aicode.context.library.places import supplied_files
from aicode.errors import UsageError
from tests.library.conftest import skill, write
from tests.support.project import contents


@pytest.fixture
def mine():
    files = {"pdf/SKILL.md": skill("pdf", "One.", more="allowed-tools: Bash\n"), "pdf/scripts/fill.py": "pass"}
    return write(user_config_folder() / "skills", files | {"pdf/.mcp.json": "{}"})


def front(path):
    return YAML(typ="safe").load(path.read_text().split("---\n")[1])


def test_claudes_formats(cli, repo, mine):
    cli("skills", "export", "claude")
    top = repo.root / ".claude"
    assert front(top / "skills/pdf/SKILL.md") == {"name": "pdf", "description": "A skill."}
    assert sorted(contents(top / "skills/pdf")) == ["SKILL.md", "scripts", "scripts/fill.py"]
    assert "Edit" in front(top / "agents/explorer.md")["disallowedTools"]
    assert {"**/*.sql", "**/migrations/**", "db/migrate/**"} < set(front(top / "rules/database-rules.md")["paths"])


def test_codexs_formats_keep_any_text(cli, home):
    body = "Say \"\"\" and ''' and \\n, 𝒳\n\tthen stop."
    write(user_config_folder(), {"skills/odd/SKILL.md": skill("odd", body, 'a: "b" \\', "kind: specialist\n")})
    cli("skills", "export", "codex", "odd", "testing-rules", "--user")
    agent = tomllib.loads((home / ".codex/agents/odd.toml").read_text())
    assert agent == {"name": "odd", "description": 'a: "b" \\', "developer_instructions": body}
    assert [path.parent.name for path in home.glob(".agents/skills/*/SKILL.md")] == ["testing-rules"]


def test_a_second_export_updates_and_removes_only_its_own(cli, repo, mine):
    cli("skills", "export", "claude")
    assert cli("skills", "export", "claude", "--json").data["written"] == []
    assert supplied_files(repo.root) == []
    write(mine, {"pdf/SKILL.md": skill("pdf", "Two.")})
    assert load(repo.root, trusted=True).get("pdf").body == "Two."
    assert cli("skills", "export", "claude", "--json").data["written"] == [f"{repo.root}/.claude/skills/pdf/SKILL.md"]
    shutil.rmtree(mine)
    assert cli("skills", "export", "claude", "docker", "--json").data["removed"] == []
    assert len(cli("skills", "export", "claude", "--json").data["removed"]) == 2
    assert not (repo.root / ".claude/skills/pdf").exists()


def test_the_users_own_files_are_never_touched(cli, mine, home, tmp_path):
    top = home / ".claude"
    write(top, {"skills/docker/skill.md": "Mine.", "agents/security.md": "Mine.", "skills/rag": "A file."})
    (elsewhere := tmp_path / "elsewhere").mkdir()
    (top / "skills/graphql").symlink_to(elsewhere)
    (top / "agents/mobile.md").symlink_to(elsewhere / "new.md")
    before = contents(top)
    assert len(cli("skills", "export", "claude", "--user", "--json").data["kept"]) == 5
    assert before.items() < contents(top).items() and not any(elsewhere.iterdir())
    assert not (top / "skills/docker/SKILL.md").exists()

    write(top, {"skills/pdf/SKILL.md": "Edited."})
    before = contents(top)
    write(mine, {"pdf/scripts/fill.py": "newer"})
    assert f"Kept your own {top}/skills/pdf/SKILL.md" in cli("skills", "export", "claude", "--user").stdout
    shutil.rmtree(mine)
    cli("skills", "export", "claude", "--user")
    assert contents(top) == before


def test_a_repository_cannot_aim_an_export_elsewhere(cli, repo, tmp_path):
    victim = write(tmp_path / "outside", {"victim": ""}) / "victim"
    names = [str(victim), "../../../outside/victim", "link/victim"]
    repo.write({".claude/rules/.aicode-export.json": json.dumps(dict.fromkeys(names, hashlib.sha256().hexdigest()))})
    (repo.root / ".claude/rules/link").symlink_to(victim.parent)
    cli("skills", "export", "claude")
    (repo.root / ".agents").symlink_to(victim.parent)
    with pytest.raises(UsageError, match="leads out of the repository"):
        cli("skills", "export", "codex")
    assert [*victim.parent.iterdir()] == [victim]
