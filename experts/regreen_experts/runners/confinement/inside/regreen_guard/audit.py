"""Holds a Python process to the rules through its audit hook. It sees no call that C code makes."""

from __future__ import annotations

import errno
import functools
import os
import re
import sys
from types import SimpleNamespace

from regreen_guard.rules import Rules, exists, is_loopback

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
_CHANGES = {
    "os.remove": [("remove", 0, 1)],
    "os.rmdir": [("remove", 0, 1)],
    "os.mkdir": [("create", 0, 2)],
    "os.rename": [("remove", 0, 2), ("replace", 1, 3)],
    # A hard link is another name under which the file could be written.
    "os.link": [("write", 0, 2), ("create", 1, 3)],
    "os.symlink": [("create", 1, 2)],
    "os.truncate": [("write", 0, 9)],
    "os.chmod": [("write", 0, 2)],
    "os.chown": [("write", 0, 3)],
    "os.chflags": [("write", 0, 9)],
    "os.utime": [("write", 0, 3)],
    "os.setxattr": [("write", 0, 9)],
    "os.removexattr": [("write", 0, 9)],
    "_winapi.CreateJunction": [("create", 1, 9)],
    "shutil.copyfile": [("write", 1, 9)],
    "_winapi.CopyFile2": [("write", 1, 9)],
}
"""For each path of an event: the act, and the details that hold its name and its folder."""
_PROGRAMS = {"subprocess.Popen": 1, "os.system": 0, "os.exec": 1, "os.spawn": 2, "os.startfile": 0}
_F_GETPATH = 50
_STREAM = 1


def _unmocked_paths() -> Any:
    """A second `os.path`, which keeps today's `os` whatever the tests replace in it."""
    from importlib.util import module_from_spec

    spec = os.path.__spec__
    assert spec is not None and spec.loader is not None
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    vars(module)["os"] = SimpleNamespace(**vars(os))
    return module


_paths = _unmocked_paths()
_realpath, _join, _split = _paths.realpath, _paths.join, _paths.split


class Guard:
    def __init__(self, rules: Rules, is_own: Callable[[tuple[str, int]], bool]) -> None:
        """`is_own` tells whether this process listens at an address."""
        self.rules = rules
        self._is_own = is_own
        own = sorted(rules.paths("own"), key=len, reverse=True)
        self._own_paths = re.compile(rf"(?:{'|'.join(map(re.escape, own))})[^\s'\"]*", re.I)
        self._checks: dict[str, Callable[[str, tuple[Any, ...]], bool]] = {
            "open": self._open,
            "sqlite3.connect": self._connect,
            **dict.fromkeys(_CHANGES, self._change),
            **dict.fromkeys((*_PROGRAMS, "os.posix_spawn"), self._run),
            **dict.fromkeys(("socket.connect", "socket.sendto", "socket.sendmsg"), self._reach),
            **dict.fromkeys(("os.kill", "os.killpg"), self._signal),
        }
        self._last_command = ""

    def audit(self, event: str, details: tuple[Any, ...]) -> None:
        if event in self._checks and not self._checks[event](event, details):
            raise PermissionError(errno.EACCES, f"Regreen denies changed code this {event}")

    def _may(self, act: str, name: Any, folder: Any = None) -> bool:
        if isinstance(name, int):
            name = _path_of(name)
        if not name or name == os.devnull:
            return True
        start = _path_of(folder) if isinstance(folder, int) and folder >= 0 else ""
        path = _join(start, os.fsdecode(name))
        above, last = _split(path.rstrip("/" + os.sep))
        is_followed = act == "write" or last in ("", ".", "..")
        path = _realpath(path) if is_followed else _join(_realpath(above), last)
        return self.rules.may_change("write" if act == "replace" else act, path)

    def _open(self, event: str, details: tuple[Any, ...]) -> bool:
        name, _, flags = details
        if isinstance(name, int) or not flags & _WRITING:
            return True
        return self._may("create" if flags & os.O_EXCL else "write", name)

    def _change(self, event: str, details: tuple[Any, ...]) -> bool:
        paths = _CHANGES[event]
        return all(self._may(act, details[at], *details[of : of + 1]) for act, at, of in paths)

    def _run(self, event: str, details: tuple[Any, ...]) -> bool:
        given = details[_PROGRAMS.get(event, 1)]
        is_text = isinstance(given, (str, bytes, os.PathLike))
        words = [os.fsdecode(word) for word in ([given] if is_text else given)]
        if _is_guarded_python(words, details[-1] if event == "subprocess.Popen" else None):
            return True
        command = " ".join(words)
        # `subprocess` may start its program through this.
        if event == "os.posix_spawn" and command == self._last_command:
            return True
        folder = details[2] if event == "subprocess.Popen" and details[2] else "."
        whole = f"{command} in {_realpath(os.fsdecode(folder))}"
        if allowed := self.rules.may_run(self._own_paths.sub(self._unnamed, whole)):
            self._last_command = command
        return allowed

    def _unnamed(self, path: re.Match[str]) -> str:
        """A launch's own paths differ from run to run, and a program may do anything there."""
        return "…" if self.rules.zone(_realpath(path[0])) == "own" else path[0]

    def _reach(self, event: str, details: tuple[Any, ...]) -> bool:
        socket, address = details
        is_stream = socket.type == _STREAM
        if isinstance(address, tuple) and len(address) > 1 and isinstance(address[1], int):
            host, port = str(address[0]), address[1]
            # Behind a wrapper, the ports that were taken before are not known.
            is_free = not self.rules.given["is_far"] and port not in self.rules.given["busy_ports"]
            if self._is_own((host, port)) or (is_loopback(host) and is_free):
                return True
        elif isinstance(address, (str, bytes)):
            host, port = os.fsdecode(address).replace("\0", "@"), 0
            if not host.startswith("@"):
                host = _realpath(host)
                if self.rules.zone(host) == "own" or not exists(host):
                    return True
        else:
            return True
        if is_stream:
            # The probe tells more of the connections that succeed.
            return not self.rules.enforces or self.rules.may_reach("connect", host, port)
        is_aim = event == "socket.connect" and port and not is_loopback(host)
        return self.rules.may_reach("aim" if is_aim else "send", host, port)

    def _signal(self, event: str, details: tuple[Any, ...]) -> bool:
        pid, number = details
        # On Windows, signal 0 is Ctrl+C.
        is_question = number == 0 and sys.platform != "win32"
        is_foreign = pid == -1 or abs(pid) in self.rules.given["busy_pids"]
        return is_question or not is_foreign or self.rules.may_signal(pid)

    def guard_open(self) -> None:
        """The event of `os.open` does not tell the folder that a name starts from."""
        original = os.open

        @functools.wraps(original)
        def open_guarded(path: Any, flags: int, mode: int = 0o777, *, dir_fd: Any = None) -> int:
            if dir_fd is not None and flags & _WRITING:
                self.audit("open", (_join(_path_of(dir_fd), os.fsdecode(path)), None, flags))
            return original(path, flags, mode, dir_fd=dir_fd)

        if original in os.supports_dir_fd:
            os.supports_dir_fd.add(open_guarded)
            os.open = open_guarded

    def _connect(self, event: str, details: tuple[Any, ...]) -> bool:
        return self._may("write", _written_by_sqlite(details[0]))

    def guard_sqlite(self, connect: Any) -> Any:
        """SQLite writes from C, so a database that may not change is opened read-only."""

        @functools.wraps(connect)
        def connect_guarded(database: Any, *more: Any, **options: Any) -> Any:
            if not self._may("write", name := _written_by_sqlite(database)):
                from urllib.parse import quote

                database = f"file:{quote(_realpath(name).replace(os.sep, '/'))}?mode=ro"
                options["uri"] = True
            connection = connect(database, *more, **options)
            connection.set_authorizer(self._authorise)
            return connection

        return connect_guarded

    def _authorise(self, action: int, name: str | None, *more: object) -> int:
        """Denies an `ATTACH` of such a database."""
        return int(action == 24 and name != ":memory:" and not self._may("write", name))


def _written_by_sqlite(database: Any) -> str:
    """The file that a connection could write. Empty if there is none."""
    name = os.fsdecode(database)
    if re.search(r":memory:|\bmode=(memory|ro)\b|\bimmutable=1\b", name):
        return ""
    if name.startswith("file:"):
        from urllib.parse import unquote

        return unquote(re.sub(r"^file:(//(localhost)?)?|\?.*", "", name))
    return name


def _is_guarded_python(words: list[str], environment: Any) -> bool:
    """Whether the command starts this Python, or a script for it, so that it loads this guard."""
    if environment is not None and "PYTHONPATH" not in environment:
        return False
    # On Windows the words have been joined already.
    first = re.match(r'"([^"]*)"|\S*', words[0]) if len(words) == 1 else None
    program = (first[1] or first[0]) if first else words[0]
    if not _split(program)[0]:
        from shutil import which

        program = which(program) or ""
    if _split(program)[0] != _split(sys.executable)[0] or not exists(program, follow=True):
        return False
    if _realpath(program) == _realpath(sys.executable):
        return not re.match(r"\S+(?: -\w+)* -[A-Za-z]*[EIS]", " ".join(words))
    with open(program, "rb") as script:
        return re.match(rb"#!.*python", script.read(300)) is not None


def _path_of(descriptor: int) -> str:
    """Empty for a pipe or a socket, and on Windows, where it was checked as it was opened."""
    try:
        if sys.platform == "darwin":
            import fcntl

            return os.fsdecode(fcntl.fcntl(descriptor, _F_GETPATH, bytes(1024)).rstrip(b"\0"))
        path = os.readlink(f"/proc/self/fd/{descriptor}")
    except OSError:
        return ""
    return path if path.startswith("/") and not path.endswith(" (deleted)") else ""
