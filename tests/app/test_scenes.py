"""The screens of a team, a race and a swarm, each taken through a real run."""

import json

from aicode.engines.agents.interface import Text, ToolCall, ToolResult
from aicode.engines.runs.events import Told
from tests.app.acts import JOINED, QUOTED, cast, finish, start_race, start_swarm, task, to, watch
from tests.app.driving import using


async def test_a_team_is_paused_addressed_answered_followed_up_and_applied(repo):
    cast(repo)
    half = 'Let me see.\n```json\n{"action": "message", "to_role": "dev", "message": "Write [b]it[/b] \\u6771'
    rest = f"until [ -e {repo.stage}/rest ]; do sleep 0.02; done"
    (repo.stage / "half").write_text(half)
    repo.script(
        project_manager=[{"sh": f"cat {repo.stage}/half; {rest}", "say": ' now."}\n```'}, finish(), finish("Again.")],
        qa_engineer=[to("user", "Which separator?"), to("dev", "Commas.")],
        software_developer=to("project_manager", "It is in.") | {"write": {"export.py": QUOTED}},
    )
    run = repo.json("team", "Add CSV export", "--yes", "--detach", code=0)["id"]
    async with using(repo, (110, 50)) as user:
        await watch(user, run)
        await user.sees("● manager → developer", "Write [b]it[/b] 東", "turn 1 of 12")
        assert "action" not in user.screen and "```" not in user.screen

        await user.press("f6")
        await user.sees("pausing")
        (repo.stage / "rest").touch()
        await user.sees("waiting: paused", "東 now.", "▸ Let me see.")
        await user.type("@nobody")
        await user.sees("There is no role @nobody", "2 To manager")
        await user.type("\x7f" * 6 + "de")
        await user.sees("Tab @developer @devops")
        await user.type("\x7f\x7fq\ttry commas\n")
        await user.sees("you → qa", "@qa try commas", "qa → you", "Which separator?", "2 Answer qa")
        await user.type("A comma\n")
        await user.sees(f"{run} verified", "± export.py", "manager → you", "2 Follow up with manager")
        assert user.screen.count("you → qa") == 2
        assert "The answer: A comma" in repo.calls()[2]["prompt"]

        await user.type("once more\n")
        await user.sees("Again.", f"{run} verified", "turn 1 of 12")
        await user.press("escape")
        await user.type("gjp")
        await user.sees("Sent to claude for project_manager")
        await user.press("escape")
        await user.type("Gv")
        await user.sees("Whole change", "import csv")
        await user.press("escape", "a")
        await user.is_told("Applied export.py")
    assert repo.read("export.py") == QUOTED


async def test_the_chat_unfolds_tool_calls_and_stays_with_a_reader_who_has_gone_back(repo):
    cast(repo)
    long = "\n".join(f"Point {number}." for number in range(40))
    repo.script(project_manager=to("dev", long), software_developer={"say": "Starting.", "gate": "never"})
    run = repo.json("team", "Add CSV export", "--yes", "--detach", code=0)["id"]
    async with using(repo, (80, 24)) as user:
        await watch(user, run)
        await user.sees("Starting.")
        journal, step = await user.app.desk.journal(), user.app.screen.step.id
        output = "\n".join(f"Row {number}" for number in range(100))
        calls = ToolCall("1", "Read", "one.py"), ToolResult("1", False, output), ToolCall("2", "Read", "two.py")
        await journal.append(run, [(step, event) for event in calls])
        await user.sees("▸ 2 tool calls: Read ×2", "→ Read two.py")
        assert "one.py" not in user.screen and "Row" not in user.screen
        await user.press("escape", "enter")
        await user.sees("✗ Read one.py", "│ Row 5", "│ … 88 more lines", "│ Row 99")
        await user.press("enter")

        await user.type("gj" + "j" * 5)
        await user.sees("▌ Point 19.")
        before, rows = user.screen.count("Point"), user.app.screen.chat.row_count + 3
        await journal.append(run, [(step, Text("More.\n" * 30 + "The end."))])
        await user.until(lambda: user.app.screen.chat.row_count > rows)
        assert "▌ Point 19." in user.screen and user.screen.count("Point") == before
        await user.type("/point 39\n")
        await user.sees("Point 39.", "1 of 1")
        await user.press("G")
        await user.sees("The end.")

        await journal.append(run, [(step, Told("software_developer", "qa_engineer", "```python\nimport csv\n```"))])
        await user.until(lambda: user.colour_of("import") == user.app.theme_variables["keyword"].lower())


async def test_a_message_that_cannot_be_sent_stays_in_the_box_and_outlasts_the_screen(repo):
    cast(repo)
    repo.script(project_manager={"gate": "never"})
    run = repo.json("team", "Add CSV export", "--yes", "--detach", code=0)["id"]
    async with using(repo, (80, 24)) as user:
        await watch(user, run)
        await user.sees("● manager")
        await user.press("escape", "x")
        await user.sees(f"{run} cancelled")
        await user.type("skeep these words")
        await user.sees("keep these words")
        await user.press("escape", "escape")
        await user.no_longer_sees("1 Chat")
        await watch(user, run)
        await user.sees("keep these words")

        repo.aicode("discard", run, "--force")
        await user.type("2\n")
        await user.is_told("discarded")
        await user.sees("keep these words")


async def test_a_race_shows_its_lanes_then_its_matrix_and_another_can_be_picked(repo):
    run = start_race(repo, gate="go")
    async with using(repo, (80, 24)) as user:
        await watch(user, run)
        await user.sees("I join the cells", "The csv module quotes", "Rows are tuples", "● implement")
        await user.press("u")
        await user.is_told("still going")

        repo.open("go")
        await user.sees(f"{run} verified", "b leads, as it does best in the others' new tests", "+ import csv")
        row = next(line for line in user.screen.splitlines() if "test_comma.py::test_comma" in line)
        assert row.split()[2:-1] == ["✗", "fails", "its", "own", "not", "run"]
        await user.press("l")
        await user.sees("c gemini ─", "b codex ★ picked", "tuple(row)")
        await user.press("a")
        await user.is_told("The result is b. Select it, or press u to pick c.")
        await user.type("lu")
        await user.sees("a claude ★ picked", f"{run} verified")
        await user.type("\n+")
        await user.no_longer_sees("1 Candidates")
        await user.press("p")
        await user.sees("Sent to claude for implement")
        await user.press("escape", "a")
        await user.is_told("Applied")
    assert repo.read("export.py") == JOINED


async def test_a_plan_is_edited_and_started_and_what_fails_is_retried(repo):
    tasks = [task("db", "Queries"), task("old", "Not needed", "db"), task("api", "Handlers", "old")]
    retried = [{"exit": 1}, {"write": {"store.py": "second_try = True\n"}}]
    run = start_swarm(repo, "--approve", tasks=tasks, **{"store:implement": retried})
    async with using(repo, (120, 50)) as user:
        await watch(user, run)
        await user.sees("3 tasks", "2 Edit")
        await user.type("jD")
        await user.sees("2 tasks, edited", "Needs        db")
        await user.type("e, all async\niWrite the 手册\n")
        await user.sees("Id           write-the")
        await user.type("\njj\ndoc\n")
        await user.sees("Perspective  doc_writer")
        await user.type("1g")
        await user.sees("Id           db")
        await user.type("2G\n\x7f\x7fAPI\n")
        await user.sees("The id 'api' is used twice.")
        await user.type("\x7f\x7f\x7fstore\n")
        await user.sees("Id           store")
        await user.type("gj\napi\n")
        await user.sees("in a cycle", "✗ These tasks wait for one another")
        await user.press("u")
        await user.is_told("wait for one another")
        await user.type("zs")
        await user.is_told("That would drop your edits")
        await user.press("escape", "escape")
        await user.no_longer_sees("2 Edit")
        await user.press("ctrl+q")
        await user.sees(f"edits to the plan of run {run}")
        await user.press("escape")
        await watch(user, run)
        await user.sees("3 tasks, edited")

        await user.press("u")
        await user.sees("✓ 1 merged  ✗ 1 failed  ! 1 blocked", "it needs store", "r Retry the rest", "2 store")
        await user.press("r")
        await user.sees(f"{run} verified", "✓ 3 merged", "2 Result")
        await user.press("g")
        await user.sees("second_try = True")
        assert not user.app.desk.unsent
    assert repo.show()["plan"]["tasks"] == [
        task("store", "Queries"),
        task("api", "Handlers, all async", "store"),
        task("write-the", "Write the 手册", perspective="doc_writer"),
    ]
    assert [call["lane"] for call in repo.calls("implement")].count("write-the") == 1


async def test_the_planner_can_be_asked_for_another_plan(repo):
    plans = [{"say": json.dumps({"tasks": [task(name, "Do it")]})} for name in ("first", "second")]
    run = start_swarm(repo, "--approve", claude=plans)
    async with using(repo, (80, 24)) as user:
        await watch(user, run)
        await user.sees("Id           first")
        await user.press("D")
        await user.is_told("at least one task")
        await user.type("stry again\n")
        await user.sees("Id           second")
        await user.press("x")
        await user.sees(f"{run} cancelled")
        await user.no_longer_sees("2 Edit")


async def test_picking_after_a_follow_up_asks_first_and_a_lane_that_failed_cannot_be_picked(repo):
    cast(repo)
    writes = {f"{lane}:implement": {"write": {"export.py": code}} for lane, code in (("a", JOINED), ("b", QUOTED))}
    repo.script(**writes, **{"c:implement": {"exit": 1}, "follow-up": {"write": {"later.txt": "x"}}})
    run = repo.json("race", "Add CSV export", "--yes", "--agents", "claude,codex,gemini", code=0)["id"]
    async with using(repo, (200, 40)) as user:
        await watch(user, run)
        await user.sees("a claude ★ picked", "✗ failed", "It changed no file.")
        await user.type("sone more thing\n")
        await user.sees("later.txt", f"{run} verified")
        await user.type("hu")
        await user.is_told("This candidate changed nothing.")
        await user.type("hu")
        await user.sees("What was done to a after the race")
        await user.press("enter")
        await user.sees("b codex ★ picked", f"{run} verified")
    assert repo.show()["changed_files"] == ["export.py"]
