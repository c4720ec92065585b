"""What all commands share: one object in, which may aim at tests, one reply out, errors shown."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path
from typing import Annotated, Any, Generic, TypeVar

import msgspec
from lsprotocol import types
from msgspec import Meta, Struct

from regreen.api import Cancelled, RegreenError
from regreen.lsp.client import Level, words
from regreen.lsp.project import Project
from regreen.lsp.session import Session

_Argument = TypeVar("_Argument")
_Offer = TypeVar("_Offer", types.CodeAction, types.CodeLens)

IN_BACKGROUND = "background"
"""The key with which a command asks for its reply at once."""


class RepeatError(RegreenError):
    """The user asked twice, as with a double click. That is worth a word, and no alarm."""


class Nothing(Struct, frozen=True):
    pass


class Side(Struct, frozen=True):
    id: str
    side: str


class Reply(Struct, frozen=True, omit_defaults=True):
    status: str
    message: str
    id: str = ""
    cause: str = ""
    explanation: str = ""
    alternatives: tuple[Side, ...] = ()


class Command(Struct, Generic[_Argument], frozen=True):
    handler: Callable[[Session, _Argument], Awaitable[Reply]]
    takes: type[_Argument]

    async def execute(self, session: Session, arguments: Sequence[object]) -> object:
        if any(isinstance(each, dict) and each.get(IN_BACKGROUND) is True for each in arguments):
            session.start(self._reply(session, arguments))
            return msgspec.to_builtins(Reply("started", "Started."))
        return await self._reply(session, arguments)

    async def _reply(self, session: Session, arguments: Sequence[object]) -> object:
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
            level = Level.Info if isinstance(error, RepeatError) else Level.Error
            session.client.show(reply.message, level)
        return msgspec.to_builtins(reply)


def in_background(
    offer: Callable[[Session, Any], Awaitable[list[_Offer]]],
) -> Callable[[Session, Any], Awaitable[list[_Offer]]]:
    """For code actions and lenses. An editor with no plugin may block on a reply, or give up."""

    async def offered(session: Session, params: object) -> list[_Offer]:
        offers = await offer(session, params)
        for each in () if session.client.is_plugin else offers:
            if command := each.command:
                given = command.arguments or [{}]
                command.arguments = [{**(own or {}), IN_BACKGROUND: True} for own in given]
        return offers

    return offered


class Position(Struct, frozen=True):
    line: Annotated[int, Meta(ge=0)]
    character: Annotated[int, Meta(ge=0)] = 0


class Range(Struct, frozen=True):
    start: Position
    end: Position

    def lsp(self) -> types.Range:
        start, end = (types.Position(at.line, at.character) for at in (self.start, self.end))
        return types.Range(start=min(start, end), end=max(start, end))


class Target(Struct, frozen=True, rename="camel"):
    uri: str | None = None
    position: Position | None = None
    range: Range | None = None
    test: str | None = None
    tests: tuple[str, ...] = ()
    expert: str | None = None
    update_tests: bool = False

    @property
    def place(self) -> types.Position | None:
        """Where the selection starts, or else the cursor."""
        if self.range:
            return self.range.lsp().start
        return types.Position(at.line, at.character) if (at := self.position) else None


async def meant(project: Project) -> list[str]:
    """The tests for a command that names none: those of the member that the editor has open."""
    workspace = project.workspace
    return await asyncio.to_thread(workspace.testing.meant) if workspace.member else []


def aim(session: Session, target: Target) -> tuple[Project, list[str]]:
    """The tests are empty if the target names none."""
    if target.tests:
        return session.choose(target.uri)[0], list(target.tests)
    if target.test:
        path, separator, name = target.test.partition("::")
        if not Path(path).is_absolute():
            return session.choose(target.uri)[0], [target.test]
        if not (found := session.find(Path(path).as_uri())):
            raise RegreenError(f"{path} is in none of the open folders.")
        return found[0], [found[1] + separator + name]
    project, file = session.choose(target.uri)
    if target.place is None:
        return project, [file] if project.view.codebase.holds_tests(file) else []
    return project, project.view.codebase.test_ids_at(file, target.place.line + 1)
