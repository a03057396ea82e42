"""Runs `aicode` commands, each in a fork that can be made to die by SIGKILL just before its Nth change to a file.

Each line of input is `[N, ARG...]`, with 0 for no crash. Each line of output is `[exit code, what it printed]`.
A fork costs a tenth of a new interpreter, which is what makes trying every N affordable.
"""

import itertools
import json
import os
import signal
import sys
from pathlib import Path

import aicode.app.cli.following
import aicode.engines.control.steering
import aicode.engines.control.taking
import aicode.engines.runs.opening  # noqa: F401
from aicode.app.cli import main

CHANGES = {"os.rename", "os.remove", "os.rmdir", "os.symlink", "os.chmod"}


def changes_a_file(event, args):
    if event == "open":
        return isinstance(args[0], str | Path) and args[2] & os.O_WRONLY
    # Whatever is named relative to an open folder is part of removing a whole tree.
    whole_path = event in CHANGES and (isinstance(args[0], int) or os.path.isabs(args[event == "os.symlink"]))  # noqa: PTH117
    return whole_path or (event == "os.mkdir" and not Path(args[0]).exists())


def die_at(number):
    count = itertools.count(1)

    def hook(event, args):
        if changes_a_file(event, args) and next(count) == number:
            os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(hook)


for line in sys.stdin:
    number, *sys.argv[1:] = json.loads(line)
    reading, writing = os.pipe()
    if not (pid := os.fork()):
        os.dup2(writing, 1)
        os.dup2(writing, 2)
        die_at(number)
        try:
            main()
        except SystemExit as ending:
            os._exit(ending.code)
    os.close(writing)
    with os.fdopen(reading) as output:
        printed = output.read()
    print(json.dumps([os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]), printed]), flush=True)
