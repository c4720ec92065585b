"""Hands out clean copies of a project, and keeps them for later snapshots."""

import itertools
import os
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from copy import copy
from pathlib import Path
from typing import Self

import psutil

from regreen_experts.core.sources import Sources
from regreen_experts.runners.bytecode import Compiled, bytecode_in, lend_bytecode
from regreen_experts.runners.copies import Copy
from regreen_experts.runners.janitor import start_janitor
from regreen_experts.runners.trees import remove, writing_in

_PREFIX = "regreen-copies-"


class Copies:
    """It makes another copy when all are in use."""

    def __init__(
        self,
        sources: Sources,
        make: Callable[[Sources, Path], Copy] = Copy,
        parent: Path | None = None,
    ) -> None:
        """`parent` holds them in place of the folder for temporary files."""
        self._parent = parent or _temporary_folder()
        self._made_parent = not self._parent.exists()
        _remove_abandoned(self._parent)
        self._sources = sources
        self._make = make
        with writing_in(self._parent):
            self._parent.mkdir(exist_ok=True)
            self._scratch = tempfile.TemporaryDirectory(
                prefix=f"{_PREFIX}{os.getpid()}-", dir=self._parent, ignore_cleanup_errors=True
            )
            self.folder = self._top = Path(self._scratch.name).resolve()
            """For what the user of these copies keeps beside them."""
            (self.folder / ".gitignore").write_text("*\n")
        self._dismiss_janitor = start_janitor(self.folder)
        self._numbers = itertools.count()
        self._idle: list[Copy] = []
        self._lock = threading.Lock()
        self._bytecode: list[Compiled] = []

    def over(self, sources: Sources) -> Self:
        """The same copies, brought to another snapshot as they are borrowed.

        Closing the result leaves them.
        """
        view = copy(self)
        view._sources, view.folder = sources, self._top / f"shared-{next(self._numbers)}"
        with writing_in(self._parent):
            view.folder.mkdir()
        return view

    @contextmanager
    def borrow(self) -> Iterator[Copy]:
        with self._lock:
            lent = self._idle.pop() if self._idle else None
        if lent is not None and not lent.is_whole():
            remove(lent.folder)
            lent = None
        if lent is None:
            with writing_in(self._parent):
                lent = self._make(self._sources, self._top / str(next(self._numbers)))
            lend_bytecode(self._bytecode, self._sources, lent.root)
        else:
            remove(lent.temporary)
            if lent.sources is not self._sources:
                lent.advance(self._sources)
            lent.reset()
        try:
            yield lent
        finally:
            lent.release()
            self._idle.append(lent)

    def keep_bytecode(self, copy: Copy) -> None:
        """Later copies get what the user's own code has compiled in this one."""
        self._bytecode = list(bytecode_in(copy.root, copy.sources))

    def close(self) -> None:
        if self.folder != self._top:
            remove(self.folder)
            return
        self._scratch.cleanup()
        self._dismiss_janitor()
        if self._made_parent:
            with suppress(OSError):
                self._parent.rmdir()


class Shelf:
    """Keeps copies from one session for the next, each kind under its name."""

    def __init__(self) -> None:
        self._kept: dict[object, Copies] = {}

    def copies(
        self,
        name: object,
        sources: Sources,
        make: Callable[[Sources, Path], Copy] = Copy,
        parent: Path | None = None,
    ) -> Copies:
        if name not in self._kept or not self._kept[name].folder.is_dir():
            self._kept[name] = Copies(sources, make, parent)
        return self._kept[name].over(sources)

    def close(self) -> None:
        while self._kept:
            self._kept.popitem()[1].close()


def _temporary_folder() -> Path:
    """Below the usual one of macOS, a test's socket would have too long a path."""
    usual = tempfile.gettempdir()
    return Path("/tmp" if usual.startswith("/var/folders/") else usual)


def _remove_abandoned(parent: Path) -> None:
    """Remove the copies of a Regreen that was killed."""
    for folder in parent.glob(f"{_PREFIX}*-*"):
        pid = folder.name.removeprefix(_PREFIX).partition("-")[0]
        if pid.isdigit() and not psutil.pid_exists(int(pid)):
            remove(folder)
