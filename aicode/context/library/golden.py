"""Tasks with the route that each should take. They are model-labelled."""

from pathlib import Path

import msgspec

UNKNOWN = "unknown"


class Case(msgspec.Struct, frozen=True):
    task: str
    specialist: str
    """A built-in specialist's name, or `unknown`."""
    edits: bool
    held_out: bool
    """Keywords and thresholds must never be tuned on it."""


def cases() -> list[Case]:
    return msgspec.json.Decoder(Case).decode_lines(Path(__file__).with_name("routes.jsonl").read_bytes())
