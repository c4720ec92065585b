"""The pool of warm workers, which have collected the tests and wait for requests."""

import queue
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from typing import TYPE_CHECKING

import msgspec

from regreen_experts.core.job import Job
from regreen_experts.core.patch import Patch
from regreen_experts.evidence.results import Lines
from regreen_experts.runners.groups import kill, lineage
from regreen_experts.runners.process import KILLED
from regreen_experts.runners.pytest.launch import Launcher

if TYPE_CHECKING:
    from regreen_probe import messages

# Without forks nothing else clears the state that candidates leave.
_MOST_REQUESTS_UNFORKED = 20


def runs_changes(task: "messages.Task") -> bool:
    """Whether it runs an edit, or a call that the tests don't make."""
    return task["do"] == "compare" or (task["do"] == "screen" and any(task["trials"]))


class Worker:
    def __init__(
        self, launcher: Launcher, scope: Sequence[str], *, trace: bool, fork: bool, enforces: bool
    ) -> None:
        self.scope = scope
        self.forks = fork
        self._launcher = launcher
        self.alive = True
        self.was_killed = False
        """Whether somebody else cut the last request short."""
        self.holds_port = False
        """Whether its imports started a server at a fixed port, which no other process can then."""
        self.tests: list[str] = []
        self.at_import: Lines = {}
        self._patience = 4 * launcher.settings.test_timeout
        self._ready = False
        self._requests = 0
        self._stack = ExitStack()
        self.copy = self._stack.enter_context(launcher.copies.borrow())
        self.confinement = self._stack.enter_context(
            closing(launcher.confinement(self.copy, enforces=enforces))
        )
        self._has_run_changes = False
        self._stack.callback(self._review)
        self._process = launcher.start(self.confinement, scope, warm={"fork": fork, "trace": trace})
        self._stack.callback(self._process.end)

    def wait_until_ready(self, job: Job) -> None:
        while self.alive and not self._ready:
            message = self._process.receive(job, self._patience)
            if message["event"] == "ready":
                self._ready, self.tests = True, message["tests"]
                self.forks, self.holds_port = message["forks"], message["holds_port"]
                self.at_import = msgspec.convert(message["at_import"], Lines)
                self.copy.spare_new_files()
                self._review()
            elif message["event"] == "waiting":
                self._process.send({})
            elif message["event"] not in ("collecting", "uncollected"):
                self.was_killed = self._is_kill(message["event"])
                self.end()

    def ask(
        self, job: Job, request: "messages.Request", patience: float, patch: Patch, *, share: bool
    ) -> "list[messages.Reply]":
        """The replies, which end early if the code under test hangs or takes the process down."""
        self.wait_until_ready(job)
        if not self.alive or self.confinement.is_outdated:
            return []
        self._has_run_changes |= runs_changes(request["task"])
        self.copy.reset()
        if self._has_run_changes:
            # Until then the tests build on their earlier runs, as they do in a terminal.
            self.confinement.restore()
        self.copy.apply(patch)
        request["log"] = self._launcher.mapping.seen(self.copy.folder / "lines.log")
        self._process.send(request)
        replies: list[messages.Reply] = []
        fork = None
        while True:
            message = self._process.receive(job, patience)
            if message["event"] == "done":
                self.forks = message["forks"]
                self.was_killed = fork is not None and message["status"] in KILLED
                break
            if message["event"] == "forked":
                # Behind a wrapper, the number may be that of quite another process here.
                settings = self._launcher.settings
                fork = None if settings.prefix or settings.sandbox else message["pid"]
            elif message["event"] not in ("silent", "oversized", "exited"):
                replies.append(message)
            elif fork is not None and message["event"] != "exited":
                kill(lineage(fork))
                fork = None
            else:
                self.was_killed = self._is_kill(message["event"])
                self.end()
                break
        self._review()
        self._requests += 1
        if not self.forks and (not share or self._requests >= _MOST_REQUESTS_UNFORKED):
            self.end()
        return replies

    def _review(self) -> None:
        self.confinement.review(Patch() if self._has_run_changes else None)

    def _is_kill(self, event: str) -> bool:
        return event == "exited" and self._process.wait(2) in KILLED

    def end(self) -> None:
        self.alive = False
        self._stack.close()


class Workers:
    def __init__(self, launcher: Launcher, size: int) -> None:
        self.size = size
        self.scope: Sequence[str] = ()
        """The tests whose files a worker collects; none for the whole suite."""
        self._launcher = launcher
        self._fork = launcher.settings.fork
        self._started: list[Worker] = []
        self._lock = threading.Lock()
        # Last in, first out: a second worker starts only when the first is busy.
        self._idle: queue.LifoQueue[Worker | None] = queue.LifoQueue()
        for _ in range(size):
            self._idle.put(None)

    @contextmanager
    def borrow(self, *, for_changes: bool) -> Iterator[Worker]:
        """A worker is confined from its start, unless the tests need what is not yet approved."""
        enforces = for_changes or not self._launcher.permissions.is_waiting
        worker = self._idle.get()
        try:
            if worker is not None and worker.alive and not self._suits(worker, for_changes):
                worker.end()
            if worker is None or not worker.alive:
                with self._lock:
                    # What an outdated one traced may have been cut short.
                    others = (
                        w for w in self._started if for_changes or not w.confinement.is_outdated
                    )
                    first = all(other.scope != self.scope for other in others)
                    worker = Worker(
                        self._launcher, self.scope, trace=first, fork=self._fork, enforces=enforces
                    )
                    self._started.append(worker)
            yield worker
        except BaseException:
            # It may be in the middle of a request.
            if worker is not None:
                worker.end()
            raise
        finally:
            self._idle.put(worker)

    def _suits(self, worker: Worker, for_changes: bool) -> bool:
        is_held = worker.confinement.enforces or not for_changes
        is_current = worker.scope == self.scope and not worker.confinement.is_outdated
        return is_held and is_current and worker.copy.is_whole()

    def free_ports(self) -> None:
        """For a fresh process that runs alone."""
        for worker in self._started:
            if worker.holds_port:
                worker.end()

    def stop_forking(self) -> bool:
        """Have only spawned workers from now on, and tell whether that is a change."""
        if not any(worker.forks and worker.alive for worker in self._started):
            return False
        self._fork = False
        self.close()
        return True

    def close(self) -> None:
        for worker in self._started:
            worker.end()
