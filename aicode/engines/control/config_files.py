"""The config files that apply here, as they are being edited, and what is wrong with them."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from aicode.config.document import ConfigError, Document
from aicode.config.files import MAX_CONFIG_BYTES
from aicode.config.layers import Layers
from aicode.config.paths import PROJECT_FOLDER, config_file, user_config_folder
from aicode.config.stored import StoredFile
from aicode.engines.control.roster import Roster
from aicode.engines.secrets import Secrets
from aicode.engines.workspace.checkout import Checkout

Origin = Literal["user", "project", "-c"]


class Layer(StoredFile):
    def __init__(self, path: Path, origin: Origin) -> None:
        super().__init__(path)
        self.origin = origin
        self._failure: tuple[str, ConfigError] | None = None

    @property
    def label(self) -> str:
        return f"-c {self.path.name}" if self.origin == "-c" else self.origin

    def document(self) -> Document:
        if self.unreadable:
            line, _, problem = self.unreadable.removeprefix(f"{self.path}:").partition(": ")
            raise ConfigError(self.path, *((int(line), problem) if line.isdecimal() else (1, self.unreadable)))
        if len(self.text.encode()) > MAX_CONFIG_BYTES:
            raise ConfigError(self.path, 1, f"is larger than the limit of {MAX_CONFIG_BYTES:,} bytes. Shorten it.")
        text = self.text
        if not self._failure or self._failure[0] != text:
            try:
                return Document.parse(self.path, text)
            except ConfigError as error:
                self._failure = text, error
        raise self._failure[1]


def layers_of(checkout: Checkout | None, extra: Sequence[Path]) -> list[Layer]:
    """In the order that they are read. The user's and the project's are there even if they do not exist yet."""
    folders: dict[Origin, Path] = {"user": user_config_folder()}
    if checkout:
        folders["project"] = checkout.root / PROJECT_FOLDER
    usual = [Layer(config_file(folder), origin) for origin, folder in folders.items()]
    named = {path.resolve(): Layer(path, "-c") for path in extra}
    return [*(layer for layer in usual if layer.path.resolve() not in named), *named.values()]


def examine(layers: Sequence[Layer], root: Path) -> Roster | ConfigError:
    """All that a run checks of its settings, without a word to any other machine."""
    try:
        return Roster(Layers([layer.document() for layer in layers]), root, offline=True)
    except ConfigError as error:
        return error


def secrets_of(roster: Roster | None) -> Secrets:
    secrets = Secrets(os.environ)
    secrets.add(each.agent.key_variable for each in (roster.candidates.values() if roster else ()))
    return secrets


def leak_in(layer: Layer, secrets: Secrets) -> ConfigError | None:
    """A key that saving would newly store."""
    if secrets.hide(layer.text) != layer.text:
        old = set(layer.saved.split("\n"))
        for number, line in enumerate(layer.text.split("\n"), 1):
            if line not in old and secrets.hide(line) != line:
                return ConfigError(layer.path, number, "holds the value of a key. Name its variable instead.")
    return None
