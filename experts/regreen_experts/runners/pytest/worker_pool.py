"""One session's test processes: fresh ones and warm ones, and which may run together."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from typing import TYPE_CHECKING

from msgspec.structs import replace

from regreen_experts.core.job import Job
from regreen_experts.core.patch import Patch
from regreen_experts.core.words import listed
from regreen_experts.evidence.results import Run
from regreen_experts.runners.confinement.per_process import MOST_RUNS
from regreen_experts.runners.pytest.fresh import FreshRun
from regreen_experts.runners.pytest.launch import Launcher
from regreen_experts.runners.pytest.shared_lock import SharedLock
from regreen_experts.runners.pytest.timings import Timings
from regreen_experts.runners.pytest.warm import Worker, Workers, runs_changes

if TYPE_CHECKING:
    from regreen_probe import messages


class WorkerPool:
    def __init__(self, launcher: Launcher, warn: Callable[[str], None]) -> None:
        settings = launcher.settings
        self.workers = Workers(launcher, settings.workers or min(_cores(), 8))
        self.timings = Timings(settings.test_timeout)
        self.services = launcher.services
        self.permissions = launcher.permissions
        self.modules: set[str] = set()
        """What the tests import only as they run."""
        self._launcher = launcher
        self._warn = warn
        self._lock = SharedLock()

    def close(self) -> None:
        try:
            self.workers.close()
            if left := self._launcher.drop_databases():
                self._warn(f"Could not drop the test database {listed(left)}. Drop it yourself.")
        finally:
            self._launcher.copies.close()

    def _locked(self, job: Job, alone: bool) -> AbstractContextManager[object]:
        return self._lock.hold(job, alone=alone or self.services.one_at_a_time)

    def _admit(self, is_changed: bool) -> bool:
        """Have the user's yes if the code is not theirs, and tell whether that is so."""
        if is_changed := is_changed or self._launcher.sources.is_altered:
            self.permissions.admit()
        return is_changed

    def fresh(
        self, job: Job, patch: Patch | None, run: Callable[[FreshRun], Run], *, alone: bool
    ) -> tuple[Run, FreshRun]:
        for _ in range(MOST_RUNS):
            enforces = self._admit(patch is not None)
            with (
                self._locked(job, alone),
                self._launcher.copies.borrow() as copy,
                closing(self._launcher.confinement(copy, enforces=enforces)) as confinement,
            ):
                if alone or self.services.one_at_a_time:
                    self.workers.free_ports()
                copy.apply(patch or Patch())
                fresh = FreshRun(self._launcher, confinement, lenient=patch is not None)
                try:
                    result = run(fresh)
                finally:
                    denied = confinement.review(patch)
            if not confinement.is_outdated:
                break
        return replace(result, denied=denied), fresh

    @contextmanager
    def _worker(self, job: Job, for_changes: bool, *, alone: bool) -> Iterator[Worker]:
        for_changes = self._admit(for_changes)
        with self._locked(job, alone), self.workers.borrow(for_changes=for_changes) as worker:
            yield worker

    def warm_up(self) -> None:
        with self.workers.borrow(for_changes=self._admit(False)):
            pass

    def ready_worker(self, job: Job) -> Worker:
        for _ in range(MOST_RUNS):
            with self._worker(job, False, alone=False) as worker:
                worker.wait_until_ready(job)
            if not worker.confinement.is_outdated:
                break
        return worker

    def ask(
        self,
        job: Job,
        tests: Sequence[str],
        task: "messages.Task",
        patch: Patch | None = None,
        *,
        share: bool = False,
        retry: bool = False,
    ) -> "list[messages.Reply]":
        """A `retry` runs alone, and has more time."""
        timings = self.timings
        limits = timings.warm_limits(tests, traced=task["do"] != "screen", retry=retry)
        failed_at = timings.failed_at(tests)
        patience = 2 + timings.head_start + sum(sorted(wall for wall, _ in limits.values())[-3:])
        patience += timings.rest_seconds * bool(failed_at)
        request: messages.Request = {
            "task": task,
            "tests": tests,
            "limits": limits,
            "failed_at": failed_at,
            "modules": sorted(self.modules),
            "head_start": timings.head_start,
            "log": "",
        }
        kills = 0
        for _ in range(MOST_RUNS):
            with self._worker(job, runs_changes(task), alone=retry) as worker:
                replies = worker.ask(job, request, patience, patch or Patch(), share=share)
            kills += worker.was_killed
            if not (worker.confinement.is_outdated or worker.was_killed) or kills > 1:
                break
        return replies


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
