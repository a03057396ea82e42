"""Starts a runner process. It can be started early, so that it loads while the front end plans."""

import socket
import subprocess
import sys
import threading

_MODULE = "aicode.engines.runner"


class Standby:
    def __init__(self) -> None:
        self._channel, theirs = socket.socketpair()
        with theirs:
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", _MODULE],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                cwd="/",
                start_new_session=True,
            )
        self.pid = process.pid
        threading.Thread(target=process.wait, daemon=True).start()

    def hand_over(self, run_id: str, lock_fd: int) -> None:
        """The lock travels with the id, so there is no instant at which nobody holds it."""
        with self._channel:
            socket.send_fds(self._channel, [run_id.encode()], [lock_fd])

    def dismiss(self) -> None:
        self._channel.close()


def is_runner(pid: int) -> bool:
    """A lock that has just changed hands still names its last runner, whose id may be a stranger's by now."""
    import psutil

    try:
        return psutil.Process(pid).cmdline()[-1:] == [_MODULE]
    except psutil.Error:
        return False
