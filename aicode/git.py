"""Runs git, with none of the repository's own hooks and nothing inherited from a calling git."""

import os
import subprocess
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from aicode.errors import AicodeError, UsageError
from aicode.text import one_line

_LOCATION_VARIABLES = {
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_PREFIX",
}
_NO_HOOKS = ["-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false"]


class GitError(AicodeError):
    pass


def environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in _LOCATION_VARIABLES}


def joined(paths: Iterable[str]) -> bytes:
    return os.fsencode("".join(f"{path}\0" for path in paths))


@dataclass(frozen=True)
class Git:
    cwd: Path
    variables: Mapping[str, str] = field(default_factory=dict)

    def using(self, **variables: str | Path) -> "Git":
        return replace(self, variables={**self.variables, **{name: str(value) for name, value in variables.items()}})

    def attempt(self, *args: str, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
        env = environment() | {"LC_ALL": "C", "GIT_LITERAL_PATHSPECS": "1", **self.variables}
        command = ["git", "-C", str(self.cwd), *_NO_HOOKS, *args]
        try:
            return subprocess.run(command, input=stdin, env=env, capture_output=True, check=False)
        except FileNotFoundError:
            raise UsageError("git is not on PATH. Install git 2.34 or newer.") from None

    def __call__(self, *args: str, stdin: bytes = b"") -> bytes:
        done = self.attempt(*args, stdin=stdin)
        if done.returncode:
            raise GitError(f"git {args[0]} failed: {one_line(os.fsdecode(done.stderr), 400)}")
        return done.stdout

    def line(self, *args: str, stdin: bytes = b"") -> str:
        return os.fsdecode(self(*args, stdin=stdin)).removesuffix("\n")

    def records(self, *args: str) -> list[str]:
        """The output of a command that was given `-z`."""
        return os.fsdecode(self(*args)).split("\0")[:-1]

    def commit_id(self, revision: str) -> str | None:
        done = self.attempt("rev-parse", "-q", "--verify", "--end-of-options", f"{revision}^{{commit}}")
        return done.stdout.decode().strip() or None
