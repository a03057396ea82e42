import subprocess

import pytest

from tests.http.models import KEY, Asker
from tests.rig.plain_server import PlainServer, serving
from tests.support.project import BUGGY

KINDS = {
    "ollama": {"type": "ollama", "model": "coder"},
    "ollama-no-tools": {"type": "ollama", "model": "plain:7b"},
    "llamacpp-no-tools": {"type": "llamacpp"},
    "compatible": {"type": "openai-compatible", "model": "coder"},
    "anthropic": {"type": "anthropic", "model": "claude", "api_key_env": "HANDSHAKE"},
}


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("HANDSHAKE", KEY)
    with serving(PlainServer()) as server:
        yield server


@pytest.fixture
def root(tmp_path):
    root = tmp_path / "root"
    subprocess.run(["git", "init", "-q", "--template=", root], check=True)
    (root / "calc.py").write_text(BUGGY)
    return root


@pytest.fixture
def model(server, root):
    """Makes a model of config keys, or of a name in KINDS."""

    def make(kind="ollama", **keys):
        if kind == "llamacpp-no-tools":
            server.props = {"chat_template_caps": {"supports_tools": False}, "model_path": "m.gguf", "build_info": "b1"}
        return Asker(root, {"endpoint": server.url} | KINDS.get(kind, {"type": kind, "model": "m"}) | keys)

    return make


@pytest.fixture(params=KINDS)
def any_model(request, model):
    return model(request.param)
