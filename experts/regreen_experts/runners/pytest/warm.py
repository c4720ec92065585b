"""A warm worker, which has collected the tests and waits for requests."""

from collections.abc import Sequence
from contextlib import ExitStack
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
    return task["do"] in ("compare", "probe") or (task["do"] == "screen" and any(task["trials"]))


class Worker:
    def __init__(
        self,
        launcher: Launcher,
        scope: Sequence[str],
        *,
        trace: bool,
        fork: bool,
        enforces: bool,
        patch: Patch | None = None,
    ) -> None:
        """With a `patch`, it imports the patched code, and each request must bring that patch."""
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
        self.confinement = launcher.confinement(self.copy, enforces=enforces)
        self._stack.callback(self.confinement.close)
        self._has_run_changes = patch is not None
        self.copy.apply(patch or Patch())
        self._stack.callback(self._review)
        warm: messages.Warm = {"fork": fork, "trace": trace, "live": False}
        self._process = launcher.start(self.confinement, scope, warm=warm)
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
                self._process.send(None)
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
