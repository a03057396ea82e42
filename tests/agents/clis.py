"""Chooses which of the real CLIs a test runs with."""

import pytest

ACP = ["acp:gemini", "acp:copilot", "acp:opencode"]


def with_clis(*names):
    return pytest.mark.parametrize("cli", names, indirect=True)
