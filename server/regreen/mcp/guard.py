"""The token and the rate limit, for the tools that write notes or run code."""

import math
import secrets
import time
from collections import deque
from collections.abc import Callable

from regreen.api import RegreenError, counted

_WINDOW_SECONDS = 60


class Guard:
    def __init__(
        self, token: str, calls_a_minute: int, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self.has_token = bool(token)
        self._token = token.encode(errors="replace")
        self._clock = clock
        self._calls: deque[float] = deque(maxlen=calls_a_minute)

    def admit(self, token: object) -> None:
        """A call with a wrong token counts too, so that the limit also slows guessing."""
        now = self._clock()
        full = len(self._calls) == self._calls.maxlen
        if full and (wait := self._calls[0] + _WINDOW_SECONDS - now) > 0:
            raise RegreenError(
                f"Over the rate limit of {counted(len(self._calls), 'call')} a minute that write"
                f" notes or run tests. Try again in {counted(math.ceil(wait), 'second')}."
            )
        self._calls.append(now)
        given = token.encode(errors="replace") if isinstance(token, str) else b""
        if self.has_token and not secrets.compare_digest(given, self._token):
            raise RegreenError(
                f"`auth_token` is {'wrong' if token else 'missing'}. This server was started with"
                " REGREEN_MCP_TOKEN; ask the user for it."
            )
