"""What the main thread waits for: a key, or something that another thread has left for it."""

import os
import select
import socket
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from queue import SimpleQueue

from regreen.api import Cancelled

# Windows can't wait for a key and a socket at once, nor interrupt a wait with Ctrl-C.
_POLL_SECONDS = 0.05 if sys.platform == "win32" else None
_ARROWS = {"\x1b[A": "p", "\x1b[B": "n", "\x1b[C": "n", "\x1b[D": "p"}
_WINDOWS_ARROWS = {"H": "p", "P": "n", "M": "n", "K": "p"}
SUSPEND = "\x1a"


class Inputs:
    def __init__(self, *, has_keys: bool) -> None:
        self._has_keys = has_keys
        self._calls: SimpleQueue[Callable[[], object]] = SimpleQueue()
        self._bell, self._ringer = socket.socketpair()
        self._ringer.setblocking(False)

    def close(self) -> None:
        self._bell.close()
        self._ringer.close()

    def later(self, call: Callable[[], object]) -> None:
        """Have the main thread make a call. Any thread may ask, and so may a signal's handler."""
        self._calls.put(call)
        with suppress(OSError):
            self._ringer.send(b"!")

    def catch_up(self) -> None:
        while not self._calls.empty():
            self._calls.get()()

    def wait(self) -> str:
        """The next key; or nothing, as soon as a call is waiting."""
        while True:
            keys = [sys.stdin.fileno()] if self._has_keys and sys.platform != "win32" else []
            ready, _, _ = select.select([self._bell.fileno(), *keys], [], [], _POLL_SECONDS)
            if self._has_keys and (key := _pressed(set(ready).intersection(keys))):
                return key
            if self._bell.fileno() in ready:
                self._bell.recv(4096)
                return ""

    def key(self) -> str:
        """The next key. Calls wait until after it."""
        with self.single_keys():
            while not (key := self.wait()):
                pass
        return key

    @contextmanager
    def single_keys(self) -> Iterator[None]:
        """Keys come without Enter, and are not echoed. What was typed before is dropped."""
        if not self._has_keys:
            yield
        elif sys.platform == "win32":
            while _pressed(set()):
                pass
            yield
        else:
            import termios

            terminal = sys.stdin.fileno()
            before, single = termios.tcgetattr(terminal), termios.tcgetattr(terminal)
            single[3] &= ~(termios.ICANON | termios.ECHO)
            single[6][termios.VMIN], single[6][termios.VTIME] = 1, 0
            # Ctrl-Z comes as a key, so that the terminal can be restored first.
            single[6][termios.VSUSP] = bytes([os.fpathconf(terminal, "PC_VDISABLE")])
            try:
                termios.tcsetattr(terminal, termios.TCSAFLUSH, single)
                yield
            finally:
                with suppress(termios.error):
                    termios.tcsetattr(terminal, termios.TCSANOW, before)


def _pressed(ready: set[int]) -> str:
    if sys.platform == "win32":
        import msvcrt

        key = msvcrt.getwch() if msvcrt.kbhit() else ""
        return _WINDOWS_ARROWS.get(msvcrt.getwch(), "") if key in ("\0", "\xe0") else key.lower()
    if not ready:
        return ""
    try:
        data = os.read(ready.pop(), 1024)
    except OSError:
        data = b""
    if not data:
        raise Cancelled  # The terminal is gone.
    typed = data.decode(errors="replace")
    # Pasted text is no command.
    return _ARROWS.get(typed) or (typed.lower()[0] if len(set(typed)) == 1 else "")
