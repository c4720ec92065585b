"""What changed code may do outside its copy, as learned from the user's unchanged tests."""

import os
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import groupby
from pathlib import Path

from regreen_experts.core.errors import PutOff
from regreen_experts.core.sources import is_too_wide, repository_root
from regreen_experts.runners.confinement.layers import Layer, can_mount, layer_for
from regreen_experts.runners.confinement.risks import Folder, Permit, Risk, refuse
from regreen_experts.runners.confinement.rules import ANY_PORT, Act, is_loopback
from regreen_experts.runners.confinement.views import can_copy
from regreen_experts.runners.confinement.zones import SHARED_MEMORY
from regreen_experts.runners.session import RunnerSettings

Endpoint = tuple[str, int, str]
"""An address, a port and the name that it was looked up by. A Unix socket has port 0."""

# Each costs the warm processes a new start, and most that candidates ask for are their mistakes.
_MOST_GRANTED = 8


class Permissions:
    """All the sessions of one action share it, since a patched project can't show it again."""

    def __init__(
        self,
        settings: RunnerSettings,
        root: Path = Path(),
        permit: Permit = refuse,
        is_approved: Callable[[Risk], bool] = lambda risk: False,
    ) -> None:
        self.settings = settings
        self.may_ask = True
        self.is_sharing = False
        """Whether a test has used a server, a port of its own or a file outside the copy."""
        self._is_approved = is_approved
        self.version = 0
        """It grows when a process that was started before would be denied too much."""
        self.services = set(map(_endpoint, settings.allow_addresses))
        self.aimed: set[tuple[str, int]] = set()
        self.programs: set[str] = set()
        self.writable = {(root / os.path.expanduser(p)).resolve() for p in settings.allow_writes}
        """The real folders that the user has opened to changed code."""
        self.read_only: set[Path] = set()
        """The databases that the tests open for writing, and only read."""
        self.stopped: dict[str, None] = {}
        """What changed code was denied, and only the user could allow."""
        self._root = root
        self._permit = permit
        self._lock = threading.RLock()
        self._waiting: dict[Risk, set[Endpoint]] = {}
        self._admitted: set[Risk] = set()
        self._copied: set[Path] = set()
        self._written: set[Path] = set()
        self._cleared: set[Path] = set()
        self._granted = 0
        self._began = time.time()

    @property
    def layer(self) -> Layer:
        return layer_for(self.settings)

    @property
    def mounts(self) -> bool:
        """Whether private copies are shown at their real paths, and not in another HOME."""
        return can_mount(self.layer)

    @property
    def any_service(self) -> bool:
        """If the tests reach no service yet, `allow_services` is meant for one behind the bug."""
        return self.settings.allow_services and not self.services

    @property
    def is_waiting(self) -> bool:
        return bool(self._waiting)

    @property
    def is_self_contained(self) -> bool:
        """Whether the tests have shown no way in which two runs of them could meet."""
        outside = self.services or self._waiting or self._admitted or self._written
        return not (outside or self.is_sharing or self.settings.prefix)

    @property
    def allows_nothing_real(self) -> bool:
        """Whether confined code has only its copies, and no service or folder of the user."""
        settings = self.settings
        is_set = settings.allow_services or settings.allow_addresses or settings.allow_writes
        return not (is_set or self.services or self._waiting or self._admitted)

    @property
    def copied(self) -> list[Path]:
        """The paths of which changed code gets a private copy."""
        with self._lock:
            return list(self._copied)

    def need(self, risk: Risk, endpoint: Endpoint | None = None) -> None:
        with self._lock:
            endpoints = {endpoint} - self.services if endpoint else set()
            if endpoint and (self.settings.allow_services or self._is_listed(endpoint)):
                self.services |= endpoints
                self.version += bool(endpoints)
            elif endpoints or risk not in self._admitted:
                self._waiting.setdefault(risk, set()).update(endpoints)
                self.version += 1

    def _is_listed(self, endpoint: Endpoint) -> bool:
        host, port, name = endpoint
        names = {host, name, *["localhost"] * is_loopback(host)}
        listed = map(_endpoint, self.settings.allow_addresses)
        return any(own in names and number in (port, ANY_PORT) for _, number, own in listed)

    def admit(self) -> None:
        """Have the user's yes for all that the tests were seen to need."""
        with self._lock:
            new = sorted(self._waiting.keys() - self._admitted, key=repr)
            if not (self.may_ask or all(map(self._is_approved, new))):
                raise PutOff
            for _, risks in groupby(new, type):
                self._permit(list(risks))
            for risk, endpoints in self._waiting.items():
                self.services |= endpoints
                if isinstance(risk, Folder):
                    self.writable.add(Path(risk.path))
            self._admitted.update(new)
            self._waiting = {}

    def learn(self, acts: Iterable[Act]) -> None:
        """Take in what the unchanged tests did, or were denied, apart from their connections."""
        with self._lock:
            # A denial in spite of a copy shows that the tests know the real folder's path.
            served = set(self._copied)
            folders = {path.parent for path in served}
            for act in acts:
                if act.act in ("write", "remove"):
                    path = Path(act.target)
                    if SHARED_MEMORY in path.parents and act.allowed and not os.path.lexists(path):
                        continue
                    # Runs make ever new names in a folder that a process already has a copy of.
                    is_new = path.parent not in folders and self._copied.isdisjoint(path.parents)
                    self.version += is_new or not act.allowed
                    is_served = path in served or (path.parent in folders and not self.mounts)
                    self._learn_path(path, act, is_copy_useless=is_served and not act.allowed)
                elif act.act == "run" and act.target not in self.programs:
                    self.programs.add(act.target)
                    self.version += self.layer != "sandbox-exec"
                elif act.act == "aim" and (act.target, act.port) not in self.aimed:
                    self.aimed.add((act.target, act.port))
                    self.version += 1

    def _learn_path(self, path: Path, act: Act, *, is_copy_useless: bool) -> None:
        if not is_copy_useless and (path in self._copied or self._can_copy(path)):
            self._copied.add(path)
        elif self._is_database_only_read(path):
            self.read_only.add(path)
        elif not self._is_in_waiting_folder(path):
            # No yes may open all of HOME, or the project itself.
            is_wide = is_too_wide(path.parent) or self._root.is_relative_to(path.parent)
            self.need(Folder(str(path if is_wide else path.parent)))
        self._written.add(path)
        if act.act == "remove":
            self._cleared.add(path.parent)

    def _is_database_only_read(self, path: Path) -> bool:
        """SQLite opens every file for writing, and does without if that is denied."""
        with suppress(OSError):
            if path.is_file() and path.stat().st_mtime < self._began and not self.settings.prefix:
                with path.open("rb") as file:
                    return file.read(6) == b"SQLite"
        return False

    def _is_in_waiting_folder(self, path: Path) -> bool:
        folders = (risk.path for risk in self._waiting if isinstance(risk, Folder))
        return any(map(path.is_relative_to, folders))

    def _can_copy(self, path: Path) -> bool:
        if self.settings.prefix or not can_copy(path):
            return False
        top = repository_root(self._root) or self._root
        is_below_home = Path.home().resolve() in path.parents and top not in path.parents
        return self.mounts or is_below_home

    def judge(self, acts: Iterable[Act], *, adds_effects: bool) -> list[Act]:
        """Those of changed code's acts that fail it.

        A right fix lets the tests get further, and perhaps to a write that they never made before.
        So a denied write earns a private copy, and another run, unless the patch has added it.
        """
        with self._lock:
            faults = []
            made: set[Path] = set()
            for act in acts:
                is_fine, path = act.allowed, Path(act.target)
                if act.act in ("write", "remove"):
                    usual = self._written if adds_effects else self._written | made
                    is_usual = not usual.isdisjoint((path, *path.parents))
                    is_usual |= path.parent in self._cleared
                    is_usual |= act.act == "write" and not adds_effects
                    is_fine = act.allowed and is_usual
                    if act.act == "write":
                        made.add(path)
                    if is_usual and not act.allowed and not self._grant(path):
                        self.stopped[str(act)] = None
                elif not act.allowed and act.act != "signal":
                    self.stopped[str(act)] = None
                if not is_fine:
                    faults.append(act)
            return faults

    def _grant(self, path: Path) -> bool:
        """Whether a private copy could serve, be it one too many."""
        if path in self._copied or not self._can_copy(path):
            return False
        if self._granted < _MOST_GRANTED:
            self._granted += 1
            self._copied.add(path)
            self.version += 1
        return True


def _endpoint(address: str) -> Endpoint:
    """From `host:port`, `host:*` or the path of a Unix socket."""
    if address.startswith("/"):
        return (path := os.path.realpath(address)), 0, path
    name, _, port = address.rpartition(":")
    name = "localhost" if is_loopback(name := name.strip("[]").lower()) else name
    # Any other name is looked up when a connection is made.
    return name if name == "localhost" else "?", ANY_PORT if port == "*" else int(port), name
