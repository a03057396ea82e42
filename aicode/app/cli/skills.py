"""`aicode skills`: reading the library, and writing it out for other tools."""

from __future__ import annotations

from dataclasses import asdict
from typing import TYPE_CHECKING

import click

from aicode.app.cli import common, skills_bundles, skills_keys
from aicode.app.cli.common import command, echo, echo_json, echo_table
from aicode.context.library.entry import KINDS, Entry
from aicode.text import counted, one_line, visible

if TYPE_CHECKING:
    from aicode.context.library.library import Library
    from aicode.engines.runs.journal import Journal


@command("list")
@click.option("--kind", type=click.Choice(KINDS, case_sensitive=False), help="Only these.")
async def _list(journal: Journal, kind: str | None, as_json: bool) -> None:
    """List the specialists, skills and rules, and where each comes from."""
    import shutil

    found = [entry for entry in (await _library(journal)).entries.values() if kind in (None, entry.kind)]
    found.sort(key=lambda entry: (KINDS.index(entry.kind), entry.name))
    if as_json:
        return echo_json(list(map(_as_data, found)))
    rows = [["NAME", "KIND", "FROM"], *([entry.name, entry.kind, entry.source] for entry in found)]
    room = shutil.get_terminal_size((120, 24)).columns - sum(
        max(map(len, column)) + 2 for column in zip(*rows, strict=True)
    )
    about = ["ABOUT", *(one_line(entry.description.partition(". ")[0].rstrip("."), max(room, 20)) for entry in found)]
    return echo_table([[*row, text] for row, text in zip(rows, about, strict=True)])


@command("show")
@click.argument("name")
async def show(journal: Journal, name: str, as_json: bool) -> None:
    """Print an entry, and what makes a briefing choose it."""
    entry = (await _library(journal)).get(name)
    if as_json:
        return echo_json(_as_data(entry) | {"body": entry.body})
    echo(f"{entry.name} ({entry.kind}{'' if entry.edits else ', only reads'}; {entry.source})", bold=True)
    echo(entry.description)
    details = {"File": str(entry.path), "Keywords": ", ".join(entry.keywords), "Globs": ", ".join(entry.globs)}
    for label, text in details.items():
        if text:
            echo(f"{label}: {visible(text)}", dim=True)
    return echo(f"\n{visible(entry.body)}")


@command("export")
@click.argument("tool", type=click.Choice(["claude", "codex"], case_sensitive=False))
@click.argument("names", metavar="[NAME]...", nargs=-1)
@click.option("--user", is_flag=True, help="Write to the tool's folders in your home, for every project.")
async def export(journal: Journal, tool: str, names: tuple[str, ...], user: bool, as_json: bool) -> None:
    """Write the library, or some of it, where Claude Code or Codex reads it. Your own files are never replaced."""
    from aicode.context.library import exporting
    from aicode.context.library.dialects import DIALECTS

    root = None if user else common.repository(offer_init=False).root
    library = await _library(journal, with_project=not user)
    entries = list(dict.fromkeys(map(library.get, names)) or library.entries.values())
    done = exporting.export(entries, tool, root, prune=not (names or library.problems))
    counts = {"removed": done.removed, "up to date": done.unchanged}
    summary = "".join(f", {len(paths):,} {what}" for what, paths in counts.items() if paths)
    folders = [f"  {folder}" for folder in DIALECTS[tool].folders(root).values() if folder.is_dir()]
    lines = [f"{counted(len(done.written), 'file')} written{summary}, in:", *folders]
    common.report(as_json, asdict(done), "\n".join([*lines, *(f"Kept your own {path}" for path in done.kept)]))


async def _library(journal: Journal, *, with_project: bool = True) -> Library:
    from aicode.context.library.library import load
    from aicode.engines.control.planning import load_project
    from aicode.engines.control.project import Supplied

    checkout = common.repository_if_any()
    project, _ = await load_project(journal, checkout, common.config_files())
    root = checkout.root if checkout and with_project else None
    trusted = not checkout or Supplied(checkout).optional()["library"] <= await journal.facts(checkout.project, "trust")
    library = load(root, trusted=trusted, require_signature=project.config.skills.require_signature)
    if root and not trusted:
        library.problems.append("What this project supplies is left out until you approve it with `aicode trust`.")
    for problem in library.problems:
        echo(problem, err=True)
    return library


def _as_data(entry: Entry) -> dict[str, object]:
    fields = ("name", "kind", "description", "source", "globs", "keywords", "edits", "automatic")
    return {field: getattr(entry, field) for field in fields} | {"path": str(entry.path)}


cli = click.Group(
    "skills",
    [_list, show, export, *skills_bundles.COMMANDS, *skills_keys.COMMANDS],
    help="Skills, specialists and rules.",
)
