"""Drives a program in a real terminal: a tmux server of the test's own."""

import os
import re
import shlex
import shutil
import subprocess
import time

import pytest

from tests.support.project import AICODE


class Terminal:
    """Use it in a `with` block, which ends the server. Skips the test where there is no tmux."""

    def __init__(self, folder, *, size=(120, 40)):
        if not shutil.which("tmux"):
            pytest.skip("tmux is not installed")
        self._folder, self._size = folder, size

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._tmux("kill-server", check=False)

    def open(self, cwd, *args, command=AICODE):
        """Start aicode, or another command. When it ends, the screen says `exited with` and its code."""
        inside = f"TMUX={shlex.quote(os.path.relpath(self._folder, cwd))}/$TMUX"  # the socket's path is relative
        script = (
            f'cd {shlex.quote(str(cwd))} && {inside} {shlex.join([*command, *args])}; echo "exited with $?"; exec cat'
        )
        self._tmux("new-session", "-d", "-x", str(self._size[0]), "-y", str(self._size[1]), "sh", "-c", script)
        return self

    def press(self, *keys):
        """By tmux's names: Enter, Escape, C-p, a."""
        self._tmux("send-keys", *keys)

    def type(self, text):
        self._tmux("send-keys", "-l", "--", text)

    def paste(self, data: bytes):
        """As a terminal does: bracketed, and with a carriage return for each line feed."""
        self._tmux("load-buffer", "-", stdin=data)
        self._tmux("paste-buffer", "-p")

    def resize(self, columns, rows):
        self._tmux("resize-window", "-x", str(columns), "-y", str(rows))

    def capture(self, *, styled=False):
        return self._tmux("capture-pane", "-p", *["-e"] * styled)

    def take_osc_52(self):
        """As most terminals do, and tmux by default does not."""
        self._tmux("set-option", "-g", "set-clipboard", "on")

    def clipboard(self):
        return self._tmux("show-buffer", check=False)

    def wait_for(self, text, seconds=90):
        """For a string, or a compiled pattern."""
        deadline, pattern = time.monotonic() + seconds, re.escape(text) if isinstance(text, str) else text
        while not re.search(pattern, screen := self.capture()):
            assert time.monotonic() < deadline, f"{text!r} never showed:\n{screen}"
            time.sleep(0.1)
        return screen

    def _tmux(self, *args, stdin=b"", check=True):
        # The socket's path is relative, since a whole one may be too long for the kernel.
        command = ["tmux", "-u", "-f", "/dev/null", "-S", "tmux.socket", *args]
        done = subprocess.run(command, cwd=self._folder, input=stdin, capture_output=True, check=False)
        assert not (check and done.returncode), done.stderr
        return done.stdout.decode(errors="replace")
