"""What `pygls_internals.py` relies on. A new pygls that breaks it fails here."""

import asyncio
import gc
import io
from concurrent.futures import Future

from regreen.lsp.server import Server


def futures():
    gc.collect()
    return sum(type(each) is Future for each in gc.get_objects())


URI = "untitled:scratch"


def send(protocol, method, params, **more):
    message = {"jsonrpc": "2.0", "method": method, "params": params, **more}
    protocol.handle_message(protocol.structure_message(message))


def with_document(text):
    protocol = Server().protocol
    send(protocol, "initialize", {"capabilities": {}}, id=1)
    opened = {"uri": URI, "languageId": "python", "version": 0, "text": text}
    send(protocol, "textDocument/didOpen", {"textDocument": opened})
    return protocol


def change(protocol, version, edit):
    params = {"textDocument": {"uri": URI, "version": version}, "contentChanges": [edit]}
    send(protocol, "textDocument/didChange", params)


async def test_a_keystroke_leaves_no_future_behind():
    protocol = with_document("")
    before = futures()
    for version in range(1, 101):
        change(protocol, version, {"text": f"x = {version}"})
    assert protocol.workspace.get_text_document(URI).source == "x = 100"
    assert futures() <= before


async def test_a_form_feed_ends_no_line():
    protocol, at = with_document("a\fb\u2028c\nd\n"), {"line": 1, "character": 0}
    change(protocol, 1, {"range": {"start": at, "end": at}, "text": "!"})
    assert protocol.workspace.get_text_document(URI).source == "a\fb\u2028c\n!d\n"


async def test_exit_is_read_from_a_pipe_and_only_asks_the_server_to_leave():
    protocol, body = Server().protocol, b'{"jsonrpc": "2.0", "method": "exit"}'
    pipe = io.BytesIO(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
    protocol.read_all(pipe, lambda handle, message: handle(message))
    assert protocol.leaving.is_set()


async def test_cancelling_a_request_cancels_its_command():
    server, started, ended = Server(), asyncio.Event(), asyncio.Event()

    @server.command("wait")
    async def wait(arguments):
        try:
            started.set()
            await asyncio.Event().wait()
        finally:
            ended.set()

    send(server.protocol, "workspace/executeCommand", {"command": "wait"}, id=1)
    await asyncio.wait_for(started.wait(), 30)
    send(server.protocol, "$/cancelRequest", {"id": 1})
    await asyncio.wait_for(ended.wait(), 30)
