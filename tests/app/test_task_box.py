import pytest

from aicode.engines.runs.journal import open_journal
from aicode.engines.workspace.checkout import Checkout
from aicode.errors import UsageError
from aicode.screens.desk import Desk
from aicode.screens.workflow.choices import command_in
from aicode.screens.workflow.mentions import Mentions
from tests.app.driving import using
from tests.app.records import record_runs
from tests.app.shop import SHOP
from tests.support.terminal import Terminal

UP, DOWN, CLEAR = "\x1b[A", "\x1b[B", "\x15"


async def holds(user, text):
    box = user.app.screen_stack[0].composer.box
    await user.until(lambda: box.value == text, f"the box never held {text!r}")


async def plan_of(user):
    await user.until(lambda: getattr(user.app.screen, "run", None) and user.app.screen.run.plan)
    return user.app.screen.run.plan


async def test_a_longer_word_narrows_the_symbols_and_new_ones_are_found_after_a_scan(quick):
    async def symbols(word):
        return [option.label for option in await mentions.matching(word) if option.key == "function"]

    desk = Desk(Checkout.around(quick.root), [])
    mentions = Mentions(desk)
    quick.write({"a.py": "def zebra(): ...\ndef zebu(): ...\n"})
    await mentions.renew(lambda: None)
    assert (await symbols("zeb"), await symbols("zebr")) == (["zebu", "zebra"], ["zebra"])
    quick.write({"b.py": "def zebrine(): ...\n"})
    await mentions.renew(lambda: None)
    assert await symbols("zebr") == ["zebra", "zebrine"]
    await desk.close()


async def test_an_at_sign_completes_files_symbols_and_specialists(quick):
    quick.write(SHOP | {"docs/read me [x].md": "", ".gitignore": "pricey.log", "pricey.log": ""})
    async with using(quick, (80, 24)) as user:
        await user.type("In @price\t")  # typed ahead of the list
        await holds(user, "In prices.py ")
        await user.type("@checko")
        await user.sees("Cart.checkout", "cart.py:9", "method")
        await user.type("\n@dcsrd\t@datab\t")
        await holds(user, "In prices.py `Cart.checkout` (cart.py:9) `docs/read me [x].md` @database ")
        await user.type(f"{CLEAR}@cart.py")
        await user.sees("test_cart.py")
        await user.type(f"{DOWN}\n@price")
        await user.sees("Tab Complete", "prices.py")
        assert "pricey" not in user.screen
        await user.press("escape")
        await user.sees("Enter Start")
        await user.type(" me@cart\t")  # an address is no mention, so Tab leaves the box
        await user.sees("n New task")
        await holds(user, "test_cart.py @price me@cart")


async def test_commands_and_pickers_set_what_the_next_run_gets(quick):
    async with using(quick) as user:
        await user.type("/agents nobody\n")
        await user.is_told("Unknown agent 'nobody'")
        await user.settle()
        await holds(user, "/agents nobody")
        for command, shown in (
            ("budget $2.5", "up to $2.5"),
            ("check true", "checks true"),
            ("workflow quick", ": quick"),
        ):
            await user.type(f"{CLEAR}/{command}\n")
            await user.sees(shown)
        await user.press("ctrl+l")
        await user.type("rev\n")
        await user.sees("implement reviewer  ·")
        await user.type("/hel")
        await user.sees("List the keys")
        await user.type("\n")
        await user.sees("Write a new task")
        await user.press("escape")
        await user.start("/health is down")
        plan = await plan_of(user)
    assert (plan.task, plan.workflow, plan.outline) == ("/health is down", "quick", "implement (reviewer)")
    assert (plan.budget.usd, [check.run for check in plan.checks]) == (2.5, ["true"])


@pytest.mark.parametrize("text", ["/usr/bin/x fails", "/help page is blank", " /quit", "/race fix it", "a /quit"])
def test_a_task_may_begin_with_a_slash(text):
    assert command_in(text, ["help", "quit"]) is None


@pytest.mark.parametrize(("text", "meant"), [("/swram fix it", "swarm"), ("/qiut", "quit")])
def test_a_mistyped_command_is_never_sent_as_a_task(text, meant):
    with pytest.raises(UsageError, match=f"Did you mean '{meant}'"):
        command_in(text, ["help", "quit"])


async def test_one_key_races_the_task_among_the_picked_agents_and_opens_the_race(quick):
    quick.script(implement={"gate": "work"})
    async with using(quick) as user:
        await user.press("ctrl+t")
        await user.is_told("There is no task to race")
        await user.press("ctrl+n")
        await user.type("race\n")
        await user.sees("strategy: race", "implement writer | implement reviewer")
        await user.press("ctrl+l")
        await user.type("jj k \n")
        await user.sees("implement reviewer | implement writer")
        await user.type("/run\n")
        await user.sees("workflow: default · reviewer, writer for a race", "implement writer → review reviewer")
        await user.type("fix add\x14")
        await user.until(lambda: type(user.app.screen).__name__ == "RaceScreen")
        assert (await plan_of(user)).outline.startswith("implement (reviewer) | implement (writer)")
        await user.press("n")
        await user.sees("1 Task", "race fix add", "[a] implement reviewer", "● b")
        await user.press("escape", "]", "]")
        await user.sees("Candidates", "b (writer): working")
        await user.press("V")
        await user.no_longer_sees("1 Task")


async def test_a_swarm_that_is_started_here_waits_for_approval(quick):
    quick.script(plan={"say": '{"tasks": [{"id": "one", "task": "Do it"}]}'})
    async with using(quick) as user:
        await user.type("/swarm fix")
        await user.sees("strategy: swarm", "plan writer")
        await user.start(" add")
        await user.sees("Start 1 task?")
        assert (await plan_of(user)).task == "fix add"
    assert quick.steps_called() == ["plan"]


async def test_earlier_tasks_come_back_but_never_over_words_that_were_not_sent(quick):
    long = "line\r\n" * 1000
    async with open_journal() as journal:
        await record_runs(journal, quick, ["a", "b", "c", "d"], ["oldest", "two\nlines", long, "oldest"])
    async with using(quick) as user:
        for keys, text in (UP, "oldest"), (UP, long), (UP * 2, "two\nlines"), (DOWN * 3, ""), (f"mine{UP}", "mine"):
            await user.type(keys)
            await holds(user, text)
        await user.press("f9")
        await user.sees("Earlier tasks")
        await user.type("two\n")
        await holds(user, "mine\ntwo\nlines")
        await user.press("escape", "j", "t")
        await holds(user, f"mine\ntwo\nlines\n{long}")


def test_the_editor_gets_the_whole_task_and_gives_it_back(quick, tmp_path, monkeypatch):
    (editor := tmp_path / "editor").write_text('sed -i s/typo/日本/ "$2"; echo "$2" > ../edited; echo more >> "$2"\n')
    monkeypatch.setenv("EDITOR", f"sh {editor}")
    with Terminal(tmp_path) as terminal:
        terminal.open(quick.root).wait_for("What should be done?")
        terminal.type("typo ")
        terminal.paste(b"\x1b[31m")
        terminal.wait_for("typo [paste 1")
        terminal.press("C-x")
        terminal.wait_for("[paste 2: 2 lines]")
        terminal.press("Enter")
        terminal.wait_for("1 going")
    assert quick.show()["task"] == "日本 \x1b[31m\nmore"
    assert not (tmp_path / (tmp_path / "edited").read_text().strip()).exists()
