"""What reaches the model, and what comes back."""

import json
import re
import subprocess
from pathlib import Path

import pytest
from msgspec.structs import replace

from aicode.engines.agents.catalog import CLIS
from aicode.engines.agents.interface import Reply
from tests.agents.asking import asked
from tests.agents.clis import ACP, with_clis

FINDING = {
    "type": "object",
    "properties": {
        "severity": {"type": "string", "enum": ["BLOCK", "FIX", "NIT", "QUESTION"]},
        "file": {"type": ["string", "null"]},
        "line": {"type": ["integer", "null"]},
        "text": {"type": "string"},
    },
    "required": ["severity", "file", "line", "text"],
    "additionalProperties": False,
}
SCHEMA = {
    "type": "object",
    "properties": {"findings": {"type": "array", "items": FINDING}},
    "required": ["findings"],
    "additionalProperties": False,
}
REVIEW = {"findings": [{"severity": "FIX", "file": None, "line": None, "text": "Näme it."}]}


def received(call):
    """The prompt as the model got it, with the pieces of an attached one joined."""
    if call["api"] != "gemini":
        return call["prompt"]
    texts = [part["text"] for part in call["body"]["contents"][-1]["parts"]]
    return "".join(text for text in texts if not text.startswith("\nContent from @"))


@pytest.mark.parametrize(
    ("cli", "opening"),
    [(name, "/help") for name in [*CLIS, *ACP]] + [(name, "!touch ran.txt") for name in CLIS],
    indirect=["cli"],
)
async def test_a_prompt_is_only_text(cli, model, workspace, opening):
    (workspace / "secret.txt").write_text("apricot")
    prompt = f"{opening}\n@@ -1 +1 @@\n+@secret.txt and @{workspace}/secret.txt, @secret \\@ é 😀\n\tend"
    model.script({"steps": [{"say": "Read."}]})

    result = await asked(cli, workspace, prompt=prompt)

    assert result.outcome == Reply("Read.")
    assert prompt in received(model.requests()[0])
    assert "apricot" not in json.dumps(model.requests())
    assert not (workspace / "ran.txt").exists()


@with_clis("gemini")
async def test_neither_ignore_files_nor_odd_paths_keep_a_prompt_from_gemini(cli, model, tmp_path):
    root = tmp_path / ".a b, (é)'s" / "root"
    subprocess.run(["git", "init", "-q", root], check=True)
    for name in (".gitignore", ".geminiignore"):
        (root / name).write_text("*\n")
    await asked(cli, root, prompt="Add a @property.", edits=False)
    [call] = model.requests()
    assert "Add a @property." in call["prompt"]
    assert "write_file" not in call["tools"] and "invoke_agent" not in call["tools"]


@with_clis("gemini")
@pytest.mark.parametrize(("folder", "text"), [("plain", "\0"), ("[glob]", "See")])
async def test_a_prompt_that_gemini_would_not_attach_is_escaped(cli, model, tmp_path, folder, text):
    root = tmp_path / folder / "root"
    root.mkdir(parents=True)
    (root / "secret.txt").write_text("apricot")
    await asked(cli, root, prompt=f"{text} @secret.txt")
    assert model.requests()[0]["prompt"].endswith(f"{text} \\@secret.txt")


@with_clis("gemini", "copilot")
async def test_a_prompt_that_is_dropped_as_too_large_is_a_failure(cli, model, workspace):
    result = await asked(cli, workspace, prompt="word " * 1_200_000)
    assert {"gemini": "may not fit", "copilot": "prompt budget"}[cli.name] in result.outcome.message


@pytest.mark.parametrize(
    ("cli", "mention"), [("gemini", ""), *((name, "@property") for name in [*CLIS, "acp:copilot"])], indirect=["cli"]
)
async def test_a_huge_prompt_arrives_whole(cli, model, workspace, mention):
    count = 3000 if cli.name == "copilot" else 25_000  # it holds a prompt to its model's context
    lines = [f"{number:06} {mention} {'lorem ipsum é ' * 6}." for number in range(count)]
    prompt = "\n".join([*lines, "long" * 3000, "The end."])
    model.script({"steps": [{"say": "Read."}]})

    result = await asked(cli, workspace, prompt=prompt, edits=False)

    assert result.outcome == Reply("Read.")
    got = received(model.requests()[0])
    if cli.backend == "codex":
        path = re.search(r"in the file (\S+)", got)[1]
        model.script({"steps": [{"run": f"tail -n 1 {path}"}]})
        await asked(cli, workspace, edits=False)
        assert "The end." in model.requests()[-1]["results"][0]
        got = Path(path).read_text()
    assert got.count(prompt) == 1


async def test_a_review_may_give_its_json_as_text(cli, model, workspace):
    model.script({"when": "TASK", "steps": [{"say": json.dumps(REVIEW)}]})
    result = await asked(cli, workspace, edits=False, schema=SCHEMA)
    assert json.dumps(REVIEW) in result.outcome.text
    if cli.backend == "codex":
        assert model.requests()[0]["body"]["text"]["format"]["schema"] == SCHEMA


@with_clis("claude")
async def test_claude_enforces_the_schema(cli, model, workspace):
    attempts = [{"findings": [{"severity": "ODD"}]}, REVIEW]
    model.script({"steps": [{"tool": "StructuredOutput", "args": attempt} for attempt in attempts]})
    result = await asked(cli, workspace, edits=False, schema=SCHEMA)
    assert json.loads(result.outcome.text) == REVIEW


async def test_the_users_arguments_and_model_are_used(cli, model, workspace, home):
    (home / ".codex/quick.config.toml").write_text('developer_instructions = "Be QUICK."\n')
    arguments, name = {
        "claude": (["--append-system-prompt", "Be QUICK.", "--print"], "claude-haiku-4-5"),
        "codex": (["exec", "--profile", "quick", "--full-auto"], "gpt-5.4"),
        "gemini": (["--output-format=json"], "my-gemini"),
        "copilot": (["--yolo", "--output-format", "text"], "gpt-4o"),
        "opencode": (["run", "--format=default"], "rig/scripted"),
        "aider": (["--auto-commits"], "openai/gpt-4.1"),
    }[cli.backend]
    model.script({"steps": [{"say": "Hello."}]})

    result = await asked(replace(cli, command=[*cli.command, *arguments, "--model", "other"], model=name), workspace)

    assert result.outcome == Reply("Hello.")
    assert model.requests()[0]["model"] == name.rpartition("/")[2]
    assert cli.backend not in ("claude", "codex") or "Be QUICK." in model.requests()[0]["system"]
