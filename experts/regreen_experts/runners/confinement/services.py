"""The servers that the tests use and did not start, and whatever else they can't share."""

import os
import socket
import sys
import threading
from collections import defaultdict
from pathlib import Path

from regreen_experts.runners.confinement.permissions import Permissions
from regreen_experts.runners.confinement.risks import Service
from regreen_experts.runners.confinement.rules import Act, is_loopback

_PRODUCTS = {
    5432: "PostgreSQL",
    3306: "MySQL",
    1433: "SQL Server",
    6379: "Redis",
    27017: "MongoDB",
    11211: "Memcached",
    5672: "RabbitMQ",
    9092: "Kafka",
    9200: "Elasticsearch",
}


class Services:
    """Reads the log to which every test process adds what it connects to."""

    def __init__(self, log: Path, permissions: Permissions) -> None:
        self.one_at_a_time = False
        self._log = log
        self._permissions = permissions
        # Behind a wrapper, the tests' loopback may not be ours.
        self._is_local = not permissions.settings.prefix
        self._read = 0
        self._users: dict[str, set[str]] = defaultdict(set)
        self._seen: set[tuple[str, int]] = set()
        self._lock = threading.Lock()

    @property
    def is_any_used(self) -> bool:
        """Whether a test has used a server, a port of its own or a file outside the copy."""
        return bool(self._users)

    def catch_up(self) -> None:
        """Call it when tests have just ended, so that the servers which they started are gone."""
        with self._lock:
            if not self._log.exists():
                return
            with self._log.open("rb") as log:
                log.seek(self._read)
                data = log.read().rpartition(b"\n")
            self._read += len(data[0] + data[1])
            for line in data[0].decode().split("\n"):
                if len(fields := line.split("\t")) == 6:
                    self._take(*fields)

    def add(self, act: Act) -> None:
        """Take in a connection that confinement saw. The log has better names, so read it first."""
        with self._lock:
            if act.act != "knock" or self._is_local:
                kind = "service" if act.act != "send" else "datagrams"
                self._ask_about(kind, "", act.port, act.target, act.target)

    def _take(self, launch: str, kind: str, product: str, port: str, name: str, host: str) -> None:
        if kind in ("service", "unknown"):
            self._ask_about(kind, product, int(port), name, host)
        users = self._users[_address(name, host, int(port))]
        users.add(launch)
        self._permissions.is_sharing = True
        # A file or a port that a second process uses too is a fixed one.
        self.one_at_a_time |= len(users) > 1

    def _ask_about(self, kind: str, product: str, port: int, name: str, host: str) -> None:
        if not port and self._is_local and os.path.isabs(host):
            host = os.path.realpath(host)
        if (key := ("localhost" if is_loopback(host) else host, port)) in self._seen:
            return
        self._seen.add(key)
        is_near = self._is_local and kind == "service" and (is_loopback(host) or not port)
        if not is_near or _answers(host, port):
            where = "an unknown address" if kind == "unknown" else _address(name, host, port)
            service = Service(where, product or _PRODUCTS.get(port, ""))
            self._permissions.need(service, (host.removeprefix("::ffff:"), port, name))
            self.one_at_a_time = True


def _address(name: str, host: str, port: int) -> str:
    return f"{'localhost' if is_loopback(host) else name}:{port}" if port else name


def _answers(host: str, port: int) -> bool:
    try:
        if port:
            socket.create_connection((host, port), timeout=1).close()
        elif sys.platform != "win32":
            with socket.socket(socket.AF_UNIX) as client:
                client.settimeout(1)
                client.connect("\0" + host[1:] if host.startswith("@") else host)
    except (ConnectionRefusedError, FileNotFoundError):
        return False
    except OSError:
        # In doubt, the user is asked.
        return True
    return True
