"""The pipes to the client, and the ways in which the server ends."""

import asyncio
import os
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, BinaryIO, NoReturn

from regreen.lsp.server import Server


class _Writer:
    """Goes quiet when the client has gone, so that work can still be wound up."""

    def __init__(self, pipe: BinaryIO) -> None:
        self._pipe = pipe

    def write(self, data: bytes) -> None:
        with suppress(OSError):
            self._pipe.write(data)
            self._pipe.flush()

    def close(self) -> None:
        with suppress(OSError):
            self._pipe.close()


def serve() -> NoReturn:
    """Speak LSP on stdin and stdout until `exit`, the end of stdin or a signal."""
    server = Server()
    # A request passes through several threads, and at each it waits this long for a busy repair.
    sys.setswitchinterval(0.0001)
    with open(os.dup(1), "wb") as output, open(os.devnull, "rb") as nothing:
        # Neither a stray `print` nor a child process may touch the protocol's pipes.
        pipe = os.dup(0)
        os.dup2(nothing.fileno(), 0)
        os.dup2(2, 1)
        writer = _Writer(output)
        server.protocol.set_writer(writer)
        asyncio.run(_serve(server, pipe))
        writer.close()
    sys.exit(0 if server.was_shut_down else 1)


async def _serve(server: Server, pipe: int) -> None:
    loop = asyncio.get_running_loop()
    # A recall or a health check may hold a thread for seconds, and a hover must not wait for it.
    loop.set_default_executor(ThreadPoolExecutor(max_workers=64))

    def on_loop(call: Any, *arguments: object) -> None:
        with suppress(RuntimeError):  # The loop has closed.
            loop.call_soon_threadsafe(call, *arguments)

    def read() -> None:
        try:
            with open(pipe, "rb") as messages:
                server.protocol.read_all(messages, on_loop)
        finally:
            on_loop(server.protocol.leaving.set)

    for name in ("SIGTERM", "SIGINT", "SIGHUP"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), lambda *_: on_loop(server.protocol.leaving.set))
    # pygls's own reader sits in a pool, which would keep the process alive after a signal.
    threading.Thread(target=read, daemon=True).start()
    await server.protocol.leaving.wait()
    await server.stop_work()
