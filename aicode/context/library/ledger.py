"""Which files in another tool's folder an export wrote. One that has been edited since is the user's."""

import hashlib
from pathlib import Path

import msgspec

_FILE = ".aicode-export.json"


class Ledger:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        try:
            data = (folder / _FILE).read_bytes() if (folder / _FILE).is_file() else b"{}"
            self.digests = msgspec.json.decode(data, type=dict[str, str])
        except (OSError, UnicodeError, msgspec.DecodeError):
            self.digests = {}  # every file is then taken for the user's

    def owns(self, path: Path) -> bool:
        """The ledger may be a repository's, so it has no say over anything outside its folder."""
        digest = (
            self.digests.get(path.relative_to(self.folder).as_posix()) if path.is_relative_to(self.folder) else None
        )
        if not (digest and path.is_file()) or path.resolve() != self.folder.resolve() / path.relative_to(self.folder):
            return False
        return digest == _digest(path.read_bytes())

    def note(self, name: str, data: bytes) -> None:
        self.digests[name] = _digest(data)

    def save(self) -> None:
        (path := self.folder / _FILE).unlink(missing_ok=True)
        if self.digests:
            path.write_bytes(msgspec.json.format(msgspec.json.encode(self.digests, order="sorted")) + b"\n")


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
