"""A change to one setting changes its own lines, and no others."""

import json
from difflib import ndiff
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aicode.config import editing
from aicode.config.document import Document
from aicode.config.spelling import dig, in_full, parse_key
from aicode.config.stored import ChangedMeanwhile, StoredFile
from aicode.errors import UsageError

PATH = Path("config.yaml")
OLDER = Path(__file__).with_name("agents.yaml").read_text()
STEPS = "workflows:\n  w:  # mine\n    # first\n    - agent: a  # A\n      task: plan\n    - {agent: b}  # B\n"


def read(text):
    return in_full(Document.parse(PATH, text).data)


def leaves(value, key=()):
    if not isinstance(value, dict | list):
        return {key: value}
    items = value.items() if isinstance(value, dict) else enumerate(value)
    return {found: leaf for name, item in items for found, leaf in leaves(item, (*key, name)).items()}


@pytest.mark.parametrize(
    ("before", "key", "value", "after"),
    [
        ("", "settings.budget", 5, "settings:\n  budget: 5\n"),
        ("# mine", "settings.budget", 5, "# mine\nsettings:\n  budget: 5\n"),
        ("---\n", "swarm.workers", 2, "---\nswarm:\n  workers: 2\n"),
        ("{}\n", "swarm.workers", 2, "{swarm: {workers: 2}}\n"),
        ("settings:  # later\n# end\n", "settings.budget", 5, "settings:  # later\n  budget: 5\n# end\n"),
        ("settings:\n    budget:   1   # why", "settings.budget", 2.5, "settings:\n    budget:   2.5   # why"),
        ("settings:\n  budget:  # none\nswarm: {}\n", "settings.budget", 1, "settings:\n  budget: 1  # none\nswarm: {}\n"),
        ("swarm:\n  workers: 1\n  # deep\n# top\n", "checks", [], "swarm:\n  workers: 1\n  # deep\nchecks: []\n# top\n"),
        ("agents:\n  a: {model: x}  # c\n", "agents.a.command", "b, c", 'agents:\n  a: {model: x, command: "b, c"}  # c\n'),
        ('{\n "settings": {\n  "budget": 1 # c\n }\n}', "settings.token_budget", 2000, '{\n "settings": {\n  "budget": 1, # c\n  token_budget: 2000\n }\n}'),
        ("checks:\n- |\n  a\n  b\n\n# c\n", "checks[0].run", "true", 'checks:\n- "true"\n\n# c\n'),
        ("checks:\n- make  # c\n", "checks[0].cwd", "web", "checks:\n- {run: make, cwd: web}  # c\n"),
        ("checks:\n-\n- run: a\n", "checks[1]", {"run": "b", "cwd": "c"}, "checks:\n-\n- run: a\n- run: b\n  cwd: c\n"),
        ("checks: []  # c\n", "checks[0]", {"run": "a"}, "checks:  # c\n  - {run: a}\n"),
        ("workspace:\n  setup: a  # c\n", "workspace.setup[1]", "b", "workspace:\n  setup:  # c\n    - a\n    - b\n"),
        ("agents:\n  a: &x {model: m}\n  b: *x\n", "agents.b.model", "n", "agents:\n  a: &x {model: m}\n  b:\n    model: n\n"),
        ("agents:\n  a: &x {model: m}\n  b:\n    <<: *x\n", "agents.b.model", "n", "agents:\n  a: &x {model: m}\n  b:\n    <<: *x\n    model: n\n"),
        ("agentic_team:\n  roles:\n    QA Engineer: a\n", "agentic_team.roles.qa_engineer.agent", "b", "agentic_team:\n  roles:\n    QA Engineer: b\n"),
        (STEPS, "workflows.w.offline", True, "workflows:\n  w:  # mine\n    steps:\n      # first\n      - agent: a  # A\n        task: plan\n      - {agent: b}  # B\n    offline: true\n"),
    ],
)  # fmt: skip
def test_setting_a_value(before, key, value, after):
    assert editing.put(PATH, before, parse_key(key), value) == after


@pytest.mark.parametrize(
    ("before", "key", "after"),
    [
        ("# c\nsettings:\n  offline:\n    enabled: true\n", "settings.offline.enabled", "# c\n"),
        ("settings:  # c\n  budget: 1\n", "settings.budget", "settings:  # c\n"),
        ("settings: {budget: 1, token_budget: 2000}\n", "settings.budget", "settings: {token_budget: 2000}\n"),
        ("settings: {budget: 1, token_budget: 2000}\n", "settings.token_budget", "settings: {budget: 1}\n"),
        ("checks:  # c\n  - a\n", "checks[0]", "checks: []  # c\n"),
        (STEPS, "workflows.w[0].agent", STEPS.replace("agent: a  # A\n      ", "")),
        (STEPS, "workflows.w[1]", STEPS.replace("    - {agent: b}  # B\n", "")),
    ],
)
def test_removing_a_value(before, key, after):
    assert editing.remove(PATH, before, parse_key(key)) == after


def test_a_step_that_moves_takes_its_comments_along():
    moved = editing.swap(PATH, STEPS, ("workflows", "w", "steps"), 0)
    assert (
        moved == "workflows:\n  w:  # mine\n    - {agent: b}  # B\n    # first\n    - agent: a  # A\n      task: plan\n"
    )


def test_a_change_that_would_break_an_alias_is_refused():
    with pytest.raises(UsageError, match="tied to an anchor"):
        editing.remove(PATH, "agents:\n  a: &x {model: m}\n  b: *x\n", ("agents", "a"))


@pytest.mark.parametrize("style", ["as written", "json"])
def test_each_value_of_the_older_format_is_changed_on_its_one_line_and_can_be_removed(style):
    for section, part in Document.parse(PATH, OLDER).data.items():
        for name in part:  # an entry at a time, since parsing is slow
            text = json.dumps({section: {name: part[name]}}, indent=1) if style == "json" else excerpt(section, name)
            values = leaves(read(text))
            for key in values:
                changed = editing.put(PATH, text, key, "other")
                assert leaves(read(changed)) == values | {key: "other"}
                assert [line[0] for line in ndiff(text.split("\n"), changed.split("\n")) if line[0] in "+-"] == [
                    "-",
                    "+",
                ]
                assert changed.count("#") == text.count("#")
                if isinstance(key[-1], str):
                    rest = {each: value for each, value in values.items() if each != key}
                    assert len(leaves(read(editing.remove(PATH, text, key)))) == len(rest)


def excerpt(section, name):
    lines = Document.parse(PATH, OLDER).lines
    start = lines[section, name]
    end = min((line for key, line in lines.items() if len(key) <= 2 and line > start), default=1000)
    return "\n".join([f"{section}:", *OLDER.split("\n")[start - 1 : end - 1], ""])


@settings(max_examples=120)
@given(
    st.text(st.sampled_from(" a:#-?,[]{}'\"\\\n\t*&!|>%@~./é😀\x1b\x85\u2028\ufeff"), max_size=5) | st.text(max_size=4)
)
def test_any_text_is_read_back_as_it_was_given(value):
    for text in ("agents:\n  a:\n    model: x\n", "agents: {a: {model: x}}"):
        for key in (("agents", "a", "model"), ("agents", f"n{value}", "model")):
            assert dig(read(editing.put(PATH, text, key, value)), key) == value


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            b"\xef\xbb\xbfsettings:\r\n  budget: 1\r\n",
            b"\xef\xbb\xbfsettings:\r\n  budget: 1\r\n  token_budget: 2000\r\n",
        ),
        (b"# a\r\nsettings:\n  budget: 1\n# b\r", b"# a\r\nsettings:\n  budget: 1\n  token_budget: 2000\r\n# b\r"),
        (b"settings:\n  budget: 1", b"settings:\n  budget: 1\n  token_budget: 2000"),
    ],
)
def test_saving_keeps_line_endings_the_mark_the_mode_and_the_link(tmp_path, before, after):
    (real := tmp_path / "dotfile").write_bytes(before)
    real.chmod(0o640)
    (link := tmp_path / "config.yaml").symlink_to(real)
    file = StoredFile(link)
    file.save()
    assert real.read_bytes() == before
    file.text = editing.put(link, file.text, ("settings", "token_budget"), 2000)
    file.save()
    assert (real.read_bytes(), real.stat().st_mode & 0o777, link.is_symlink()) == (after, 0o640, True)
    real.write_text("# theirs\n")
    with pytest.raises(ChangedMeanwhile):
        file.save()
    assert real.read_text() == "# theirs\n"
    assert not list(tmp_path.glob(".saving*"))
