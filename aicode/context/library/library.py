"""Gathers the entries: built in, then from bundles, the user and the project. Of two with one name, the later wins."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import partial
from pathlib import Path

from aicode.config.paths import user_config_folder
from aicode.context.library import bundles, places
from aicode.context.library.entry import Entry, Kind
from aicode.context.library.formats import read_agent, read_skill
from aicode.errors import UsageError
from aicode.text import listed, one_line

_CODE = re.compile(r"```.*?```|`[^`\n]*`", re.DOTALL)
_MENTION = re.compile(r"(?<![\w/@.-])@([^\W_][\w-]*+)(?![/(@]|\.\w)")  # no address, package or decorator's call


@dataclass
class Library:
    entries: dict[str, Entry] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    """What was left out, and why. One bad file costs only its own entry."""

    @property
    def specialists(self) -> list[Entry]:
        return self.of_kind("specialist")

    def of_kind(self, *kinds: Kind) -> list[Entry]:
        return [entry for entry in self.entries.values() if entry.kind in kinds]

    def get(self, name: str) -> Entry:
        if entry := self.entries.get(name.removeprefix("@").lower()):
            return entry
        near = [each for each in self.entries if name.lower() in each] or get_close_matches(name.lower(), self.entries)
        advice = f"Did you mean {listed(near, 3)}?" if near else "See `aicode skills list`."
        raise UsageError(f"No skill, specialist or rule is named '{one_line(name)}'. {advice}")

    def named_in(self, task: str) -> list[Entry]:
        return [self.entries[name] for name in mentions(task) if name in self.entries]

    def read(self, folder: Path, source: str, *, agents: bool = False, root: Path | None = None) -> None:
        """Adds the skills in a folder, or the agents. With `root`, no link is followed out of it."""
        found: list[tuple[list[Path], Callable[[str], Entry]]]
        if agents:
            found = [([path], partial(read_agent, path)) for path in places.own_agents(folder)]
        else:
            found = [([*files.values()], partial(read_skill, files)) for files in places.own_skills(folder)]
        for paths, read in found:
            try:
                for path in paths if root else ():
                    places.needs_within(root or folder, path)
                entry = read(source)
                self.entries[entry.name] = entry
            except UsageError as error:
                self.problems.append(str(error))

    def read_bundle(self, folder: Path, name: str) -> None:
        if not (folder / "agents").is_dir() or next(places.skills_in(folder, depth=0), None):
            agents = folder / places.PROJECT_AGENTS  # a skill's own `agents` are among its references
        else:
            agents = folder / "agents"
        self.read(agents, f"bundle {name}", agents=True)
        self.read(folder, f"bundle {name}")


def load(root: Path | None = None, *, trusted: bool = False, require_signature: bool = False) -> Library:
    """What the repository at `root` supplies is read only if it is `trusted`."""
    library = Library()
    library.read(places.BUILT_IN, "built-in")
    for bundle in bundles.usable(library.problems, require_signature=require_signature):
        library.read_bundle(bundle.folder, bundle.name)
    library.read(user_config_folder() / "skills", "user")
    if root and trusted:
        library.read(root / places.PROJECT_AGENTS, "project", agents=True, root=root)
        for place in places.PROJECT_SKILLS:
            library.read(root / place, "project", root=root)
    return library


def mentions(task: str) -> list[str]:
    """The names after an `@`, outside code."""
    return list(dict.fromkeys(name.lower().rstrip("-") for name in _MENTION.findall(_CODE.sub(" ", task))))
