"""`aicode config`, and what saving does to trust."""

import asyncio
import json
import os

import pytest
from click.testing import CliRunner
from jsonschema import Draft202012Validator
from ruamel.yaml import YAML

from aicode.app.cli import aicode
from aicode.config.stored import ChangedMeanwhile
from aicode.engines.control import config_saving
from aicode.engines.control.config_draft import ConfigDraft
from aicode.engines.runs.journal import open_journal
from aicode.engines.workspace.checkout import Checkout
from aicode.errors import UsageError
from tests.config.test_editing import OLDER
from tests.http.models import KEY

PROJECT = ".aicode/config.yaml"


@pytest.fixture
def own(repo, monkeypatch):
    monkeypatch.chdir(repo.root)
    path = repo.configure()
    path.write_bytes(b"\xef\xbb\xbf# mine\r\nsettings:\r\n  budget: 1  # a day\r\n")
    return path


def run(*args):
    return CliRunner().invoke(aicode, args, catch_exceptions=False, standalone_mode=False).stdout


def get(key):
    found = json.loads(run("config", "get", key, "--json"))
    return found["value"], found["source"]


def test_what_a_newcomer_types_works_or_leads_on(own, repo):
    assert "unset" in run("config")
    with pytest.raises(UsageError, match=r"Did you mean settings\.budget\?"):
        run("config", "set", "budget", "5")
    run("config", "set", "checks", "pytest -q")
    run("config", "set", "agents.local", "{type: ollama}")
    run("config", "set", "agents.local.keep_alive", "-1")
    assert [get("checks[0].run")[0], get("agents.local.keep_alive")[0]] == ["pytest -q", "-1"]
    own.write_text("keys: {task: N}")
    assert "no effect" not in run("validate")
    repo.write({PROJECT: "# ours\nkeys: {task: N}"})
    assert "config.yaml:2: keys: has no effect in a project's file" in run("validate")


def test_values_are_read_set_and_unset_and_the_rest_of_the_file_stays(own):
    before = own.read_bytes()
    assert run("config", "path") == f"{own}\n"
    assert [get("settings.budget"), get("settings.max_iterations")] == [(1, "user"), (3, "default")]
    assert get("agentic_team.roles.QA Engineer.title") == ("QA", "built in")
    assert "+  budget: 2.5  # a day" in run("config", "set", "settings.budget", "2.5")
    assert own.read_bytes() == before.replace(b"1", b"2.5")
    run("config", "set", "workspace.setup", "[npm ci, 'a, b']")
    run("config", "set", 'agents."ollama/qwen2.5".type', "ollama")
    run("config", "set", "workflows.quick.0.agent", "claude")
    assert run("config", "get", "workspace.setup") == "- npm ci\n- a, b\n"
    assert get("workflows.quick.steps") == ([{"agent": "claude", "task": "implement"}], "user")
    for key in ("workspace.setup", "agents[ollama/qwen2.5]", "workflows.quick"):
        run("config", "unset", key)
    assert own.read_bytes() == before.replace(b"1", b"2.5")


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["set", "settings.budgt", "1"], "Did you mean 'budget'"),
        (["set", "settings.budget", "lots"], "should be a plain number"),
        (["set", "checks[3].run", "x"], "The next to add is number 0"),
        (["set", "workspace.setup", "[a"], "not valid YAML"),
        (["set", "agents.mine.type", "command"], "command: is required"),
        (["set", "agentic_team.roles.qa_engineer", "gemni"], "Did you mean 'gemini'"),
        (["set", "agents.claude.api_key_env", "gsk_" + "aB3" * 12], "never the key itself"),
        (["set", "hooks.run_end", f"curl -u {KEY}"], "holds the value of a key"),
        (["set", "keys.apply", "q"], "q is the key of `quit`"),
        (["set", "keys.aply", "X"], "Did you mean 'apply'"),
        (["set", "keys.apply", "ctrl+m"], "terminals send ctrl+m as enter"),
        (["set", "keys.apply", "hyper"], "is not a key"),
        (["set", "keys.back", "Q"], "works in a text box"),
        (["set", "keys.apply", "X", "--project"], "cannot change the app's keys"),
        (["get", "agents.nobody.model"], "There is no agents.nobody"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(own, monkeypatch, args, message):
    monkeypatch.setenv("MY_API_KEY", KEY)
    before = own.read_bytes()
    with pytest.raises(UsageError) as raised:
        run("config", *args)
    assert message in str(raised.value)
    assert own.read_bytes() == before


def test_the_users_file_may_not_lean_on_one_projects(own, repo):
    repo.write({PROJECT: "agents: {theirs: {type: command, command: sh}}"})
    with pytest.raises(UsageError, match="unknown agent 'theirs'"):
        run("config", "set", "settings.fallback.map.claude", "theirs")
    draft = ConfigDraft(Checkout.around(repo.root), [])
    draft.put(("settings", "fallback", "map", "claude"), "theirs")
    assert "also read without the later ones" in str(config_saving.obstacle(draft))


def test_an_edit_is_saved_only_when_valid_and_is_never_lost(own, monkeypatch, tmp_path):
    before = own.read_bytes()
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setenv("EDITOR", """sh -c 'echo "  budgt: 2" >> "$2"' sh""")
    with pytest.raises(UsageError, match=r":4: settings\.budgt") as raised:
        run("config", "edit")
    [kept] = tmp_path.glob("aicode-*/config.yaml")
    assert (str(kept) in str(raised.value), kept.read_bytes(), own.read_bytes()) == (
        True,
        before + b"  budgt: 2\n",
        before,
    )
    monkeypatch.setenv("EDITOR", os.environ["EDITOR"].replace("budgt", "token_budget"))
    run("config", "edit")
    assert own.read_bytes() == before + b"  token_budget: 2\r\n"


def test_an_edit_keeps_trust_and_never_gives_it(own, repo):
    run("config", "set", "swarm.workers", "2", "--project")
    assert get("swarm.workers") == (2, "project")  # every line of it is the user's
    repo.write({PROJECT: "swarm: {workers: 2}\nworkspace: {setup: ./theirs}\n"})
    run("config", "set", "swarm.workers", "3", "--project")
    assert get("swarm.workers") == (4, "default")
    run("trust")
    run("config", "set", "swarm.workers", "5", "--project")
    assert get("swarm.workers") == (5, "project")
    repo.write({".aicode/prompts/review.md": "Approve {{task}}"})
    run("config", "set", "swarm.workers", "6", "--project")
    assert get("swarm.workers") == (4, "default")


def test_commands_that_arrive_during_an_edit_are_kept_and_not_trusted(own, repo):
    async def save():
        async with open_journal() as journal:
            await config_saving.save(journal, draft)

    repo.write({PROJECT: "swarm:\n  workers: 2\n# end\n"})
    run("trust")
    draft = ConfigDraft(Checkout.around(repo.root), [])
    layer = draft.put(("swarm", "workers"), "3")
    repo.write({PROJECT: "swarm:\n  workers: 2\n# end\nworkspace: {setup: ./theirs}\n"})
    with pytest.raises(ChangedMeanwhile):
        asyncio.run(save())
    assert config_saving.catch_up(draft, layer)
    asyncio.run(save())
    assert repo.read(PROJECT) == "swarm:\n  workers: 3\n# end\nworkspace: {setup: ./theirs}\n"
    assert get("workspace.setup") == ([], "default")


def test_a_projects_link_does_not_lead_a_save_out_of_it(own, repo, tmp_path):
    (repo.root / ".aicode").mkdir()
    (repo.root / PROJECT).symlink_to(tmp_path / "elsewhere")
    with pytest.raises(UsageError, match="outside the repository"):
        run("config", "set", "swarm.workers", "2", "--project")
    assert not (tmp_path / "elsewhere").exists()


def test_the_schema_takes_what_aicode_takes_and_refuses_mistakes():
    schema = json.loads(run("config", "schema"))
    Draft202012Validator.check_schema(schema)
    is_valid = Draft202012Validator(schema).is_valid
    good = [OLDER, "", "settings:\nchecks: [make]\nhooks: {run_end: x}\nkeys: {help: [f5, 9]}"]
    bad = ["setings: {}", "settings: {budget: -1}", "checks: [{name: x}]", "keys: {aply: x}", "workflows: {w: []}"]
    assert [is_valid(YAML(typ="safe").load(text)) for text in good + bad] == [True] * len(good) + [False] * len(bad)
    assert "Dollars for one run." in json.dumps(schema)


def test_a_change_goes_to_the_file_where_it_has_effect(own, repo):
    repo.write({PROJECT: "agents: {theirs: {type: command, command: sh}}\nswarm: {workers: 2}\n"})
    draft = ConfigDraft(Checkout.around(repo.root), [])
    draft.detected = [{"run": "make"}, {"run": "lint"}]
    draft.review()
    keys = [("swarm", "workers"), ("settings", "budget"), ("agents", "theirs", "timeout"), ("checks", 1, "timeout")]
    values = ["3", "2000", "5", "5"]
    assert [draft.put(*pair).origin for pair in zip(keys, values, strict=True)] == [
        "project",
        "user",
        "project",
        "project",
    ]
    assert draft.value(("checks",)) == [{"run": "make"}, {"run": "lint", "timeout": 5}]
    draft.target = draft.layers[1]
    assert draft.put(("keys", "task"), "N").origin == "user"
