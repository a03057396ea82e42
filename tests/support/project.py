"""A real git repository, with scripted agents and the real `aicode` command."""

import json
import os
import shlex
import stat
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pexpect
import psutil

AICODE = [sys.executable, "-P", "-m", "aicode"]
BUGGY = "def add(a, b):\n    return a - b\n\n\ndef double(a):\n    return a * 2\n"
FIXED = BUGGY.replace("a - b", "a + b")
WRONG = BUGGY.replace("a - b", "a * b")
BREAKS_DOUBLE = FIXED.replace("a * 2", "a * 3")
TESTS = (
    "import calc\n\n\ndef test_add():\n    assert calc.add(2, 3) == 5\n\n\n"
    "def test_double():\n    assert calc.double(4) == 8\n"
)
FIX = {"write": {"calc.py": FIXED}}


def findings(*severities):
    found = [
        {"severity": severity, "file": "calc.py", "line": 2, "text": f"a {severity} remark"} for severity in severities
    ]
    return {"say": json.dumps({"findings": found})}


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.01)
    return result


def is_alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def contents(folder, *, skip=()):
    """Everything below a folder, exactly: kinds, permissions and bytes."""
    found = {}
    for path in sorted(folder.rglob("*")):
        if path.relative_to(folder).parts[0] not in skip:
            data = os.readlink(path) if path.is_symlink() else path.read_bytes() if path.is_file() else None  # noqa: PTH115
            found[str(path.relative_to(folder))] = (stat.filemode(path.lstat().st_mode), data)
    return found


class Project:
    def __init__(self, root, stage):
        self.root, self.stage = root, stage
        root.mkdir(parents=True, exist_ok=True)
        stage.mkdir(exist_ok=True)
        self.git("init", "-q", "-b", "main")
        self.script()
        self.configure()

    def git(self, *args, cwd=None):
        identity = ["-c", "user.name=Tester", "-c", "user.email=tester@example.invalid"]
        done = subprocess.run(["git", *identity, *args], cwd=cwd or self.root, capture_output=True, check=False)
        assert done.returncode == 0, done.stderr
        return os.fsdecode(done.stdout).strip()

    def write(self, files):
        for name, content in files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_bytes(content.encode() if isinstance(content, str) else content)

    def read(self, name):
        return (self.root / name).read_bytes().decode()

    def commit(self, files=()):
        self.write(dict(files))
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", "A commit")

    def files(self):
        return contents(self.root, skip={".git"})

    def script(self, **steps):
        """Each kind of step with its turn or turns. A turn may `write`, run `sh`, `say`, stop at a `gate`, `exit`."""
        turns = {step.replace("_", "-"): turn if isinstance(turn, list) else [turn] for step, turn in steps.items()}
        (self.stage / "script.json").write_text(json.dumps(turns))

    def agent(self, name):
        command = [sys.executable, "-SE", str(Path(__file__).with_name("agent.py")), str(self.stage), name]
        return {"type": "command", "command": shlex.join(command)}

    def configure(self, **sections):
        """The user's own config: a writer and a reviewer, and whatever else is given."""
        config = {"agents": {name: self.agent(name) for name in ("writer", "reviewer")}} | sections
        # So that a failure stays a failure, unless the test is about handing over.
        config["settings"] = {"fallback": {"enabled": False}} | config.get("settings", {})
        path = Path(os.environ["XDG_CONFIG_HOME"], "aicode/config.yaml")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(config, indent=1))
        return path

    def calls(self, step=None):
        log = self.stage / "calls.jsonl"
        calls = map(json.loads, log.read_text().splitlines()) if log.exists() else []
        return [call for call in calls if step in (None, call["step"])]

    def steps_called(self):
        return [call["step"] for call in self.calls()]

    def reach(self, gate):
        wait_until((self.stage / f"{gate}.reached").exists)

    def open(self, gate):
        (self.stage / f"{gate}.open").touch()

    def aicode(self, *args, code=0, cwd=None, stdin=b""):
        """Run a command, and assert its exit code unless `code` is None."""
        done = subprocess.run([*AICODE, *args], cwd=cwd or self.root, input=stdin, capture_output=True, check=False)
        done.raw, done.stdout, done.stderr = (
            done.stdout,
            done.stdout.decode(errors="replace"),
            done.stderr.decode(errors="replace"),
        )
        assert code in (None, done.returncode), f"{done.stderr}\n{' '.join(done.stdout.split())[:1500]}"
        assert "Traceback" not in done.stderr, done.stderr
        return done

    def json(self, *args, code=None, **options):
        done = self.aicode(*args, "--json", code=code, **options)
        assert done.stdout, done.stderr
        return json.loads(done.stdout)

    def run(self, *args, task="fix add", **options):
        return self.json("run", task, "--yes", *args, **options)

    def start(self, *args, **options):
        return self.run("--detach", *args, code=0, **options)

    def show(self, run="last"):
        return self.json("show", run, code=0)

    def wait_for(self, status, run="last"):
        return self.wait_until(lambda shown: shown["status"] == status, run)

    def wait_until(self, holds, run="last"):
        return wait_until(lambda: holds(shown := self.show(run)) and shown)

    def sh(self, command):
        subprocess.run(command, shell=True, cwd=self.root, check=True)

    def on_terminal(self, *args, cwd=None):
        return pexpect.spawn(AICODE[0], [*AICODE[1:], *args], cwd=cwd or self.root, encoding="utf-8", timeout=60)

    def processes(self):
        """Every live process that was started under this test's home."""
        found = []
        for process in psutil.process_iter(["environ", "status"]):
            ours = (process.info["environ"] or {}).get("XDG_DATA_HOME") == os.environ["XDG_DATA_HOME"]
            if ours and process.pid != os.getpid() and process.info["status"] != psutil.STATUS_ZOMBIE:
                found.append(process)
        return found

    def end_processes(self):
        for process in self.processes():
            with suppress(psutil.Error):
                process.kill()
