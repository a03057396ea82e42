"""Makes Aider tell what it does, as one JSON object a line."""

import json
import pkgutil
import re
import sys
from collections.abc import Iterator
from typing import Any, TextIO

from aicode.engines.agents.aider.patching import CODER, Function, around

_outputs: list[TextIO] = []


def report(type: str, **fields: object) -> None:
    _outputs[0].write(json.dumps({"type": type, **fields}) + "\n")
    _outputs[0].flush()


def install(output: TextIO, allowed: str) -> None:
    _outputs.append(output)
    around(CODER, "send")(_call_model)
    around(CODER, "send_message")(_exchange)
    around(CODER, "apply_updates")(_edit)
    around("aider.io:InputOutput", "_tool_message")(_complain)

    @around("aider.coders.base_coder", "run_cmd")
    def run(original: Function, command: str, **kwargs: Any) -> Any:
        report("tool", tool="shell", input={"command": command})
        permitted = re.fullmatch(allowed, command)
        code, text = original(command, **kwargs) if permitted else (1, "This command is not allowed here.")
        report("result", ok=code == 0, output=text, refused=not permitted)
        return code, text


def _call_model(original: Function, coder: Any, *args: Any, **kwargs: Any) -> Iterator[str]:
    # The client's own retries would wait out a Retry-After unseen.
    coder.main_model.extra_params = {"max_retries": 0, **(coder.main_model.extra_params or {})}
    try:
        for text in original(coder, *args, **kwargs):
            report("text", text=text)
            yield text
    except Exception as error:
        known = pkgutil.resolve_name("aider.exceptions:LiteLLMExceptions")().get_ex_info(error)
        headers = getattr(error, "litellm_response_headers", None) or {}
        message, status = str(error) or type(error).__name__, getattr(error, "status_code", 0)
        report("error", message=message, status=status, retries=known.retry, retry_after=headers.get("retry-after"))
        raise
    report("answered", sent=coder.message_tokens_sent, received=coder.message_tokens_received, cost=coder.message_cost)


def _exchange(original: Function, coder: Any, text: str) -> Iterator[str]:
    report("turn")
    yield from original(coder, text)
    report("message", text=coder.partial_response_content)  # without the reasoning that the stream held


def _edit(original: Function, coder: Any) -> Any:
    edited = original(coder)
    if edited and not coder.dry_run:
        report("tool", tool="edit", input={"path": ", ".join(sorted(edited))})
        report("result", ok=not coder.reflected_message, output=coder.reflected_message)
    return edited


def _complain(original: Function, io: Any, message: str = "", *args: Any, **kwargs: Any) -> None:
    sys.stderr.write(f"{message}\n")
    original(io, message, *args, **kwargs)
