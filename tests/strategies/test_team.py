import os
import signal

import pytest

from aicode.engines.runs.options import Role, Team
from aicode.engines.strategies.chat import Chat
from tests.support.project import FIX
from tests.support.strategies import finish, team, to


def speakers(project):
    return [call["role"].split("_")[-1 if call["role"].startswith("software") else 0] for call in project.calls()]


def test_the_lead_cannot_finish_while_a_check_fails_and_only_editing_roles_change_files(quick):
    card = [{"id": "add", "title": "Mend add", "owner": "dev", "state": "doing"}]
    quick.script(
        project_manager=[
            to("software_developer", board=card, notes="Keep it small.") | {"write": {"sneaked.txt": ""}},
            finish(),
            to("dev", "Remove that file."),
            finish("It adds."),
        ],
        software_developer=[
            finish("I am done.") | {"write": {"broken": "the cause"}},
            to("project_manager", board=[{"id": "add", "state": "done"}]) | FIX | {"sh": "rm broken"},
        ],
    )
    run = team(quick, "--agent", "writer", code=0)

    assert speakers(quick) == ["project", "developer", "project", "project", "developer", "project"]
    assert (run["changed_files"], run["evidence"]["answer"]) == (["calc.py"], "It adds.")
    assert run["board"]["cards"] == [card[0] | {"state": "done"}]
    prompts = [call["prompt"] for call in quick.calls()]
    assert "add: Mend add (dev, doing)" in prompts[1] and "Keep it small." in prompts[1]
    assert "Only the lead can finish" in prompts[2]
    assert "cannot finish while the checks fail" in prompts[3] and "the cause" in prompts[3]
    assert "project_manager → software_developer" in quick.aicode("show", "last", "--transcript").stdout


def test_running_out_of_turns_keeps_the_work_and_resume_gives_more(quick):
    quick.script(project_manager=[to("dev"), finish()], software_developer=to("qa") | FIX, qa_engineer={"exit": 1})
    run = team(quick, "-t", "3", code=3)
    assert (run["reason"], run["changed_files"]) == ("the team used its 3 turns without finishing", ["calc.py"])
    assert quick.json("resume", "last", code=0)["status"] == "verified"
    assert "software_developer → qa_engineer" in quick.calls()[-1]["prompt"]


def test_the_user_can_pause_address_a_role_answer_one_and_go_on_after_a_kill(quick):
    quick.script(
        project_manager=[to("dev") | {"gate": "first"}, finish(), finish("Again.")],
        software_developer=[{"gate": "dev"}, to("project_manager") | FIX],
        qa_engineer=[to("user", "Which file?"), to("project_manager", "Noted.")],
    )
    team(quick, "--detach", code=0)
    quick.reach("first")
    quick.aicode("pause", "last")
    quick.open("first")
    assert quick.wait_for("waiting")["reason"] == "paused"
    quick.aicode("say", "last", "--detach", "@QA try an empty file")
    quick.wait_until(lambda run: run["question"] == "Which file?")
    quick.aicode("say", "last", "--detach", "calc.py")
    quick.reach("dev")
    os.kill(quick.show()["pid"], signal.SIGKILL)
    quick.wait_for("interrupted")

    assert quick.json("resume", "last", code=0)["status"] == "verified"
    assert speakers(quick) == ["project", "qa", "qa", "developer", "developer", "project"]
    assert "The answer: calc.py" in quick.calls()[2]["prompt"]
    assert quick.json("say", "last", "and now?", code=0)["evidence"]["answer"] == "Again."


def test_the_users_own_roles_are_bound_to_their_agents(quick):
    roles = {"Release-Notes Writer": {"agent": "reviewer", "edits": True}, "devops_engineer": {"enabled": False}}
    quick.configure(checks=quick.checks, agentic_team={"lead_role": "release notes writer", "roles": roles})
    quick.script(turn=[{"say": "Hm."}, finish() | FIX])
    assert team(quick, code=0)["changed_files"] == ["calc.py"]
    first, again = quick.calls()
    assert (first["agent"], first["role"]) == ("reviewer", "release_notes_writer")
    assert "devops" not in first["prompt"] and "did not say who goes next" in again["prompt"]


ROLES = {name: Role(name, "", False, "a") for name in ("lead", "qa_engineer", "dev")}


@pytest.fixture
def chat():
    return Chat(Team(ROLES, "lead", 12, 300, 3))


@pytest.mark.parametrize(
    ("reply", "receiver", "text"),
    [
        ('Well.\n```json\n{"target_role": "QA Engineer", "instruction": "Look."}\n```', "qa_engineer", "Look."),
        ('{"action": "message", "to_role": "nobody", "message": "Hello."} {"other": 1}', "lead", "Hello."),
        ('{"action": "FINALIZE", "user_response": "Done."}', "lead", "Done."),
        ('{"action": "message", "to_role": "User", "message": "Why?"}', "user", "Why?"),
        ("Only prose.", "lead", "Only prose."),
    ],
)
def test_a_turn_is_routed(chat, reply, receiver, text):
    move = chat.move("dev", reply)
    assert (move.told.receiver, move.told.text, move.finishes) == (receiver, text, False)


def test_a_repeated_exchange_goes_to_the_lead_and_a_role_hears_only_what_is_new(chat):
    moves = [chat.take(step, "dev", to("qa", "x" * 999, notes="Old.")["say"]) for step in (1, 2, 3, 4)]
    assert [move.told.receiver for move in moves] == ["qa_engineer", "qa_engineer", "lead", "lead"]
    assert len(moves[0].told.text) < 350
    chat.take(5, "lead", to("dev", "Stop.", notes=["New."])["say"])
    assert chat.news(4) == "\n<notes>\nNew.\n</notes>\n\n<chat>\nlead → dev: Stop.\n</chat>\n"
