"""Serves a guarded app until the process is told to stop."""

import errno
import logging
import socket

import uvicorn

from aicode.app.server.guard import Guard
from aicode.app.server.logs import ToLogFile, logged
from aicode.errors import UsageError


def listen(port: int, host: str = "127.0.0.1") -> socket.socket:
    """Port 0 takes any that is free. Callers can connect from now on."""
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        listener = socket.create_server(address, family=family, backlog=1024)
    except (OSError, UnicodeError) as error:
        code = getattr(error, "errno", None)
        why = {errno.EADDRINUSE: "it is in use", errno.EACCES: "that is not permitted"}.get(code or 0)
        fix = "Choose another with --port." if why else "Check --host."
        raise UsageError(f"Cannot listen on port {port} of {host}: {why or 'no such address here'}. {fix}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each kept-alive reply waits 40 ms for an ACK
    return listener


def url_of(listener: socket.socket) -> str:
    host, port, *_ = listener.getsockname()
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def server(guarded: Guard) -> uvicorn.Server:
    """To run it: `await server(guarded).serve([listen(port)])`. It ends on SIGINT, SIGTERM or `should_exit`."""
    logging.getLogger("uvicorn").handlers = [ToLogFile(guarded.token)]
    config = uvicorn.Config(
        logged(guarded),
        interface="asgi3",
        log_config=None,
        log_level="warning",
        access_log=False,  # a client may put its token in an address
        proxy_headers=False,
        server_header=False,
        ws_max_size=guarded.limits.body_bytes,
        timeout_graceful_shutdown=2,
    )
    return uvicorn.Server(config)
