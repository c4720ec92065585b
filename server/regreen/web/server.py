"""Serves the web view on loopback until it is interrupted."""

import os
import secrets
import signal
import socket
from collections.abc import Callable
from contextlib import closing, suppress

import uvicorn

from regreen.api import RegreenError, Workspace
from regreen.web.app import application
from regreen.web.visit import WebState


def serve(workspace: Workspace, port: int, announce: Callable[[str], None]) -> None:
    """`announce` gets the address, token included, once connections are taken."""
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else error
        raise RegreenError(f"Can't listen on port {port}: {cause}. Try another --port.") from error
    token, state = secrets.token_urlsafe(24), WebState(workspace)
    # An access log would hold the token.
    config = uvicorn.Config(
        application(state, token),
        log_level="warning",
        access_log=False,
        server_header=False,
        proxy_headers=False,
        ws="none",
        lifespan="off",
        timeout_graceful_shutdown=2,
    )
    # Uvicorn raises the signal again when it has stopped, which must not skip the clean-up.
    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) is signal.SIG_DFL:
            signal.signal(getattr(signal, name), signal.default_int_handler)
    state.worker.when_idle(workspace.learning.catch_up)
    with closing(state.worker), listener, suppress(KeyboardInterrupt):
        announce(f"http://127.0.0.1:{listener.getsockname()[1]}/?token={token}")
        uvicorn.Server(config).run([listener])
