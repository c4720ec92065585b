"""Linux's own calls, for which Python has no function."""

from __future__ import annotations

import ctypes
import os

libc = ctypes.CDLL(None, use_errno=True)
_PRCTL_NO_NEW_PRIVILEGES, _PRCTL_ADOPT_ORPHANS = 38, 36


def call(name: str, *arguments: object) -> int:
    """A function of the C library. Its failure is an `OSError`."""
    given = (ctypes.c_long(each) if isinstance(each, int) else each for each in arguments)
    result: int = getattr(libc, name)(*given)
    if result < 0:
        number = ctypes.get_errno()
        raise OSError(number, os.strerror(number))
    return result


def forgo_privileges() -> None:
    """Only a thread that can gain no rights may restrict itself."""
    call("prctl", _PRCTL_NO_NEW_PRIVILEGES, 1, 0, 0, 0)


def adopt_orphans() -> None:
    call("prctl", _PRCTL_ADOPT_ORPHANS, 1, 0, 0, 0)
