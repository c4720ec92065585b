"""What one launch may do outside its copy, and the report of what it did or tried there."""

from __future__ import annotations

import json
import os

VARIABLE = "REGREEN_PROBE_GUARD"
"""Names the rules for the guards inside Python and Node.js, which are off without it."""

_MOST_REPORTED = 20_000
_APPENDING = os.O_WRONLY | os.O_APPEND | getattr(os, "O_BINARY", 0)
_NAME_SERVICE, _ANY_PORT = 53, -1
_OF_THE_SYSTEM = (
    *("/run/nscd/", "/var/run/nscd/", "/run/systemd/resolve/", "/run/systemd/userdb/"),
    *("/run/systemd/journal/", "/dev/log", "/var/lib/sss/pipes/", "/var/run/syslog"),
)
"""The sockets through which the C library looks up names and writes to the system's log."""
# Bound now, because tests mock these modules.
_open, _write, _close, _stat, _lstat = os.open, os.write, os.close, os.stat, os.lstat
_split, _normcase, _encode = os.path.split, os.path.normcase, json.JSONEncoder().encode


def exists(path: str, *, follow: bool = False) -> bool:
    try:
        (_stat if follow else _lstat)(path)
    except (OSError, ValueError):
        return False
    return True


def is_loopback(host: str) -> bool:
    return host.startswith("127.") or host in ("", "::", "::1", "0.0.0.0", "localhost")


class Rules:
    """Each `may_` method reports the act, and tells whether it may go on."""

    def __init__(self, file: str) -> None:
        with open(file, "rb") as opened:
            self.given = given = json.load(opened)
        self.enforces: bool = given["enforces"]
        """Without it the code is the user's own, and is only watched."""
        self._zones = {_normcase(path): zone for path, zone in given["zones"].items()}
        for folder in filter(exists, self.paths("shared")):
            for name in os.listdir(folder):
                self._zones.setdefault(os.path.join(folder, name), "outside")
        self._reported: set[tuple[str, str, int]] = set()

    def paths(self, zone: str) -> list[str]:
        return [path for path, own in self._zones.items() if own == zone]

    def zone(self, path: str) -> str:
        """That of the nearest folder which has one. `zones.py` says what each means."""
        path, name = _normcase(path), "."
        while name:
            if path in self._zones:
                return str(self._zones[path])
            path, name = _split(path)
            if name == "__pycache__" and self.zone(path) != "own":
                return "quiet"
        return "outside"

    def may_change(self, act: str, path: str) -> bool:
        """`act` is `write`, `create` or `remove`. The path has no link before its last name."""
        zone = self.zone(path)
        if zone == "own" or (zone, act) == ("device", "write"):
            return True
        # What the system refuses by itself is no act, and must fail in the usual way.
        if exists(path):
            if act == "create":
                return True
        elif act == "remove" or not exists(_split(path)[0]):
            return True
        if zone == "shared" and "/sem." in path:
            # Semaphores come and go by the thousand, and hold no data.
            return True
        if zone == "shared" and self.enforces:
            self._report("share", path, 0, True)
            return True
        allowed = zone == "private" or not self.enforces
        if zone not in ("quiet", "device"):
            self._report("remove" if act == "remove" else "write", path, 0, allowed)
        return allowed

    def may_reach(self, act: str, host: str, port: int, *, quietly: bool = False) -> bool:
        """For a server that is not the launch's own. A Unix socket has its path and port 0.

        `act` is `connect`, `send` for a datagram, `aim` for a datagram socket that is given its
        peer, or `knock` for a port of this machine at which nothing is known to listen.
        """
        if port == _NAME_SERVICE or host.startswith(_OF_THE_SYSTEM):
            return True
        allowed = not self.enforces or self._is_approved(host, port)
        allowed = allowed or (act == "aim" and [host, port] in self.given["aimed"])
        if not (quietly or (self.enforces and (allowed or act == "knock"))):
            self._report(act, host, port, allowed)
        return allowed

    def may_run(self, command: str) -> bool:
        """For what no guard can follow: another program, or a driver written in C."""
        allowed = not self.enforces or self.given["programs"] is None
        allowed = allowed or command in self.given["programs"]
        if not (self.enforces and allowed):
            self._report("run", command, 0, allowed)
        return allowed

    def may_signal(self, pid: int) -> bool:
        """For a process that is not the launch's own."""
        if self.enforces:
            self._report("signal", str(pid), 0, False)
        return not self.enforces

    def _is_approved(self, host: str, port: int) -> bool:
        if self.given["any_service"]:
            return True
        for own, number, name in self.given["services"]:
            if number not in (port, _ANY_PORT):
                continue
            if host in (own, name) or (port and is_loopback(own) and is_loopback(host)):
                return True
            # A name may stand for several addresses, or for another one by now.
            if port and name != own and host in _addresses(name, port):
                return True
        return False

    def _report(self, act: str, target: str, port: int, allowed: bool) -> None:
        if (act, target, port) in self._reported or len(self._reported) >= _MOST_REPORTED:
            return
        self._reported.add((act, target, port))
        # JSON readers refuse the lone surrogates of a name that is not UTF-8.
        target = target.encode("utf-8", "replace").decode()
        line = _encode({"act": act, "target": target, "port": port, "allowed": allowed})
        report = _open(self.given["report"], _APPENDING)
        _write(report, f"{line}\n".encode())
        _close(report)


def _addresses(name: str, port: int) -> list[str]:
    import _socket

    try:
        return [str(entry[4][0]) for entry in _socket.getaddrinfo(name, port)]
    except OSError:
        return []
