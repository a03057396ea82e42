"""Where a server is, and whether a model is on this machine."""

import ipaddress
import re
from collections.abc import Mapping
from urllib.parse import urlsplit

_HOST = re.compile(r"(?:(?P<scheme>\w+)://)?(?P<place>[^/]*)(?P<path>.*)", re.S)
_PORTS = {"": 11434, "http": 80, "https": 443}
_ANY_INTERFACE = {"": "127.0.0.1", "0.0.0.0": "127.0.0.1", "::": "::1"}


def ollama_endpoint(env: Mapping[str, str]) -> str:
    return ollama_url(env.get("OLLAMA_HOST", ""))


def ollama_url(value: str) -> str:
    """Reads an address as Ollama reads OLLAMA_HOST, where a port that is not valid counts as none."""
    parts = _HOST.match(value.strip().strip("\"'").strip())
    assert parts
    scheme, place = parts["scheme"] or "", parts["place"]
    has_port = "]:" in place or place.count(":") == 1
    host, _, port = place.rpartition(":") if has_port else (place, "", "")
    host = _ANY_INTERFACE.get(host.strip("[]"), host.strip("[]"))
    number = int(port) if re.fullmatch("[0-9]{1,5}", port) and int(port) < 65536 else _PORTS.get(scheme, _PORTS[""])
    return f"{scheme or 'http'}://{f'[{host}]' if ':' in host else host}:{number}{parts['path'].rstrip('/')}"


def is_loopback(url: str) -> bool:
    try:
        host = urlsplit(url).hostname or ""
        return host in ("localhost", *filter(None, _ANY_INTERFACE)) or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def is_cloud_model(name: str) -> bool:
    """Ollama passes these on to its own service."""
    return bool(re.search(r":(?:.*-)?cloud$", name, re.I))


def short_name(model: str) -> str:
    """The form in which two names of one Ollama model are equal."""
    return model.lower().removesuffix(":latest")
