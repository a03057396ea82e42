"""Starts a runner process. It can be started early, so that it loads while the front end plans."""

import socket
import subprocess
import sys
import threading


class Standby:
    def __init__(self) -> None:
        self._channel, theirs = socket.socketpair()
        with theirs:
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", "aicode.engines.runner"],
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
