"""Each strategy on the real Claude Code, Codex and Gemini CLI, killed halfway. Only the model is scripted."""

import json
import os
import signal

import pytest

from tests.support.project import FIXED, wait_until

HANG = {"hang": True}
MEND = [{"read": "calc.py"}, {"edit": "calc.py", "old": "    return a - b\n", "new": "    return a + b\n"}]
NEW_TEST = "import calc\n\n\ndef test_negative():\n    assert calc.add(-1, -1) == -2\n"


def reply(**fields):
    return {"say": json.dumps(fields)}


def when(text, *steps):
    return {"when": text, "steps": list(steps)}


def turn(to_role, message, **more):
    fields = {"action": "message", "final_response": "", "board": [], "notes": ""}
    return reply(**fields | {"to_role": to_role, "message": message} | more)


@pytest.fixture
def project(calc, model):
    """With no config at all."""
    calc.configure().unlink()
    return calc


def kill_once_it_hangs(project, model, also=lambda run: True):
    wait_until(lambda: any(request["step"].get("hang") for request in model.requests()), 120)
    os.kill(project.wait_until(also)["pid"], signal.SIGKILL)
    project.wait_for("interrupted")
    return len(model.requests())


def test_a_team_whose_roles_keep_their_own_conversations(project, model):
    def script(testing):
        model.script(
            when("→ project_manager: Tested.", turn("", "", action="finalize", final_response="It adds.")),
            when("→ qa_engineer: Test it.", {"write": "test_more.py", "content": NEW_TEST}, testing),
            when("→ project_manager: Mended.", turn("qa_engineer", "Test it.")),
            when("→ software_developer: Mend add.", *MEND, turn("project_manager", "Mended.")),
            when("You are project_manager", turn("software_developer", "Mend add.")),
        )

    script(HANG)
    project.json("team", "fix add", "--yes", "--detach", code=0)
    kill_once_it_hangs(project, model)
    script(turn("project_manager", "Tested."))

    run = project.json("resume", "last", code=0)

    assert [step["agent"] for step in run["steps"]] == ["claude", "codex", "claude", "gemini", "claude"]
    assert (run["changed_files"], run["evidence"]["answer"]) == (["calc.py", "test_more.py"], "It adds.")
    last = next(request for request in model.requests() if "Tested." in request["prompt"])
    assert "<task>" in "".join(last["earlier"]) and "<task>" not in last["prompt"] and "Mended." not in last["prompt"]
    assert not project.processes()


def test_a_race_picks_the_right_candidate_over_one_that_passes_only_the_old_tests(project, model):
    (project.stage / "b").mkdir()
    (project.stage / "b/calc.py").write_text(FIXED + "# and longer\n")
    (project.stage / "b/test_more.py").write_text(NEW_TEST)
    (act := project.stage / "act.sh").write_text(
        f"case $PWD in */.lanes/b/*) cp {project.stage}/b/* . ;; *) sed -i 's/a - b/5/' calc.py ;; esac\n"
    )
    work = when("Carry out this task", {"run": f"sh {act}"}, {"say": "Done."})
    model.script(when("Review this change", HANG), work)
    project.json("race", "fix add", "--yes", "--detach", "--agents", "claude,codex,gemini", "--allow", f"sh {act}")
    before = kill_once_it_hangs(project, model, lambda run: [it["name"] for it in run["steps"]].count("review") == 3)
    model.script(when("Review this change", reply(findings=[])))

    run = project.json("resume", "last", code=0)

    ranked = [(it["agent"], it["checks"]) for it in run["standings"]["candidates"]]
    assert ranked == [("codex", "verified"), ("claude", "verified"), ("gemini", "verified")]
    assert run["standings"]["why"] == "it does best in the others' new tests"
    assert not any("Carry out this task" in request["prompt"] for request in model.requests()[before:])
    assert not project.processes()


def test_a_swarm_goes_on_in_the_same_conversation(project, model):
    parts = {"mend": [], "notes": [], "test": ["mend"]}
    tasks = [{"id": it, "task": f"Part {it}.", "needs": parts[it], "perspective": "implementer"} for it in parts]

    def script(*writing_notes):
        model.script(
            when("Split this goal", reply(tasks=tasks)),
            when("Part notes.", *writing_notes),
            when("Part mend.", *MEND),
            when("Part test.", {"write": "test_more.py", "content": NEW_TEST}),
        )

    script({"write": "NOTES.md", "content": "Half.\n"}, HANG)
    project.json("swarm", "fix add", "--yes", "--detach", "--agents", "codex,claude,gemini", code=0)
    before = kill_once_it_hangs(project, model, lambda run: "test_more.py" in run["changed_files"])
    script({"say": "Finished."})

    run = project.json("resume", "last", code=0)

    assert run["changed_files"] == ["NOTES.md", "calc.py", "test_more.py"]
    [again] = model.requests()[before:]
    assert again["prompt"].count("Part notes.") + "".join(again["earlier"]).count("Part notes.") == 2
    assert not project.processes()


def test_the_router(project, model):
    route = when("Choose who should", reply(specialist="security", agent="codex", edits=False, reason="It fits."))
    model.script(route, when("Answer this", HANG))
    project.json("ask", "Can add be abused?", "--yes", "--detach", code=0)
    before = kill_once_it_hangs(project, model)
    model.script(when("Answer this", {"say": "No."}))
    run = project.json("resume", "last", code=0)
    assert (run["route"]["agent"], run["evidence"]["answer"], len(model.requests())) == ("codex", "No.", before + 1)
