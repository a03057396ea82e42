import json
import os
import signal
import socket
import subprocess
from pathlib import Path

import psutil
import pytest

from aicode.app.demo.application import Demo
from aicode.app.demo.part import REVIEWER
from aicode.app.demo.parts import PARTS
from aicode.app.demo.sandbox import sandbox
from aicode.engines.control.project import Project
from tests.app.driving import User
from tests.support.isolation import AGENT_CLIS
from tests.support.project import AICODE, contents


@pytest.fixture(autouse=True)
def temporary(tmp_path, home, monkeypatch):
    (folder := tmp_path / "temporary files").mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr("tempfile.tempdir", str(folder))
    return folder


@pytest.fixture
def sample():
    with sandbox(pace=0) as checkout:
        yield checkout


def processes_in(folder):
    found = psutil.process_iter(["environ", "status"])
    return [each for each in found if str(folder) in (each.info["environ"] or {}).get("XDG_DATA_HOME", "")]


def test_every_part_is_verified_and_nothing_of_the_users_is_used_or_left(
    quick, home, temporary, system_bin, monkeypatch
):
    for name in (*AGENT_CLIS, "goose"):
        (home / "bin" / name).write_text("#!/bin/sh\ntouch ~/started\n")
        (home / "bin" / name).chmod(0o755)
    quick.configure(hooks={"run_end": "touch ~/hooked"})
    (home / ".gitconfig").write_text("[commit]\ngpgsign = true\n")
    monkeypatch.setenv("PATH", f"{home / 'bin'}:{system_bin}")  # no Python, as under pipx
    before = contents(home), contents(quick.root)
    with socket.create_server(("127.0.0.1", 0)) as server:
        for name in ("OLLAMA_HOST", "HF_ENDPOINT"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{server.getsockname()[1]}")
        done = quick.aicode("demo", "--json")
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    assert (contents(home), contents(quick.root)) == before
    assert not [*temporary.iterdir(), *processes_in(temporary), *quick.calls()]

    shown = json.loads(done.stdout)
    assert shown["scripted"]
    assert [run["status"] for run in shown["runs"]] == ["verified"] * len(PARTS)
    assert all(step["agent"].startswith("scripted-") for run in shown["runs"] for step in run["steps"] if step["agent"])
    story = [
        *("The agents are scripts", "✗ 1 failed", "● repair", "FIX prices.py:7", "● refine"),
        *("1. b (scripted-writer)", "(scripted-hasty): checks pass; passes 0 of the others' 2 new tests"),
        *("qa_engineer → software_developer", "3 of 3 tasks merged"),
    ]
    places = [done.stderr.index(text) for text in story]
    assert places == sorted(places)


def test_a_hang_up_leaves_no_file_and_no_process(temporary):
    with subprocess.Popen([*AICODE, "demo"], stdout=subprocess.PIPE, text=True) as demo:
        assert any("implement" in line for line in demo.stdout)
        assert processes_in(temporary)
        demo.send_signal(signal.SIGHUP)
        assert demo.wait() == 128 + signal.SIGHUP
    assert not [*temporary.iterdir(), *processes_in(temporary)]


async def test_the_guide_leads_through_a_part_and_a_task_of_ones_own_gets_an_honest_answer(sample):
    async with Demo(sample).run_test(size=(80, 24), notifications=True) as pilot:
        user = User(pilot)
        await user.sees("The agents are scripts", "▌· A failed check")
        await user.press("enter")
        await user.sees("Scripted agents", "Verified: the tests pass", "a apply it to the sample", "Esc next part")
        await user.press("a")
        await user.sees_status("verified, applied")
        assert "THOUSANDS" in (sample.root / "prices.py").read_text()
        await user.type("nRewrite it in Rust\n")
        await user.sees_status("answered")
        await user.sees("The scripts know only", "I am a script")
        assert not user.app.screen.run.state.changed_files
        await user.press("escape")
        await user.sees("✓ A failed check", "▌· A race")


def say(step, task, *, name=REVIEWER, more="", **variables):
    command = Project(None, [], supplied=None).roster.agent(name).command
    env = os.environ | {"AICODE_STEP": step} | variables
    return subprocess.check_output(command, input=f"<task>\n{task}\n</task>{more}", env=env, text=True)


def test_the_scripts_approve_only_what_they_know_and_own_up_to_a_message(sample):
    task, move = PARTS[0].task, PARTS[0].moves[-1]
    Path("prices.py").write_text(move.given["prices.py"])
    assert '{"findings": []}' in say("review", task)
    assert "findings" not in say("review", f"{task} and more")
    assert "I am a script" in json.loads(say("follow-up", task))["answer"]
    Path("prices.py").write_text("edited by hand")
    assert "findings" not in say("review", task)
    turns = [say("turn", PARTS[2].task, more="<message>hi</message>", AICODE_ROLE="devops_engineer") for _ in "ab"]
    assert ["cannot act on your message" in turn.splitlines()[-1] for turn in turns] == [True, False]


def test_the_users_keys_hold_in_the_demo_and_their_surroundings_come_back(quick):
    quick.configure(keys={"apply": "ctrl+a"})
    before = dict(os.environ), Path.cwd(), signal.getsignal(signal.SIGHUP)
    with sandbox(pace=0):
        assert Project(None, [], supplied=None).config.keys == {"apply": "ctrl+a"}
    assert (dict(os.environ), Path.cwd(), signal.getsignal(signal.SIGHUP)) == before
