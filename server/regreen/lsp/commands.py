"""What all commands share: one object in, one reply out, and errors shown once."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Generic, TypeVar

import msgspec
from msgspec import Struct

from regreen.api import Cancelled, RegreenError
from regreen.lsp.client import Level, words
from regreen.lsp.session import Session

_Argument = TypeVar("_Argument")


class Nothing(Struct, frozen=True):
    pass


class Reply(Struct, frozen=True, omit_defaults=True):
    status: str
    message: str
    id: str = ""


class Command(Struct, Generic[_Argument], frozen=True):
    handler: Callable[[Session, _Argument], Awaitable[Reply]]
    takes: type[_Argument]

    async def execute(self, session: Session, arguments: Sequence[object]) -> object:
        try:
            if len(arguments) > 1:
                raise RegreenError("A Regreen command takes one object as its argument.")
            # Lua has one empty table, which arrives as a list.
            given = (arguments[0] if arguments else None) or {}
            reply = await self.handler(session, msgspec.convert(given, self.takes))
        except Cancelled:
            reply = Reply("cancelled", "Stopped.")
        except Exception as error:
            reply = Reply("error", words(error))
            session.client.show(reply.message, Level.Error)
        return msgspec.to_builtins(reply)
