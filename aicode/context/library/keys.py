"""The ed25519 keys that the user trusts, and the one that they sign with."""

import base64
import hashlib
import os
from pathlib import Path

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from cryptography.hazmat.primitives.serialization import Encoding, PrivateFormat, PublicFormat

from aicode.config.files import read_text
from aicode.config.paths import data_folder, user_config_folder
from aicode.context.library.formats import slug
from aicode.errors import UsageError
from aicode.text import one_line

_MAX_BYTES = 16 * 1024


def public_key(text: str, source: str = "That") -> Ed25519PublicKey:
    """From a line as in `id_ed25519.pub`, or from PEM."""
    data = text.strip().encode(errors="replace")
    load = serialization.load_pem_public_key if data.startswith(b"-----") else serialization.load_ssh_public_key
    try:
        if isinstance(key := load(data), Ed25519PublicKey):
            return key
    except (ValueError, UnsupportedAlgorithm):
        pass
    raise UsageError(f"{source} is not an ed25519 public key. One looks like: ssh-ed25519 AAAAC3Nz…")


def spelled(key: Ed25519PublicKey) -> str:
    return key.public_bytes(Encoding.OpenSSH, PublicFormat.OpenSSH).decode()


def fingerprint(key: Ed25519PublicKey) -> str:
    """As `ssh-keygen -l` gives it."""
    digest = hashlib.sha256(base64.b64decode(spelled(key).split()[1])).digest()
    return f"SHA256:{base64.b64encode(digest).decode().rstrip('=')}"


def trusted() -> dict[str, Ed25519PublicKey]:
    paths = sorted(_folder().glob("*.pub"))
    return {path.stem: public_key(read_text(path, _MAX_BYTES), str(path)) for path in paths}


def trust(name: str, key_or_file: str) -> Ed25519PublicKey:
    is_key = key_or_file.lstrip().startswith(("ssh-", "ecdsa-", "-----"))
    key = public_key(key_or_file) if is_key else public_key(read_text(Path(key_or_file), _MAX_BYTES), key_or_file)
    if not name or slug(name) != name:
        raise UsageError(f"'{one_line(name)}' cannot name a key. Use small letters, digits and hyphens.")
    if trusted().get(name, key) != key:
        raise UsageError(f"Another key is named '{name}'. Choose another name, or revoke that one first.")
    _folder().mkdir(parents=True, exist_ok=True)
    (_folder() / f"{name}.pub").write_text(f"{spelled(key)}\n")
    return key


def revoke(name: str) -> None:
    if not (found := [path for path in _folder().glob("*.pub") if path.stem == name]):
        raise UsageError(f"No trusted key is named '{one_line(name)}'. See `aicode skills keys`.")
    found[0].unlink()


def private_key(given: Path | None) -> Ed25519PrivateKey:
    """With no path, the user's own, which is made on first use."""
    path = given or data_folder() / "signing-key.pem"
    if not given and not path.exists():
        pem = Ed25519PrivateKey.generate().private_bytes(
            Encoding.PEM, PrivateFormat.PKCS8, serialization.NoEncryption()
        )
        with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
            file.write(pem)
    data = read_text(path, _MAX_BYTES).encode()
    load = serialization.load_ssh_private_key if b"OPENSSH" in data[:50] else serialization.load_pem_private_key
    try:
        if isinstance(key := load(data, None), Ed25519PrivateKey):
            return key
    except (TypeError, ValueError, UnsupportedAlgorithm):
        pass
    raise UsageError(f"{path} is not an ed25519 private key without a passphrase. Leave out --key to have one made.")


def _folder() -> Path:
    return user_config_folder() / "trusted-keys"
