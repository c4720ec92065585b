"""A small editor on pytest-lsp's client: it keeps buffers, applies edits and presses buttons."""

import asyncio
import sys
from collections import defaultdict
from pathlib import Path

from lsprotocol import types
from pygls.uris import to_fs_path
from pytest_lsp import ClientServerConfig, client_capabilities, make_test_lsp_client

from regreen_experts.core.sources import split_lines

SERVER = [sys.executable, "-P", "-m", "regreen", "lsp"]
_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2)}

CART = {
    "pyproject.toml": "",
    "cart.py": """
        def shipping(total):
            label, free = "é😀", total > 50
            return 0 if free else 5
    """,
    "test_cart.py": """
        from cart import shipping


        def test_free_from_50():
            total = 50
            assert shipping(total) == 0


        def test_others():
            assert [shipping(n) for n in (0, 49, 49.9, 51, 900)] == [5, 5, 5, 0, 0]
    """,
}


def offset(text, position, encoding):
    codec, width = _CODECS[encoding]
    lines = [*split_lines(text), ""]
    head = lines[position.line].encode(codec)[: position.character * width].decode(codec)
    return len("".join(lines[: position.line]) + head)


def edited(text, edits, encoding):
    for edit in sorted(edits, key=lambda edit: edit.range.start, reverse=True):
        start, end = (offset(text, at, encoding) for at in (edit.range.start, edit.range.end))
        text = text[:start] + edit.new_text + text[end:]
    return text


class Editor:
    def __init__(self, root, encoding):
        self.root, self.encoding = root, encoding
        self.texts, self.versions = {}, {}
        self.edits, self.questions, self.offers, self.refreshes = [], [], [], []
        self.on_save = None
        """The button for the offer to test on save, which is kept apart from other questions."""
        self.received = defaultdict(list)
        self.button = self.typed_line = None
        self.skips_edits = False

    async def start(self, *, plugin=False, folders=(".",), settings=None, lends=False, name=None):
        self.client = await ClientServerConfig(SERVER, self._client).start()
        for folder, section in (settings or {}).items():
            self.client.set_configuration(section, section="regreen", scope_uri=self.uri(folder))
        capabilities = client_capabilities("neovim@v0.11.0")
        capabilities.general.position_encodings = [self.encoding]
        if name == "helix":
            capabilities.window.show_document = None
        await self.client.initialize_session(
            types.InitializeParams(
                capabilities=capabilities,
                client_info=name and types.ClientInfo(name),
                initialization_options={"plugin": plugin, "lendsModel": lends},
                workspace_folders=[types.WorkspaceFolder(self.uri(f), f) for f in folders],
            )
        )
        return self

    def _client(self):
        client = make_test_lsp_client()
        converter = client.protocol._converter
        converter.register_structure_hook(
            types.Command | types.CodeAction, lambda o, _: converter.structure(o, types.CodeAction)
        )
        client.feature(types.WORKSPACE_APPLY_EDIT)(lambda params: self._apply(params.edit))
        client.feature(types.WINDOW_SHOW_MESSAGE_REQUEST)(lambda params: self._press(params))
        client.feature(types.WORKSPACE_CODE_LENS_REFRESH)(lambda params: None)
        client.feature(types.WORKSPACE_INLAY_HINT_REFRESH)(lambda p: self.refreshes.append(p))
        client.feature("regreen/input")(lambda params: self.typed_line)
        for name in ("proposal", "proposalClosed", "report", "status", "notesChanged", "noModel"):
            client.feature(f"regreen/{name}")(lambda p, name=name: self.received[name].append(p))
        return client

    def _press(self, params):
        is_offer = "on each save" in params.message
        (self.offers if is_offer else self.questions).append(params)
        button = self.on_save if is_offer else self.button
        return next((action for action in params.actions if action.title == button), None)

    def _apply(self, edit):
        for change in () if self.skips_edits else edit.document_changes:
            self.edits.append(change)
            file = Path(to_fs_path(change.text_document.uri)).relative_to(self.root).as_posix()
            assert change.text_document.version == self.versions.get(file)
            if file not in self.texts:
                self.open(file)
            self._change(file, change.edits)
        return types.ApplyWorkspaceEditResult(applied=True)

    def uri(self, file):
        return (self.root / file).as_uri()

    def open(self, file):
        self.texts[file], self.versions[file] = (self.root / file).read_bytes().decode(), 0
        document = types.TextDocumentItem(self.uri(file), "python", 0, self.texts[file])
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(document))

    def at(self, file, words, *, end=False):
        text = self.texts[file]
        lines = split_lines(text[: text.index(words) + end * len(words)] + ".")
        codec, width = _CODECS[self.encoding]
        return types.Position(len(lines) - 1, len(lines[-1][:-1].encode(codec)) // width)

    def span(self, file, words):
        return types.Range(self.at(file, words), self.at(file, words, end=True))

    def type(self, file, old, new):
        self._change(file, [types.TextEdit(self.span(file, old), new)])

    def _change(self, file, edits):
        self.texts[file] = edited(self.texts[file], edits, self.encoding)
        self.versions[file] += 1
        self.client.text_document_did_change(
            types.DidChangeTextDocumentParams(
                types.VersionedTextDocumentIdentifier(self.versions[file], self.uri(file)),
                [types.TextDocumentContentChangePartial(e.range, e.new_text) for e in edits[::-1]],
            )
        )

    def save(self, file):
        (self.root / file).write_bytes(self.texts[file].encode())
        self.client.text_document_did_save(types.DidSaveTextDocumentParams(self._document(file)))

    def shut(self, file):
        del self.texts[file], self.versions[file]
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(self._document(file)))

    def _document(self, file):
        return types.TextDocumentIdentifier(self.uri(file))

    def diagnostics(self, file):
        return list(self.client.diagnostics.get(self.uri(file), ()))

    @property
    def messages(self):
        return [each.message for each in self.client.messages]

    async def command(self, name, file=None, words=None, **argument):
        if file:
            argument["uri"] = self.uri(file)
        if words:
            argument["position"] = self.at(file, words)
        return await self.run(
            types.Command(title="", command=f"regreen.{name}", arguments=[argument])
        )

    async def run(self, command, *, waits=True):
        """If it `waits`, as a program would, the reply is the outcome."""
        arguments = [own | {"background": False} if waits else own for own in command.arguments]
        params = types.ExecuteCommandParams(command=command.command, arguments=arguments)
        return await self.client.workspace_execute_command_async(params)

    async def actions(self, file, words, trigger=types.CodeActionTriggerKind.Invoked):
        at = self.at(file, words)
        context = types.CodeActionContext(diagnostics=[], trigger_kind=trigger)
        params = types.CodeActionParams(self._document(file), types.Range(at, at), context)
        found = await self.client.text_document_code_action_async(params)
        return {action.title: action.command for action in found}

    async def lenses(self, file):
        params = types.CodeLensParams(self._document(file))
        return await self.client.text_document_code_lens_async(params)

    async def hover(self, file, words):
        params = types.HoverParams(self._document(file), self.at(file, words))
        found = await self.client.text_document_hover_async(params)
        return found and found.contents.value

    async def hints(self, file):
        """By the text of their lines."""
        whole = types.Range(types.Position(0, 0), self.at(file, self.texts[file], end=True))
        params = types.InlayHintParams(self._document(file), whole)
        lines = split_lines(self.texts[file])
        found = await self.client.text_document_inlay_hint_async(params)
        text = self.texts[file]
        assert all(text[offset(text, hint.position, self.encoding)] in "\r\n" for hint in found)
        return {lines[hint.position.line].strip(): hint.label for hint in found}

    async def at_rest(self, seconds=90):
        """For a plugin. The reply to a request shows that the server has read all before it."""
        await self.client.text_document_code_lens_async(types.CodeLensParams(self._document(".")))
        await self.until(lambda: self.received["status"] and not self.status.stage, seconds)

    @property
    def status(self):
        return self.received["status"][-1]

    @property
    def marked(self):
        """The ids of the tests that have a mark."""
        marks = (each for own in self.client.diagnostics.values() for each in own)
        return {test for each in marks for test in each.data.get("tests", ())}

    async def request(self, name, **params):
        return await self.client.protocol.send_request_async(f"regreen/{name}", params)

    async def until(self, condition, seconds=90):
        async with asyncio.timeout(seconds):
            while not (value := condition()):
                await asyncio.sleep(0.03)
        return value

    async def close(self):
        if self.client._server.returncode is None:
            await self.client.shutdown_session()
        await self.client.stop()
