"""The analysers on Django, and what looking for secrets adds to a run."""

import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial

from aicode.context.analysis.project import Project
from aicode.context.analysis.registry import ANALYSERS
from aicode.context.analysis.secrets import added_secrets
from aicode.git import Git
from benchmarks.common import Figure, scratch_project, unpack_sdist

_TIMED = (
    *("code_complexity", "find_patterns", "analyze_deps", "code_summary", "secrets_scan", "security_headers_check"),
    *("injection_scan", "suggest_tests", "env_config_analysis", "deploy_checklist"),
)
_FIRST_CALL = """
import re, sys, time, typing
patch = sys.stdin.read()
start = time.perf_counter()
from aicode.context.analysis.secrets import added_secrets
added_secrets(patch)
print(time.perf_counter() - start)
"""


def _seconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def measure() -> list[Figure]:
    with scratch_project() as django:
        unpack_sdist("django==5.2.7", django)
        git = Git(django.root)
        git("add", ".")

        def analyse(name: str) -> None:
            with Project(django.root) as project:
                ANALYSERS[name].run(project)

        analyse("code_summary")  # builds the graph
        figures = [Figure(f"{name} on Django", _seconds(partial(analyse, name)), "s", at_most=5) for name in _TIMED]
        small, whole = git("diff", "--cached", "django/contrib/auth/tokens.py"), git("diff", "--cached")
        first_call = partial(subprocess.check_output, [sys.executable, "-c", _FIRST_CALL], input=small)
        floor = "git diff", _seconds(partial(git, "diff", "--cached"))
        return [
            *figures,
            Figure(
                "Secrets in a small patch, with imports",
                1000 * min(float(first_call()) for _ in range(5)),
                "ms",
                at_most=10,
            ),
            Figure("Secrets in a patch that adds Django", _seconds(partial(added_secrets, whole)), "s", beside=floor),
            Figure("False secrets in that patch", len(added_secrets(whole)), at_most=0),
        ]
