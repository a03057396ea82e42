import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from aicode.engines.agents.interface import Text, ToolCall, ToolResult
from aicode.engines.runs.events import Prompt, Started, Told
from aicode.engines.runs.journal import open_journal
from aicode.widgets.ink import width_of
from aicode.widgets.script import Script
from aicode.widgets.syntax import find_lexer, highlight
from aicode.widgets.wrapping import stretches, wrap
from tests.app.driving import using
from tests.app.records import record_run


@given(st.text("ab 日本é\u0301👍", max_size=80), st.integers(2, 20))
def test_wrapping_fits_the_width_and_loses_only_spaces(text, width):
    rows = wrap(text, width)
    assert all(cell_len(row.rstrip(" ")) <= width for row in rows)
    assert "".join(rows).replace(" ", "") == text.replace(" ", "")
    assert [text[start:end] for start, end in stretches(text, width)] == rows


def test_an_emoji_in_code_is_measured_whole():
    assert width_of(highlight(find_lexer("```py"), "x = 👨\u200d👩\u200d👧")) == 6


def rendered(*fragments):
    script = Script()
    for fragment in fragments:
        script.write([fragment])
    return [line.mark[0] + line.text for line in script.lines]


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ("## A **bold** `a*b*c` *word*", "A bold a*b*c word"),
        ("- one\n  * two\n3. three\n- [x] done\n> said", "• one\n  • two\n3. three\n[x] done\n│ said"),
        ("[the docs](https://example.com)", "the docs (https://example.com)"),
        ("````md\n```\n# **kept**\n````\n**gone**", "╭ md\n│ ```\n│ # **kept**\n╰\ngone"),
        ("|a|日本|\n|-|:-:|\n|`long`|b|\n", "a    │ 日本\n─────┼─────\nlong │ b   "),
    ],
)
def test_markdown_is_rendered(source, shown):
    assert rendered(source) == shown.split("\n")


@pytest.mark.parametrize(
    "text",
    ["__init__ and a_b_c", "2 * 3 * 4", "f(*args, **kwargs)", "src/**/*.py or **/x/**", "<b>a</b> x[i](y)", "|a"],
)
def test_what_only_looks_like_markdown_is_kept(text):
    assert rendered(text) == [text]


@given(st.lists(st.sampled_from(["\n", "```", "|a|", "|-|", "**", "`", "- ", "x", "\x1b[1m", "# "]), max_size=30))
def test_it_reads_the_same_however_it_was_cut_up(fragments):
    assert rendered(*fragments) == rendered("".join(fragments))


def numbered(start, end):
    return Text("".join(f"line {number}.\n" for number in range(start, end)))


async def test_it_joins_fragments_and_follows_until_the_reader_scrolls(quick):
    async with open_journal() as journal, using(quick, (80, 24)) as user:
        run, step = await record_run(journal, quick, "k3f9")

        async def emit(*events):
            await journal.append(run.id, [(step.id, event) for event in events])

        await emit(Text("one \x1b["), Text("31mword"), ToolCall("1", "Bash", "ls"), ToolResult("1", False, "no\n" * 20))
        await user.sees("one word", "▸ Bash ls  ✗ no")
        await emit(numbered(0, 100))
        await user.sees("line 99.")
        await user.press("tab", "4", "pageup")
        await user.no_longer_sees("line 99.")
        transcript = user.app.screen.details.transcript
        top = transcript.top_line
        await emit(numbered(100, 200))
        await user.until(lambda: transcript.lines[-1].text == "line 199.")
        await user.pilot.resize_terminal(70, 24)
        assert transcript.top_line == top
        await user.press("G")
        await emit(numbered(200, 300))
        await user.sees("line 299.")


async def test_a_flood_opens_at_its_end_keeps_its_prompt_and_is_bounded(quick):
    async with open_journal() as journal:
        run, step = await record_run(journal, quick, "k3f9")
        flood = [(step.id, numbered(start, start + 5000)) for start in range(0, 200_000, 5000)]
        await journal.append(run.id, [(step.id, Prompt("The prompt.")), *flood])
        async with using(quick) as user:
            await user.sees("line 199999.")
            transcript = user.app.screen.details.transcript
            assert len(transcript.lines) < 50_000
            await user.press("tab", "4")
            await user.type("/line 7.\n")
            await user.sees("▌line 7.", "1 of 1")
            assert transcript.lines[0].text == "line 0."
            await user.press("escape", "G")
            transcript.CAPACITY = 100_000
            await journal.append(run.id, [(step.id, Text("x" * 10_000 + " the end"))])
            await user.sees("the end")
            assert len(transcript.lines) < 1000
            await user.press("g")
            await user.sees("Earlier output is in `aicode show k3f9 --transcript`")
            await user.press("p")
            await user.sees("The prompt.")


async def test_calls_unfold_and_a_search_looks_inside_them_and_each_part_is_copied(quick):
    message = "Use **this**:\n```python\nx = 1\n\t\ny = 2\n```\n"
    events = [Started("implement", "writer", "agent", lane="b"), Told("lead", "qa", "Try a *needle*.")]
    events += [
        ToolCall("1", "Read", "a.py"),
        ToolCall("2", "Bash", "ls"),
        ToolResult("2", True, "hay\nneedle\x1b[201~"),
    ]
    events += [ToolResult("1", True, "first\nsecond\nthird"), Text(message)]
    async with open_journal() as journal:
        run, step = await record_run(journal, quick, "k3f9")
        await journal.append(run.id, [(step.id, event) for event in events])
    async with using(quick, (80, 30)) as user:

        async def copied(keys):
            await user.type(f"{keys}y")
            await user.settle()
            return user.app.clipboard

        await user.sees("[b] implement · writer", "lead → qa", "▸ Read a.py  3 lines", "▸ Bash ls  2 lines", "│ y = 2")
        assert "hay" not in user.screen
        await user.press("tab", "4")
        assert await copied("") == message.strip()
        assert await copied("k") == "x = 1\n\t\ny = 2"
        await user.type("g/NEEDLE")
        await user.sees("no match")
        await user.press("escape")
        await user.type("/needle\n")
        await user.sees("▌Try a needle.", "1 of 2")
        assert await copied("f") == "ls\nhay\nneedle"
        await user.sees("▾ Bash ls", "▌│ needle", "2 of 2")
        await user.press("escape", "space")
        await user.no_longer_sees("│ hay")
        transcript = user.app.screen.details.transcript
        await user.pilot.click(transcript, (5, transcript.cursor - 1))
        await user.sees("▾ Read a.py", "│ third")


async def test_a_check_prints_no_markdown_and_the_wheel_lets_go_of_the_end(quick):
    async with open_journal() as journal, using(quick, (80, 24)) as user:
        run, step = await record_run(journal, quick, "k3f9")
        events = [Started("tests", "", "check"), numbered(0, 100), Text("# **as is**\n")]
        await journal.append(run.id, [(step.id, event) for event in events])
        await user.sees("# **as is**")
        transcript = user.app.screen.details.transcript
        await user.until(lambda: transcript.show_vertical_scrollbar)  # the wheel works from the next frame
        await user.type("\x1b[<64;50;16M" * 2)
        await user.sees("↓ 5 more lines")
        await journal.append(run.id, [(step.id, numbered(100, 110))])
        await user.sees("↓ 15 more lines")
        await user.pilot.click(transcript, (5, transcript.size.height - 1))
        await user.sees("line 109.")


async def test_a_diff_is_searched_and_copied_from(quick):
    quick.script(implement={"write": {"new.py": "one = 1\n" + "x" * 200 + " far_away\n"}})
    quick.run("-w", "quick")
    async with using(quick) as user:
        await user.select_run()
        await user.press("v")
        await user.sees("one = 1")
        await user.type("/far_\ny")
        await user.sees("x far_away", "1 of 1")
        await user.is_told("Copied 2 lines.")
        assert user.app.clipboard.startswith("one = 1\nxxx")
