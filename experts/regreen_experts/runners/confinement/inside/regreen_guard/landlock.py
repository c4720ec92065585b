"""Has the kernel refuse every write outside some paths, to this thread and all that it starts."""

from __future__ import annotations

import os
import stat
import struct

from regreen_guard.kernel import call

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_WRITE_FILE, _REFER, _TRUNCATE = 1 << 1, 1 << 13, 1 << 14
_REMOVE_AND_MAKE = sum(1 << bit for bit in range(4, 13))
_SCOPE_SIGNALS = 1 << 1
_DEVICES = ("null", "zero", "full", "random", "urandom", "tty", "ptmx", "pts", "dri", "kfd", "dxg")


def restrict(writable: list[str]) -> None:
    version = call("syscall", _CREATE_RULESET, None, 0, 1)
    if version < 2:
        raise OSError(0, "This Landlock would stop every move from one folder to another")
    of_files = _WRITE_FILE | (_TRUNCATE if version >= 3 else 0)
    of_folders = of_files | _REMOVE_AND_MAKE | _REFER
    handled = struct.pack("=QQQ", of_folders, 0, _SCOPE_SIGNALS if version >= 6 else 0)
    ruleset = call("syscall", _CREATE_RULESET, handled, len(handled), 0)
    devices = [name for name in os.listdir("/dev") if name in _DEVICES or name.startswith("nvidia")]
    rules = {f"/dev/{name}": of_files for name in devices} | dict.fromkeys(writable, of_folders)
    for path, rights in rules.items():
        try:
            opened = os.open(path, os.O_PATH)
        except OSError:
            continue
        rights &= of_folders if stat.S_ISDIR(os.fstat(opened).st_mode) else of_files
        call("syscall", _ADD_RULE, ruleset, 1, struct.pack("=Qi", rights, opened), 0)
        os.close(opened)
    call("syscall", _RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)
