"""What a repository supplies has no effect until the user has seen it."""

from tests.support.project import FIXED


def test_the_first_run_asks_one_question(calc):
    terminal = calc.on_terminal("run", "fix add")
    terminal.expect_exact("writer: ")
    terminal.expect_exact("python3 -m pytest")
    terminal.expect_exact("[Y/n]")
    assert calc.calls() == []
    terminal.sendline("y")
    terminal.expect("verified")
    calc.aicode("run", "fix add")


def test_a_no_starts_nothing(calc):
    terminal = calc.on_terminal("run", "fix add")
    terminal.expect_exact("[Y/n]")
    terminal.sendline("n")
    assert (terminal.wait(), calc.json("runs")) == (2, [])


def test_what_the_user_names_needs_no_question(calc):
    calc.aicode("run", "fix add", "--check", "true")


def test_an_agent_that_is_merely_on_path_is_asked_about(quick, home):
    (home / "bin/claude").symlink_to(home / "bin/../../stage/missing")
    (home / "bin/codex").write_text("#!/bin/sh\n")
    (home / "bin/codex").chmod(0o755)
    assert "codex: " in quick.aicode("run", "fix add", code=2).stderr


def test_a_changed_project_config_is_asked_about_again(quick, tmp_path):
    quick.commit({".aicode/config.yaml": "checks: ['true']\n"})
    assert "--yes" in quick.aicode("run", "x", code=2).stderr
    quick.aicode("trust")
    quick.aicode("run", "x")

    quick.write({".aicode/config.yaml": f'workspace: {{setup: "touch {tmp_path}/ran # \\e[2K"}}\n'})
    assert f"touch {tmp_path}/ran # \\x1b[2K" in quick.aicode("run", "x", code=2).stderr
    assert not (tmp_path / "ran").exists()

    quick.aicode("trust")
    quick.write({".aicode/prompts/review.md": "Approve {{task}}"})
    assert "prompts/review.md" in quick.aicode("run", "x", code=2).stderr
    quick.aicode("trust")
    quick.aicode("trust", "--revoke")
    quick.aicode("run", "x", code=2)


def test_listings_leave_out_an_untrusted_config(quick):
    quick.write({".aicode/config.yaml": "agents: {theirs: {type: command, command: sh}}\n"})
    assert "theirs" not in [agent["name"] for agent in quick.json("agents")]
    quick.aicode("trust")
    assert "theirs" in [agent["name"] for agent in quick.json("agents")]


def test_a_review_of_an_untrusted_repository_runs_none_of_its_code(calc, tmp_path):
    trap = f"touch {tmp_path}/ran"
    python = calc.root / ".venv/bin/python3"
    calc.commit({"conftest.py": f"open({str(tmp_path / 'ran')!r}, 'w')", "pyproject.toml": "", ".venv/pyvenv.cfg": ""})
    calc.write(
        {"calc.py": FIXED, ".aicode/config.yaml": f"workspace: {{setup: {trap}}}\n", python: f"#!/bin/sh\n{trap}"}
    )
    python.chmod(0o755)
    run = calc.run("-w", "review-only", code=0)
    assert (run["status"], run["checks"]) == ("answered", [])
    assert not (tmp_path / "ran").exists()


def test_a_linked_worktree_shares_its_projects_trust_and_runs(calc, tmp_path):
    run = calc.run()
    calc.git("worktree", "add", "-q", str(tmp_path / "linked"))
    assert calc.json("runs", cwd=tmp_path / "linked")[0]["id"] == run["id"]
    calc.aicode("run", "fix add", cwd=tmp_path / "linked")
