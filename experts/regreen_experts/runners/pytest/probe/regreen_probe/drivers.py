"""Watches a test's ways to a service: Python's sockets, and the drivers that bypass them."""

from __future__ import annotations

import functools
import os
import sys

from regreen_probe import connections
from regreen_probe.connections import SCRATCH, blame, hosts, note, peer_of, wait_for_turn
from regreen_probe.places import on_import

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from regreen_guard.audit import Guard

# These open their sockets in C, and may close them again before anyone looks.
_DRIVERS = {
    "psycopg2": ("PostgreSQL", "_connect"),
    "psycopg.connection": ("PostgreSQL", "Connection.connect"),
    "psycopg.connection_async": ("PostgreSQL", "AsyncConnection.connect"),
    "MySQLdb": ("MySQL", "connect", "Connect"),
    "mariadb": ("MariaDB", "connect"),
    "pymssql": ("SQL Server", "connect"),
    "pyodbc": ("ODBC", "connect"),
    "oracledb": ("Oracle", "connect"),
    "cx_Oracle": ("Oracle", "connect"),
}
_COROUTINE = 0x80
_realpath = os.path.realpath


@functools.cache
def _guard() -> Guard | None:
    """Starts the guard inside Python, where the kernel does not watch this process."""
    if "REGREEN_PROBE_GUARD" not in os.environ:
        return None
    sys.path.append(os.environ["REGREEN_PROBE_GUARDS"])
    from regreen_guard.audit import Guard
    from regreen_guard.rules import Rules

    sys.path.pop()
    guard = Guard(Rules(os.environ["REGREEN_PROBE_GUARD"]), connections.is_own)
    sys.addaudithook(guard.audit)
    guard.guard_open()
    return guard


def _connected(connection: Any, product: str) -> None:
    descriptor = connection.fileno() if hasattr(connection, "fileno") else None
    if isinstance(descriptor, int) and (peer := peer_of(descriptor)):
        host = getattr(getattr(connection, "info", None), "host", None)
        if peer[1] and isinstance(host, str):
            hosts[peer[0]] = host
        note("service", *peer, product)
    elif descriptor is None and not connections.open_connections(product):
        note("unknown", product)


def _watch_driver(product: str, names: list[str], module: Any) -> None:
    def failed(error: Exception) -> None:
        kinds = {kind.__name__ for kind in type(error).__mro__}
        if kinds & {"OperationalError", "InterfaceError"}:
            blame(error, product)

    def begin() -> None:
        guard = _guard()
        if guard and not guard.rules.may_run(f"the driver of {product}"):
            raise PermissionError(f"Regreen denies changed code a connection to {product}")
        wait_for_turn()

    def watched(connect: Any) -> Any:
        def connect_and_note(*arguments: Any, **options: Any) -> Any:
            begin()
            try:
                connection = connect(*arguments, **options)
            except Exception as error:
                failed(error)
                raise
            _connected(connection, product)
            return connection

        async def await_and_note(*arguments: Any, **options: Any) -> Any:
            begin()
            try:
                connection = await connect(*arguments, **options)
            except Exception as error:
                failed(error)
                raise
            _connected(connection, product)
            return connection

        is_async = hasattr(connect, "__code__") and connect.__code__.co_flags & _COROUTINE
        return functools.wraps(connect)(await_and_note if is_async else connect_and_note)

    for name in names:
        holder, _, name = name.rpartition(".")
        owner = getattr(module, holder, None) if holder else module
        connect = getattr(owner, "__dict__", {}).get(name)
        if isinstance(connect, classmethod):
            setattr(owner, name, classmethod(watched(connect.__func__)))
        elif connect is not None:
            setattr(owner, name, watched(connect))


def _watch_sqlite(module: Any) -> None:
    original, guard = module.connect, _guard()
    connect = guard.guard_sqlite(original) if guard else original

    @functools.wraps(connect)
    def connect_and_note(database: Any, *more: Any, **options: Any) -> Any:
        name = os.fsdecode(database) if isinstance(database, (str, bytes, os.PathLike)) else ""
        if name and ":memory:" not in name and "mode=memory" not in name:
            path = _realpath(name.removeprefix("file:").partition("?")[0])
            if not path.startswith(SCRATCH + os.sep):
                wait_for_turn()
                note("file", path)
        return connect(database, *more, **options)

    module.connect = connect_and_note
    if getattr(sys.modules.get("sqlite3"), "connect", None) is original:
        vars(sys.modules["sqlite3"])["connect"] = connect_and_note


@functools.cache
def watch() -> None:
    """Watch every way to a service from now on, and guard them if that is asked for."""
    on_import("socket", connections.watch_sockets)
    on_import("sqlite3.dbapi2", _watch_sqlite)
    for module, (product, *names) in _DRIVERS.items():
        on_import(module, functools.partial(_watch_driver, product, names))
    _guard()


def close_pools() -> None:
    """Close the connections that their libraries will open again when they need them."""
    import gc

    if "django.db" in sys.modules:
        sys.modules["django.db"].connections.close_all()
    if "sqlalchemy.pool" in sys.modules:
        kind = sys.modules["sqlalchemy.pool"].QueuePool
        for pool in [each for each in gc.get_objects() if type(each) is kind]:
            pool.dispose()
