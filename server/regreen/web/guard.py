"""Who gets in: this machine's user, by the token, and never another site through their browser."""

import re
import secrets
from urllib.parse import quote

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MOST_BYTES = 5_000_000
_COOKIE = "regreen"
# Any port, so that an SSH tunnel works. A name of someone else's that leads here does not.
_HOST = re.compile(r"(?:127\.0\.0\.1|localhost|\[::1\])(?::\d{1,5})?", re.I | re.A)
_HEADERS = {
    "content-security-policy": "default-src 'none'; style-src 'self'; img-src 'self';"
    " form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "x-content-type-options": "nosniff",
    "x-dns-prefetch-control": "off",
    # With `no-referrer`, browsers would send our own forms with `Origin: null`.
    "referrer-policy": "same-origin",
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "cache-control": "no-store",
}


class Guard:
    """Browsers send a cookie to every port of its host, but only for the paths below its own.

    So all pages lie below `top`, a path that no other server on this machine can guess.
    """

    def __init__(self, app: ASGIApp, token: str, top: str) -> None:
        self._app, self._token, self._top = app, token, top

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        answer = self._intercept(Request(scope)) or self._app
        await answer({**scope, "root_path": self._top}, receive, send_guarded)

    def _intercept(self, request: Request) -> Response | None:
        """The answer to a request that must not reach a page."""
        headers = request.headers
        if not (host := _HOST.fullmatch(headers.get("host", ""))):
            return PlainTextResponse("Regreen answers only as 127.0.0.1 or localhost.", 403)
        path = request.scope["path"]
        reads = request.method in ("GET", "HEAD")
        if reads and self._is_token(request.query_params.get("token")):
            # This takes the token out of the address bar.
            page = request.url.replace(path=self._top + quote(path.removeprefix(self._top)))
            response = RedirectResponse(page.remove_query_params("token"), 303)
            response.set_cookie(_COOKIE, self._token, path=self._top, httponly=True, samesite="lax")
            return response
        if not (path.startswith(self._top) and self._is_token(request.cookies.get(_COOKIE))):
            advice = "Open the address that `regreen web` printed. Each start has a new token."
            return PlainTextResponse(f"The token is missing or wrong. {advice}", 403)
        if reads:
            return None
        if headers.get("origin", "").lower() != f"http://{host[0]}".lower():
            return PlainTextResponse("Only Regreen's own pages may send a form here.", 403)
        length = headers.get("content-length", "")
        if not length.isdecimal() or "transfer-encoding" in headers:
            return PlainTextResponse("A form needs a Content-Length.", 411)
        if int(length) > MOST_BYTES:
            return PlainTextResponse("The form is over 5 MB. Give only a part of the log.", 413)
        return None

    def _is_token(self, given: str | None) -> bool:
        return secrets.compare_digest((given or "").encode(errors="replace"), self._token.encode())
