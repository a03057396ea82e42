"""Completion, at the Tab key of each real shell."""

import shlex
import shutil

import pytest

from tests.support.project import AICODE
from tests.support.terminal import Terminal

SHELLS = {
    "bash": (["bash", "--norc"], 'eval "$(aicode completion bash)"'),
    "zsh": (["zsh", "-f"], 'autoload compinit; compinit -uD; eval "$(aicode completion zsh)"'),
    "fish": (["fish", "--no-config"], "aicode completion fish | source"),
}


@pytest.mark.parametrize("shell", SHELLS)
def test_a_shell_completes_commands_runs_agents_and_workflows(quick, home, tmp_path, shell):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")
    (home / "bin/aicode").write_text(f'#!/bin/sh\nexec {shlex.join(AICODE)} "$@"\n')
    (home / "bin/aicode").chmod(0o755)
    run = quick.run("-w", "quick")["id"]
    command, setup = SHELLS[shell]
    with Terminal(tmp_path, size=(200, 40)) as terminal:
        terminal.open(quick.root, command=command).type(f"{setup}; echo is''set\n")
        terminal.wait_for("isset")
        for typed, completed in [
            (f"hando\t{run[:3]}\t", f"handoff {run}"),
            ("race --agents writer,rev\t", "--agents writer,reviewer"),
            ("diff last --step \t", "--step 1"),
            ("run -w plan-f\t", "-w plan-first"),
        ]:
            terminal.press("C-u")
            terminal.type(f"aicode {typed}")
            terminal.wait_for(completed, 20)
