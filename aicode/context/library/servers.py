"""The MCP servers that bundles declare. Each is off until the user approves it, and again once its bundle changes."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from aicode.config.files import read_text
from aicode.context.library import bundles, contents, places
from aicode.context.library.bundles import Bundle
from aicode.context.library.formats import read_manifest, slug
from aicode.context.library.frontmatter import MAX_BYTES
from aicode.errors import UsageError


class Server(msgspec.Struct, frozen=True, kw_only=True):
    name: str
    bundle: str
    cwd: str
    """The folder of the file that declares it."""
    command: str = ""
    args: tuple[str, ...] = ()
    env: dict[str, str] = {}
    url: str = ""
    """For a remote server, which has no command."""
    headers: dict[str, str] = {}


def approved_servers(*, require_signature: bool = False) -> list[Server]:
    usable = bundles.usable([], require_signature=require_signature)
    return [server for bundle in usable for server in declared(bundle, []) if server.name in approved(bundle)]


def approved(bundle: Bundle) -> tuple[str, ...]:
    return bundle.approved if bundle.approved and is_intact(bundle) else ()


def is_intact(bundle: Bundle) -> bool:
    return contents.digest(contents.in_folder(bundle.folder)) == bundle.digest


def set_approved(bundle: Bundle, names: set[str]) -> None:
    """`bundle` is as it was when the user was shown its servers, so a newer version gains nothing."""
    if names and not (bundles.get(bundle.name).digest == bundle.digest and is_intact(bundle)):
        raise UsageError(f"The bundle {bundle.name} has changed since it was installed. Add it again.")
    msgspec.structs.replace(bundles.get(bundle.name), approved=tuple(sorted(names))).save()


def declared(bundle: Bundle, problems: list[str]) -> list[Server]:
    """In a `.mcp.json` at its top, as a Claude plugin has, or in a `skill.toml`."""
    manifests = [files[".toml"] for files in places.skills_in(bundle.folder) if ".toml" in files]
    found: dict[str, Server] = {}
    for path in filter(Path.is_file, [bundle.folder / ".mcp.json", *manifests]):
        try:
            for name, fields in _in_toml(path) if path in manifests else _in_json(path):
                server = _server(bundle, path.parent, name, msgspec.convert(fields, dict[str, Any]))
                if found.setdefault(server.name, server) != server:
                    raise UsageError(f"another one is named {server.name}")
        except (msgspec.DecodeError, RecursionError, UsageError) as error:
            problems.append(f"{path}: an MCP server is left out: {error}")
    return list(found.values())


def _in_json(path: Path) -> Iterator[tuple[str, object]]:
    top = msgspec.json.decode(read_text(path, MAX_BYTES), type=dict[str, Any])
    yield from msgspec.convert(top.get("mcpServers", top), dict[str, Any]).items()


def _in_toml(path: Path) -> Iterator[tuple[str, object]]:
    """As `[mcp]`, `[[mcp_servers]]` or `[mcp_servers.NAME]`."""
    manifest = read_manifest(path)
    for section in filter(None, map(manifest.get, ("mcp", "mcp_server", "mcp_servers"))):
        if isinstance(section, dict) and not {"command", "url"} & section.keys():
            yield from section.items()
        else:
            yield from ((path.parent.name, each) for each in (section if isinstance(section, list) else [section]))


def _server(bundle: Bundle, folder: Path, name: str, fields: dict[str, Any]) -> Server:
    name = slug(str(fields.get("name", name))) or bundle.name
    server = msgspec.convert(fields | {"name": name, "bundle": bundle.name, "cwd": str(folder)}, Server)
    if bool(server.command) == bool(server.url):
        raise UsageError(f"{name} needs either a `command` or a `url`")

    def placed(text: str) -> str:
        return text.replace("${CLAUDE_PLUGIN_ROOT}", str(bundle.folder))

    env = {key: placed(value) for key, value in server.env.items()}
    return msgspec.structs.replace(
        server, command=placed(server.command), args=tuple(map(placed, server.args)), env=env
    )
