import sys

import pytest

from aicode.engines.agents.interface import Agent


@pytest.fixture
def root(tmp_path):
    return tmp_path / "root"


@pytest.fixture
def stub(home):
    """Makes an agent of a script: shell, or with `python` Python."""

    def make(script, backend="command", python=False, **fields):
        path = home / "bin" / "stub"
        path.write_text(f"#!{sys.executable if python else '/bin/sh'}\n{script}\n")
        path.chmod(0o755)
        return Agent("stub", backend, [str(path)], **fields)

    return make
