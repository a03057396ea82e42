"""A repository with its settings: what the user says, and what the repository supplies once it is trusted."""

import hashlib
import os
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from aicode.config import templates
from aicode.config.layers import Layers
from aicode.config.paths import PROJECT_FOLDER, config_in, user_config_folder
from aicode.config.workflows import BUILT_IN
from aicode.context.library.places import supplied_files
from aicode.engines.agents.catalog import CLIS
from aicode.engines.checks.detect import detect
from aicode.engines.checks.model import Check
from aicode.engines.checks.runners import recognise
from aicode.engines.control.roster import Casting, Roster, Wish
from aicode.engines.runs.plan import Stage
from aicode.engines.workspace.checkout import Checkout
from aicode.errors import UsageError, suggest
from aicode.text import one_line


class Supplied:
    """Files of the repository that would steer a run."""

    def __init__(self, checkout: Checkout, extra: Sequence[Path] = ()) -> None:
        root, folder = checkout.root, checkout.root / PROJECT_FOLDER
        named = {path.resolve() for path in extra}
        self.config = [path for path in config_in(folder) if path.resolve() not in named]
        self.settings = [*self.config, *sorted(folder.glob("prompts/*.[mM][dD]"))]
        paths = {path for cli in CLIS.values() for path in cli.settings_paths}
        places = sorted({root / start / path for path in paths for start in ("", checkout.folder)})
        self.hooks = [file for place in places for file in [place, *sorted(place.rglob("*"))] if file.is_file()]
        self.library = supplied_files(root)
        self._root = root

    def optional(self) -> dict[str, set[str]]:
        """The approvals that a run can do without, leaving those files unused."""
        return {"hooks": self.approval("hooks", self.hooks), "library": self.approval("library", self.library)}

    def approval(self, kind: str, files: list[Path]) -> set[str]:
        """What the user approves in trusting these files as they are now."""
        digest = hashlib.sha256()
        for file in filter(Path.is_file, files):
            with file.open("rb") as content:
                digest.update(
                    os.fsencode(file.relative_to(self._root)) + hashlib.file_digest(content, "sha256").digest()
                )
        return {f"{kind}:{digest.hexdigest()}"} if files else set()


class Project:
    def __init__(
        self, checkout: Checkout | None, extra: Sequence[Path], *, supplied: Supplied | None, offline: bool = False
    ) -> None:
        """With no `supplied`, nothing of the repository's own has any effect."""
        self.checkout, self._supplied = checkout, supplied
        self.layers = Layers([*config_in(user_config_folder()), *(supplied.config if supplied else []), *extra])
        self.config = self.layers.config
        self.roster = Roster(self.layers, checkout.root if checkout else Path.cwd(), offline=offline)
        self.workflows = BUILT_IN | self.config.workflows

    @cached_property
    def prompts(self) -> dict[str, str]:
        own = [self.checkout.root / PROJECT_FOLDER] if self.checkout and self._supplied else []
        return templates.load([folder / "prompts" for folder in [user_config_folder(), *own]])

    def cast(self, name: str, *, only: str | None = None, offline: bool = False) -> Casting:
        if name not in self.workflows:
            raise UsageError(f"Unknown workflow '{one_line(name)}'. {suggest(name, self.workflows)}")
        workflow, named = self.workflows[name], name in self.config.workflows
        wishes = [Wish(Stage(step.kind, step.agent or "", step.fallback), named) for step in workflow.steps]
        return self.roster.cast(wishes, only=only, offline=offline or workflow.offline, listed=True)

    def is_named_by_user(self, *key: str) -> bool:
        supplied = self._supplied.config if self._supplied else []
        return any(path not in supplied for path in self.layers.files_setting(*key))

    def checks(self, commands: Sequence[str] = ()) -> list[Check]:
        """The given commands, else the configured checks, else the detected ones."""
        if not self.checkout:
            return []
        if commands:
            checks = [Check("", command) for command in commands]
        elif self.config.checks is not None:
            checks = [Check(c.name or "", c.run, c.cwd, c.paths, c.timeout, c.junit) for c in self.config.checks]
        else:
            checks = detect(self.checkout.root, self.checkout.files())
        return [recognise(check, self.checkout.root) for check in _named(checks)]


def _named(checks: list[Check]) -> list[Check]:
    named: dict[str, Check] = {}
    for check in checks:
        name = check.name or (check.run if len(check.run) <= 30 and check.run.isprintable() else "check")
        name = f"{name} ({len(named) + 1})" if name in named else name
        named[name] = replace(check, name=name)
    return list(named.values())
