"""The built-in workflows, the user's own, and who is given each step."""

import pytest

from tests.support.project import BUGGY, FIX, FIXED, contents, findings


def install(home, *names):
    for name in names:
        (home / "bin" / name).write_text("#!/bin/sh\nexit 1\n")
        (home / "bin" / name).chmod(0o755)


def casting(project, *args):
    plan = project.json("run", "a task", "--dry-run", *args, code=0)
    return " ".join(step["agent"] for step in plan["steps"]), plan["notes"]


@pytest.mark.parametrize(
    ("installed", "expected", "substitutions"),
    [
        ("claude codex gemini", "codex claude codex", 0),
        ("claude gemini", "claude gemini claude", 2),
        ("codex gemini", "codex gemini codex", 1),
        ("gemini", "gemini gemini gemini", 2),
        ("claude goose", "claude claude claude", 1),  # goose is a database tool too
    ],
)
def test_built_in_workflows_use_what_is_installed(quick, home, installed, expected, substitutions):
    quick.configure(agents={}, checks=quick.checks)
    install(home, *installed.split())
    agents, notes = casting(quick)
    assert (agents, len(notes)) == (expected, substitutions)


def test_the_reviewer_is_of_another_vendor_not_just_another_name(quick, home):
    quick.configure(agents={"second": {"provider": "claude"}, "claude": {"model": "opus"}})
    install(home, "claude", "gemini")
    assert casting(quick)[0] == "second gemini second"


def test_with_no_agent_it_says_how_to_get_one(quick):
    quick.configure(agents={})
    assert "npm install -g @openai/codex" in quick.aicode("run", "x", code=2).stderr
    assert quick.json("runs") == []


def test_one_agent_can_take_every_step(quick):
    assert casting(quick, "--agent", "reviewer")[0] == "reviewer reviewer reviewer"


def test_own_workflow_gives_way_to_a_fallback_or_is_refused(quick):
    steps = [{"agent": "writer"}, {"agent": "claude", "task": "review"}]
    quick.configure(workflows={"mine": steps})
    assert "claude is not installed" in quick.aicode("run", "x", "-w", "mine", code=2).stderr
    assert quick.calls() == []

    quick.configure(workflows={"mine": steps}, settings={"fallback": {"map": {"claude": "writer"}}})
    assert casting(quick, "-w", "mine")[0] == "writer writer"
    steps[1]["fallback"] = "reviewer"
    quick.configure(workflows={"mine": steps}, checks=quick.checks, settings={"fallback": {}})
    run = quick.run("-w", "mine", code=0)
    assert [step["agent"] for step in run["steps"]] == ["writer", "reviewer"]
    assert run["notes"] == ["reviewer stands in for claude, which is not installed."]


def test_local_work_never_goes_to_a_hosted_agent(quick, home):
    install(home, "claude", "codex")
    assert "local agent" in quick.aicode("run", "x", "--offline", code=2).stderr
    quick.configure(agents={"small": quick.agent("small") | {"offline": True}})
    assert casting(quick, "--offline")[0] == casting(quick, "-w", "offline-default")[0] == "small small small"
    assert casting(quick, "-w", "hybrid")[0] == "small claude small"
    assert "not marked `offline`" in quick.aicode("run", "x", "--offline", "--agent", "codex", code=2).stderr


@pytest.mark.parametrize(
    ("workflow", "steps"),
    [
        ("quick", "implement"),
        ("thorough", "implement test review review"),
        ("document", "document review"),
        ("plan-first", "plan implement debug review"),
    ],
)
def test_each_built_in_workflow_runs(quick, workflow, steps):
    quick.script(implement=FIX, document=FIX, plan={"say": "1. Swap the sign.", "write": {"notes.txt": ""}})
    assert quick.run("-w", workflow, code=0)["changed_files"] == ["calc.py"]
    assert quick.steps_called() == steps.split()
    if workflow == "plan-first":
        assert "<plan>\n1. Swap the sign.\n</plan>" in quick.calls("implement")[0]["prompt"]


def test_one_reviewer_does_not_speak_for_another(quick):
    steps = [{"agent": "writer"}, {"agent": "reviewer", "task": "review"}, {"agent": "writer", "task": "review"}]
    quick.configure(workflows={"default": steps}, checks=quick.checks)
    quick.script(implement=FIX, review=[{"exit": 1}, findings()])
    assert "reviewer could not review" in quick.run(code=3)["reason"]
    quick.script(implement=FIX, review=[findings("BLOCK"), findings()])
    assert "1 open BLOCK" in quick.run(code=1)["reason"]


@pytest.mark.parametrize(
    ("review", "status", "code"), [(findings("FIX"), "answered", 0), (findings("BLOCK"), "failed", 1)]
)
def test_review_only_reviews_uncommitted_work_and_never_edits(quick, review, status, code):
    quick.write({"calc.py": FIXED, "new.py": "fresh = 1\n"})
    quick.script(review=review | {"write": {"calc.py": "x"}})
    before = contents(quick.root)
    run = quick.json("run", "-w", "review-only", code=code)
    assert (run["status"], run["changed_files"], quick.steps_called()) == (status, [], ["review"])
    assert run["evidence"]["review"]["findings"][0]["line"] == 2
    assert "+    return a + b" in quick.calls()[0]["prompt"]
    assert "+fresh = 1" in quick.calls()[0]["prompt"]
    assert contents(quick.root) == before


def test_review_only_since_a_base_leaves_out_what_the_base_gained(quick):
    assert "nothing to review" in quick.aicode("run", "-w", "review-only", code=2).stderr
    quick.git("checkout", "-qb", "feature")
    quick.commit({"calc.py": FIXED})
    quick.git("checkout", "-q", "main")
    quick.commit({"later.py": "later = 1\n"})
    quick.git("checkout", "-q", "feature")
    quick.run("-w", "review-only", "--base", "main", code=0)
    assert "+    return a + b" in quick.calls()[0]["prompt"]
    assert "later" not in quick.calls()[0]["prompt"].partition("<diff>")[2].partition("</diff>")[0]
    assert "not a commit" in quick.aicode("run", "-w", "review-only", "--base=--all", code=2).stderr


def test_review_only_fails_work_that_breaks_a_check(quick):
    quick.write({"broken": ""})
    assert quick.run("-w", "review-only", code=1)["reason"] == "the change breaks tests"
    assert quick.steps_called() == ["review"]


def test_a_project_can_replace_a_prompt(quick):
    quick.commit({".aicode/prompts/implement.md": b"\xef\xbb\xbfHouse rules.\r\n{{ task }}\r\n"})
    quick.run(code=0)
    assert quick.calls()[0]["prompt"] == "House rules.\nfix add\n"
    quick.write({".aicode/prompts/implement.md": "{{task}}\n{{dif}}"})
    assert "implement.md:2: unknown value {{dif}}. Did you mean 'diff'?" in quick.aicode("validate", code=2).stderr


def test_a_dry_run_starts_nothing(quick):
    assert "fix add" in quick.aicode("run", "fix add", "--dry-run").stdout
    assert (quick.json("runs"), quick.calls(), quick.read("calc.py")) == ([], [], BUGGY)
