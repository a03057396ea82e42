import json

from textual.drivers.linux_driver import LinuxDriver
from textual.events import Key, MouseScrollUp, Paste

from aicode.app.keyboard import Keyboard
from tests.app.driving import using
from tests.support.project import FIXED, wait_until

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


def test_textuals_private_parser_still_does_what_the_keyboard_needs_of_it():
    assert "run_input_thread" in vars(LinuxDriver)
    keyboard = Keyboard()
    wheel, arrow = keyboard.feed(b"\x1b[<64;3;5M\x1b[1;2A\x1b")
    assert (type(wheel), wheel.screen_offset, arrow.key) == (MouseScrollUp, (2, 4), "shift+up")
    assert [event.key for event in wait_until(lambda: list(keyboard.pause()))] == ["escape"]
