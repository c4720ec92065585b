"""The pipes to Regreen, moved out of reach of the tests and of their children."""

from __future__ import annotations

import json
import os
import re
import signal
import sys
from typing import Any, NoReturn

from regreen_probe import live_messages
from regreen_probe.messages import Reply, Start

_SURROGATE = re.compile("[\ud800-\udfff]")


class Channel:
    def open(self) -> None:
        """Take over the pipes, and read the `start` that says what this process is to do."""
        self._input = open(os.dup(0), "rb")  # noqa: SIM115
        self._output = os.dup(1)
        nothing = os.open(os.devnull, os.O_RDONLY)
        os.dup2(nothing, 0)
        os.close(nothing)
        os.dup2(2, 1)
        # Kept here, because tests mock these modules' functions.
        self._write, self._getpid = os.write, os.getpid
        self._encode = json.JSONEncoder(default=sorted, ensure_ascii=False).encode
        self.claim()
        self.start: Start = self.receive()

    def claim(self) -> None:
        """Let this process send. A fork that a test made stays mute."""
        self._owner = self._getpid()

    @property
    def is_own(self) -> bool:
        return self._getpid() == self._owner

    def receive(self) -> Any:
        line = self._input.readline()
        if not line:
            _end_orphans()
        return json.loads(line)

    def send(self, reply: Reply | live_messages.Reply) -> None:
        if not self.is_own:
            return
        # Regreen finds a reply among other output by its first key.
        text = self._encode({"event": "", **reply}) + "\n"
        try:
            data = text.encode()
        except UnicodeEncodeError:
            data = _SURROGATE.sub(lambda found: "\\" + plain(found[0]), text).encode()
        try:
            while data:
                data = data[self._write(self._output, data) :]
        except OSError:
            _end_orphans()


channel = Channel()


def _end_orphans() -> NoReturn:
    """Regreen is gone, so nobody else will end this process group."""
    if sys.platform != "win32" and os.getpgrp() in (os.getpid(), os.getppid()):
        os.killpg(0, signal.SIGKILL)
    os._exit(1)


def plain(text: str) -> str:
    """Text without the lone surrogates that JSON readers refuse."""
    return text.encode("utf-8", "backslashreplace").decode()
