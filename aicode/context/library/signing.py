"""Signs a bundle, and checks a signature against the keys that the user trusts."""

from pathlib import Path
from typing import Literal

import msgspec
from cryptography.exceptions import InvalidSignature

from aicode.context.library import contents, keys
from aicode.context.library.contents import SIGNATURE_FILE, File, Files
from aicode.errors import UsageError
from aicode.git import Git

_PURPOSE = b"aicode skills bundle 1\n"  # so that nothing else which the key signs can pass for a bundle


class Verdict(msgspec.Struct, frozen=True):
    state: Literal["signed", "unsigned", "untrusted", "invalid", "modified"]
    signer: str | None = None
    """The user's name for a trusted key, or the fingerprint of another."""

    def __str__(self) -> str:
        return {
            "signed": f"signed by {self.signer}",
            "unsigned": "not signed",
            "untrusted": f"signed by a key that you do not trust ({self.signer})",
            "invalid": "not what its signature covers",
            "modified": "changed since it was installed",
        }[self.state]


class _Signature(msgspec.Struct):
    key: str
    """It only says which key to look for among the trusted ones."""
    signature: bytes


def check(files: Files) -> Verdict:
    if SIGNATURE_FILE not in files:
        return Verdict("unsigned")
    try:
        claim = msgspec.json.decode(files[SIGNATURE_FILE].data, type=_Signature)
        key = keys.public_key(claim.key)
        key.verify(claim.signature, _message(files))
    except (msgspec.DecodeError, UnicodeError, RecursionError, UsageError, InvalidSignature):
        return Verdict("invalid")
    names = [name for name, each in keys.trusted().items() if each == key]
    return Verdict("signed", names[0]) if names else Verdict("untrusted", keys.fingerprint(key))


def sign(folder: Path, key_file: Path | None) -> tuple[Path, str]:
    """Signs the last commit, whose bytes are what others will install. Returns the new file and the public key."""
    if not (commit := Git(folder).commit_id("HEAD")):
        raise UsageError(f"{folder} is not a git repository with a commit. Commit the bundle, then sign it.")
    git = Git(Path(Git(folder).line("rev-parse", "--show-toplevel")))
    if any(record[3:] != SIGNATURE_FILE for record in git.records("status", "--porcelain", "-z", "-unormal")):
        raise UsageError(f"{git.cwd} has changes that are not committed. Commit them, then sign.")
    message, key = _message(contents.in_commit(git, commit)), keys.private_key(key_file)
    claim = _Signature(keys.spelled(key.public_key()), key.sign(message))
    (path := git.cwd / SIGNATURE_FILE).unlink(missing_ok=True)
    contents.create(path, File(msgspec.json.format(msgspec.json.encode(claim)) + b"\n"))
    return path, claim.key


def _message(files: Files) -> bytes:
    return _PURPOSE + contents.digest(files).encode()
