"""What the server offers. It answers `initialize` before the handlers and the engine load."""

from functools import cached_property, partial
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from regreen.lsp.pygls_internals import Protocol

if TYPE_CHECKING:
    from regreen.lsp.session import Session

NOTIFICATIONS = (
    *(types.INITIALIZED, types.WINDOW_WORK_DONE_PROGRESS_CANCEL),
    *(types.TEXT_DOCUMENT_DID_OPEN, types.TEXT_DOCUMENT_DID_CHANGE),
    *(types.TEXT_DOCUMENT_DID_CLOSE, types.TEXT_DOCUMENT_DID_SAVE),
    *(types.WORKSPACE_DID_CHANGE_CONFIGURATION, types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS),
    "regreen/modelPart",
)
_Kind = types.CodeActionKind
REQUESTS = {
    types.TEXT_DOCUMENT_HOVER: None,
    types.TEXT_DOCUMENT_INLAY_HINT: None,
    types.TEXT_DOCUMENT_CODE_LENS: None,
    types.TEXT_DOCUMENT_CODE_ACTION: types.CodeActionOptions(
        code_action_kinds=[_Kind.QuickFix, _Kind.RefactorRewrite, _Kind.Empty]
    ),
    "regreen/notes": None,
    "regreen/line": None,
    "regreen/health": None,
}
"""With their options."""
COMMANDS = (
    *("regreen.runTests", "regreen.diagnose", "regreen.fix", "regreen.recall", "regreen.remember"),
    *("regreen.accept", "regreen.reject", "regreen.preview", "regreen.mark", "regreen.check"),
    *("regreen.updateTests", "regreen.showCommand", "regreen.learnHistory", "regreen.cancel"),
    *("regreen.nextFailure", "regreen.testOnSave", "regreen.takeGuess"),
)


class Server(LanguageServer):
    protocol: Protocol

    def __init__(self) -> None:
        super().__init__("regreen", version("regreen"), protocol_cls=Protocol)
        self.was_shut_down = False
        self._options: object = None
        self._client_name = ""

        @self.feature(types.INITIALIZE)
        def initialize(params: types.InitializeParams) -> None:
            self._options = params.initialization_options
            self._client_name = params.client_info.name if params.client_info else ""

        @self.feature(types.SHUTDOWN)
        async def shutdown(params: None) -> None:
            self.was_shut_down = True
            await self.stop_work()

        for method in NOTIFICATIONS:
            self.feature(method)(partial(self._notification, method))
        for method, options in REQUESTS.items():
            self.feature(method, options)(partial(self._request, method))
        for name in COMMANDS:
            self.command(name)(partial(self._command, name))

    @cached_property
    def session(self) -> "Session":
        from regreen.lsp.lifecycle import open_project
        from regreen.lsp.session import Session

        options = self._options if isinstance(self._options, dict) else {}
        return Session(self, options, open_project, self._client_name)

    async def stop_work(self) -> None:
        if "session" in vars(self):
            await self.session.close()

    def report_server_error(self, error: Exception, source: object) -> None:
        """pygls has logged a message that it could not read, which is all that it deserves."""

    def _notification(self, method: str, params: object) -> None:
        from regreen.lsp import handlers

        with self.session.client.showing_errors():
            handlers.NOTIFICATIONS[method](self.session, params)

    async def _request(self, method: str, params: object) -> Any:
        from regreen.lsp import handlers

        with self.session.client.showing_errors():
            return await handlers.REQUESTS[method](self.session, params)

    async def _command(self, name: str, arguments: list[object]) -> object:
        from regreen.lsp import handlers

        return await handlers.COMMANDS[name](self.session, arguments)
