"""Saves a draft of the settings: only if it is valid, and with the project's trust kept where that is right."""

import tempfile
from copy import copy
from pathlib import Path

from aicode.config.document import ConfigError
from aicode.config.stored import ChangedMeanwhile
from aicode.engines.control.config_draft import ConfigDraft
from aicode.engines.control.config_files import Layer, examine, leak_in
from aicode.engines.control.project import Supplied
from aicode.engines.runs.journal import Journal
from aicode.errors import UsageError
from aicode.git import Git


def obstacle(draft: ConfigDraft) -> ConfigError | None:
    """A file must be valid with those before it, as the later ones are not read everywhere, and must break none."""
    for layer in draft.changed:
        if leak := leak_in(layer, draft.secrets):
            return leak
        if isinstance(found := examine(draft.layers[: draft.layers.index(layer) + 1], draft.root), ConfigError):
            return found if draft.problems else _alone(found)
    if not draft.problems:
        return None
    was_broken = isinstance(examine([_as_saved(layer) for layer in draft.layers], draft.root), ConfigError)
    return None if was_broken else draft.problems[0]


async def is_trusted(journal: Journal, draft: ConfigDraft) -> bool:
    """Whether the project's own settings are in effect, as they are on disk. So they are if it has none."""
    return not draft.checkout or _approval(draft) <= await journal.facts(draft.checkout.project, "trust")


async def save(journal: Journal, draft: ConfigDraft) -> None:
    """The user's change to settings that they trust is trusted. A change to others leaves the question to be asked."""
    if problem := obstacle(draft):
        raise problem
    trusted = await journal.facts(draft.checkout.project, "trust") if draft.checkout else set()
    for layer in draft.changed:
        if layer.origin == "project" and not layer.path.resolve().is_relative_to(draft.root.resolve()):
            raise UsageError(f"{layer.path} is a link to a place outside the repository. Edit that file itself.")
        if layer.is_stale:
            raise ChangedMeanwhile(layer.path)
    approvals = set[str]()
    for layer in draft.changed:
        keeps_trust = layer.origin == "project" and _approval(draft) <= trusted
        layer.save()
        if keeps_trust and (approval := _approval(draft)) and not layer.is_stale:
            approvals = approval
    if draft.checkout and approvals:
        await journal.remember(draft.checkout.project, "trust", approvals)
    draft.review()


def catch_up(draft: ConfigDraft, layer: Layer) -> bool:
    """Take in what was changed on disk. False if that is on lines that the draft changes, where the draft wins."""
    base, ours = layer.saved, layer.text
    layer.read()
    draft.history.clear()
    clean = True
    if ours != base:
        with tempfile.TemporaryDirectory(prefix="aicode-") as folder:
            texts = {"ours": ours, "base": base, "theirs": layer.saved}
            for name, text in texts.items():
                Path(folder, name).write_bytes(text.encode())
            git = Git(Path(folder))
            clean = not git.attempt("merge-file", "-p", *texts).returncode
            done = git.attempt("merge-file", "-p", "--ours", *texts)
            layer.text = ours if done.returncode else done.stdout.decode()
    draft.review()
    return clean


def _approval(draft: ConfigDraft) -> set[str]:
    assert draft.checkout
    supplied = Supplied(draft.checkout, draft.extra)
    return supplied.approval("settings", supplied.settings)


def _as_saved(layer: Layer) -> Layer:
    earlier = copy(layer)
    earlier.text = layer.saved
    return earlier


def _alone(error: ConfigError) -> ConfigError:
    return ConfigError(error.path, error.line, f"{error.problem} This file is also read without the later ones.")
