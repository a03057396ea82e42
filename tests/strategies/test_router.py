import json
import shlex
from pathlib import Path

from aicode.context.library.golden import cases
from aicode.engines.runs.records import Record
from tests.support.project import FIX


def route(specialist, agent="reviewer", edits=False):
    return {"say": json.dumps({"specialist": specialist, "agent": agent, "edits": edits, "reason": "It fits."})}


def ask(project, *args, **options):
    return project.json("ask", "Is the login open to SQL injection?", "--yes", *args, **options)


def test_a_question_is_answered_by_the_specialist_who_cannot_write(quick):
    routes = [route("astrologer"), route("security"), route("unknown"), route("security", edits=True)]
    quick.script(route=routes, answer={"say": "It is."} | FIX, follow_up=FIX)
    run = ask(quick, code=0)
    assert (run["status"], run["evidence"]["answer"], run["changed_files"]) == ("answered", "It is.", [])
    assert "Route: security, by reviewer. It only reads. It fits." in run["notes"]
    first, second, answering = quick.calls()
    assert "it suggests: security" in first["prompt"] and "too few runs here to judge" in first["prompt"]
    assert "must be one of" in second["prompt"]
    assert answering["agent"] == "reviewer" and "<specialist>" in answering["prompt"]
    quick.aicode("say", "last", "Where?")
    assert quick.json("say", "last", "Now fix it.", code=0)["status"] == "verified"
    assert quick.steps_called()[3:] == ["route", "answer", "route", "follow-up"]


def test_a_route_that_edits_says_so_first_and_is_verified(quick):
    quick.script(route=route("security", edits=True), implement=FIX)
    output = quick.aicode("ask", "mend it", "--yes").stderr
    assert output.index("It will edit files") < output.index("implement · reviewer")
    assert quick.show()["status"] == "verified"


def test_it_stops_at_the_route_when_told_to_and_says_unknown_rather_than_guess(quick):
    quick.script(route=route("security", edits=True))
    assert ask(quick, "--route-only", code=0)["route"]["specialist"] == "security"
    quick.script(route={"say": "Perhaps security?"})
    assert ask(quick, code=0)["route"]["specialist"] == "unknown"
    assert set(quick.steps_called()) == {"route"}


def test_the_dynamic_workflow_runs_the_planners_steps_or_visibly_the_default(quick):
    steps = [{"task": "implement", "agent": "reviewer"}]
    quick.script(route={"say": json.dumps({"steps": steps})}, implement=FIX)
    run = quick.run("-w", "dynamic", code=0)
    assert [(step["name"], step["agent"]) for step in run["steps"]][1:] == [("implement", "reviewer")]

    quick.script(route={"say": json.dumps({"steps": [{"task": "review", "agent": "reviewer"}]})}, implement=FIX)
    run = quick.run("-w", "dynamic", code=0)
    assert [step["name"] for step in run["steps"]] == ["route", "implement", "review"]
    assert any(note.startswith("The `default` workflow runs instead") for note in run["notes"])


def test_a_record_counts_only_from_five_runs():
    assert str(Record(4, 4, 4, [1] * 4)) == "too few runs here to judge"
    assert (
        str(Record(5, 4, 1, [1, 2, 30, 40, 50], [0.5])) == "5 runs: 80% verified, 20% applied, typically 30s and $0.50"
    )


def test_doctor_puts_the_golden_set_to_an_agent(quick):
    quick.configure(
        agents={"sure": {"type": "command", "command": shlex.join(["echo", route("security", "sure")["say"]])}}
    )
    findings = quick.json("doctor", "--live", "--routes", "sure", code=0)["findings"]
    score, *mistakes = [finding["detail"] for finding in findings if finding["name"] == "routes"]
    right = sum(case.specialist == "security" and not case.edits for case in cases())
    assert (score.split()[3], len(mistakes)) == (str(right), len(cases()) - right) and right


def test_it_shows_the_memories_that_it_used_and_checks_edits_made_by_hand(quick):
    quick.aicode("memory", "add", "The login builds its SQL with parameters.", "--type", "decision")
    quick.script(route=route("security"))
    run = ask(quick, code=0)
    assert run["route"]["memories"][0].endswith(": The login builds its SQL with parameters.")
    Path(run["workspace"], "mine.txt").touch()
    assert quick.json("resume", "last", code=0)["status"] == "verified"
    assert quick.steps_called() == ["route", "answer"]
