"""Whole runs, with scripted agents."""

import asyncio
import json

import pytest

from aicode.config.paths import data_folder
from aicode.context.memory.memory import open_memory
from aicode.engines.control import branching, taking
from aicode.engines.reports.comments import Place, as_message
from aicode.engines.runs.journal import open_journal
from aicode.engines.runs.remarks import Remark, remarks_in
from aicode.engines.workspace.checkout import Checkout
from tests.http.models import FIX, say, use
from tests.memory.test_secrets import made_up
from tests.rig.plain_server import PlainServer, serving
from tests.support.project import BREAKS_DOUBLE, FIXED

TASK, LATER = "Add shipping costs to the invoice total", "Invoices should include what shipping costs abroad"
BLOCK = {
    "say": json.dumps({"findings": [{"severity": "BLOCK", "file": "calc.py", "text": "Weights may be negative."}]})
}
APPROVE = {"say": '{"findings": []}'}


def advice(project, task):
    async def ask():
        async with open_memory(Checkout.around(project.root).project, project.root) as memory:
            return [hit.node.text for hit in await memory.advice(task)]

    return asyncio.run(ask())


def act(action, project, run, *args, **options):
    async def do():
        async with open_journal() as journal:
            place = [] if action is taking.discard else [Checkout.around(project.root)]
            await action(journal, *place, run["id"], *args, **options)

    asyncio.run(do())


def only(cli, kind):
    [node] = cli("search", "-t", kind)
    return cli("show", node["id"])


def test_a_broken_check_that_was_fixed_is_advice_for_a_related_task(quick, cli):
    key, token = made_up(32), f"ghp_{made_up(36)}"
    quick.script(
        implement={"write": {"broken": f"ValueError: no rate for {key}", "rates.py": f"RATE = None  # {token}\n"}},
        repair={"write": {"rates.py": "RATE = 1\n"}, "sh": "rm broken", "say": f"Gave it a rate. {token}"},
    )
    run = quick.run(task=TASK, code=0)
    lesson = (
        f"A check broke: tests: ValueError: no rate for [masked]\nThe task was: {TASK}\n"
        "The fix: Gave it a rate. [masked] (in broken, rates.py)"
    )
    assert advice(quick, LATER) == [lesson]
    assert advice(quick, "Rename the logo file") == []
    links = {link["type"]: link["node"] for link in only(cli, "mistake")["links"]}
    assert "+RATE = 1" in links["fixed_by"]["text"]
    assert links["learned_from"]["details"] == {"outcome": "verified", "agents": "writer, reviewer"}
    stored = b"".join(path.read_bytes() for path in data_folder().glob("memory.db*")).lower()
    assert [secret for secret in (key, token[4:]) if secret.lower().encode() in stored] == []

    count = cli("stats")["nodes"]
    act(taking.apply, quick, run)
    assert (only(cli, "task")["details"]["result"], cli("stats")["nodes"]) == ("applied", count)
    cli("edit", only(cli, "mistake")["id"], "Shipping costs need a rate")
    act(taking.undo, quick, run)
    assert (only(cli, "task")["details"]["result"], only(cli, "task")["stale"]) == ("undone", True)
    assert only(cli, "mistake")["text"] == "Shipping costs need a rate"
    assert cli("forget", only(cli, "mistake")["id"]) == {"forgotten": 2}
    act(taking.discard, quick, run)
    assert only(cli, "task")["details"]["result"] == "discarded"
    assert cli("stats")["by_type"] == {"task": 1, "file": 1}


def test_a_test_that_is_mended_by_editing_it_confirms_nothing(calc, cli):
    calc.commit({"test_aged.py": "def test_old():\n    raise KeyError\n"})
    calc.script(
        implement={"write": {"calc.py": BREAKS_DOUBLE}}, repair={"sh": "sed -i.old s/8/12/ test_calc.py; rm *.old"}
    )
    calc.run(task=TASK, code=3)
    mistake = only(cli, "mistake")
    assert mistake["text"].startswith("A check broke: test_calc.py::test_double: assert 12 == 8\n")
    assert advice(calc, LATER) == []


def test_a_fixed_block_and_the_user_s_comments_are_learned(quick, cli):
    quick.script(
        implement={"write": {"calc.py": BREAKS_DOUBLE}},
        review=[BLOCK, APPROVE],
        refine={"write": {"calc.py": FIXED}},
        follow_up={"write": {"calc.py": f"{FIXED}\n"}},
    )
    run = quick.run(task=TASK, code=0)
    quick.aicode("say", "last", as_message({Place("calc.py", 2, code="return a + b"): "Money is always Decimal."}))
    assert only(cli, "mistake")["text"].startswith("A review blocked it: Weights may be negative.")
    assert only(cli, "preference")["files"] == ["calc.py"]
    assert len(advice(quick, LATER)) == 2
    act(taking.discard, quick, run)
    assert advice(quick, LATER) == [f"Money is always Decimal.\nIn calc.py, at: return a + b\nThe task was: {TASK}"]


def test_what_was_never_fixed_is_no_lesson(quick, cli):
    quick.script(implement={"write": {"broken": "one"}}, repair={"write": {"broken": "two"}})
    run = quick.run(task=TASK, code=1)
    quick.git("config", "user.name", "Tester")
    quick.git("config", "user.email", "tester@example.invalid")
    act(branching.branch, quick, run, None, None, force=True)
    assert {"outcome": "failed", "result": "branched"}.items() <= only(cli, "task")["details"].items()
    assert cli.texts("-t", "mistake") == advice(quick, TASK) == []


def test_a_damaged_memory_fails_no_run_and_no_apply(quick):
    (data_folder() / "memory.db").write_text("not a database" * 100)
    assert "could not learn" in quick.aicode("run", TASK, "--yes").stderr + quick.aicode("attach", "last").stdout
    act(taking.apply, quick, {"id": quick.show()["id"]})
    assert quick.read("calc.py") == FIXED


@pytest.mark.parametrize("path", ["a.py", "odd: name\x1b.py"])
def test_comments_are_read_back_as_they_were_written(path):
    comments = {Place(path): "Whole\n\nfile.", Place(path, 3, True, "  x = 1"): "Keep it.\nPlease."}
    assert remarks_in(as_message(comments), [path]) == [
        Remark("Whole\n\nfile.", path),
        Remark("Keep it.\nPlease.", path, "x = 1"),
    ]


def test_a_team_s_fix_is_told_in_its_words(quick, cli):
    def to(role, message):
        return {"say": json.dumps({"action": "message", "to_role": role, "message": message})}

    finish = {"say": json.dumps({"action": "finalize", "final_response": "Done."})}
    quick.script(
        project_manager=[to("software_developer", "Go."), finish, to("software_developer", "Mend it."), finish],
        software_developer=[
            to("project_manager", "Written.") | {"write": {"broken": "no rate"}},
            to("project_manager", "Gave it a rate.") | {"write": {"calc.py": FIXED}, "sh": "rm broken"},
        ],
    )
    quick.json("team", TASK, "--yes", "--agent", "writer", code=0)
    assert only(cli, "mistake")["text"].endswith("The fix: Gave it a rate. (in broken, calc.py)")


def test_one_candidate_of_a_race_does_not_fix_another_s_mistake(quick, cli):
    mend = {"write": {"calc.py": FIXED}, "sh": "rm broken"}
    lanes = {"a:implement": {"write": {"broken": "never mended"}}, "a:repair": {"write": {"more": ""}}}
    quick.script(**lanes, **{"b:implement": {"write": {"broken": "soon mended"}}, "b:repair": mend})
    quick.json("race", TASK, "--yes", "--agents", "writer,writer", "--reviewer", "reviewer", code=0)
    [lesson] = advice(quick, LATER)
    assert lesson.startswith("A check broke: tests: soon mended\n")


def test_the_setting_turns_learning_off(quick):
    quick.configure(checks=quick.checks, settings={"enable_context_memory": False})
    act(taking.apply, quick, quick.run("-w", "quick", code=0))
    assert not (data_folder() / "memory.db").exists()


def test_checks_that_a_model_runs_midway_count_for_the_tree_that_it_leaves(quick, cli):
    with serving(PlainServer()) as server:
        server.script(
            *(use("write", path="broken", content="no rate"), use("check"), say()),
            *(use("delete", path="broken"), FIX, use("check"), say("Gave it a rate.")),
        )
        quick.configure(agents={"m": {"type": "ollama", "model": "coder", "endpoint": server.url}}, checks=quick.checks)
        quick.run("-w", "quick", "--agent", "m", task=TASK, code=0)
    assert only(cli, "mistake")["confirmed"] == "checks"


def test_a_mistake_reaches_the_prompt_of_a_related_task_only(quick, cli):
    mend = {"write": {"calc.py": FIXED}, "sh": "rm broken", "say": "Gave it a rate."}
    quick.script(implement={"write": {"broken": "no rate"}}, repair=mend)
    quick.run("-w", "quick", task=TASK, code=0)
    quick.script(implement={"write": {"calc.py": FIXED}})
    for task in (LATER, "Rename the logo file"):
        quick.run("-w", "quick", task=task, code=0)
    assert ["Gave it a rate." in call["prompt"] for call in quick.calls("implement")] == [False, True, False]
    assert "Gave it a rate." in quick.aicode("run", "--dry-run", LATER).stdout
    assert only(cli, "mistake")["uses"] == 1


def test_a_forgotten_task_leaves_no_quote_in_its_lessons_even_in_later_ones(quick, cli):
    mend = {"write": {"calc.py": FIXED}, "sh": "rm broken", "say": "Gave it a rate."}
    quick.script(implement={"write": {"broken": "no rate"}}, repair=mend, follow_up={"write": {"more.py": ""}})
    quick.run("-w", "quick", task="Ship to Zanzibar", code=0)
    cli("edit", only(cli, "mistake")["id"], "-t", "decision")
    cli("forget", only(cli, "task")["id"])
    quick.aicode("say", "last", "Money is always Decimal")
    assert only(cli, "decision")["text"].endswith("no rate\nThe fix: Gave it a rate. (in broken, calc.py)")
    assert only(cli, "preference")["text"] == "Money is always Decimal"
    assert b"zanzibar" not in b"".join(path.read_bytes() for path in data_folder().glob("memory.db*")).lower()


def test_a_run_that_reviews_is_told_the_lessons_of_the_changed_files(quick, cli):
    cli.add("Never a float", "--file", "calc.py")
    quick.write({"calc.py": FIXED})
    quick.script(review=APPROVE)
    quick.aicode("run", "-w", "review-only", "--yes")
    assert "Never a float" in quick.calls("review")[0]["prompt"]
