"""The config studio, by keyboard."""

from typing import Literal

import pytest

from aicode.config.document import Document
from aicode.config.section import Section
from aicode.config.shapes import ROOT, Shape, shape_at
from aicode.config.spelling import in_full
from aicode.config.yaml_text import inline
from aicode.engines.control.config_draft import ConfigDraft
from aicode.screens.studio.rows import rows_of
from tests.app.driving import using
from tests.config.test_editing import OLDER, leaves
from tests.http.models import FIX, KEY, say
from tests.rig.plain_server import PlainServer, serving
from tests.support.project import findings

SMALL = (80, 24)
F2, ESC, SAVE = "\x1bOQ", "\x1b[27u", "\x13"


@pytest.fixture
def config(quick):
    """As a person writes it."""
    path = quick.configure()
    path.write_text(
        "# My settings\n"
        "agents:\n"
        f"  writer: {inline(quick.agent('writer'))}\n"
        "  # Strict, but fair\n"
        f"  reviewer: {inline(quick.agent('reviewer'))}\n\n"
        "checks:\n"
        "  - run: '! cat broken'  # instant\n"
    )
    return path


async def open_studio(user):
    await user.sees("implement writer")
    await user.type(F2)
    await user.sees("1 Sections")


async def test_a_local_model_a_workflow_and_a_role_are_set_up_saved_and_run(quick, config):
    before = config.read_text()
    quick.script(review=findings())
    with serving(PlainServer()) as server:
        server.script(say("ok"), FIX, say())
        async with using(quick, SMALL) as user:
            await open_studio(user)
            await user.type(f"ilocal\nollama\n{server.url}\n")
            await user.sees("agents.local.model", "plain:7b")
            await user.type("coder\n")
            await user.sees("local     coder:latest at")
            await user.type("X\n")
            await user.is_told("local answered")
            await user.type("1jimine\nimplement\nlocal\nirefine\nwriter\nireview\nreviewer\n<")
            await user.sees("│ local     │→┃ reviewer ┃→│ writer │")
            await user.type(f"/qa_engineer\n\n\nlocal\n{SAVE}")
            await user.sees("Save?", "+   local:")
            assert config.read_text() == before
            await user.type("\n")
            await user.is_told("Saved")
            await user.type(f"1{ESC}")
            await user.sees("1 Task")
            await user.settle()
            await user.type("\x0fmine\n")
            await user.sees("implement local → review reviewer → refine writer")
            await user.start()
            await user.sees_status("verified")
    added = f"  local:\n    type: ollama\n    endpoint: {server.url}\n    model: coder:latest\n"
    assert config.read_text() == before.replace("\n\nchecks", f"\n{added}\nchecks") + (
        "workflows:\n  mine:\n    steps:\n"
        "      - {task: implement, agent: local}\n"
        "      - {task: review, agent: reviewer}\n"
        "      - {task: refine, agent: writer}\n"
        "agentic_team:\n  roles:\n    qa_engineer:\n      agent: local\n"
    )


async def test_a_broken_config_opens_at_its_line_and_is_saved_only_once_mended(quick, config):
    broken = config.read_bytes().replace(b"\n", b"\r\n") + b"settings:\r\n  budgt: 5\r\n"
    config.write_bytes(broken)
    async with using(quick, SMALL) as user:
        await user.sees("10✗   budgt: 5  unknown key. Did you mean 'budget'?")
        await user.type("[")
        await user.sees("not valid YAML")
        await user.type(SAVE)
        await user.is_told("Not saved")
        assert config.read_bytes() == broken
        await user.type("\x0bbudget: 5")
        await user.sees("✓ Valid", "Dollars for one run.")
        await user.type(f"{SAVE}\n")
        await user.is_told("Saved")
    assert config.read_bytes() == broken.replace(b"budgt", b"budget")


async def test_a_config_that_is_not_utf8_opens_here_and_is_left_alone(quick, config):
    config.write_bytes(latin := "# mine\n# café\n".encode("latin-1"))
    async with using(quick, SMALL) as user:
        await user.sees("config.yaml:2: this is not UTF-8", "Mend it in another program")
        await user.type(f"x{SAVE}")
        await user.is_told("Nothing has been changed")
        assert config.read_bytes() == latin
        config.write_text("# café\n")
        await user.sees("# café", "Valid")
        await user.type(f"{ESC}/agents.codex\n")
        await user.sees("To install Codex: npm install")


async def test_wrong_values_and_keys_are_refused_and_a_change_made_meanwhile_is_kept(quick, config, monkeypatch):
    monkeypatch.setenv("MY_API_KEY", KEY)
    async with using(quick, SMALL) as user:
        await open_studio(user)
        await user.type("/settings.budget\n\n-1\n")
        await user.sees("should be greater than 0")
        await user.type("2.5\n/run_end\n\n")
        await user.type(f"echo {KEY}\n")
        await user.sees("holds the value of a key")
        assert KEY not in user.screen
        await user.type(f"{ESC}q")
        await user.sees("You have written changes to the settings")
        config.write_text(theirs := config.read_text().replace("My settings", "Changed elsewhere"))
        await user.type(f"{ESC}{SAVE}")
        await user.sees("was changed meanwhile", "+   budget: 2.5")
        await user.type("\n")
        await user.is_told("Saved")
    assert config.read_text() == theirs + "settings:\n  budget: 2.5\n"


async def test_keys_are_remapped_at_once_and_at_the_next_start_but_never_by_a_project(quick, config):
    async with using(quick, SMALL) as user:
        await open_studio(user)
        await user.type("/keys.task\n\na\n")
        await user.sees("a is the key of `apply`")
        await user.type(f"N\n{SAVE}\n")
        await user.is_told("Saved")
        await user.type(f"1{ESC}")
        await user.sees("1 Task")
        await user.type(ESC)
        await user.sees(" N New task")
    config.write_text(config.read_text() + "  help: [f12, '%']\n  enter: ctrl+r\n  newline: enter\n")
    quick.write({".aicode/config.yaml": "keys: {task: Q}"})
    async with using(quick, SMALL) as user:
        await user.sees("Ctrl+R Start", "F12 Keys")
        await user.type(f"a\nb{ESC}nQ%")
        await user.sees("N                  Write a new task", "Press N and")
        assert user.app.screen_stack[0].composer.box.text == "a\nb"


def test_every_key_of_the_older_format_is_in_a_form_and_reading_changes_no_byte(tmp_path):
    (path := tmp_path / "agents.yaml").write_text(OLDER)
    draft, reached, pages = ConfigDraft(None, [path]), {}, [(name,) for name in ROOT.fields]
    for page in pages:
        for row in rows_of(draft, page, shape_at(page)):
            pages += [row.key] if row.role == "entry" else []
            reached |= {row.key: row.source} if row.role == "value" else {}
    wanted = {key[:3] if "capabilities" in key else key for key in leaves(in_full(Document.read(path).data))}
    assert wanted == {key for key, source in reached.items() if source == "-c agents.yaml"}
    assert draft.target.encoded() == path.read_bytes()


@pytest.mark.parametrize("wrong", ["x", ["x"], [{"x": "y"}], {"x": ["y"]}])
def test_the_forms_can_show_a_value_of_the_wrong_kind_at_any_setting(tmp_path, wrong):
    def mistakes(shape):
        yield wrong
        for name, field in shape.fields.items():
            yield from ({name: each} for each in mistakes(field) if not field.no_effect)
        if shape.kind in ("list", "mapping"):
            yield from ([each] if shape.kind == "list" else {"a": each} for each in mistakes(shape.item))

    draft, refused = ConfigDraft(None, []), 0
    for data in list(mistakes(ROOT))[1:]:
        draft.rewrite(draft.target, inline(data))
        pages = [(name,) for name in data]
        for page in pages:
            pages += [row.key for row in rows_of(draft, page, shape_at(page)) if row.role == "entry" and row.is_set]
        refused += bool(draft.problems)
    assert refused > 30


def test_a_new_setting_gets_its_row_its_default_and_its_help(monkeypatch):
    monkeypatch.setitem(ROOT.fields, "novel", Shape(Novel))
    [row] = rows_of(ConfigDraft(None, []), ("novel",), shape_at(("novel",)))
    assert (row.label, row.text, row.shape.choices, row.shape.help) == ("pace", "slow", ["slow", "fast"], "How fast.")


class Novel(Section):
    pace: Literal["slow", "fast"] = "slow"
    """How fast."""


async def test_a_new_entry_keeps_its_other_answers_when_one_is_refused_at_the_end(quick):
    async with using(quick, (80, 24)) as user:
        await user.press("f2")
        await user.sees("1 Sections")
        for answer, question in [("i", "Its name"), ("mine\n", "mine.type"), ("\n", "mine.provider")]:
            await user.type(answer)
            await user.sees(question)
        await user.type("qwen\n")
        await user.sees("'qwen' is not a known CLI", "Pick one")
        await user.type("codex\n")
        await user.settle()
        assert user.app.screen.draft.value(("agents", "mine", "provider")) == "codex"
