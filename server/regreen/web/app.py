"""Serves the pages on loopback. This is the one place where an error becomes a page."""

import os
import secrets
import signal
import socket
import sys
import traceback
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from urllib.parse import parse_qsl

import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from regreen.api import RegreenError, Workspace
from regreen.web import diagnose, notes, runs
from regreen.web.guard import Guard
from regreen.web.visit import Visit, WebState

_Page = Callable[[Visit], Response]
_PAGES: tuple[tuple[str, str, _Page], ...] = (
    ("GET", "/", notes.listing),
    ("GET", "/notes/{id}", notes.show),
    ("POST", "/notes/{id}/verify", notes.verify),
    ("POST", "/notes/{id}/link", notes.link),
    ("POST", "/notes/{id}/unlink", notes.unlink),
    ("GET", "/graph", notes.graph),
    ("GET", "/diagnose", diagnose.form),
    ("POST", "/diagnose", diagnose.start),
    ("GET", "/diagnose/{id}", diagnose.show),
    ("POST", "/diagnose/{id}/cancel", diagnose.cancel),
    ("GET", "/runs", runs.listing),
    ("GET", "/runs/{id}", runs.show),
    ("GET", "/experts", runs.experts),
    ("GET", "/experts/{id}", runs.expert),
)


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


def application(state: WebState, token: str) -> ASGIApp:
    def path_of(request: Request) -> str:
        return request.url.path.removeprefix(state.top)

    def route(method: str, path: str, page: _Page) -> Route:
        async def endpoint(request: Request) -> Response:
            body = await request.body() if method == "POST" else b""
            fields = dict(request.query_params) | dict(parse_qsl(body.decode(errors="replace")))
            visit = Visit(state, path_of(request), request.path_params.get("id", ""), fields)
            return await run_in_threadpool(_answer, page, visit)

        return Route(path, endpoint, methods=[method])

    def no_page(request: Request, error: Exception) -> Response:
        assert isinstance(error, HTTPException)
        return Visit(state, path_of(request)).error("There is no such page.", error.status_code)

    assets = Mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    routes = [*(route(*page) for page in _PAGES), assets]
    pages = Starlette(routes=routes, exception_handlers={HTTPException: no_page})
    return Guard(pages, token, state.top)


def _answer(page: _Page, visit: Visit) -> Response:
    try:
        return page(visit)
    except HTTPException as error:
        return visit.error(error.detail, error.status_code)
    except RegreenError as error:
        return visit.error(str(error), 400)
    except Exception as error:
        visit.workspace.secrets.refresh()
        print(visit.workspace.secrets.masked(traceback.format_exc()), file=sys.stderr)
        return visit.error(f"This is a bug in Regreen, not in your code: {error!r}", 500)
