"""One session's test processes: fresh ones and warm ones, and which may run together."""

import os
import queue
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from typing import TYPE_CHECKING

from msgspec.structs import replace

from regreen_experts.core.errors import Cancelled, RegreenError
from regreen_experts.core.job import Job
from regreen_experts.core.patch import Patch
from regreen_experts.core.words import listed
from regreen_experts.evidence.results import Run, file_of
from regreen_experts.runners.confinement.per_process import MOST_RUNS
from regreen_experts.runners.pytest.fresh import FreshRun
from regreen_experts.runners.pytest.launch import Launcher
from regreen_experts.runners.pytest.timings import Timings
from regreen_experts.runners.pytest.warm import Worker, runs_changes

if TYPE_CHECKING:
    from regreen_probe import messages

_POLL_SECONDS = 0.1


class SharedLock:
    """Many test processes can hold it together, or one alone."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._running = 0
        self._lone = 0
        """Those that run alone or wait to. No other starts before they are done."""

    @contextmanager
    def hold(self, job: Job, *, alone: bool) -> Iterator[None]:
        running = 0
        with self._changed:
            self._lone += alone
        try:
            with self._changed:
                while self._running if alone else self._lone:
                    job.check()
                    self._changed.wait(_POLL_SECONDS)
                job.check()
                running = 1
                self._running += 1
            yield
        finally:
            with self._changed:
                self._running -= running
                self._lone -= alone
                self._changed.notify_all()


class WorkerPool:
    def __init__(self, launcher: Launcher, warn: Callable[[str], None]) -> None:
        settings = launcher.settings
        self.size = settings.workers or min(_cores(), 8)
        self.scope: Sequence[str] = ()
        """The tests whose files a worker collects; none for the whole suite."""
        self.timings = Timings(settings.test_timeout)
        self.services = launcher.services
        self.permissions = launcher.permissions
        self.modules: set[str] = set()
        """What the tests import only as they run."""
        self._launcher = launcher
        self._warn = warn
        self._lock = SharedLock()
        self._has_run = False
        self._has_repeated = False
        """Whether tests have ended in one of the processes that might run side by side."""
        self._fork = settings.fork
        self._started: list[Worker] = []
        self._starting = threading.Lock()
        self._growing: list[tuple[Job, threading.Thread]] = []
        # Last in, first out: a second worker starts only when the first is busy.
        self._idle: queue.LifoQueue[Worker | None] = queue.LifoQueue()
        for _ in range(self.size):
            self._idle.put(None)

    def close(self) -> None:
        try:
            self._end_workers()
            if left := self._launcher.drop_databases():
                self._warn(f"Could not drop the test database {listed(left)}. Drop it yourself.")
        finally:
            self._launcher.copies.close()

    def stop_forking(self) -> bool:
        """Have only spawned workers from now on, and tell whether that is a change."""
        if not any(worker.forks and worker.alive for worker in self._started):
            return False
        self._fork = False
        self._end_workers()
        return True

    def _end_workers(self) -> None:
        for job, thread in self._growing:
            job.cancel()
            thread.join()
        for worker in self._started:
            worker.end()

    def _free_ports(self) -> None:
        for worker in self._started:
            if worker.holds_port:
                worker.end()

    def _admit(self, is_changed: bool) -> bool:
        """Whether the code differs from the user's. If so, ask for approval of what it needs."""
        if is_changed := is_changed or self._launcher.sources.is_altered:
            self.permissions.admit()
        return is_changed

    @property
    def may_overlap(self) -> bool:
        """Whether a run that decides a verdict may have others beside it."""
        return self.size > 1 and self._has_run and self.permissions.is_self_contained

    def _takes_turns(self) -> bool:
        """Only a second process shows whether a file or a port that the tests use is fixed."""
        services = self.services
        return services.one_at_a_time or (services.is_any_used and not self._has_repeated)

    def fresh(
        self, job: Job, patch: Patch | None, run: Callable[[FreshRun], Run], *, alone: bool
    ) -> tuple[Run, FreshRun]:
        for _ in range(MOST_RUNS):
            enforces = self._admit(patch is not None)
            with (
                self._lock.hold(job, alone=alone or self._takes_turns()),
                self._launcher.copies.borrow() as copy,
                closing(self._launcher.confinement(copy, enforces=enforces)) as confinement,
            ):
                if alone or self.services.one_at_a_time:
                    self._free_ports()
                copy.apply(patch or Patch())
                fresh = FreshRun(self._launcher, confinement, lenient=patch is not None)
                try:
                    result = run(fresh)
                finally:
                    denied = confinement.review(patch)
                if not (self._has_run or enforces):
                    self._launcher.copies.keep_bytecode(copy)
            if not confinement.is_outdated:
                break
        self._has_run = True
        self._has_repeated |= not alone
        return replace(result, denied=denied), fresh

    @contextmanager
    def _worker(self, job: Job, for_changes: bool, *, alone: bool) -> Iterator[Worker]:
        for_changes = self._admit(for_changes)
        alone = alone or self._takes_turns()
        with self._lock.hold(job, alone=alone), self._borrow(for_changes=for_changes) as worker:
            yield worker

    @contextmanager
    def _borrow(self, *, for_changes: bool) -> Iterator[Worker]:
        """A worker is confined from its start, unless the tests need what is not yet approved."""
        worker = self._idle.get()
        while worker is None and self._may_grow():
            # A busy worker is often free again long before a new one has collected the tests.
            self._grow(for_changes=for_changes)
            worker = self._idle.get()
        try:
            if worker is not None and worker.alive and not self._suits(worker, for_changes):
                worker.end()
            if worker is None or not worker.alive:
                worker = self._start(for_changes=for_changes)
            yield worker
        except BaseException:
            # It may be in the middle of a request.
            if worker is not None:
                worker.end()
            raise
        finally:
            self._idle.put(worker)

    def _start(self, *, for_changes: bool) -> Worker:
        enforces = for_changes or not self.permissions.is_waiting
        with self._starting:
            # What an outdated one traced may have been cut short.
            others = (w for w in self._started if for_changes or not w.confinement.is_outdated)
            first = all(other.scope != self.scope for other in others)
            worker = Worker(
                self._launcher, self.scope, trace=first, fork=self._fork, enforces=enforces
            )
            self._started.append(worker)
        return worker

    def _may_grow(self) -> bool:
        """Whether a worker may start while the others run tests. Each place is filled so once."""
        is_alive = any(worker.alive and worker.forks for worker in self._started)
        return self.may_overlap and is_alive and len(self._growing) < self.size - 1

    def _grow(self, *, for_changes: bool) -> None:
        """Fill the place that the caller has taken from `_idle`, once the new worker is ready."""

        def start() -> None:
            worker = None
            try:
                # Whoever next needs this place starts a worker in the usual way, and hears why not.
                with suppress(Cancelled, RegreenError):
                    worker = self._start(for_changes=for_changes)
                    worker.wait_until_ready(job)
            finally:
                self._idle.put(worker)

        job, thread = Job(), threading.Thread(target=start, name="regreen-worker", daemon=True)
        thread.start()
        self._growing.append((job, thread))

    def _suits(self, worker: Worker, for_changes: bool) -> bool:
        is_held = worker.confinement.enforces or not for_changes
        is_current = worker.scope == self.scope and not worker.confinement.is_outdated
        return is_held and is_current and worker.copy.is_whole()

    def warm_up(self) -> None:
        with self._borrow(for_changes=self._admit(False)):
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
        request, patience = self._request(tests, task, retry=retry)
        kills = 0
        for _ in range(MOST_RUNS):
            with self._worker(job, runs_changes(task), alone=retry) as worker:
                replies = worker.ask(job, request, patience, patch or Patch(), share=share)
            kills += worker.was_killed
            if not (worker.confinement.is_outdated or worker.was_killed) or kills > 1:
                break
        self._has_repeated = True
        return replies

    def ask_anew(
        self, job: Job, tests: Sequence[str], task: "messages.Task", patch: Patch
    ) -> "list[messages.Reply]":
        """In a worker of its own, which imports the patched code and only these tests."""
        request, patience = self._request(tests, task, retry=True)
        self._admit(True)
        files = sorted(set(map(file_of, tests)))
        with self._lock.hold(job, alone=True):
            self._free_ports()
            worker = Worker(
                self._launcher, files, trace=False, fork=False, enforces=True, patch=patch
            )
            try:
                return worker.ask(job, request, patience, patch, share=False)
            finally:
                worker.end()

    def _request(
        self, tests: Sequence[str], task: "messages.Task", *, retry: bool
    ) -> "tuple[messages.Request, float]":
        """With the seconds for which the worker may be silent."""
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
        return request, patience


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
