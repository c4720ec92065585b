"""Answers the calls that the kernel holds: those that change a file, connect or send a signal.

It sees what Landlock can't: modes, owners and times, and who started a server. It also reports.
Where the kernel has Landlock, that has the last word on writes.
"""

from __future__ import annotations

import errno
import os

from regreen_guard.caller import Caller, signed
from regreen_guard.rules import Rules, exists
from regreen_guard.seccomp import DONE, WRITING

TYPE_CHECKING = False
if TYPE_CHECKING:
    from regreen_guard.network import Network

_NO_FOLLOW = 0x100
_NETWORK = ("bind", "listen", "connect", "sendto", "sendmsg", "sendmmsg")
_OPEN_FLAGS = {"open": 1, "openat": 2}
_LINK_FLAGS = {"fchmodat2": 3, "fchownat": 4, "utimensat": 3}
_NOT_FOLLOWING = ("lchown", "lsetxattr", "lremovexattr")
_PATHS: dict[str, list[tuple[str, int | None, int | None]]] = {
    "rename": [("remove", None, 0), ("replace", None, 1)],
    "renameat": [("remove", 0, 1), ("replace", 2, 3)],
    "renameat2": [("remove", 0, 1), ("replace", 2, 3)],
    "link": [("create", None, 1)],
    "linkat": [("create", 2, 3)],
    "symlink": [("create", None, 1)],
    "symlinkat": [("create", 1, 2)],
}
"""For each path of a call: the act, and the arguments that hold its folder and its name."""
for _names, _path in {
    "open creat truncate chmod chown lchown utime utimes": ("write", None, 0),
    "setxattr lsetxattr removexattr lremovexattr": ("write", None, 0),
    "openat openat2 fchmodat fchmodat2 fchownat futimesat utimensat": ("write", 0, 1),
    "fchmod fchown fsetxattr fremovexattr": ("write", 0, None),
    "mkdir mknod": ("create", None, 0),
    "mkdirat mknodat": ("create", 0, 1),
    "rmdir unlink": ("remove", None, 0),
    "unlinkat": ("remove", 0, 1),
}.items():
    _PATHS.update({_name: [_path] for _name in _names.split()})


class Supervisor:
    def __init__(self, rules: Rules, leader: int) -> None:
        self._rules = rules
        self._leader = leader
        self._network: Network | None = None

    def answer(self, name: str, thread: int, arguments: tuple[int, ...]) -> int:
        if name == "io_uring_setup":
            # Its requests are no calls. Whoever uses it has another way for older kernels.
            return errno.ENOSYS
        caller = Caller(thread)
        try:
            if name in _NETWORK:
                return self._reach(name, caller, arguments)
            if name == "kill":
                return self._signal(caller, signed(arguments[0]), signed(arguments[1]))
            if name in ("link", "linkat") and self._links_outside(name, caller, arguments):
                # As between two disks, so that a program falls back on copying.
                return errno.EXDEV
            if not self._may_change(name, caller, arguments):
                return errno.EACCES
            is_plain_move = name in ("rename", "renameat") or (name, arguments[4]) == (
                "renameat2",
                0,
            )
            has_views = self._rules.given["views"]
            return self._move(name, caller, arguments) if is_plain_move and has_views else 0
        except PermissionError:
            # The caller has made itself unreadable.
            is_held = "open" in name and "landlock" in self._rules.given["layers"]
            return errno.EACCES if self._rules.enforces and not is_held else 0
        except (OSError, OverflowError, IndexError):
            # It is gone, or its arguments are such that the kernel refuses them.
            return 0

    def _may_change(self, name: str, caller: Caller, arguments: tuple[int, ...]) -> bool:
        flags = arguments[_OPEN_FLAGS[name]] if name in _OPEN_FLAGS else WRITING
        if name == "openat2":
            flags = int.from_bytes(caller.read(arguments[2], 8), "little")
        follows = name not in _NOT_FOLLOWING and not (
            name in _LINK_FLAGS and arguments[_LINK_FLAGS[name]] & _NO_FOLLOW
        )
        creates = name == "creat" or ("open" in name and flags & os.O_CREAT)
        allowed = True
        for act, folder, text in _PATHS[name] if flags & WRITING else ():
            named = caller.text(arguments[text]) if text is not None and arguments[text] else ""
            start = () if folder is None else (arguments[folder],)
            path = caller.path(named, *start, follow=follows and act == "write")
            if flags & os.O_EXCL:
                act = "create"
            elif act == "write" and not (creates or exists(path)):
                continue
            # A pipe or a socket has no path.
            if path.startswith("/") and not path.endswith(" (deleted)"):
                allowed &= self._rules.may_change("write" if act == "replace" else act, path)
        return allowed

    def _move(self, name: str, caller: Caller, arguments: tuple[int, ...]) -> int:
        """The kernel moves nothing between two mounts, so this moves it between the copies."""
        paths = []
        for _, folder, text in _PATHS[name]:
            start = () if folder is None else (arguments[folder],)
            paths.append(caller.path(caller.text(arguments[text or 0]), *start, follow=False))
        zones = set(map(self._rules.zone, paths))
        if "private" not in zones or not zones <= {"own", "private"}:
            return 0
        try:
            os.rename(*map(self._behind, paths))
        except OSError as error:
            return error.errno or errno.EIO
        return DONE

    def _behind(self, path: str) -> str:
        """Where a path lies in the private copy that is shown at it."""
        for view in reversed(self._rules.given["views"]):
            if self._rules.zone(path) == "private" and path.startswith(view["folder"] + "/"):
                return str(view["copy"]) + path.removeprefix(view["folder"])
        return path

    def _links_outside(self, name: str, caller: Caller, arguments: tuple[int, ...]) -> bool:
        """A hard link is another name under which a file could be written."""
        start = arguments[:1] if name == "linkat" else ()
        path = caller.path(caller.text(arguments[len(start)]), *start, follow=True)
        return self._rules.enforces and self._rules.zone(path) not in ("own", "private", "shared")

    def _reach(self, name: str, caller: Caller, arguments: tuple[int, ...]) -> int:
        if self._network is None:
            from regreen_guard.network import Network

            self._network = Network(self._rules)
        is_download = self._rules.given["downloads"] and self._is_tool(caller)
        return self._network.answer(name, caller, arguments, is_download)

    def _is_tool(self, caller: Caller) -> bool:
        """A build tool fetches packages, by itself or with git. Changed code gets no new ones."""
        program = os.path.basename(os.readlink(f"/proc/{caller.thread}/exe"))
        is_git = program.startswith("git-remote") or program == "ssh"
        with open(f"/proc/{caller.thread}/cmdline", "rb") as file:
            # Gradle's first process only starts this one, which runs no test itself.
            is_gradle = b"\0org.gradle.launcher.daemon.bootstrap.GradleDaemon\0" in file.read()
        return is_git or is_gradle or caller.fact("Tgid") == self._leader

    def _signal(self, caller: Caller, target: int, number: int) -> int:
        if number == 0 or target in (0, -os.getpgrp()):
            return 0
        pid = abs(target)
        while pid > 1 and pid != os.getpid():
            pid = caller.fact("PPid", pid)
        return 0 if pid == os.getpid() or self._rules.may_signal(target) else errno.EPERM
