"""A hook that Copilot CLI runs when it wants permission. What it does not approve, Copilot refuses."""

import json
import re
import sys
from pathlib import Path

if __name__ == "__main__":
    wanted = json.load(sys.stdin.buffer)
    allowed = Path(sys.argv[1]).read_bytes().decode()
    if wanted["toolName"] == "bash" and re.fullmatch(allowed, wanted["toolInput"]["command"].strip()):
        json.dump({"behavior": "allow"}, sys.stdout)
