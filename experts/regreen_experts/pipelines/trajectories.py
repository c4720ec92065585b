"""One project's trajectories: a file each, of which the newest are kept."""

import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.stored import load, store
from regreen_experts.pipelines.trajectory import Trajectory

_MOST_BYTES = 20_000_000


class Trajectories:
    def __init__(self, folder: Path, warn: Callable[[str], None] = lambda message: None) -> None:
        self.most = 500
        """How many are kept."""
        self._folder = folder
        self._warn = warn
        self._skipped: set[Path] = set()

    def latest(self, limit: int | None = None) -> list[Trajectory]:
        """Newest first. A file that can't be read is skipped, with one warning."""
        return [run for path in self._paths()[:limit] if (run := self._read(path))]

    def get(self, id: str) -> Trajectory:
        path = self._folder / f"{id}.json"
        if re.fullmatch(r"[0-9a-f-]{1,40}", id) and (run := load(path, Trajectory)):
            return run
        raise RegreenError(f"No run has the id {id[:60]!r}. Only the last {self.most} are kept.")

    def put(self, run: Trajectory) -> None:
        store(self._folder / f"{run.id}.json", run)
        size = 0
        for count, path in enumerate(self._paths(), 1):
            # Another process may be making room too.
            with suppress(OSError):
                size += path.stat().st_size
                if (count > self.most or size > _MOST_BYTES) and self._read(path):
                    path.unlink()

    def _paths(self) -> list[Path]:
        return sorted(self._folder.glob("*.json"), key=lambda path: path.name, reverse=True)

    def _read(self, path: Path) -> Trajectory | None:
        try:
            return load(path, Trajectory)
        except RegreenError as error:
            if path not in self._skipped:
                self._skipped.add(path)
                self._warn(f"Skipped a run: {error}")
            return None
