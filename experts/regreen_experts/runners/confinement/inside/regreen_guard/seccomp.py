"""Has the kernel hold each call that may reach outside, until this process has answered."""

from __future__ import annotations

import ctypes
import errno
import os
import struct

from regreen_guard.kernel import call, libc

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    Answer = Callable[[str, int, tuple[int, ...]], int]
    """From a call's name, its thread and its arguments: 0 to let it go on, `DONE`, or its error."""

_MACHINES = {"x86_64": (0, 0xC000003E, 317), "aarch64": (1, 0xC00000B7, 277)}
"""The column in `_NUMBERS`, the kernel's name for the architecture, and the call `seccomp`."""
# fmt: off
_NUMBERS = {
    "open": (2, 0), "creat": (85, 0), "openat": (257, 56), "openat2": (437, 437),
    "mkdir": (83, 0), "mkdirat": (258, 34), "mknod": (133, 0), "mknodat": (259, 33),
    "rmdir": (84, 0), "unlink": (87, 0), "unlinkat": (263, 35), "truncate": (76, 45),
    "rename": (82, 0), "renameat": (264, 38), "renameat2": (316, 276),
    "link": (86, 0), "linkat": (265, 37), "symlink": (88, 0), "symlinkat": (266, 36),
    "chmod": (90, 0), "fchmod": (91, 52), "fchmodat": (268, 53), "fchmodat2": (452, 452),
    "chown": (92, 0), "fchown": (93, 55), "lchown": (94, 0), "fchownat": (260, 54),
    "utime": (132, 0), "utimes": (235, 0), "futimesat": (261, 0), "utimensat": (280, 88),
    "setxattr": (188, 5), "lsetxattr": (189, 6), "fsetxattr": (190, 7),
    "removexattr": (197, 14), "lremovexattr": (198, 15), "fremovexattr": (199, 16),
    "bind": (49, 200), "listen": (50, 201), "connect": (42, 203), "sendto": (44, 206),
    "sendmsg": (46, 211), "sendmmsg": (307, 269), "kill": (62, 129),
    "io_uring_setup": (425, 425),
}
# fmt: on
DONE = -1
"""The answer to a call whose work has been done for it."""
WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
_ONLY_WITH = {"open": (1, WRITING), "openat": (2, WRITING), "sendto": (5, 0xFFFFFFFF)}
"""An argument, and the bits without which the call needs no answer."""
_LOAD, _IF_EQUAL, _IF_ANY, _RETURN = 0x20, 0x15, 0x45, 0x06
_ALLOW, _ASK = 0x7FFF0000, 0x7FC00000
_SET_FILTER, _NEW_LISTENER, _WAIT_KILLABLE = 1, 1 << 3, 1 << 5
_RECEIVE, _SEND, _SET_FLAGS = map(ctypes.c_ulong, (0xC0502100, 0xC0182101, 0x40082104))
_GO_ON, _WAKE_ON_THIS_CORE = 1, 1


def _numbers() -> dict[str, int]:
    if os.uname().machine not in _MACHINES or struct.calcsize("P") != 8:
        raise OSError(errno.ENOSYS, "The calls of this processor are not known")
    column = _MACHINES[os.uname().machine][0]
    return {name: numbers[column] for name, numbers in _NUMBERS.items() if numbers[column]}


def _program(architecture: int, numbers: dict[str, int]) -> Iterable[tuple[int, int, int, int]]:
    allow, ask = (_RETURN, 0, 0, _ALLOW), (_RETURN, 0, 0, _ASK)
    yield from [(_LOAD, 0, 0, 4), (_IF_EQUAL, 1, 0, architecture), allow, (_LOAD, 0, 0, 0)]
    for name, number in numbers.items():
        steps = [ask]
        if name in _ONLY_WITH:
            argument, bits = _ONLY_WITH[name]
            steps = [(_LOAD, 0, 0, 16 + 8 * argument), (_IF_ANY, 0, 1, bits), ask, allow]
        yield from [(_IF_EQUAL, 0, len(steps), number), *steps]
    yield allow


def hold_calls() -> int:
    """For this thread and all that it starts. The result is the descriptor to `serve`."""
    numbers = _numbers()
    _, architecture, seccomp = _MACHINES[os.uname().machine]
    steps = [struct.pack("=HBBI", *step) for step in _program(architecture, numbers)]
    code = ctypes.create_string_buffer(b"".join(steps))
    program = struct.pack("HP", len(steps), ctypes.addressof(code))
    try:
        return call("syscall", seccomp, _SET_FILTER, _NEW_LISTENER | _WAIT_KILLABLE, program)
    except OSError:
        # Before Linux 5.19, a signal may interrupt a call while it is held.
        return call("syscall", seccomp, _SET_FILTER, _NEW_LISTENER, program)


def serve(listener: int, answer: Answer) -> None:
    names = {number: name for name, number in _numbers().items()}
    libc.ioctl(listener, _SET_FLAGS, ctypes.c_ulong(_WAKE_ON_THIS_CORE))
    while True:
        request = ctypes.create_string_buffer(80)
        # It fails if the caller was interrupted or killed meanwhile.
        if libc.ioctl(listener, _RECEIVE, request) == 0:
            key, thread, _, number, _, _, *arguments = struct.unpack("=QIIiIQ6Q", request.raw)
            error = answer(names[number], thread, tuple(arguments))
            reply = struct.pack("=QqiI", key, 0, -max(error, 0), _GO_ON * (not error))
            libc.ioctl(listener, _SEND, reply)
