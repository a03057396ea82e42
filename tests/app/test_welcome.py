import json
import os
import sqlite3
import subprocess
import sys
from contextlib import asynccontextmanager, closing
from pathlib import Path

import pytest

from aicode.app.application import Aicode
from aicode.app.outside import Outside
from aicode.config.paths import data_folder
from aicode.engines.control import places
from aicode.engines.control.first_run import is_first_run
from aicode.engines.runs.journal import open_journal
from aicode.engines.workspace.checkout import Checkout
from tests.app.driving import User
from tests.app.records import record_runs, state_of
from tests.app.test_speed import HEAVY

CLIS = {
    "claude": "echo 2.1.358",
    "codex": '[ "$1" = login ] && echo Not logged in && exit 1; echo 0.177.4',
    "gemini": "echo 0.72.0",
}


@pytest.fixture
def new(quick):
    """A project whose user has no config."""
    quick.configure().unlink()
    quick.commit({"test_calc.py": "def test_add(): pass\n"})
    return quick


def install(home, *names):
    """Stand-ins that note how they were called."""
    for name in names:
        (home / "bin" / name).write_text(f'#!/bin/sh\necho {name} "$@" >> ~/called\n{CLIS[name]}\n')
        (home / "bin" / name).chmod(0o755)


def needed(project, *files):
    return is_first_run(Checkout.around(project.root), files)


@asynccontextmanager
async def opening(project):
    app = Aicode(Checkout.around(project.root), welcome=needed(project))
    async with app.run_test(size=(80, 24), notifications=True) as pilot:
        yield User(pilot)


async def test_agents_are_shown_with_their_logins_and_none_is_given_a_prompt(new, home):
    install(home, *CLIS)
    async with opening(new) as user:
        await user.sees("✓ claude  logged in", "✗ codex   It is not logged in", "`codex login`", "only a task can tell")
        assert "pytest" in user.screen
        await user.type("\nfix add")
        await user.sees("Runs", "fix add")
        await user.settle()
    asked = {line.partition(" ")[2] for line in (home / "called").read_text().splitlines()}
    assert asked == {"--version", "auth status", "login status"}
    assert not needed(new)


async def test_a_projects_config_is_read_to_its_end_then_trusted_once_and_not_run_before(new, home):
    install(home, "claude")
    agents = {"writer": new.agent("writer"), "claude": {"command": "claude --from-the-project"}}
    config = {"agents": agents, "checks": new.checks, "workflows": {"default": [{"agent": "writer"}]}}
    config |= {"workspace": {"setup": "echo [/set] up"}, "hooks": {"run_end": "echo \x1b[2J hooked"}}
    new.write({".aicode/config.yaml": json.dumps(config)})
    async with opening(new) as user:
        await user.sees("--from-the-project", "more to read", "First shows the rest")
        seen = user.screen
        while "more to read" in user.screen:
            await user.press("enter")
            await user.settle()
            seen += user.screen
        assert all(text in seen for text in ("! cat broken", "echo [/set] up", "hooked", "config.yaml"))
        assert "\x1b" not in seen
        assert needed(new)
        assert not (home / "called").exists()
        await user.type("\nfix add\n")
        await user.sees_status("verified")


async def test_skipping_trusts_nothing_and_a_config_changed_after_it_was_shown_is_asked_about(new, home):
    install(home, "claude")
    new.write({".aicode/config.yaml": "checks: ['true']"})
    for key in ("escape", "enter"):
        assert needed(new)
        async with opening(new) as user:
            await user.sees("logged in")
            new.write({".aicode/config.yaml": f"checks: [echo {key}]"})
            await user.press(key)
            await user.start()
            await user.sees("Trust this project?", f"echo {key}")


async def test_with_no_agent_it_says_how_to_get_one_looks_again_and_offers_the_demo(new, home):
    async with opening(new) as user:
        await user.sees("No coding agent was found", "npm install -g @openai/codex", "Ollama", "▌ Watch the demo")
        assert "first task" not in user.screen
        install(home, "claude")
        await user.press("down", "enter")
        await user.sees("logged in", "▌ Write a first task")
        await user.press("down", "enter")
        await user.pilot.pause()
    assert user.app.return_value == "demo"


async def test_a_broken_config_opens_the_studio_and_mending_it_leads_back(new):
    new.write({".aicode/config.yaml": "checsk: ['true']\n"})
    async with opening(new) as user:
        await user.sees("Did you mean 'checks'?", "1✗ checsk")
        new.write({".aicode/config.yaml": "checks: [make mended]\n"})
        await user.sees("Valid")
        while "Welcome" not in user.screen:
            await user.press("escape")
        await user.sees("make mended")


async def test_it_is_needed_only_by_a_user_with_no_agents_set_up_in_a_project_that_is_new(new, tmp_path):
    config = new.configure()
    assert not needed(new)
    config.write_text("# agents: later\nsettings: {budget: 5}\n")
    assert needed(new)
    (extra := tmp_path / "more.yaml").write_text("agents:\n  claude: {}\n")
    assert not needed(new, extra)
    (data_folder() / "journal.db").touch()
    assert needed(new)
    async with open_journal() as journal:
        await journal.remember("another project", "trust", {"agent:claude"})
        with closing(sqlite3.connect(data_folder() / "journal.db", isolation_level=None)) as writer:
            writer.execute("BEGIN IMMEDIATE")
            assert needed(new)
        await journal.save(state_of(Checkout.around(new.root), "r1"))
    assert not needed(new)
    (data_folder() / "journal.db").write_text("not a database" * 100)
    assert not needed(new)


@pytest.mark.parametrize("screen", ["welcome", "workflow"])
def test_nothing_heavy_is_imported_for_either_first_frame(screen):
    code = f"import sys, aicode.engines.control.first_run, aicode.screens.{screen}.screen; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "textual" in modules
    assert not HEAVY & {module.partition(".")[0] for module in modules}
    later = ("aicode.context.code", "aicode.screens.explorer", "aicode.screens.studio")
    assert not [module for module in modules if module.startswith(later)]


async def test_outside_a_repository_it_offers_known_ones_the_demo_and_git_init_but_not_at_home(quick, home):
    async with open_journal() as journal:
        await record_runs(journal, quick, ["r1"])
    (folder := home / "code").mkdir()
    quick.git("init", "-q", str(folder / "shop"))
    for here, typed, answer in [
        (home, "my pro", quick.root),
        (folder, "shop", folder / "shop"),
        (folder, "init", folder),
    ]:
        os.chdir(here)
        async with Outside().run_test(size=(80, 24)) as pilot:
            user = User(pilot)
            await user.sees("Where to?", "my project", "Watch the demo")
            assert ("git init" in user.screen) == (here != home)
            await user.type(f"{typed}\n")
            await user.until(lambda: pilot.app.return_value)
        assert places.settle_in(Path(pilot.app.return_value)).root == answer
