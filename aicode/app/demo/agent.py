"""A scripted agent: `agent.py SCRIPT NAME`. It is run as a file, and needs only the standard library."""

import json
import os
import re
import sys
import time
from pathlib import Path
from typing import Any

_UNKNOWN = (
    "I am a script of the demo, and this is not in it, so I did nothing. "
    "For tasks of your own, install a real agent and run aicode in your project."
)
_UNHEARD = "I am a script, so I cannot act on your message."
_SECONDS_A_WORD, _SECONDS_TO_READ = 0.07, 2.5


def find_move(script: dict[str, Any], name: str, prompt: str) -> dict[str, Any] | None:
    """The first that fits the task, the step, the speaker and the files as they are."""
    names = {"", name, os.environ.get("AICODE_ROLE"), os.environ.get("AICODE_LANE")}
    tasks = [task for task in script["moves"] if re.search(rf"<(task|goal)>\s*{re.escape(task)}\s*</\1>", prompt)]
    moves: list[dict[str, Any]] = [move for task in tasks for move in script["moves"][task]]
    for move in moves:
        as_expected = all(_text_of(Path(file)) == text for file, text in move["given"].items())
        if move["step"] == os.environ.get("AICODE_STEP") and move["who"] in names and as_expected:
            return move
    return None


def decline(step: str) -> None:
    """A review gets no verdict, since any would be made up."""
    replies = {"turn": {"action": "finalize", "final_response": _UNKNOWN}, "review": None, "doctor": None}
    reply = replies.get(step, {"answer": _UNKNOWN})
    _say(json.dumps(reply) if reply else _UNKNOWN, 0)


def act(move: dict[str, Any], pace: float, *, interrupted: bool) -> None:
    reply = move["reply"]
    says, spoken = move["says"], {"message", "final_response"} & {*(reply or ())}
    if interrupted and spoken:
        reply = reply | {key: f"{_UNHEARD} {reply[key]}" for key in spoken}
    _say(f"{_UNHEARD} {says}" if interrupted and not spoken else says, pace)
    for file, text in move["writes"].items():
        Path(file).write_text(text)
    if move["writes"]:
        _say(f"Wrote {', '.join(move['writes'])}.", pace)
    time.sleep(_SECONDS_TO_READ * pace)
    if reply:
        _say(json.dumps(reply), 0)


def _has_news(prompt: str, folder: Path) -> bool:
    """Every later prompt repeats the user's messages, and one apology for each is enough."""
    count = prompt.count("<message>")
    answered = folder / f"answered-{os.environ.get('AICODE_RUN')}-{count}"
    is_new = bool(count) and not answered.exists()
    answered.touch()
    return is_new


def _say(text: str, pace: float) -> None:
    for word in re.findall(r"\S+\s*", f"{text}\n") if pace else [f"{text}\n"]:
        sys.stdout.write(word)
        sys.stdout.flush()
        time.sleep(_SECONDS_A_WORD * pace)


def _text_of(file: Path) -> str:
    return file.read_text(errors="replace") if file.is_file() else ""


def main(script_file: str, name: str) -> None:
    script, prompt = json.loads(Path(script_file).read_bytes()), sys.stdin.buffer.read().decode(errors="replace")
    if move := find_move(script, name, prompt):
        act(move, script["pace"], interrupted=_has_news(prompt, Path(script_file).parent))
    else:
        decline(os.environ.get("AICODE_STEP", ""))


if __name__ == "__main__":
    main(*sys.argv[1:])
