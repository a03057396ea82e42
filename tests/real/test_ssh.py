"""A run started over SSH, through a real sshd on loopback."""

import getpass
import os
import shlex
import shutil
import socket
import subprocess
from pathlib import Path

import pexpect
import pytest

from tests.support.project import AICODE, FIX, FIXED, wait_until
from tests.support.terminal import Terminal

SERVER = """
ListenAddress 127.0.0.1:{port}
HostKey {folder}/host
AuthorizedKeysFile {folder}/client.pub
PidFile none
StrictModes no
UsePAM no
PasswordAuthentication no
PermitUserRC no
SetEnv HOME={home}
"""
CLIENT = """
HostName 127.0.0.1
Port {port}
IdentityFile {folder}/client
IdentitiesOnly yes
IdentityAgent none
UserKnownHostsFile {folder}/known_hosts
GlobalKnownHostsFile none
BatchMode yes
RequestTTY force
"""


@pytest.fixture
def ssh(quick, home, tmp_path):
    """The words that run `aicode` over a new connection, with this test's environment and nothing of the login's."""
    if not (sshd := shutil.which("sshd")) or not shutil.which("ssh"):
        pytest.skip("OpenSSH's server and client are not installed")
    folder = tmp_path / "ssh"
    folder.mkdir()
    for key in ("host", "client"):
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / key], check=True)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    (folder / "known_hosts").write_text(f"[127.0.0.1]:{port} {(folder / 'host.pub').read_text()}")
    for name, text in {"server": SERVER, "client.conf": CLIENT}.items():
        (folder / name).write_text(text.format(port=port, folder=folder, home=home))
    log = folder / "log"
    command = [Path(sshd).resolve(), "-D", "-f", folder / "server", "-E", log]
    if os.getuid() == 0:  # root's sshd wants a folder that only its service makes
        if Path("/proc/self/uid_map").read_text().split()[2] == "1":
            pytest.skip("sshd cannot drop its privileges in a namespace with one user")
        if not Path("/run/sshd").is_dir():
            private_run = 'mount -t tmpfs -o mode=755 run /run && mkdir /run/sshd && exec "$@"'
            command = ["unshare", "--mount", "sh", "-c", private_run, "sh", *command]

    def connect(*args):
        isolated = ["env", "-i", *(f"{name}={value}" for name, value in os.environ.items())]
        remote = f"cd {shlex.quote(str(quick.root))} && {shlex.join([*isolated, *AICODE, *args])}"
        return ["ssh", "-F", str(folder / "client.conf"), f"{getpass.getuser()}@test", remote]

    with subprocess.Popen(command) as server:
        try:
            wait_until(lambda: server.poll() is not None or (log.exists() and "listening" in log.read_text()))
            assert server.poll() is None, log.read_text()
            yield connect
        finally:
            server.terminate()


def spawn(words):
    return pexpect.spawn(words[0], words[1:], encoding="utf-8", timeout=60)


def test_a_run_outlives_its_connection(quick, ssh):
    quick.script(implement=FIX | {"say": "Working", "gate": "edit"})
    first = spawn(ssh("run", "fix add", "--yes"))
    first.expect("Working")
    [follower] = [process for process in quick.processes() if process.cmdline()[: len(AICODE)] == AICODE]
    first.kill(9)
    wait_until(lambda: follower not in quick.processes())
    assert quick.show()["status"] == "running"

    second = spawn(ssh("attach", "last"))
    second.expect("Working")
    quick.open("edit")
    second.expect("verified")
    second.expect(pexpect.EOF)
    assert second.wait() == 0
    assert quick.steps_called() == ["implement", "review"]


def test_the_app_is_dropped_mid_run_and_the_run_is_taken_up_again(quick, ssh, tmp_path):
    def running(command):
        return [process for process in quick.processes() if process.cmdline() == command]

    quick.script(implement=FIX | {"say": "Half **way**, 日本語.", "gate": "edit"})
    with Terminal(tmp_path, size=(80, 24)) as terminal:
        terminal.open(tmp_path, command=ssh()).wait_for("What should be done?")
        terminal.type("fix add\r")
        terminal.wait_for("Half way, 日本語.")
        [client], [app] = running(ssh()), running(AICODE)
        client.kill()
        wait_until(lambda: app not in quick.processes())
    assert quick.show()["status"] == "running"

    with Terminal(tmp_path, size=(80, 24)) as terminal:
        terminal.open(tmp_path, command=ssh()).wait_for("Half way, 日本語.")
        terminal.take_osc_52()
        terminal.press("Tab", "4", "y")
        wait_until(lambda: terminal.clipboard() == "Half **way**, 日本語.")
        terminal.resize(140, 40)
        quick.open("edit")
        terminal.wait_for("a Apply")
        terminal.press("a")
        terminal.wait_for("Applied calc.py")
        terminal.press("q")
        terminal.wait_for("exited with 0")
    assert (quick.read("calc.py"), quick.steps_called()) == (FIXED, ["implement", "review"])
