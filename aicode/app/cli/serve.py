"""`aicode serve`."""

import ipaddress
import sys
from pathlib import Path

import click

from aicode.app.cli import common
from aicode.app.cli.common import config_option, echo, json_option


@click.command("serve")
@click.option("--host", default="127.0.0.1", metavar="ADDRESS", help="Listen there. Default: loopback.")
@click.option("--port", type=click.IntRange(0, 65535), default=8765, help="Default: 8765. With 0, any that is free.")
@click.option("--allow-host", "names", multiple=True, metavar="NAME", help="Answer to this Host too. Repeatable.")
@click.option("--token-file", type=click.Path(path_type=Path), metavar="FILE", help="Use the token in this file.")
@json_option
@config_option
def cli(host: str, port: int, names: tuple[str, ...], token_file: Path | None, as_json: bool) -> None:
    """Serve this project over HTTP: the API, MCP, metrics, and the app in a browser.

    Whoever has the token can run code as you. From another machine, use an SSH tunnel.
    """
    from aicode.app.server import serving, tokens
    from aicode.app.server.application import build

    checkout, token = common.repository(offer_init=False), tokens.load_token(token_file)
    with serving.listen(port, host) as listener:
        guard = build(checkout, common.config_files(), token, [host, *names])
        url, kept_in = serving.url_of(listener), (token_file or tokens.token_path()).absolute()
        if not ipaddress.ip_address(listener.getsockname()[0]).is_loopback:
            echo("Other machines can reach this, and the token travels unencrypted. Prefer an SSH tunnel.", err=True)
        if as_json:
            common.echo_json({"url": url, "token_file": str(kept_in)})
        else:
            echo(f"Serving {checkout.root} at {url}\nThe token is in {kept_in}")
            if sys.stdout.isatty():  # anything else may be a log
                echo(f"To open the app: {url}/#token={token}")
        serving.server(guard).run([listener])
