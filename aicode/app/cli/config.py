"""`aicode config`."""

from __future__ import annotations

import shutil
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from aicode.app.cli import common
from aicode.app.cli.common import command, echo, echo_json
from aicode.errors import AicodeError, UsageError
from aicode.text import visible

if TYPE_CHECKING:
    from aicode.config.document import Key
    from aicode.engines.control.config_draft import ConfigDraft
    from aicode.engines.control.config_files import Layer
    from aicode.engines.runs.journal import Journal

_project = click.option("--project", is_flag=True, help="This project's file, and not your own or the last -c FILE.")


@command("get")
@click.argument("name", metavar="[KEY]", default="")
async def _get(journal: Journal, name: str, as_json: bool) -> None:
    """Show the value in effect. A key is like settings.budget or checks[0].run."""
    from aicode.config.document import dotted
    from aicode.config.yaml_text import block, inline, is_block
    from aicode.engines.control.config_reading import in_effect
    from aicode.engines.control.config_saving import is_trusted

    key, draft = _key(name), _draft()
    if not await is_trusted(journal, draft):
        echo("This project's own settings are left out until you approve them with `aicode trust`.", err=True)
        draft = draft.over([layer for layer in draft.layers if layer.origin != "project"])
    value, layer = in_effect(draft, key), draft.setter(key)
    if as_json:
        place = {"file": layer and str(layer.path), "line": layer and draft.line_of(layer, key)}
        echo_json({"key": dotted(key), "value": value, "source": draft.source(key)} | place)
    elif value is not None:
        echo("\n".join(block(value)) if is_block(value) else value if isinstance(value, str) else inline(value))


@command("set")
@click.argument("name", metavar="KEY")
@click.argument("text", metavar="VALUE")
@_project
async def _set(journal: Journal, name: str, text: str, project: bool, as_json: bool) -> None:
    """Change one value, and nothing else in the file. Give a list or a mapping as YAML: '[a, b]'."""
    from aicode.config.document import ConfigError, Document, dotted
    from aicode.config.shapes import shape_at

    key, draft = _key(name), _draft()
    if not key:
        raise UsageError("Name a key, as in: aicode config set settings.budget 5")
    layer, shape = _layer(draft, project), shape_at(key)
    if key[0] == "keys" and project:
        raise UsageError("A project's file cannot change the app's keys. Leave out --project.")
    value: Any = text
    if shape and not shape.is_plain and text.lstrip().startswith(("[", "{")):
        try:
            value = Document.parse(layer.path, f"value: {text}").data["value"]
        except ConfigError as error:
            raise UsageError(f"The value is {error.problem}") from None
    elif shape and shape.kind == "list":
        value = [text]
    later = draft.layers[draft.layers.index(layer) + 1 :]
    # Without the later files, so that the value is judged even if they override it, and nothing of theirs is copied.
    draft.over([each for each in draft.layers if each not in later]).put(key, value, into=layer)
    draft.review()
    await _save(journal, draft, layer, as_json)
    if (setter := draft.setter(key)) in later and setter:
        echo(f"{setter.path} sets {dotted(key)} too, and wins here.", err=True)


@command("unset")
@click.argument("name", metavar="KEY")
@_project
async def _unset(journal: Journal, name: str, project: bool, as_json: bool) -> None:
    """Take a value or an entry out of the file."""
    from aicode.config import editing

    key, draft = _key(name), _draft()
    if not key:
        raise UsageError("Name a key, as in: aicode config unset settings.budget")
    layer = _layer(draft, project)
    layer.document()
    draft.rewrite(layer, editing.remove(layer.path, layer.text, key))
    await _save(journal, draft, layer, as_json)


@command("edit")
@_project
async def _edit(journal: Journal, project: bool, as_json: bool) -> None:
    """Open a copy of the file in $EDITOR, and save it once it is valid."""
    from aicode.config.stored import ChangedMeanwhile, StoredFile
    from aicode.engines.control.config_saving import obstacle
    from aicode.screens.explorer.editor import editor_at

    draft = _draft()
    layer = _layer(draft, project)
    if layer.unreadable:
        raise UsageError(layer.unreadable)
    problem = next((each for each in draft.problems if each.path == layer.path), None)
    editor_at(draft.root, layer.path.name, 1)  # with no editor, before there is a copy to tidy away
    copy = Path(tempfile.mkdtemp(prefix="aicode-"), layer.path.name)
    copy.write_bytes(layer.encoded())
    try:
        while True:
            editor_at(copy.parent, copy.name, problem.line if problem else 1).enter()
            if (edited := StoredFile(copy)).unreadable or not copy.exists():
                raise UsageError(edited.unreadable or "The editor left no file.")
            draft.rewrite(layer, edited.text)
            if not (problem := obstacle(draft)):
                break
            if not (common.can_ask() and common.confirm(f"{problem}\nEdit it again?", default=True)):
                raise problem
        await _save(journal, draft, layer, as_json)
    except (UsageError, ChangedMeanwhile) as error:
        kind = UsageError if isinstance(error, UsageError) else AicodeError
        raise kind(f"{error}\nNothing was saved. Your text is in {copy}.") from None
    shutil.rmtree(copy.parent)


@click.command("path")
@common.config_option
@common.json_option
@_project
def _path(project: bool, as_json: bool) -> None:
    """Print the path of the file, whether or not it exists."""
    from aicode.config.paths import PROJECT_FOLDER, config_file, user_config_folder

    folder = common.repository(offer_init=False).root / PROJECT_FOLDER if project else user_config_folder()
    path = [config_file(folder), *([] if project else common.config_files())][-1]
    common.report(as_json, {"path": str(path), "exists": path.exists()}, str(path))


@click.command("schema")
@common.json_option
def _schema(as_json: bool) -> None:
    """Print the JSON Schema of the settings, for your editor."""
    from aicode.config.json_schema import json_schema

    echo_json(json_schema())


_set.context_settings["ignore_unknown_options"] = True  # a value may begin with a dash, as -1 does


@click.group("config", commands=[_get, _set, _unset, _edit, _path, _schema], invoke_without_command=True)
@click.pass_context
def cli(context: click.Context) -> None:
    """Read and change settings. In the app, F2 opens them as forms."""
    if not context.invoked_subcommand:
        echo(context.get_help())


def _key(name: str) -> Key:
    from aicode.config.reference import settings
    from aicode.config.spelling import parse_key

    try:
        return parse_key(name)
    except UsageError:
        if meant := [key for key, _ in settings() if key.endswith(f".{name}")]:
            raise UsageError(f"{name}: unknown key. Did you mean {' or '.join(meant)}?") from None
        raise


def _draft() -> ConfigDraft:
    from aicode.engines.control.config_draft import ConfigDraft

    return ConfigDraft(common.repository_if_any(), common.config_files())


def _layer(draft: ConfigDraft, project: bool) -> Layer:
    if not project:
        return draft.target
    if not (layer := next((layer for layer in draft.layers if layer.origin == "project"), None)):
        raise UsageError("--project is for use inside a repository, whose config is not also given with -c.")
    return layer


async def _save(journal: Journal, draft: ConfigDraft, layer: Layer, as_json: bool) -> None:
    from aicode.engines.control.config_saving import is_trusted, save

    diff = draft.secrets.hide(layer.diff())
    await save(journal, draft)
    text = "\n".join([*map(visible, diff), f"Saved {layer.path}." if diff else f"{layer.path} needed no change."])
    common.report(as_json, {"file": str(layer.path), "changed": bool(diff), "diff": "\n".join(diff)}, text)
    if layer.origin == "project" and not await is_trusted(journal, draft):
        echo("This project's settings are not trusted yet. `aicode trust` shows what they would run.", err=True)
