"""What the server says to the user, and the one place where an error becomes words."""

import asyncio
import logging
import re
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import reduce

import msgspec
from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from regreen.api import Cancelled, RegreenError, printable

Level = types.MessageType
_LINK = re.compile(r"\]\((?=(?:https?|command|file):)", re.IGNORECASE)


class Client:
    def __init__(self, server: LanguageServer, *, is_plugin: bool, name: str = "") -> None:
        self.server = server
        self._name = name.lower()
        self.is_plugin = is_plugin
        self.loop = asyncio.get_running_loop()
        self._said: set[str] = set()

    def on_loop(self, call: Callable[..., object], *arguments: object) -> None:
        """For other threads, which may call nothing else here."""
        with suppress(RuntimeError):  # The loop has closed.
            self.loop.call_soon_threadsafe(call, *arguments)

    def supports(self, capability: str) -> bool:
        """Whether the client declared a capability such as `window.show_document.support`."""
        declared: object = self.server.client_capabilities
        return bool(reduce(lambda at, key: getattr(at, key, None), capability.split("."), declared))

    @property
    def shows_lines(self) -> bool:
        """Whether a message may have several lines. Helix has only its status line."""
        return self._name != "helix"

    def show(self, message: str, level: Level = Level.Info) -> None:
        message = message if self.shows_lines else " ".join(message.split())
        self.server.window_show_message(types.ShowMessageParams(type=level, message=plain(message)))

    def warn_once(self, message: str) -> None:
        if message not in self._said:
            self._said.add(message)
            self.show(message, Level.Warning)

    async def choose(
        self, message: str, *buttons: str, level: Level = Level.Info, otherwise: str
    ) -> str | None:
        """The button that the user pressed. A client with no buttons is told what `otherwise`."""
        try:
            return await self.press(message, *buttons, level=level)
        except JsonRpcException:
            self.show(f"{otherwise} {message}", level)
            return None

    async def press(self, message: str, *buttons: str, level: Level) -> str | None:
        """As `choose`, but a client with no buttons raises `JsonRpcException`."""
        actions = [types.MessageActionItem(title=title) for title in buttons]
        asked = types.ShowMessageRequestParams(type=level, message=plain(message), actions=actions)
        chosen = await self.server.window_show_message_request_async(asked)
        return chosen.title if chosen else None

    async def open(self, uri: str, *, focus: bool) -> bool:
        """Whether the client could show this document."""
        # Helix can, and does not declare it.
        if self.supports("window.show_document.support") or self._name == "helix":
            with suppress(JsonRpcException):
                asked = types.ShowDocumentParams(uri=uri, take_focus=focus)
                shown = await self.server.window_show_document_async(asked)
                return bool(shown and shown.success)
        return False

    def tell_plugin(self, name: str, params: object) -> None:
        if self.is_plugin:
            self.server.protocol.notify(f"regreen/{name}", params)

    async def input(self, prompt: str) -> str:
        """A line that the user of a plugin typed; empty if they gave up."""
        typed = await self.server.protocol.send_request_async("regreen/input", {"prompt": prompt})
        return typed.strip() if isinstance(typed, str) else ""

    @contextmanager
    def showing_errors(self) -> Iterator[None]:
        """For work that the user did not ask for, and whose trouble would repeat with every key."""
        try:
            yield
        except Cancelled:
            pass
        except Exception as error:
            self.warn_once(words(error))


def plain(message: str) -> str:
    """VS Code makes a link, even to a command, of Markdown's syntax in a plain message."""
    return _LINK.sub("] (", printable(message))


def words(error: Exception) -> str:
    if isinstance(error, RegreenError):
        return str(error)
    if isinstance(error, msgspec.ValidationError):
        return f"The command's argument is wrong: {error}."
    if isinstance(error, JsonRpcException):
        return f"The editor refused a request: {error.message}"
    # An error's text may quote a secret, and logs get pasted into bug reports.
    frames = "".join(traceback.format_tb(error.__traceback__))
    logging.getLogger("regreen").error("Unexpected %s\n%s", type(error).__name__, frames)
    if isinstance(error, OSError) and error.filename:
        return f"Can't use {error.filename}: {error.strerror}."
    return (
        f"Regreen met an error of its own ({type(error).__name__}: {error})."
        " The server's log has the traceback."
    )
