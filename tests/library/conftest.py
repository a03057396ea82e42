import json

import pytest
from click.testing import CliRunner

from aicode.app.cli import aicode
from aicode.context.briefing import background


@pytest.fixture(autouse=True)
def no_scan_left():
    yield
    background.stop()


@pytest.fixture
def cli(repo, monkeypatch):
    """Runs a command in this process, in `repo`. With `--json`, the result has its `data`."""
    monkeypatch.chdir(repo.root)

    def run(*args):
        result = CliRunner().invoke(aicode, list(map(str, args)), standalone_mode=False, catch_exceptions=False)
        result.data = json.loads(result.stdout) if "--json" in args else None
        return result

    return run


def skill(name, body="Do it well.", description="A skill.", more=""):
    return f"---\nname: {name}\ndescription: {description}\n{more}---\n\n{body}\n"


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder
