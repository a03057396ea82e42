"""Finds the chat models of a running Ollama. This is on the path of every run, so it is light and gives up soon."""

import hashlib
import json
import socket
import threading
from collections.abc import Iterator
from contextlib import closing, suppress
from urllib.parse import SplitResult, urlsplit

from aicode.config.paths import cache_folder
from aicode.engines.agents.fields import Fields
from aicode.engines.agents.http.addresses import is_cloud_model

_CONNECT_SECONDS = 0.5
_TOTAL_SECONDS = 2.0
_MOST_BYTES = 1 << 24


def chat_models(endpoint: str) -> list[str]:
    """Those that can call tools come first, and then the newest. Cloud models are left out."""
    found: list[tuple[str, bool]] = []

    def look() -> None:
        with suppress(OSError, ValueError):
            for model in _models(urlsplit(endpoint)):
                found.append(model)

    # In a thread, since no timeout covers a name lookup or a server that trickles.
    thread = threading.Thread(target=look, daemon=True)
    thread.start()
    thread.join(_TOTAL_SECONDS)
    return [name for name, _ in sorted(found[:], key=lambda model: not model[1])]


def _models(url: SplitResult) -> Iterator[tuple[str, bool]]:
    socket.create_connection((url.hostname, url.port or 0), _CONNECT_SECONDS).close()
    for model in _fetch(url, "/api/tags")["models"]:
        name = model["name"].text
        if name and not (model["remote_host"] or is_cloud_model(name)):
            capabilities = _capabilities(url, name, model["digest"].text)
            if "completion" in capabilities:
                yield name, "tools" in capabilities


def _capabilities(url: SplitResult, name: str, digest: str) -> list[str]:
    """Kept by digest, since Ollama opens the model's file to answer."""
    note = cache_folder() / "ollama" / hashlib.sha256(f"{name} {digest}".encode()).hexdigest()
    with suppress(OSError, ValueError):
        if known := note.read_text().split():
            return known
    capabilities = [each.text for each in _fetch(url, "/api/show", {"model": name})["capabilities"]]
    with suppress(OSError):
        note.parent.mkdir(parents=True, exist_ok=True)
        note.write_text(" ".join(capabilities))
    return capabilities


def _fetch(url: SplitResult, path: str, body: object = None) -> Fields:
    from http.client import HTTPConnection, HTTPException, HTTPSConnection

    connect = HTTPSConnection if url.scheme == "https" else HTTPConnection
    with suppress(HTTPException), closing(connect(url.netloc, timeout=_TOTAL_SECONDS)) as connection:
        connection.request("POST" if body else "GET", url.path + path, json.dumps(body) if body else None)
        return Fields(json.loads(connection.getresponse().read(_MOST_BYTES)))
    return Fields(None)
