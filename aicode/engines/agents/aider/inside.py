"""Runs Aider, in its own Python (3.10 or newer), with what its options cannot give: see limits.py and reports.py.

Usage: python inside.py POLICY_FILE [AIDER_ARGUMENT...]
"""

import importlib
import json
import os
import sys
from pathlib import Path

if __name__ == "__main__":
    # Only aicode's own package is taken from its environment, whose other packages are not for this Python.
    sys.path[0] = str(Path(__file__).parents[4])
    import aicode  # noqa: F401

    del sys.path[0]
    from aicode.engines.agents.aider import limits, reports

    policy = json.loads(Path(sys.argv.pop(1)).read_text())
    reports.install(os.fdopen(os.dup(1), "w"), policy["allowed"])
    limits.install(policy)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # there, the model's words cannot be told from Aider's errors
    code = importlib.import_module("aider.main").main()
    if not code:
        reports.report("end")
    sys.exit(code)
