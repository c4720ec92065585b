"""Notes the servers that a tool's tests talk to. A connection between two looks is missed."""

from contextlib import suppress
from pathlib import Path

import psutil


class ConnectionWatch:
    def __init__(self) -> None:
        self._seen: set[tuple[str, int]] = set()
        self._own_ports: set[int] = set()

    def look(self, processes: list[psutil.Process]) -> None:
        sockets = []
        for process in processes:
            with suppress(psutil.Error):
                sockets += process.net_connections("tcp")
        self._own_ports |= {own.laddr.port for own in sockets if own.status == psutil.CONN_LISTEN}
        self._seen |= {
            (own.raddr.ip, own.raddr.port)
            for own in sockets
            if own.raddr and own.laddr and own.laddr.port not in self._own_ports
            if own.raddr.ip != own.laddr.ip or own.raddr.port not in self._own_ports
        }

    def add_to(self, log: Path) -> None:
        """In the form that `Services` reads."""
        with log.open("a", encoding="utf-8", newline="\n") as file:
            file.writelines(f"tool\tservice\t\t{port}\t{ip}\t{ip}\n" for ip, port in self._seen)
