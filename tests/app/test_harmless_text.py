import json

from textual.events import Key, Paste

from aicode.app.keyboard import Keyboard
from tests.app.driving import using
from tests.support.project import FIXED

NASTY = "[/x][b]\x1b]0;title\x07\x1b[2J\u202e$good"


async def test_text_from_anywhere_stays_text_everywhere(quick):
    finding = {"severity": "BLOCK", "file": f"no{NASTY}", "line": 1, "text": NASTY}
    quick.script(
        implement={"write": {f"a{NASTY}": FIXED}, "sh": r"printf 'bad \377 byte\n'", "say": NASTY},
        review={"say": json.dumps({"findings": [finding]})},
    )
    steps = [{"agent": "writer", "task": "implement"}, {"agent": "reviewer", "task": "review"}]
    quick.configure(
        checks=[{"name": NASTY, "run": f"true '{NASTY}'"}], workflows={"[/x]": {"description": NASTY, "steps": steps}}
    )
    quick.run("-w", "[/x]", task=NASTY)
    async with using(quick) as user:

        async def look(*texts):
            await user.sees("[/x]", *texts)
            assert not {"\x1b", "\x07", "\u202e"} & set(user.screen)

        await user.select_run("failed")
        await look("open BLOCK", r"true '[/x][b]\x1b]0;title")
        for keys, text, back in [
            ("3g", "bad \ufffd byte", False),
            ("p", "Sent to writer", False),
            ("w", "plan-first", True),
            ("d", "Discard run", True),
            ("v", "✗ BLOCK (no[/x]", False),
            ("c", "Comment on no[/x]", True),
            ("a", "Apply it anyway?", False),
            ("\n", "Applied a[/x]", False),
        ]:
            await user.type(keys)
            await look(text)
            if back:
                await user.press("escape")


def test_a_paste_stays_whole_however_its_bytes_arrive():
    text = "a\x1b[31m\r\x1b[A日本\x1b[201" + "z" * 40
    data = f"x\x1b[200~{text}\x1b[201~".encode() + b"\xff\x1b[B"
    for size in (1, 2, 5, len(data)):
        keyboard = Keyboard()
        events = [event for at in range(0, len(data), size) for event in keyboard.feed(data[at : at + size])]
        assert [type(event) for event in events] == [Key, Paste, Key, Key]
        assert (events[1].text, events[2].character, events[3].key) == (text, "\ufffd", "down")
