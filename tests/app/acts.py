"""A team, a race and a swarm, acted out by scripted agents: for the tests of their screens, and for pictures."""

import json

from aicode.screens.scenes.base import SceneScreen

AGENTS = ("claude", "codex", "gemini")
BEFORE = "def rows(table):\n    return [list(row) for row in table]\n"
JOINED = BEFORE + '\n\ndef to_csv(table):\n    return "".join(",".join(row) + "\\n" for row in rows(table))\n'
QUOTED = (
    f"import csv\nimport io\n\n\n{BEFORE}\n\ndef to_csv(table):\n    out = io.StringIO()\n"
    '    csv.writer(out, lineterminator="\\n").writerows(rows(table))\n    return out.getvalue()\n'
)


def to(role, message="Over to you.", prose="", **more):
    return {"say": prose + json.dumps({"action": "message", "to_role": role, "message": message} | more)}


def finish(words="All done."):
    return {"say": json.dumps({"action": "finalize", "final_response": words})}


def task(name, text, *needs, perspective="implementer"):
    return {"id": name, "task": text, "needs": list(needs), "perspective": perspective}


def card(name, title, owner, state):
    return {"id": name, "title": title, "owner": owner, "state": state}


def cast(project, **sections):
    project.commit({"export.py": BEFORE})
    agents = {name: project.agent(name) for name in AGENTS}
    project.configure(agents=agents, **{"checks": [{"name": "tests", "run": "! cat broken"}]} | sections)


def start_team(project, **last_turn):
    cast(project)
    cards = [card("csv", "Write to_csv", "developer", "doing"), card("edge", "Test odd cells", "qa", "todo")]
    project.script(
        project_manager=[
            to("developer", "Add to_csv in export.py, and keep rows() as it is.", board=cards, notes="No pandas."),
            finish("to_csv writes any table, and quotes cells that hold a comma."),
        ],
        software_developer=[
            to("qa", "to_csv is in. Please try odd cells.", "I will join the cells of each row.\n")
            | {"write": {"export.py": JOINED}},
            to("project_manager", "It uses the csv module now.", board=[card("csv", "", "", "done")])
            | {"write": {"export.py": QUOTED}}
            | last_turn,
        ],
        qa_engineer=to(
            "developer", "A cell such as 東京, 日本 🗼 is split in two.", board=[card("edge", "", "", "done")]
        )
        | {"write": {"test_export.py": "# odd cells\n"}},
    )
    return project.json("team", "Add CSV export", "--yes", "--detach", code=0)["id"]


def start_race(project, **each_turn):
    def test(name, cells, line):
        return f"from export import to_csv\n\n\ndef test_{name}():\n    assert to_csv([{cells}]) == {line!r}\n"

    project.write({"pytest.ini": "[pytest]\naddopts = --disable-plugin-autoload\n"})
    project.write({"test_rows.py": "from export import rows\n\n\ndef test_rows():\n    assert rows([()]) == [[]]\n"})
    cast(project, checks=[{"name": "tests", "run": "python -m pytest -q"}])
    plain, comma = test("plain", ["a", "b"], "a,b\n"), test("comma", ["a,b"], '"a,b"\n')
    work = {
        "a": ("I join the cells of each row with commas.", {"export.py": JOINED, "test_plain.py": plain}),
        "b": ("The csv module quotes cells such as 東京, 日本 🗼.", {"export.py": QUOTED, "test_comma.py": comma}),
        "c": ("Rows are tuples now, which is faster.", {"export.py": JOINED.replace("list(", "tuple(")}),
    }
    project.script(
        **{f"{lane}:implement": {"say": say, "write": files} | each_turn for lane, (say, files) in work.items()}
    )
    options = "--yes", "--detach", "--agents", ",".join(AGENTS), "-m", "0"
    return project.json("race", "Add CSV export", *options, code=0)["id"]


PLAN = [
    task("survey", "Find every blocking call", perspective="researcher"),
    task("db", "Make the queries async", "survey"),
    task("cache", "Make the cache client async", "survey"),
    task("api", "Make the handlers async", "db", "cache"),
    task("cli", "Run commands in an event loop", "db"),
    task("docs", "Update the manual, and 日本語版 🗼", perspective="doc_writer"),
    task("load", "Test under load", "api", perspective="tester"),
]


def start_swarm(project, *options, tasks=PLAN, **script):
    cast(project)
    writes = {"sh": 'echo "async def $AICODE_LANE(): ..." > $AICODE_LANE.py', "say": "It awaits now."}
    project.script(plan={"say": json.dumps({"tasks": tasks})}, implement=writes, **script)
    options = "--yes", "--detach", "--agents", "claude,codex", *options
    return project.json("swarm", "Move the API to async", *options, code=0)["id"]


async def watch(user, run_id):
    """From the first screen, where it is the newest run."""
    await user.until(lambda: (run := getattr(user.app.screen, "run", None)) and run.state.id == run_id)
    await user.press("f7")
    await user.until(lambda: isinstance(user.app.screen, SceneScreen) and user.app.screen.run.task)
