"""What is said of the setting at the cursor, and of the files."""

import os
from pathlib import Path

from aicode.config.actions import ACTIONS
from aicode.config.document import ConfigError, Key, dotted
from aicode.config.shapes import shape_at
from aicode.config.spelling import dig
from aicode.engines.agents.catalog import CLIS
from aicode.engines.control.config_draft import ConfigDraft
from aicode.engines.control.config_files import Layer
from aicode.screens.studio.rows import as_text
from aicode.widgets.ink import Paragraph, Span, content, mark
from aicode.widgets.page import Page

_UNSET = {
    "built in": "Built in. Your changes go to {}.",
    "found": "No file sets it. A change goes to {}.",
    "detected": "Detected. A change puts all the checks in {}.",
}


def short_path(draft: ConfigDraft, path: Path) -> str:
    path = path.absolute()
    if path.is_relative_to(draft.root):
        return os.path.relpath(path, draft.root)
    return f"~/{path.relative_to(Path.home())}" if path.is_relative_to(Path.home()) else str(path)


def complaint(draft: ConfigDraft, problem: ConfigError) -> Paragraph:
    text = f"{short_path(draft, problem.path)}:{problem.line}: {problem.problem}"
    return Paragraph(draft.secrets.hide(text), "", mark("bad"))


def own_help(key: Key) -> str:
    if key[:1] == ("keys",) and key[-1] in ACTIONS:
        return f"{ACTIONS[str(key[-1])].help}."
    return shape.help if (shape := shape_at(key)) else ""


def help_of(key: Key) -> str:
    """Its own, or else that of the nearest thing around it."""
    said = next(filter(None, (own_help(key[:end]) for end in range(len(key), 0, -1))), "")
    return f"{said} Write keys as in: Q ctrl+r f12" if key[:1] == ("keys",) else said


def origin_of(draft: ConfigDraft, key: Key) -> str:
    shape = shape_at(key)
    if layer := draft.setter(key):
        default = f" The default is {as_text(shape.default)}." if shape and shape.is_plain and shape.default else ""
        return f"Set in {short_path(draft, layer.path)}:{draft.line_of(layer, key)}.{default}"
    return _UNSET.get(draft.source(key), _UNSET["found"]).format(short_path(draft, draft.home(key).path))


def _text(draft: ConfigDraft, key: Key, under_way: str, *, typing: bool) -> list[Paragraph]:
    """Mistakes come first, and of those, the ones in this setting."""
    problems = sorted(draft.problems, key=lambda problem: not key or problem.key[: len(key)] != key)
    said = [Paragraph(under_way, "", mark("busy"))] * bool(under_way) + [complaint(draft, each) for each in problems]
    if typing and not problems:
        said.append(Paragraph("Valid", "", mark("good")))
    described = draft.secrets.hide(as_text(dig(draft.data, (*key, "description"))))
    if meaning := described or _way_to_get(draft, key) or help_of(key):
        said.append(Paragraph(meaning))
    return said if typing or len(key) < 2 else [*said, Paragraph(origin_of(draft, key), "$muted")]


def _way_to_get(draft: ConfigDraft, key: Key) -> str:
    found = draft.roster.candidates.get(str(key[1])) if draft.roster and key[:-1] == ("agents",) else None
    cli = CLIS.get(found.agent.backend) if found and found.problem == "is not installed" else None
    return f"To install {cli.title}: {cli.install}" if cli else ""


class About(Page, can_focus=False):
    def __init__(self, draft: ConfigDraft) -> None:
        super().__init__(id="about", classes="panel")
        self._draft, self.under_way = draft, ""

    def explain(self, key: Key, *, typing: bool) -> None:
        self.border_title = content([(dotted(key) or "Settings", "")])
        self.show(_text(self._draft, key, self.under_way, typing=typing))


def files_line(draft: ConfigDraft, *, trusted: bool) -> list[Span]:
    spans = [("Settings  ", "bold")]
    for layer in draft.layers:
        notes = [("unsaved", layer.is_changed), ("not trusted", layer.origin == "project" and not trusted)]
        said = ", ".join(note for note, holds in notes if holds)
        spans += [_name(layer, layer is draft.target), (said and f"! {said} ", "$doubt"), (" ", "")]
    return spans


def _name(layer: Layer, is_target: bool) -> Span:
    return (f"[{layer.label}] ", "bold $focus") if is_target else (f"{layer.label} ", "$muted")
