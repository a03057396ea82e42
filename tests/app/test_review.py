from tests.app.driving import using
from tests.support.project import BUGGY, FIX, FIXED, TESTS

ODD_CHANGES = r"""
git mv old.txt 'new [b] name.txt'; chmod +x run.sh; printf '\0\1\2' > blob.bin; : > empty; rm gone.txt
printf 'one\r\nTWO\r\n' > dos.txt; printf '\tif 日本語:\n\033[2Jbad \377 [/x]' > "$(printf 'odd\t\377"é.py')"
rm link; ln -s calc.py link; python -c "print('x' * 200 + 'END' + 'y' * 100000)" > long.js
"""


async def test_comments_go_back_as_one_follow_up_and_outlive_the_view_and_an_error(quick):
    quick.script(implement=FIX, follow_up={"write": {"calc.py": FIXED + "# heard\n"}})
    run = quick.run()["id"]
    async with using(quick) as user:
        await user.select_run()
        await user.press("v")
        await user.sees("return a + b")
        await user.type("jjjcwas [/x] fine\n")
        await user.sees("» You was [/x] fine")
        await user.type("jjcsay why\n")
        await user.sees("» You say why")
        await user.press("escape", "v")
        await user.sees("» You say why", "C Send 2")
        store = user.app.screen.run.state.store.path
        store.rename(store.with_name("aside"))
        await user.press("C", "enter")
        await user.is_told(f"The checkpoints of run {run} have been removed")
        store.with_name("aside").rename(store)
        await user.settle()
        await user.press("C", "enter")
        await user.sees("# heard")
        assert "» You" not in user.screen
        await user.sees_status("verified")
        await user.type("]]")
        await user.sees("Step 3: follow-up", "# heard")
        await user.no_longer_sees("return a - b")
    [prompt] = [call["prompt"] for call in quick.calls("follow-up")]
    assert "calc.py:2\n> return a + b\nsay why" in prompt
    assert "calc.py:2 (a removed line)\n> return a - b\nwas [/x] fine" in prompt


async def test_only_marked_files_are_applied(quick):
    quick.script(implement={"write": {"calc.py": FIXED, "notes.txt": "wanted\n"}})
    quick.run()
    async with using(quick, (80, 24)) as user:
        await user.select_run()
        await user.press("v")
        await user.sees("notes.txt")
        await user.press("1", "plus", "right_square_bracket")
        await user.no_longer_sees("Whole change")
        await user.press("j", "3", "space")
        await user.sees("■ A notes.txt", "Apply 1 file")
        await user.press("a")
        await user.is_told("Still in the run: calc.py")
        assert (quick.read("notes.txt"), quick.read("calc.py")) == ("wanted\n", BUGGY)
        await user.sees("applied +1")
        await user.press("a")
        await user.sees_status("verified, applied")
    assert quick.read("calc.py") == FIXED


async def test_an_edit_to_an_existing_test_is_pointed_out_and_one_key_accepts_it(calc):
    calc.script(implement={"write": {"test_calc.py": TESTS.replace("== 5", "== -1")}})
    calc.run("-w", "quick")
    async with using(calc) as user:
        await user.select_run("unverified")
        await user.press("v")
        await user.sees("! Existing tests", "A Accept")
        await user.press("A")
        await user.sees_status("verified")
        await user.sees("Accepted on the word")


async def test_every_kind_of_file_draws_in_both_layouts(quick):
    quick.commit(
        {"old.txt": "same\n", "run.sh": "ls\n", "gone.txt": "bye\n", "dos.txt": "one\r\ntwo\r\n", "link": "x\n"}
    )
    quick.script(implement={"sh": ODD_CHANGES})
    quick.run("-w", "quick")
    async with using(quick, (130, 60)) as user:
        await user.select_run()
        await user.press("v")
        for _ in ("unified", "side by side"):
            await user.sees(
                "A binary file",
                "An empty file",
                "D gone.txt",
                "+ TWO^M",
                "R new [b] name.txt",
                "Renamed from old.txt",
                "Was a plain file, and is now executable",
                "Was a plain file, and is now a symbolic link",
                r'odd\t\udcff"é.py',
                "+     if 日本語:",
                r"\x1b[2Jbad \udcff [/x]",
                "No newline at end of",
                "xxx…",
            )
            assert {strip.cell_length for strip in user.app.screen._compositor.render_strips()} == {130}
            await user.press("vertical_line")
        await user.type("|")
        await user.until(lambda: any("two^M" in row and "TWO^M" in row for row in user.screen.split("\n")))
        await user.type("l" * 12)
        await user.sees("xxxENDyyy")


async def test_a_secret_that_the_change_adds_is_shown_at_its_line(quick):
    token = "ghp_" + "wJ8r2LqZx5Vn0TbKc7HdY3mPf9GsA4eU6iNo"
    quick.script(implement={"write": {"calc.py": f'{FIXED}TOKEN = "{token}"\nLAST = 1\n'}})
    quick.run("-w", "quick", "-m", "0")
    async with using(quick) as user:
        await user.select_run("failed")
        await user.press("v")
        await user.sees("✗ BLOCK it adds a secret")
        rows = user.screen.split("\n")
        assert "TOKEN = " in rows[next(n for n, row in enumerate(rows) if "✗ BLOCK it adds a secret" in row) - 1]
