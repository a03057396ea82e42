from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from aicode.engines.agents.interface import Text, ToolCall, ToolResult
from aicode.engines.runs.events import Prompt
from aicode.engines.runs.journal import open_journal
from aicode.widgets.wrapping import wrap
from tests.app.driving import using
from tests.app.records import record_run


@given(st.text("ab 日本é\u0301👍", max_size=80), st.integers(2, 20))
def test_wrapping_fits_the_width_and_loses_only_spaces(text, width):
    rows = wrap(text, width)
    assert all(cell_len(row.rstrip(" ")) <= width for row in rows)
    assert "".join(rows).replace(" ", "") == text.replace(" ", "")


def numbered(start, end):
    return Text("".join(f"line {number}.\n" for number in range(start, end)))


async def test_it_joins_fragments_and_follows_until_the_reader_scrolls(quick):
    async with open_journal() as journal, using(quick, (80, 24)) as user:
        run, step = await record_run(journal, quick, "k3f9")

        async def emit(*events):
            await journal.append(run.id, [(step.id, event) for event in events])

        await emit(Text("one \x1b["), Text("31mword"), ToolCall("1", "Bash", "ls"), ToolResult("1", False, "no\n" * 20))
        await user.sees("one word", "→ Bash ls", "✗ no", "… 14 more lines")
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
            transcript.CAPACITY = 100_000
            await journal.append(run.id, [(step.id, Text("x" * 10_000 + " the end"))])
            await user.sees("the end")
            assert len(transcript.lines) < 1000
            await user.press("tab", "4", "g")
            await user.sees("Earlier output is in `aicode show k3f9 --transcript`")
            await user.press("p")
            await user.sees("The prompt.")
