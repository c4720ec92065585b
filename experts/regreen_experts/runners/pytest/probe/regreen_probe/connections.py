"""Takes down what the tests use outside the copy: servers, fixed ports and SQLite files."""

from __future__ import annotations

import functools
import os
import stat
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    Address = tuple[str, int]
    """A host and a port, or the path of a Unix socket and 0."""

_MADE_UP = (".invalid", ".test", ".example", "example.com", "example.org", "example.net")
_MOST_NOTED = 200
_LOG = os.environ.get("REGREEN_PROBE_USES", "")
_LAUNCH = os.environ.get("REGREEN_PROBE_LAUNCH", "")
SCRATCH = os.path.dirname(_LOG)
# In text mode, Windows would leave a carriage return on each host's name.
_APPENDING = os.O_WRONLY | os.O_APPEND | os.O_CREAT | getattr(os, "O_BINARY", 0)
# Bound now, because tests mock the file system.
_open, _write, _close, _fstat, _listdir = os.open, os.write, os.close, os.fstat, os.listdir

_noted: set[tuple[str, str, int]] = set()
hosts: dict[str, str] = {}
"""The name that an IP address was looked up by."""
_bound: set[Address] = set()
_pending: list[Address] = []
refusals: list[str] = []
"""Each failure to reach a service, in words. Whoever runs the tests empties it."""
before_first_use: list[Callable[[], None]] = []


def note(kind: str, host: str, port: int = 0, product: str = "") -> None:
    if _LOG and (kind, host, port) not in _noted and len(_noted) < _MOST_NOTED:
        _noted.add((kind, host, port))
        fields = (_LAUNCH, kind, product, str(port), hosts.get(host, host), host)
        log = _open(_LOG, _APPENDING)
        _write(log, ("\t".join(fields) + "\n").encode("utf-8", "backslashreplace"))
        _close(log)


def _address(given: Any) -> Address:
    if isinstance(given, tuple):
        return str(given[0]), given[1]
    return os.fsdecode(given).replace("\0", "@"), 0


def is_own(address: Address) -> bool:
    host, port = address
    is_local = host.startswith(("127.", "::ffff:127.")) or host in ("::1", "localhost", "0.0.0.0")
    return address in _bound or (bool(port) and is_local and ("", port) in _bound)


def has_fixed_port() -> bool:
    return any(kind == "own" for kind, _, _ in _noted)


def wait_for_turn() -> None:
    while before_first_use:
        before_first_use.pop()()


def _refused(error: BaseException, address: Address) -> None:
    host, port = address
    host = hosts.get(host, host)
    # Tests of error handling call addresses at which nothing is meant to answer.
    if not (is_own(address) or 0 < port < 20 or host.endswith(_MADE_UP)):
        blame(error, f"{host}:{port}" if port else host)


def blame(error: BaseException, service: str) -> None:
    words = " ".join(str(error).strip().partition("\n")[0].split())
    vars(error)["_regreen_down"] = f"{service} ({words})"
    refusals[:] = [f"{service} ({words})"]


def service_behind(error: BaseException | None) -> str:
    """The service, in words, that an error comes from not reaching."""
    for _ in range(20):
        if error is None:
            break
        # asyncio learns of a refusal later, and raises an error of its own.
        if isinstance(error, OSError) and _pending and "Connect call failed" in str(error):
            _refused(error, _pending[0])
        if "_regreen_down" in vars(error):
            return str(vars(error)["_regreen_down"])
        error = error.__cause__ or error.__context__
    return ""


def watch_sockets(module: Any) -> None:
    kind, look_up, bind = module.socket, module.getaddrinfo, module.socket.bind

    def watched(connect: Any) -> Any:
        @functools.wraps(connect)
        def connect_and_note(self: Any, given: Any) -> Any:
            if self.type != module.SOCK_STREAM or not isinstance(given, (tuple, str, bytes)):
                return connect(self, given)
            if is_own(address := _address(given)):
                return connect(self, given)
            wait_for_turn()
            try:
                result = connect(self, given)
            except BlockingIOError:
                _pending[:] = [address]
                note("service", *address)
                raise
            except (ConnectionRefusedError, FileNotFoundError) as error:
                _refused(error, address)
                raise
            note("service", *address)
            return result

        return connect_and_note

    @functools.wraps(bind)
    def bind_and_note(self: Any, given: Any) -> None:
        if is_fixed := isinstance(given, tuple) and len(given) > 1 and given[1]:
            wait_for_turn()
        bind(self, given)
        if isinstance(name := self.getsockname(), (tuple, str, bytes)):
            host, port = _address(name)
            _bound.update([(host, port), ("", port)])
            if is_fixed:
                note("own", host, port)

    @functools.wraps(look_up)
    def look_up_and_note(host: Any, port: Any, *more: Any, **options: Any) -> Any:
        try:
            found = look_up(host, port, *more, **options)
        except module.gaierror as error:
            _refused(error, (str(host), port if isinstance(port, int) else 0))
            raise
        if isinstance(host, str):
            hosts.update((entry[4][0], host) for entry in found if entry[4][0] != host)
        return found

    kind.connect, kind.connect_ex = watched(kind.connect), watched(kind.connect_ex)
    kind.bind, module.getaddrinfo = bind_and_note, look_up_and_note


def peer_of(descriptor: int) -> Address | None:
    import _socket

    try:
        borrowed = _socket.socket(fileno=descriptor)
    except (OSError, ValueError):
        return None
    try:
        here, there = _address(borrowed.getsockname()), _address(borrowed.getpeername())
        is_client = borrowed.type == _socket.SOCK_STREAM and there[0] and not is_own(here)
        return there if is_client and not is_own(there) else None
    except (OSError, TypeError):
        return None
    finally:
        borrowed.detach()


def open_connections(product: str = "") -> list[Address]:
    """The servers that this process is connected to now, whatever code opened the sockets."""
    peers = []
    for name in _listdir("/dev/fd") if sys.platform != "win32" else ():
        try:
            is_socket = int(name) > 2 and stat.S_ISSOCK(_fstat(int(name)).st_mode)
        except OSError:
            continue
        if is_socket and (peer := peer_of(int(name))):
            note("service", *peer, product)
            peers.append(peer)
    return peers
