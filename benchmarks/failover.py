"""Seconds from a fault to the next agent working, beside the time that the bare CLI takes to give up.

The clock starts at the first request that the scripted server refuses. It needs the CLIs of `make test-real`.
"""

import json
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

from benchmarks.common import Figure, scratch_project
from tests.rig.limits import usage_limit
from tests.rig.model_server import ModelServer
from tests.support.project import FIX

TOP = Path(__file__).resolve().parent.parent
BARE = {
    "claude": "claude -p hello",
    "codex": "codex exec hello",
    "gemini": "gemini --skip-trust -p hello",
    "copilot": "copilot -p hello",
    "opencode": "opencode run hello",
    "aider": "aider --yes-always --no-pretty --no-show-model-warnings --message hello",
}
TARGETS = {"401": 5, "usage limit": 5, "500": 20, "dropped connections": 20}
PATIENCE = 240


def measure():
    cases = [(cli, fault) for cli in BARE for fault in TARGETS]
    handed_over = [_apart("hand_over", *case) for case in cases]
    with ThreadPoolExecutor(len(cases)) as pool:  # they spend their time asleep between retries
        bare = list(
            pool.map(lambda number: time.sleep(2 * number) or _apart("bare", *cases[number]), range(len(cases)))
        )
    return [
        Figure(
            f"{cli}: {fault}",
            ours,
            "s",
            beside=("alone" if alone < PATIENCE else "alone, over", alone),
            at_most=TARGETS[fault],
        )
        for (cli, fault), ours, alone in zip(cases, handed_over, bare, strict=True)
    ]


def hand_over(project, cli):
    workflow = [{"agent": cli, "fallback": "writer"}]
    project.configure(workflows={"default": workflow}, checks=["true"], settings={"fallback": {}})
    project.script(implement=FIX)
    assert [step["status"] for step in project.run(code=0)["steps"]] == ["failed", "done"]
    return (project.stage / "calls.jsonl").stat().st_mtime


def bare(project, cli):
    quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    process = subprocess.Popen(BARE[cli].split(), cwd=project.root, start_new_session=True, **quiet)
    with suppress(subprocess.TimeoutExpired):
        process.wait(PATIENCE + 30)
    ended = time.time()
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    return ended


class _Server(ModelServer):
    dropping, first_drop = False, None

    def verify_request(self, request, _):
        # Only a call to the model counts, not a CLI's attempt to reach its maker through the proxy.
        if self.dropping and request.recv(4, socket.MSG_PEEK) == b"POST":
            self.first_drop = self.first_drop or time.time()
            return False
        return True


def _refusal(cli, fault):
    if fault != "usage limit":
        return {"status": int(fault) if fault.isdigit() else 500}
    return usage_limit(cli, int(time.time()) + 3 * 3600)


@contextmanager
def _faulty(project, rig, cli, fault):
    home, script, log = Path.home(), project.stage / "model.json", project.stage / "requests.jsonl"
    script.write_text(json.dumps({"rules": [{"steps": [_refusal(cli, fault)]}]}))
    (home / "bin" / cli).symlink_to(rig / "bin" / cli)
    with _Server(script, log) as server:
        server.dropping = fault == "dropped connections"
        lines = subprocess.check_output([TOP / "tests/rig/agent-env.sh", server.url, home], text=True).splitlines()
        os.environ.update(line.split("=", 1) for line in lines)
        os.environ.update(
            OPENCODE_CONFIG=f"{home}/.config/opencode/opencode.json", COPILOT_PKG_CACHE_HOME=f"{rig}/cache"
        )
        if fault == "usage limit":  # a subscription's limit
            os.environ["CLAUDE_CODE_OAUTH_TOKEN"] = os.environ.pop("ANTHROPIC_API_KEY")
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server


def _seconds(how, cli, fault):
    rig = Path(os.environ["AICODE_RIG"])
    with scratch_project() as project, _faulty(project, rig, cli, fault) as server:
        project.commit({"calc.py": ""})
        ended = {"hand_over": hand_over, "bare": bare}[how](project, cli)
        requests = map(json.loads, server.log.read_text().splitlines()) if not server.dropping else []
        refused = [request["time"] for request in requests if request.get("step", {}).get("status")]
        return min(ended - (server.first_drop or refused[0]), PATIENCE)


def _apart(*case):
    """Each case has an environment and a network of its own."""
    command = [TOP / "tests/rig/isolated", TOP / ".rig", sys.executable, "-m", "benchmarks.failover", *case]
    return float(subprocess.check_output(command, cwd=TOP))


if __name__ == "__main__":
    print(_seconds(*sys.argv[1:]))
