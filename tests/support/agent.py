"""A `command` agent that acts out a script: the model's part in tests that need no real CLI.

The script maps each kind of step, `LANE:STEP`, a role or an agent's name to its turns, the last of which repeats.
Every call is logged with its prompt.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

folder, name = Path(sys.argv[1]), sys.argv[2]
step, run, role, lane = (os.environ.get(f"AICODE_{key}", "") for key in ("STEP", "RUN", "ROLE", "LANE"))
prompt = sys.stdin.buffer.read().decode()
log = folder / "calls.jsonl"
earlier = [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []
with log.open("a") as file:
    this = {"agent": name, "step": step, "run": run, "role": role, "lane": lane, "in": f"{lane}:{step}"}
    file.write(json.dumps(this | {"prompt": prompt, "cwd": str(Path.cwd())}) + "\n")

default = {"say": '{"findings": []}'} if step == "review" else {}
script = json.loads((folder / "script.json").read_text())
key = next((key for key in ("in", "role", "agent") if this[key].replace("_", "-") in script), "step")
turns = script.get(this[key].replace("_", "-"), [default])
turn = turns[min(sum(call[key] == this[key] and call["run"] == run for call in earlier), len(turns) - 1)]
for path, content in turn.get("write", {}).items():
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(content)
if "sh" in turn and (code := subprocess.run(turn["sh"], shell=True, check=False).returncode):
    sys.exit(f"The script exited with {code}.")  # no traceback, which tests would take for aicode's own
print(turn.get("say", "Done."), flush=True)
if gate := turn.get("gate"):
    (folder / f"{gate}.reached").touch()
    while not (folder / f"{gate}.open").exists():
        time.sleep(0.01)
sys.exit(turn.get("exit", 0))
