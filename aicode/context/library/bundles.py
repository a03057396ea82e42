"""The bundles that are installed."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from aicode.config.paths import data_folder
from aicode.context.library import contents
from aicode.errors import UsageError, suggest
from aicode.text import one_line

if TYPE_CHECKING:
    from aicode.context.library.signing import Verdict

_RECORD = "bundle.json"


class Bundle(msgspec.Struct, frozen=True):
    name: str
    url: str
    commit: str
    digest: str
    """Of its files, as they were installed."""
    approved: tuple[str, ...] = ()
    """The MCP servers that may be started, for as long as its files have that digest."""

    @property
    def home(self) -> Path:
        return store() / self.name

    @property
    def folder(self) -> Path:
        """Named like the bundle, since a skill at its top may take its name from there."""
        return self.home / self.name

    def verify(self) -> Verdict:
        from aicode.context.library import signing  # cryptography is slow to load

        files = contents.in_folder(self.folder)
        return signing.check(files) if contents.digest(files) == self.digest else signing.Verdict("modified")

    def save(self, home: Path | None = None) -> None:
        draft = (home or self.home) / f"{_RECORD}.new"
        draft.write_bytes(msgspec.json.encode(self))
        draft.replace(draft.with_name(_RECORD))


def store() -> Path:
    return data_folder() / "skills"


def names() -> list[str]:
    return sorted(path.name for path in store().glob("[!.]*") if path.is_dir())


def known(name: str) -> str:
    if name not in (present := names()):
        advice = suggest(name, present) if present else "None is installed."
        raise UsageError(f"No bundle is named '{one_line(name)}'. {advice}")
    return name


def get(name: str) -> Bundle:
    try:
        bundle = msgspec.json.decode((store() / known(name) / _RECORD).read_bytes(), type=Bundle)
    except (OSError, UnicodeError, msgspec.DecodeError):
        raise UsageError(
            f"The bundle {name} is damaged. Run `aicode skills remove {name}`, and add it again."
        ) from None
    return msgspec.structs.replace(bundle, name=name)


def usable(problems: list[str], *, require_signature: bool) -> list[Bundle]:
    """Signatures are checked each time, so that revoking a key takes effect at once."""
    found = []
    for name in names():
        try:
            bundle = get(name)
            if require_signature and (verdict := bundle.verify()).state != "signed":
                raise UsageError(
                    f"The bundle {name} is left out: it is {verdict}, and `skills.require_signature` is on."
                )
            found.append(bundle)
        except UsageError as error:
            problems.append(str(error))
    return found
