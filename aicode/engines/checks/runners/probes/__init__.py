"""Programs that run inside a project's own test runner, and write `[[id, outcome], …]` when it has finished."""

import shutil
from pathlib import Path

import msgspec

from aicode.engines.checks.runners import manifests
from aicode.engines.checks.runners.ids import Case


def install(name: str, scratch: Path) -> Path:
    """A probe finds its `request` and leaves its `report` beside itself."""
    return Path(shutil.copyfile(Path(__file__).with_name(name), scratch / name))


def read_cases(report: Path) -> list[Case] | None:
    try:
        return msgspec.json.decode(manifests.text(report), type=list[Case])
    except msgspec.DecodeError:
        return None
