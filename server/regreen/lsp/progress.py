"""Shows a piece of long work in the editor, from its events."""

import asyncio
import uuid
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TypeVar

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from regreen.api import BestGuess, Event, Explained, Job, Progress, ProvisionalFix, Withdrawn, Work
from regreen.lsp import wording
from regreen.lsp.client import Client, plain

_Result = TypeVar("_Result")


class ShownWork(Work[_Result]):
    """Only the loop calls the methods that it adds."""

    def __init__(
        self,
        task: Callable[[Job], _Result],
        title: str,
        client: Client,
        changed: Callable[[], None],
        *,
        yields: bool,
        asks: bool = True,
        about: object = None,
    ) -> None:
        super().__init__(task, partial(client.on_loop, self._show), yields=yields)
        self.title, self.asks, self.about = title, asks, about
        self.explanation = ""
        """The first cause that it has found, which stays on show while it goes on."""
        self.token = str(uuid.uuid4())
        self.stage, self.message = "test", plain(title)
        self.ended = asyncio.Event()
        self.declined: set[str] = set()
        """The questions that the user has said no to, which this work does not put again."""
        self._client, self._changed = client, changed
        self._bar = client.server.work_done_progress
        self._has_begun = False
        self._provisional = ""
        """The diff that is on show, and not verified yet."""
        self.guess: BestGuess | None = None
        """The one that the user can take."""

    async def begin(self) -> None:
        self._changed()
        if self._client.supports("window.work_done_progress"):
            with suppress(JsonRpcException):
                await self._bar.create_async(self.token)
                self._has_begun = True
                begin = types.WorkDoneProgressBegin(title=plain(self.title), cancellable=True)
                self._bar.begin(self.token, begin)
        if not (self._has_begun or self.yields or self._client.is_plugin):
            self._client.show(f"{self.title}…")

    def end(self) -> None:
        self.ended.set()
        self._close_provisional()
        self._changed()
        if self._has_begun:
            self._bar.end(self.token, types.WorkDoneProgressEnd())

    def _show(self, event: Event) -> None:
        if self.ended.is_set():
            return
        match event:
            case ProvisionalFix():
                self.guess = None
                self._show_provisional(event.message, event.diff)
                stage, message = "verify", f"Provisional: {event.message}"
            case BestGuess() if event.diff:
                self.guess = event
                self._show_provisional(event.summary, event.diff)
                stage, message = self.stage, event.message
            case BestGuess() if self.guess:
                self._close_provisional()
                stage, message = self.stage, self.title
            case Withdrawn():
                if self._provisional:
                    self._client.show(f"The provisional fix is withdrawn. {event.reason}")
                self._close_provisional()
                stage, message = "verify", event.reason
            case Explained():
                stage, message = "cause", event.explanation
                if event.cause != "unknown":
                    self.explanation = self.explanation or plain(message)
            case Progress():
                stage, message = event.stage, event.message
            case _:
                return
        self.stage, self.message = stage, plain(message)
        self._changed()
        if self._has_begun:
            report = types.WorkDoneProgressReport(message=self.message, cancellable=True)
            self._bar.report(self.token, report)

    def _show_provisional(self, message: str, diff: str) -> None:
        before, self._provisional = self._provisional, diff
        shown = {"id": self.token, "message": message, "diff": diff, "canTake": bool(self.guess)}
        self._client.tell_plugin("provisional", shown)
        if not self._client.is_plugin and diff != before:
            lines = wording.changed_lines(diff, "The diff is too long for a message.")
            lines = lines if self._client.shows_lines else []
            heading = "Best guess so far" if self.guess else "Provisional, not verified yet"
            self._client.show("\n".join([f"{heading}: {message}", *lines]))

    def _close_provisional(self) -> None:
        self.guess = None
        if self._provisional:
            self._provisional = ""
            self._client.tell_plugin("provisionalClosed", {"id": self.token})
