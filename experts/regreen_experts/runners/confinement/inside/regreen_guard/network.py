"""Decides on the connections and datagrams that the kernel holds."""

from __future__ import annotations

import _socket as socket
import errno
import os
import re
import struct
from collections.abc import Iterator

from regreen_guard.caller import Caller
from regreen_guard.rules import Rules, exists, is_loopback

_LISTENING = "0A"
_MESSAGE_SIZE, _MOST_MESSAGES = 64, 1024


class Network:
    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._sockets: set[str] = set()
        """The inodes of those that the launch has bound."""
        self._names: set[str] = set()
        """Those of its Unix sockets."""
        self._own: set[tuple[str, str, int]] = set()

    def answer(self, name: str, caller: Caller, arguments: tuple[int, ...], quietly: bool) -> int:
        """With `quietly`, a server is not put down to the tests."""
        link = caller.descriptor(arguments[0])
        protocol = os.getxattr(link, "system.sockprotoname").decode().rstrip("\0")
        if name in ("bind", "listen"):
            self._sockets.add(str(os.stat(link).st_ino))
            if name == "bind" and protocol.startswith("UNIX"):
                for path, _ in _addresses(name, caller, arguments):
                    if not (path.startswith("@") or self._rules.may_change("create", path)):
                        return errno.EACCES
                    self._names.add(path)
            return 0
        for host, port in _addresses(name, caller, arguments):
            if error := self._reach(name, protocol, host, port, quietly):
                return error
        return 0

    def _reach(self, name: str, protocol: str, host: str, port: int, quietly: bool) -> int:
        table = "udp" if protocol.startswith("UDP") else "tcp"
        act = "connect" if table == "tcp" else "send"
        if protocol.startswith("UNIX"):
            if host in self._names or not (host.startswith("@") or exists(host)):
                return 0
        elif (table, host, port) in self._own or not port:
            return 0
        elif quietly and table == "udp" and is_loopback(host):
            # So a build tool asks its other processes to let go of a cache's lock.
            return 0
        elif is_loopback(host) or _is_possible("bind", host, 0):
            owners = set(_listeners(table, port))
            if owners and owners <= self._sockets:
                self._own.add((table, host, port))
                return 0
            if not owners:
                # A firewall may pass the port on to a container, so the call can't just go on.
                if table == "udp" or self._rules.may_reach("knock", host, port, quietly=quietly):
                    return 0
                return errno.ECONNREFUSED
        elif not _is_possible("connect", host, port):
            return 0
        elif (name, table) == ("connect", "udp"):
            act = "aim"
        return 0 if self._rules.may_reach(act, host, port, quietly=quietly) else errno.EACCES


def _addresses(name: str, caller: Caller, arguments: tuple[int, ...]) -> Iterator[tuple[str, int]]:
    places = [arguments[4:6] if name == "sendto" else arguments[1:3]]
    if name in ("sendmsg", "sendmmsg"):
        count = 1 if name == "sendmsg" else min(arguments[2] & 0xFFFFFFFF, _MOST_MESSAGES)
        starts = (arguments[1] + at * _MESSAGE_SIZE for at in range(count))
        places = [struct.unpack("=QI", caller.read(start, 12)) for start in starts]
    for pointer, size in places:
        data = caller.read(pointer, size & 0xFF) if pointer else b""
        family, port = int.from_bytes(data[:2], "little"), int.from_bytes(data[2:4], "big")
        if family == socket.AF_INET:
            yield socket.inet_ntop(family, data[4:8]), port
        elif family == socket.AF_INET6:
            yield socket.inet_ntop(family, data[8:24]).removeprefix("::ffff:"), port
        elif family == socket.AF_UNIX and data[2:3] == b"\0":
            yield os.fsdecode(data[2:].replace(b"\0", b"@")), 0
        elif family == socket.AF_UNIX and data[2:]:
            yield caller.path(os.fsdecode(data[2:].partition(b"\0")[0]), follow=True), 0


def _is_possible(how: str, host: str, port: int) -> bool:
    """Whether an address is this machine's (`bind`), or has a route (`connect`)."""
    try:
        probe = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET, socket.SOCK_DGRAM)
    except OSError:
        return False
    try:
        getattr(probe, how)((host, port))
    except OSError as error:
        return how == "connect" and error.errno != errno.ENETUNREACH
    finally:
        probe.close()
    # An address of many machines can be bound too.
    is_group = re.match(r"ff|2(2[4-9]|[3-5]\d)\.|.*\.255$", host)
    return how == "connect" or not is_group


def _listeners(table: str, port: int) -> Iterator[str]:
    """The inodes of the sockets that wait at a port."""
    for file in filter(exists, (f"/proc/net/{table}", f"/proc/net/{table}6")):
        with open(file) as lines:
            next(lines)
            for fields in map(str.split, lines):
                # The kernel lists them first, and the connections may be very many.
                if table == "tcp" and fields[3] != _LISTENING:
                    break
                if fields[1].endswith(f":{port:04X}"):
                    yield fields[9]
