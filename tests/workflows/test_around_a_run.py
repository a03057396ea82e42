"""What goes on around every strategy: the briefing, the search for secrets, and hooks."""

import json

from tests.support.project import FIX, FIXED, wait_until

TOKEN = "ghp_" + "Zx9Qw3Er7Ty1Ui5Op2As6Df4Gh8Jk0LmNb3V"


def test_a_mistake_mended_in_one_run_is_told_to_a_later_one_but_not_to_an_unrelated_one(quick):
    failure = "ValueError: naive datetime compared with aware datetime in invoice due date"
    quick.script(
        implement={"write": {"invoices.py": "def due_date(invoice):\n    pass\n", "broken": failure}},
        repair={"sh": "rm broken; echo '# UTC' >> invoices.py", "say": "Due dates must carry a timezone: use UTC."},
    )
    quick.run("-w", "quick", task="work out when an invoice is overdue", code=0)
    quick.aicode("apply", "last")
    quick.script(implement=FIX)

    run = quick.run("-w", "quick", task="send a reminder a week before the invoice due date", code=0)
    assert "must carry a timezone" in quick.calls()[-1]["prompt"]
    assert "invoices.py" in run["briefed"] and any(item.startswith("memory") for item in run["briefed"])
    assert "timezone" not in quick.json("run", "make the sidebar collapsible", "--dry-run")["prompt"]


def test_project_notes_come_first_once_they_are_trusted(quick):
    quick.commit({".aicode/CONVENTIONS.md": "Amounts are whole cents.\n"})
    run = quick.run("-w", "quick", "--agent", "writer", code=0)
    assert "whole cents" not in quick.calls()[-1]["prompt"]
    assert any("skills and notes are new or changed" in note for note in run["notes"])
    quick.aicode("trust")
    prompt = quick.json("run", "fix add", "--dry-run")["prompt"]
    quick.run("-w", "quick", code=0)
    assert prompt == quick.calls()[-1]["prompt"] and prompt.index("whole cents") < prompt.index("fix add")


def test_a_secret_that_a_run_adds_is_a_block_and_only_the_user_can_excuse_it(quick):
    leaking = f"{FIXED}KEY = '{TOKEN}'"
    quick.script(implement={"write": {"calc.py": leaking}})
    run = quick.run("-w", "quick", code=1)
    assert run["reason"].startswith("1 open BLOCK: it adds a secret: GitHub token") and TOKEN not in json.dumps(run)
    assert "BLOCK calc.py:7" in quick.calls("repair")[0]["prompt"]

    quick.script(follow_up={"write": {"calc.py": f"{leaking}  # pragma: allowlist secret"}})
    assert "marks it as allowed" in quick.json("say", "last", "mend that", code=3)["reason"]
    assert quick.json("accept", "last", code=0)["status"] == "verified"


def test_hooks_get_each_event_in_order_and_a_bad_one_costs_only_a_notice(quick, tmp_path):
    log = f"cat >> {tmp_path}/events"
    hooks = {"run_start": ["sleep 600", log], "step_end": log, "needs_input": log, "run_end": [log, "echo no; exit 7"]}
    quick.configure(checks=quick.checks, hooks=hooks | {"timeout": 1})
    quick.script(implement=[{"say": '{"question": "Why?"}'}, FIX])
    quick.start("-w", "quick")
    quick.wait_for("waiting")
    quick.aicode("say", "last", "Because.")
    wait_until(lambda: not quick.processes())

    events = [json.loads(line) for line in (tmp_path / "events").read_text().splitlines()]
    assert [event["event"] for event in events] == [
        "run_start",
        "step_end",
        "needs_input",
        *["step_end"] * 3,
        "run_end",
    ]
    assert (events[2]["question"], events[-1]["status"], events[1]["step"]["agent"]) == ("Why?", "verified", "writer")
    transcript = quick.aicode("show", "last", "--transcript").stdout
    assert "`sleep 600` failed: it was stopped after 1.0s" in transcript and "failed: exit 7. no" in transcript
