"""A config file that is being edited: the bytes that were read, and the text as it is now."""

import os
import re
import tempfile
from difflib import SequenceMatcher, unified_diff
from io import BytesIO
from pathlib import Path

from aicode.config.files import MAX_CONFIG_BYTES, read_stream
from aicode.errors import AicodeError, UsageError

_BOM = b"\xef\xbb\xbf"


class ChangedMeanwhile(AicodeError):
    def __init__(self, path: Path) -> None:
        super().__init__(f"{path} was changed by something else meanwhile, so it was left alone. Try again.")


class StoredFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.read()

    def read(self) -> None:
        """Drops any changes."""
        self.unreadable, self.saved = "", ""
        """Why it cannot be edited here; and its text on disk, with line feeds."""
        self._bytes = self._on_disk()
        try:
            self.saved = re.sub("\r\n?", "\n", read_stream(BytesIO(self._bytes), str(self.path), MAX_CONFIG_BYTES))
            if self.path.exists():
                self.path.open("rb").close()
        except UsageError as error:
            self.unreadable = str(error)
        except OSError as error:
            self.unreadable = f"Cannot read {self.path}: {error.strerror}."
        self.text = self.saved

    @property
    def is_changed(self) -> bool:
        return self.text != self.saved

    @property
    def is_stale(self) -> bool:
        return self._on_disk() != self._bytes

    def diff(self) -> list[str]:
        lines = (text.removesuffix("\n").split("\n") if text else [] for text in (self.saved, self.text))
        return list(unified_diff(next(lines), next(lines), n=2, lineterm=""))[2:]

    def encoded(self) -> bytes:
        """A line that is not changed keeps its bytes, and a new one ends as the file's first does."""
        old, new = (
            self._bytes.removeprefix(_BOM).splitlines(keepends=True),
            self.text.encode().splitlines(keepends=True),
        )
        ending = found[0] if (found := re.search(b"\r\n?|\n", self._bytes)) else b"\n"
        lines = [line.replace(b"\n", ending) for line in new]
        matcher = SequenceMatcher(None, self.saved.encode().splitlines(keepends=True), new)
        for start, to, size in matcher.get_matching_blocks():
            lines[to : to + size] = old[start : start + size]
        return _BOM * self._bytes.startswith(_BOM) + b"".join(lines)

    def save(self) -> None:
        """All at once or not at all. A link stays a link, and the file keeps its permissions."""
        data, target = self.encoded(), self.path.resolve()
        if self.unreadable or (target.exists() and not os.access(target, os.W_OK)):
            raise UsageError(self.unreadable or f"{self.path} is read-only. Make it writable, and save again.")
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".saving-") as folder:
            with (new := Path(folder, target.name)).open("wb") as file:
                if target.exists():
                    new.chmod(target.stat().st_mode)
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            if self.is_stale:
                raise ChangedMeanwhile(self.path)
            new.replace(target)
        self._bytes, self.saved = data, self.text

    def _on_disk(self) -> bytes:
        try:
            with self.path.open("rb") as file:
                return file.read(MAX_CONFIG_BYTES + 1)
        except OSError:
            return b""
