"""Configuration as people write it, and the messages when it is wrong."""

from pathlib import Path

import pytest

from aicode.config.layers import Layers
from aicode.engines.control.roster import Roster
from aicode.errors import UsageError

OLDER_FORMAT = Path(__file__).with_name("agents.yaml")
CLEAN = "agents:\n  mine:\n    type: command\n    command: ./café --x\n    enabled: false\nchecks:\n  - run: 'true'\n"


def load(tmp_path, *texts):
    files = [tmp_path / f"{number}.yaml" for number in range(len(texts))]
    for file, text in zip(files, texts, strict=True):
        file.write_bytes(text.encode() if isinstance(text, str) else text)
    layers = Layers(files)
    Roster(layers, tmp_path)
    return layers.config


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace("\n", "\r\n"),
        "\ufeff" + CLEAN,
        "---\n" + CLEAN + "settings:\nworkflows:\n  # none yet\npermissions: {}\n",
        CLEAN.replace("false", "No").replace("type: command", "type: Command"),
        CLEAN.replace("run: 'true'", "true"),
        CLEAN.replace("    type: command\n", "    <<: {type: command, enabled: true}\n"),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, text):
    assert load(tmp_path, text) == load(tmp_path, CLEAN)


@pytest.mark.parametrize("text", ["", "# nothing\n", "---\n"])
def test_an_empty_file_changes_nothing(tmp_path, text):
    assert load(tmp_path, text) == load(tmp_path)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("settings:\n  max_iteration: 2", ":2: settings.max_iteration: unknown key. Did you mean 'max_iterations'?"),
        ("Checks: []", ":1: Checks: unknown key. Did you mean 'checks'?"),
        ("settings: {}\nchecks: []\nsettings: {}", ":3: settings: repeats the key on line 1."),
        ("agents:\n  claude:\n    model: a\n    model: b", ":4: agents.claude.model: repeats the key on line 3."),
        ("agents:\n  x:\n    type: comand", ":3: agents.x.type: 'comand' is not valid here. Did you mean 'command'?"),
        ("agents:\n  x: {type: command}", ":2: agents.x.command: is required"),
        ("agents:\n  cluade: {model: a}", ":2: agents.cluade: 'cluade' is not a known CLI. Did you mean 'claude'?"),
        ('agents:\n  claude:\n    command: claude "x', ":3: agents.claude.command: no closing quotation."),
        ("workflows:\n  w:\n    - agent: codex\n    - agent: gemni", ":4: workflows.w[1].agent: unknown agent 'gemni'. Did you mean 'gemini'?"),
        ("workflows:\n  w:\n    - {agent: codex, task: reveiw}", ":3: workflows.w[0].task: unknown task 'reveiw'. Did you mean 'review'?"),
        ("workflows:\n  w:\n    - task: review", ":3: workflows.w[0]: names no agent."),
        ("workflows:\n  w: []", "should not be empty"),
        ("checks:\n  - name: t", ":2: checks[0].run: is required."),
        ("checks:\n  - {run: x, cwd: ../up}", ":2: checks[0].cwd: must be a relative path inside the repository."),
        ("checks:\n  tests: pytest", ":1: checks: should be a list"),
        ("settings:\n  idle_timeout: 10m", ":2: settings.idle_timeout: should be a plain number"),
        ("settings:\n  max_iterations: -1", ":2: settings.max_iterations: should be greater than or equal to 0."),
        ("settings:\n\tmax_iterations: 1", ":2: not valid YAML: found character '\\t' that cannot start any token. Use spaces"),
        ("checks: [a, b", "not valid YAML"),
        ('"\\ud800": 1', ":1: a key must be a plain name"),
        ("checks: [a,\n  b\n\n", ":1: not valid YAML"),
        ("agentic_team:\n  roles:\n    QA Engineer: gemni", ":3: agentic_team.roles.QA Engineer: unknown agent 'gemni'"),
        ("- a list", ":1: expected sections"),
        ("# café\n".encode("latin-1"), ":1: this is not UTF-8 text."),
        ("checks: []".encode("utf-16"), "this is not UTF-8 text."),
        ("a: &a [*a]", "nested too deeply"),
        ("a: " + "[" * 5000, "not valid YAML"),
        ("#" * 300_000, "larger than the limit"),
        ("a0: &a0 [x,x,x,x,x,x,x,x,x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(9)), "too many values"),
    ],
    ids=lambda value: ascii(value)[:30],
)  # fmt: skip
def test_a_wrong_config_gets_its_file_line_key_and_fix(tmp_path, text, message):
    with pytest.raises(UsageError) as error:
        load(tmp_path, text)
    assert str(error.value).startswith(str(tmp_path / "0.yaml"))
    assert message in str(error.value)
    assert "\n" not in str(error.value)


def test_later_files_win_key_by_key_and_errors_name_the_right_one(tmp_path):
    user = "agents: {claude: {model: a, timeout: 5}}\nchecks: [one, two]\nworkflows: {w: {offline: true, steps: [{agent: claude}]}}"
    config = load(
        tmp_path, user, "agents: {claude: {model: b}}\nchecks: [three]\nworkflows: {w: {steps: [{agent: codex}]}}"
    )
    assert (config.agents["claude"].model, config.agents["claude"].timeout) == ("b", 5)
    assert [check.run for check in config.checks] == ["three"]
    assert not config.workflows["w"].offline
    with pytest.raises(UsageError, match=r"0\.yaml:1: agents\.claude\.timout"):
        load(tmp_path, "agents: {claude: {timout: 5}}", "agents: {claude: {model: b}}")


def test_the_older_format_loads_as_it_is(repo):
    report = repo.json("-c", str(OLDER_FORMAT), "validate", code=0)
    assert any(warning.endswith("settings.output_dir: has no effect.") for warning in report["warnings"])
    agents = {agent["name"]: agent for agent in repo.json("agents", "-c", str(OLDER_FORMAT))}
    assert [agents[name]["type"] for name in ("second-opinion", "quick-coder", "by-command")] == [
        "claude",
        "codex",
        "gemini",
    ]
    workflows = {workflow["name"]: workflow for workflow in repo.json("workflows", "-c", str(OLDER_FORMAT))}
    steps = [step["name"] for step in workflows["remaining-shapes"]["steps"]]
    assert steps == ["implement", "test", "test", "refine", "document"]


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["run", "  "], "The task is empty."),
        (["run"], "There is no task."),
        (["run", "caf\udce9"], "not UTF-8"),
        (["run", "x", "-w", "quik"], "Unknown workflow 'quik'. Did you mean 'quick'?"),
        (["run", "x", "--agent", "writr"], "Unknown agent 'writr'. Did you mean 'writer'?"),
        (["run", "x", "--check", ""], "A check is empty."),
        (["run", "x", "-m", "many"], "not a valid integer"),
        (["run", "-f", "missing.md"], "Cannot read missing.md"),
        (["run", "x", "-c", "missing.yaml"], "Cannot read missing.yaml"),
        (["show", "zzzz"], "There is no run 'zzzz'."),
        (["apply", "%"], "There is no run '%'."),
        (["diff", "last"], "no runs yet"),
        (["rnu"], "No such command"),
        ([], "needs a terminal"),
    ],
)
def test_bad_input_gets_one_clear_line_and_exit_2(quick, args, message):
    done = quick.aicode(*args, code=2)
    assert message in done.stderr
    assert (done.stdout, done.stderr.count("\n"), quick.calls()) == ("", 1, [])


def test_outside_a_repository_it_says_so_and_offers_git_init(quick, tmp_path):
    (folder := tmp_path / "plain").mkdir()
    assert "`git init`" in quick.aicode("run", "x", cwd=folder, code=2).stderr
    terminal = quick.on_terminal("run", "x", cwd=folder)
    terminal.expect_exact("Run `git init` here?")
    terminal.sendline("y")
    terminal.expect("verified")
    assert (folder / ".git").is_dir()


def test_a_locale_that_is_not_utf_8(quick, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "latin-1")
    assert "verified" in quick.aicode("run", "fix add").stdout
