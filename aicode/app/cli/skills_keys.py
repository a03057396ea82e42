"""The `skills` commands about keys and signing."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from aicode.app.cli import common
from aicode.app.cli.common import command
from aicode.errors import UsageError

if TYPE_CHECKING:
    from aicode.engines.runs.journal import Journal


@command("trust")
@click.argument("name")
@click.argument("key", metavar="[KEY]", nargs=-1)
@click.option("--revoke", is_flag=True, help="Stop trusting the key of that name.")
async def trust(_: Journal, name: str, key: tuple[str, ...], revoke: bool, as_json: bool) -> None:
    """Trust a key to sign bundles. KEY is a line that begins `ssh-ed25519`, or a file that holds one.

    Get it from its owner, and never from the bundle.
    """
    from aicode.context.library import keys

    if revoke:
        keys.revoke(name)
        return common.report(as_json, {"name": name, "trusted": False}, f"{name} is no longer trusted.")
    if not key:
        raise UsageError("Give a name and then the key, as in: aicode skills trust team ssh-ed25519 AAAAC3Nz…")
    fingerprint = keys.fingerprint(keys.trust(name, " ".join(key)))
    data = {"name": name, "trusted": True, "fingerprint": fingerprint}
    return common.report(as_json, data, f"Trusted {name} ({fingerprint}).")


@command("keys")
async def _keys(_: Journal, as_json: bool) -> None:
    """List the keys that you trust."""
    from aicode.context.library import keys

    found = [
        {"name": name, "fingerprint": keys.fingerprint(key), "key": keys.spelled(key)}
        for name, key in keys.trusted().items()
    ]
    if as_json or not found:
        return common.report(as_json, found, "No key is trusted. See `aicode skills trust`.")
    return common.echo_table([["NAME", "FINGERPRINT"], *([each["name"], each["fingerprint"]] for each in found)])


@command("sign")
@click.argument("folder", metavar="[DIR]", default=".", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--key", type=click.Path(path_type=Path), help="An ed25519 private key. Default: one made for you.")
async def sign(_: Journal, folder: Path, key: Path | None, as_json: bool) -> None:
    """Sign the last commit of a bundle's repository."""
    from aicode.context.library import signing

    path, public = signing.sign(folder, key)
    text = f"Wrote {path}. Commit it.\nThose who trust you run: aicode skills trust NAME {public}"
    common.report(as_json, {"file": str(path), "key": public}, text)


COMMANDS = [trust, _keys, sign]
