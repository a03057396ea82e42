"""Ways to stop a run, and shell words that hold it at a known place."""

import os
import shlex
import signal
import sqlite3
from contextlib import closing, contextmanager

from aicode.config.paths import data_folder
from tests.support.project import is_alive, wait_until


def place(project, name):
    return shlex.quote(str(project.stage / name))


def gate(project, name):
    """Shell words that wait as an agent's `gate` does."""
    reached, opened = place(project, f"{name}.reached"), place(project, f"{name}.open")
    return f"{{ : > {reached}; until [ -e {opened} ]; do sleep 0.05; done; }}"


def stubborn(project):
    """Shell words that leave two processes which ignore SIGTERM and SIGHUP, one in a session of its own."""
    script, pids = project.stage / "stubborn.py", place(project, "stubborn.pids")
    script.write_text(
        "import os, signal, time\n"
        "signal.signal(signal.SIGTERM, signal.SIG_IGN)\n"
        "signal.signal(signal.SIGHUP, signal.SIG_IGN)\n"
        "for leave in (os.setsid, os.getpid):\n"
        "    if not (pid := os.fork()):\n"
        "        leave()\n"
        "        time.sleep(600)\n"
        "        os._exit(0)\n"
        "    print(pid, flush=True)\n"
    )
    return f"python -SE {shlex.quote(str(script))} >> {pids}"


def stubborn_alive(project):
    """For each of those processes, whether it lives."""
    return [is_alive(int(pid)) for pid in (project.stage / "stubborn.pids").read_text().split()]


def kill_runner(project):
    """Returns the run as it was just before."""
    run = project.show()
    os.kill(run["pid"], signal.SIGKILL)
    wait_until(lambda: not is_alive(run["pid"]))
    project.wait_for("interrupted")
    return run


@contextmanager
def locked_journal():
    with closing(sqlite3.connect(data_folder() / "journal.db", isolation_level=None, timeout=60)) as connection:
        connection.execute("BEGIN IMMEDIATE")
        yield
