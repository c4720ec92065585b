"""What all commands share: one object in, one reply out, and errors shown once."""

from collections.abc import Awaitable, Callable, Sequence
from typing import TYPE_CHECKING, Any

import msgspec
from msgspec import Struct

from regreen.lsp.client import Level, words
from regreen_experts.core.errors import Cancelled, RegreenError

if TYPE_CHECKING:
    from regreen.lsp.session import Session


class Nothing(Struct, frozen=True):
    pass


class Reply(Struct, frozen=True, omit_defaults=True):
    status: str
    message: str
    id: str = ""


async def execute(
    session: "Session",
    handler: Callable[["Session", Any], Awaitable[Reply]],
    arguments: Sequence[object],
) -> object:
    """The handler's second parameter, which is named `argument`, says what the command takes."""
    try:
        if len(arguments) > 1:
            raise RegreenError("A Regreen command takes one object as its argument.")
        # Lua has one empty table, which arrives as a list.
        given = (arguments[0] if arguments else None) or {}
        reply = await handler(session, msgspec.convert(given, handler.__annotations__["argument"]))
    except Cancelled:
        reply = Reply("cancelled", "Stopped.")
    except Exception as error:
        reply = Reply("error", words(error))
        session.client.show(reply.message, Level.Error)
    return msgspec.to_builtins(reply)
