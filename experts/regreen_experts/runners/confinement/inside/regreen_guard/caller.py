"""Reads the arguments of a call that the kernel holds."""

from __future__ import annotations

import os

_AT_CWD = -100
_LONGEST_PATH = 4096


def signed(argument: int) -> int:
    """An `int` of C, which fills only the lower half of its register."""
    return (argument & 0x7FFFFFFF) - (argument & 0x80000000)


class Caller:
    def __init__(self, thread: int) -> None:
        self.thread = thread

    def read(self, address: int, size: int) -> bytes:
        memory = os.open(f"/proc/{self.thread}/mem", os.O_RDONLY)
        try:
            return os.pread(memory, size, address)
        finally:
            os.close(memory)

    def descriptor(self, number: int) -> str:
        """The link to what it has open."""
        number = signed(number)
        return f"/proc/{self.thread}/" + ("cwd" if number == _AT_CWD else f"fd/{number}")

    def text(self, address: int) -> str:
        return os.fsdecode(self.read(address, _LONGEST_PATH).partition(b"\0")[0])

    def path(self, name: str, folder: int = _AT_CWD, *, follow: bool) -> str:
        """Where a name leads. Without `follow`, its last part may be a link."""
        for own in ("/proc/self/", "/proc/thread-self/"):
            name = name.replace(own, f"/proc/{self.thread}/", 1)
        if name.startswith(("/dev/fd/", "/dev/std")):
            name = os.readlink(name) if name.startswith("/dev/std") else name
            name = f"/proc/{self.thread}/fd/{os.path.basename(name)}"
        whole = os.path.join(self.descriptor(folder), name).rstrip("/") or "/"
        above, last = os.path.split(whole)
        if follow or not name or last in ("", ".", ".."):
            return _real(whole)
        return os.path.join(_real(above), last)

    def fact(self, name: str, pid: int = 0) -> int:
        """A number from the status of this thread, or of another process."""
        with open(f"/proc/{pid or self.thread}/status", "rb") as status:
            return int(status.read().partition(f"\n{name}:".encode())[2].split()[0])


def _real(path: str) -> str:
    try:
        opened = os.open(path, os.O_PATH)
    except OSError:
        above, last = os.path.split(path)
        return os.path.realpath(path) if os.path.islink(path) else os.path.join(_real(above), last)
    try:
        return os.readlink(f"/proc/self/fd/{opened}")
    finally:
        os.close(opened)
