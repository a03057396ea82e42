"""The loop is the same whichever protocol carries it, and whether or not the model can call tools."""

import asyncio
import json

import pytest

from aicode.engines.agents.http.loop import MOST_ROUNDS
from aicode.engines.agents.interface import Notice, Reply, ToolResult, Usage
from aicode.engines.agents.replies import last_fit
from aicode.engines.runs.agents import REVIEW_SCHEMA
from tests.http.models import FIX, KEY, VERDICT, say, use
from tests.rig.plain_server import schema_of
from tests.support.project import BUGGY, FIXED, contents


async def test_it_reads_edits_and_checks(any_model, server, root):
    async def run_checks():
        return f"tests: {'passed' if (root / 'calc.py').read_text() == FIXED else 'failed'}"

    miss = use("edit", path="calc.py", old="a  -  b", new="a + b")
    server.script(use("read", path="calc.py"), miss, FIX, use("check"), say("Mended\u2028it, é."))
    done = await any_model.ask(run_checks=run_checks)
    assert (done.outcome, done.said) == (Reply("Mended\u2028it, é."), "Mended\u2028it, é.")
    heard = [json.dumps(chat["messages"][-1]) for chat in server.chats[1:]]
    for words, message in zip(["return a - b", "is not in calc.py", "Edited", "tests: passed"], heard, strict=True):
        assert words in message
    assert done.of(Usage) == [Usage(100, 20, 0.0 if any_model.agent.local else None)] * 5


async def test_a_step_that_may_not_edit_cannot(any_model, server, root):
    before = contents(root)
    server.script(FIX, use("write", path="new", content=""), use("delete", path="calc.py"), use("check"), say())
    done = await any_model.ask(edits=False, run_checks=pytest.fail)
    assert [result.ok for result in done.of(ToolResult)[-4:]] == [False] * 4
    assert contents(root) == before
    assert "Create a file" not in json.dumps(server.chats[0])


async def test_a_reply_that_does_not_fit_its_schema_is_held_to_it(any_model, server):
    server.script(use("read", path="calc.py"), say({"findings": [{"severity": "meh"}]}), say(VERDICT))
    done = await any_model.ask(edits=False, schema=REVIEW_SCHEMA)
    assert last_fit(done.outcome.text, dict) == VERDICT
    last = server.chats[-1]
    assert schema_of(last) == REVIEW_SCHEMA
    assert "tools" not in last or last["tool_choice"] == {"type": "none"}


async def test_a_reply_that_fits_is_not_asked_for_twice(any_model, server):
    server.script(say(VERDICT))
    assert json.loads((await any_model.ask(edits=False, schema=REVIEW_SCHEMA)).outcome.text) == VERDICT
    assert len(server.chats) == 1


async def test_a_conversation_goes_on_and_keeps_no_key(any_model, server, root, monkeypatch):
    monkeypatch.setenv("OTHER_TOKEN", KEY)
    (root / "settings").write_text(KEY)
    server.script(use("read", path="settings"), say("First answer."), say())
    first = await any_model.ask(prompt="First task.")
    await any_model.ask(prompt="Second task.", conversation=first.conversation)
    sent = json.dumps(server.chats[-1])
    assert sent.index("First task.") < sent.index("First answer.") < sent.index("Second task.")
    assert KEY not in repr([contents(any_model.memory), first.events])
    assert (await any_model.ask(conversation="unknown")).outcome.kind == "lost_conversation"


async def test_an_interrupted_call_still_has_a_result(model, server):
    checking = asyncio.Event()

    async def run_checks():
        checking.set()
        await asyncio.Event().wait()

    server.script(use("check"), say())
    asker = model("anthropic")
    asking = asyncio.create_task(asker.ask(run_checks=run_checks))
    await checking.wait()
    asking.cancel()
    await asyncio.wait([asking])
    [kept] = asker.memory.iterdir()
    await asker.ask(conversation=kept.stem)
    assert "Interrupted" in server.chats[-1]["messages"][2]["content"][0]["content"]


async def test_a_model_without_tools_is_given_the_files_that_the_task_names(model, server, root):
    (root / "other.py").write_text("unrelated = 1")
    server.script(FIX | say("Fixed."))
    assert (await model("ollama-no-tools").ask(prompt="Fix calc.py.")).outcome == Reply("Fixed.")
    [chat] = server.chats
    assert [message["role"] for message in chat["messages"]] == ["system", "user"]
    prompt = chat["messages"][1]["content"]
    assert (BUGGY in prompt, "other.py" in prompt, "unrelated" in prompt) == (True, True, False)
    assert (root / "calc.py").read_text() == FIXED


async def test_done_does_not_count_with_a_failed_edit_or_broken_json(model, server, root):
    miss = use("edit", path="calc.py", old="nowhere", new="")
    server.script(miss | say("Fixed!"), say('{"actions": [{"tool": ') | {"verbatim": True}, FIX, say())
    assert (await model("ollama-no-tools").ask()).outcome == Reply("Done.")
    assert (root / "calc.py").read_text() == FIXED


async def test_a_call_written_as_text_is_carried_out(model, server, root):
    server.script(say(f"```json\n{json.dumps({'name': 'edit', 'arguments': FIX['args']})}\n```"), say())
    await model().ask()
    assert (root / "calc.py").read_text() == FIXED


async def test_with_nothing_to_read_it_is_a_plain_question(model, server, root):
    (root / "calc.py").unlink()
    assert (await model("ollama-no-tools").ask(edits=False)).outcome == Reply("Done.")
    assert not server.chats[0].keys() & {"tools", "format"}


async def test_rounds_are_bounded(model, server):
    server.script(*(use("read", path="calc.py", line=line) for line in range(MOST_ROUNDS + 5)))
    assert "has not finished" in (await model().ask()).outcome.message
    assert len(server.chats) == MOST_ROUNDS


async def test_a_model_that_repeats_itself_is_stopped_or_made_to_answer(model, server):
    server.script(*[use("read", path="calc.py")] * 6, say({"answer": "It subtracts."}))
    assert "repeating itself" in (await model().ask()).outcome.message
    assert (await model().ask(edits=False)).outcome == Reply("It subtracts.")


@pytest.mark.parametrize("kind", ["ollama", "ollama-no-tools"])
async def test_old_output_makes_room_and_the_task_never_does(kind, model, server, root):
    for number in range(8):
        (root / f"{number}.txt").write_text(f"line of file {number}\n" * 1000)
    server.script(*(use("read", path=f"{number}.txt") for number in range(8)), say())
    done = await model(kind, context_size=4096).ask(prompt="THE TASK " * 200)
    assert done.outcome == Reply("Done.")
    assert "dropped" in done.of(Notice)[0].text
    for chat in server.chats:
        assert "THE TASK " * 200 in chat["messages"][1]["content"]
        assert len(json.dumps([chat["messages"], chat.get("tools")])) < 4096 * 3
    last = json.dumps(server.chats[-1])
    assert ("line of file 7" in last, "line of file 0" in last, "Dropped to make room" in last) == (True, False, True)


async def test_when_the_server_counts_more_tokens_more_is_dropped(model, server):
    overflow = {"status": 400, "message": "the input length exceeds the context length"}
    server.script(use("read", path="calc.py"), use("list"), overflow, say())
    assert (await model().ask()).outcome == Reply("Done.")
    assert "return a - b" not in json.dumps(server.chats[-1])
    server.script(overflow)
    assert "`context_size`" in (await model().ask()).outcome.message


async def test_a_prompt_that_cannot_fit_is_not_sent(any_model, server):
    failure = (await any_model.ask(prompt="word " * 200_000)).outcome
    assert "too large" in failure.message
    assert "`context_size`" in failure.message
    assert server.chats == []


async def test_a_conversation_that_no_longer_fits_is_given_up(model):
    asker = model(context_size=4096)
    first = await asker.ask(prompt="word " * 1200)
    assert (await asker.ask(prompt="word " * 1200, conversation=first.conversation)).outcome.kind == "lost_conversation"
