"""What the chain needs of each kind of model server."""

from collections.abc import Iterator
from typing import Literal, Protocol

from msgspec import Struct

from regreen_experts.core.job import Job
from regreen_experts.models.model import Request, Traits

SMALL = 6.5e9
"""Parameters. Models that are sold as 7B have a little more or less than that."""


class StreamEvent(Struct, frozen=True):
    """One event of a streamed reply. An empty one shows that the server is alive."""

    text: str = ""
    thinking: str = ""
    finish: Literal["", "stop", "length"] = ""
    read: int = 0
    """The server's own count of the prompt's tokens, if it gives one."""
    written: int = 0


class ServerError(Exception):
    """Why a server gave no reply, as words that follow the model's name."""

    def __init__(
        self, cause: str, remedy: str = "", *, status: int = 0, retry_after: float | None = None
    ) -> None:
        super().__init__(cause)
        self.remedy = remedy
        self.status = status
        self.retry_after = retry_after
        """None if asking again is of no use; 0 if the server named no time."""


class Unreachable(ServerError):
    """Nothing takes connections at the server's address."""


class TooLong(ServerError):
    def __init__(self, cause: str, window: int | None = None) -> None:
        super().__init__(cause, "Give the model a larger window, or set its `window`.")
        self.window = window


class Server(Protocol):
    """Both methods block, and both end when their job is cancelled."""

    def traits(self, job: Job) -> Traits:
        """Raises ServerError if the model can't be used."""

    def stream(self, job: Job, request: Request, limit: int) -> Iterator[StreamEvent]:
        """The reply, of at most `limit` tokens with its thinking."""
