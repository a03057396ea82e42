import json
from itertools import accumulate

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aicode.engines.agents.interface import Command, Notice, Text, ToolCall
from aicode.engines.reports.excerpts import excerpt, latest_event
from aicode.engines.reports.speech import read_speech
from aicode.engines.runs.events import Told
from aicode.engines.runs.journal import open_journal
from aicode.engines.runs.state import Step
from aicode.screens.scenes.pane import _shown
from aicode.widgets.rails import Rails

MESSAGE = 'Use {"a": 1} and a "quote",\nthen 東京 🗼 \\ too.'
CLOSING = {"action": "message", "to_role": "qa", "message": MESSAGE, "board": [{"id": "x", "title": "T"}]}


@pytest.mark.parametrize("fence", ["{}", "```json\n{}\n```", "```\n{}\n```\n"])
@pytest.mark.parametrize("indent", [None, 2])
def test_no_part_of_a_turn_shows_its_json(fence, indent):
    whole = "I looked.\n" + fence.format(json.dumps(CLOSING, indent=indent))
    for text in accumulate(whole):
        speech = read_speech(text, complete=False)
        assert "I looked.".startswith(speech.prose), text
        assert MESSAGE.startswith(speech.message) and speech.receiver in ("", "qa")
    assert read_speech(whole, complete=True) == ("I looked.", "qa", MESSAGE, False)


@pytest.mark.parametrize(
    "prose", ['Set it to {"port": 80} or {', "```json\n[1]\n```", 'It gives {"message": "hi"} back.']
)
def test_code_in_a_turn_is_not_taken_for_its_closing(prose):
    assert read_speech(prose, complete=True) == (prose, "", "", False)
    assert read_speech(f"{prose}\n{json.dumps(CLOSING)}", complete=True).prose == prose


def drawn(rails, selected, room):
    rows = [rails.draw(row, ("●", ""), selected, room) for row in range(2 * len(rails.order))]
    return ["".join(text for text, _ in spans) for spans in rows]


def read_off(rows):
    """The links as a reader finds them: down from a node, or left to a rail, along it, and right at each arrow."""
    links = set()
    for node, out in enumerate(rows[1::2]):
        links |= {(node, node + 1)} if out[-1] in "│┤" else set()
        if out[-1] in "╯┤":
            column = max(at for at, glyph in enumerate(out) if glyph in "╭├")
            for row in range(2 * node + 2, len(rows)):
                links |= {(node, row // 2)} if rows[row][column] in "├┼╰┴" and rows[row].endswith("▶●") else set()
                if rows[row][column] in "╰┴":
                    break
    return links


@settings(max_examples=60)
@given(st.lists(st.sets(st.integers(0, 11), max_size=3), min_size=1, max_size=12), st.randoms())
def test_the_rails_show_exactly_what_waits_for_what(wishes, random):
    pairs = [(f"t{n}", [f"t{need}" for need in needs if need < n]) for n, needs in enumerate(wishes)]
    needs = dict(random.sample(pairs, len(pairs)))
    rails = Rails(needs)
    links = read_off(drawn(rails, 0, 100))

    def above(name, needs_of):
        return {each for need in needs_of(name) for each in (need, *above(need, needs_of))}

    def seen(name):
        return [rails.order[source] for source, target in links if rails.order[target] == name]

    assert {name: above(name, seen) for name in needs} == {name: above(name, needs.get) for name in needs}
    selected = random.randrange(len(needs))
    own = {link for link in links if selected in link or link[1] == link[0] + 1}
    assert read_off(drawn(rails, selected, 2)) == (own if rails.width > 2 else links)


def test_a_wide_fan_takes_two_rails_and_a_chain_none():
    fan = {"root": []} | {f"t{n}": ["root"] for n in range(198)}
    assert Rails(fan | {"end": list(fan)}).width == 4
    assert Rails({f"t{n}": [f"t{n - 1}"] for n in range(200)}).width == 0
    assert sorted(Rails({"a": ["b"], "b": ["a", "gone"], "c": ["c"]}).order) == ["a", "b", "c"]


async def test_a_flood_of_output_costs_no_message_and_no_tool_call():
    kept = [(1, ToolCall("1", "Read", "a.py")), (1, Told("qa", "user", "Done."))]
    async with open_journal() as journal:
        await journal.append("r", [(1, Text("early")), *kept, (3, Text("another's")), *[(2, Text("x" * 60_000))] * 20])
        events = [entry.event for entry in await excerpt(journal, "r", [1, 2], 0, await latest_event(journal, "r"))]
    assert [type(event) for event in events] == [Notice, ToolCall, Told, Notice, *[Text] * 9]


@pytest.mark.parametrize(("kind", "lines"), [("agent", 0), ("check", 1)])
def test_a_lane_shows_the_command_of_a_check_but_not_that_of_an_agent(kind, lines):
    assert len(_shown(Command("run it"), Step(key="1", name="step", kind=kind))) == lines
