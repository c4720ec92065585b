"""What Regreen tells the guards under `inside/`, and what they report back."""

import ipaddress
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Literal

import psutil
from msgspec import Struct

from regreen_experts.runners.confinement.zones import Zone

INSIDE = Path(__file__).with_name("inside")
ANY_PORT = -1
GUARD_VARIABLE = "REGREEN_PROBE_GUARD"


class Mount(Struct, frozen=True):
    folder: str
    copy: str
    read_only: list[str]
    """The names in the folder that are not copied, and can only be read."""


class Rules(Struct, frozen=True):
    enforces: bool
    """Without it, the process is only watched."""
    zones: dict[str, Zone]
    report: str
    layers: tuple[str, ...] = ()
    is_far: bool = False
    """Whether it runs behind a wrapper, and takes those of the layers that it finds there."""
    views: tuple[Mount, ...] = ()
    services: tuple[tuple[str, int, str], ...] = ()
    """The address, port and name of each approved one. A Unix socket has its path and port 0."""
    any_service: bool = False
    aimed: tuple[tuple[str, int], ...] = ()
    """The peers that the unchanged tests gave a datagram socket, as code does to learn its IP."""
    downloads: bool = False
    """Whether the process is a build tool, whose own connections are not the tests'."""
    programs: tuple[str, ...] | None = None
    """The command lines that may run. None if the kernel holds any program."""
    busy_ports: tuple[int, ...] = ()
    """This and `busy_pids` are what others had at the start, for guards that can't look."""
    busy_pids: tuple[int, ...] = ()


class Act(Struct, frozen=True):
    act: Literal["write", "remove", "share", "connect", "knock", "send", "aim", "run", "signal"]
    target: str
    port: int
    allowed: bool

    def __str__(self) -> str:
        """What follows "it tries to"."""
        place = f"{self.target}:{self.port}" if self.port else self.target
        verbs = {"write": "write", "remove": "remove", "run": "run", "signal": "end process"}
        return f"{verbs.get(self.act, 'reach')} {place}"


def is_loopback(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host.removeprefix("::ffff:"))
    except ValueError:
        return host == "localhost"
    return address.is_loopback or address.is_unspecified


def busy_ports() -> tuple[int, ...]:
    """Those at which a server of this machine waits now."""
    if sys.platform != "darwin":
        waiting = (own for own in psutil.net_connections("inet") if own.laddr and not own.raddr)
        return tuple(sorted({own.laddr.port for own in waiting if own.laddr}))
    # There, psutil can list sockets only for root.
    listing = ""
    with suppress(OSError, subprocess.SubprocessError):
        command = ["/usr/sbin/netstat", "-an"]
        listing = subprocess.run(command, capture_output=True, text=True, timeout=20).stdout
    ports = re.findall(r"(?m)^(?:tcp|udp)\S*\s+\d+\s+\d+\s+\S+\.(\d+)\s+\*\.\*", listing)
    return tuple(sorted(set(map(int, ports))))
