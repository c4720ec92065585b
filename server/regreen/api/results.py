"""The newest result of each test, whether Regreen or the user's terminal ran it.

pytest's cache does not say which tests a run left out. So a change in its list of failures is
taken as it stands. Where the list is the same and Regreen saw otherwise, a later run in the
terminal wins only if something that the test may use has changed since Regreen ran it.
"""

import os
import time
import zlib
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property, lru_cache

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from regreen.api.base import BaseWorkspace
from regreen.api.codebase import Codebase
from regreen.api.terminal_runs import TerminalRuns
from regreen.folders import cache_folder, project_folder
from regreen_experts.core.sources import Sources
from regreen_experts.evidence.results import Failure, file_of, is_within
from regreen_experts.runners.pytest.last_failed import TerminalRun, may_use
from regreen_memory.atomic import write_all


class Basis(Struct, frozen=True):
    """The code that a result is about: the disk at that time, and the open documents."""

    when: float = 0.0
    buffers: dict[str, int] = {}
    """A digest of each."""

    @classmethod
    def of(cls, codebase: Codebase) -> "Basis":
        return cls(time.time(), {file: _digest(text) for file, text in codebase.buffers.items()})


class Result(Struct, frozen=True):
    basis: Basis
    failed: bool = False
    failure: Failure | None = None
    is_gone: bool = False
    """Its function no longer has these parameters. pytest lists such a test for good."""


class KnownResults(Struct, frozen=True):
    tests: dict[str, Result] = {}
    """Those that fail, and those that pass although they were marked or are listed."""
    listed: frozenset[str] = frozenset()
    """pytest's list of failures, as it was last taken in."""
    listed_at: float = 0.0


class Results:
    def __init__(self, workspace: BaseWorkspace, terminal: TerminalRuns) -> None:
        self._workspace, self._terminal = workspace, terminal
        self._file = cache_folder() / "results" / f"{project_folder(workspace.root).name}.json"

    def keep(self, known: KnownResults) -> None:
        """For the next start. A test whose id holds a known secret is left out."""
        with self._workspace.harmless("keep the tests' results"):
            masked = self._workspace.secrets.masked
            tests = {
                test: replace(own, failure=replace(f, message=masked(f.message)))
                if (f := own.failure)
                else own
                for test, own in known.tests.items()
                if masked(test) == test
            }
            listed = frozenset(test for test in known.listed if masked(test) == test)
            data = msgspec.json.encode(KnownResults(tests, listed, known.listed_at))
            self._file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            write_all({self._file: data}, durable=False)

    def kept(self) -> KnownResults:
        """Without the results of text that was never saved, and the messages of older code."""
        try:
            known = msgspec.json.decode(self._file.read_bytes(), type=KnownResults)
        except (OSError, ValueError, msgspec.DecodeError):
            return KnownResults()
        disk = _Disk(self._workspace)
        tests = {
            test: replace(own, failure=None) if own.failure and disk.changed(test, own) else own
            for test, own in known.tests.items()
            if not disk.lost(test, own, self._workspace.buffers)
        }
        return replace(known, tests=tests)

    def from_terminal(self, known: KnownResults) -> KnownResults | None:
        """The results that a run in a terminal has overturned. None if it can't be read now."""
        if (run := self._terminal.last()) is None:
            return None
        disk, basis = _Disk(self._workspace), Basis(run.ended_at)
        broken = [t for t in run.failed if "::" not in t and (disk.root / t).exists()]
        # pytest runs no test at all once it has failed to collect one.
        has_run = run.ended_at > known.listed_at and not broken
        collected = run.collected | set(map(file_of, run.collected))

        def is_overturned(test: str, own: Result | None) -> bool:
            if own is None or own.failed == (test in run.failed):
                return own is None
            if not run.ended_at:  # The cache was deleted.
                return test in known.listed and own.failure is None
            if (test in run.failed) != (test in known.listed):
                return own.basis.when < run.listed_at
            may_have_run = has_run and not own.is_gone and (test in collected or not own.failed)
            return may_have_run and disk.changed(test, own, until=run.ended_at)

        tests = {
            test: Result(basis if run.ended_at else Basis(time.time()), failed=test in run.failed)
            for test in sorted(run.failed | known.tests.keys())
            if is_overturned(test, known.tests.get(test)) and not _is_hidden(test, broken, run)
        }
        return KnownResults(tests, run.failed, run.ended_at)


def _is_hidden(test: str, broken: list[str], run: TerminalRun) -> bool:
    """The list keeps the earlier failures of a file that can no longer be collected."""
    return test in run.failed and any(test != file and is_within(test, file) for file in broken)


class _Disk:
    """What a terminal sees, which is not the open documents."""

    def __init__(self, workspace: BaseWorkspace) -> None:
        self.root = workspace.root
        self._saved = Codebase(workspace.snapshot().over(Sources(workspace.root)))
        self._used: dict[tuple[str, float, float], bool] = {}

    def changed(self, test: str, result: Result, until: float = float("inf")) -> bool:
        """Whether anything that the test may use is other than it was for that result."""
        basis = result.basis
        if (key := (file_of(test), basis.when, until)) not in self._used:
            touched = {file for file, at in self._times.items() if basis.when < at <= until}
            files = touched - basis.buffers.keys()
            files |= {file for file in self._other_text(basis) if self._time(file) <= until}
            self._used[key] = may_use(self._saved.index, file_of(test), files)
        return self._used[key]

    def lost(self, test: str, result: Result, buffers: Mapping[str, str]) -> bool:
        """Whether the result is about unsaved text that the user has since thrown away."""
        basis = result.basis
        files = [
            file
            for file in self._other_text(basis)
            if self._time(file) < basis.when
            and not (file in buffers and _digest(buffers[file]) == basis.buffers[file])
        ]
        return may_use(self._saved.index, file_of(test), files)

    def _other_text(self, basis: Basis) -> list[str]:
        return [f for f, digest in basis.buffers.items() if _digest(self._saved.text(f)) != digest]

    @cached_property
    def _times(self) -> dict[str, float]:
        return {file: self._time(file) for file in self._saved.index.sources.files}

    def _time(self, file: str) -> float:
        with suppress(OSError):
            return changed_at(os.stat(self.root / file))
        return 0.0


def changed_at(status: os.stat_result) -> float:
    """A file that was moved into place keeps its old time of modification."""
    return max(status.st_mtime, status.st_ctime)


@lru_cache(maxsize=64)
def _digest(text: str) -> int:
    return zlib.crc32(text.removeprefix("\ufeff").encode(errors="replace"))
