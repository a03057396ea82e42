"""What a terminal can do to a run."""

import signal

import pexpect
import pytest

from tests.support.project import FIX, wait_until


@pytest.fixture
def gated(quick):
    quick.script(implement=FIX | {"say": "Working", "gate": "edit"})
    return quick


def test_closing_the_terminal_leaves_the_run_going(gated):
    terminal = gated.on_terminal("run", "fix add", "--yes")
    terminal.expect("Working")
    terminal.ptyproc.fileobj.close()  # the kernel sends the SIGHUP
    wait_until(lambda: not terminal.isalive())
    assert terminal.signalstatus == signal.SIGHUP
    gated.open("edit")
    assert gated.json("attach", "last", code=0)["status"] == "verified"
    assert gated.steps_called() == ["implement", "review"]


def test_ctrl_c_on_run_cancels_and_keeps_the_work(gated):
    terminal = gated.on_terminal("run", "fix add", "--yes")
    terminal.expect("Working")
    terminal.sendintr()
    terminal.expect(pexpect.EOF)
    assert terminal.wait() == 130
    run = gated.show()
    assert (run["status"], run["changed_files"]) == ("cancelled", ["calc.py"])
    wait_until(lambda: not gated.processes())


def test_ctrl_c_on_attach_only_stops_watching(gated):
    gated.start()
    terminal = gated.on_terminal("attach", "last")
    terminal.expect("Working")
    terminal.sendintr()
    terminal.expect(pexpect.EOF)
    assert terminal.wait() == 130
    assert "Traceback" not in terminal.before
    gated.open("edit")
    assert gated.json("attach", "last", code=0)["status"] == "verified"
