"""One live worker, and what it has collected."""

import os
import signal
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any, cast

import msgspec
from msgspec.structs import replace

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.job import Job
from regreen_experts.evidence.results import Failure, file_of
from regreen_experts.runners.copies import Copy
from regreen_experts.runners.groups import kill, lineage
from regreen_experts.runners.process import Process
from regreen_experts.runners.pytest.launch import Launcher

if TYPE_CHECKING:
    from regreen_probe import live_messages, messages

    Reply = messages.Reply | live_messages.Reply

_CLEAN_UP_SECONDS = 1.0
_IMPORT_SECONDS, _LONGEST_WAIT = 1.5, 10.0


class LiveProcess:
    def __init__(self, launcher: Launcher, copy: Copy, scope: Sequence[str], *, kept: bool) -> None:
        """pytest starts with nothing collected, and the other runners with the files of `scope`."""
        self.tests: dict[str, list[str]] = {}
        """By file, for those that are collected."""
        self.places: dict[str, int] = {}
        """The order in which its runner has put them."""
        self.uncollected: dict[str, None] = {}
        """The files that it can still collect."""
        self.errors: dict[str, Failure] = {}
        self.alive = True
        self.is_ready = self.forks = self.holds_port = self.is_stale = False
        self.has_run_unforked = self.collects = False
        self.orders = 0
        self._launcher, self._copy = launcher, copy
        self._confinement = launcher.confinement(copy, enforces=False)
        settings = launcher.settings
        # Behind a wrapper, a fork's number may be that of quite another process here.
        self._can_signal = not (settings.prefix or settings.sandbox)
        warm: messages.Warm = {"fork": kept and settings.fork, "trace": kept, "live": True}
        started = launcher.start(self._confinement, scope, warm=warm)
        self._process = cast("Process[live_messages.Order, Reply]", started)
        self._began, self._start_seconds = time.monotonic(), 0.0
        self._is_busy, self._runs_tests = True, False
        self._fork: int | None = None

    @property
    def is_running(self) -> bool:
        return self.alive and self._process.is_running

    def wait(self, job: Job, hear: Callable[[Any], None] = lambda reply: None) -> None:
        """Until it has answered in full. An import that is cancelled goes on by itself."""
        while self.alive and self._is_busy:
            if self._take(job, 4 * self._launcher.settings.test_timeout, hear) == "silent":
                self.end()

    def hurry(self) -> None:
        """An import that is under way may be the very loop that an edit mends.

        It may go on for about as long as a new start would take.
        """
        self._finish_within(max(_IMPORT_SECONDS, min(2 * self._start_seconds, _LONGEST_WAIT)))

    def ask(self, job: Job, order: "live_messages.Order") -> None:
        self.wait(job)
        self._send(order)
        self.wait(job)

    def run(self, job: Job, order: "live_messages.Order", hear: Callable[[Any], None]) -> None:
        """The replies end early if a test takes the fork down. A cancel stops the tests."""
        self.wait(job)
        self.has_run_unforked |= not self.forks
        self._send(order)
        try:
            self.wait(job, hear)
        except BaseException:
            self._stop_tests()
            raise

    def _send(self, order: "live_messages.Order") -> None:
        if order["do"] == "collect":
            for file in order["files"]:
                self.uncollected.pop(file, None)
                self.errors.pop(file, None)
                self.tests[file] = []
        self.orders, self._runs_tests = self.orders + 1, order["do"] in ("run", "show")
        self._is_busy, self._fork = True, None
        self._process.send(order)

    def _stop_tests(self) -> None:
        if self.alive and self.forks and self._can_signal:
            while self.alive and self._is_busy and self._fork is None:
                if self._take(Job(), _CLEAN_UP_SECONDS) == "silent":
                    self.end()
            if self._is_busy and self._fork:
                with suppress(OSError):
                    os.kill(self._fork, signal.SIGINT)
                self._finish_within(_CLEAN_UP_SECONDS)
        else:
            self.end()

    def _finish_within(self, seconds: float) -> None:
        with Job().part(seconds) as timed:
            while self.alive and self._is_busy:
                self._take(timed, timed.remaining)
                if self._is_busy and not timed.remaining:
                    self.end()

    def _take(
        self, job: Job, seconds: float, hear: Callable[[Any], None] = lambda reply: None
    ) -> str:
        reply = self._process.receive(job, seconds)
        match reply["event"]:
            case "done":
                self._start_seconds = self._start_seconds or time.monotonic() - self._began
                self._is_busy, self.is_ready = False, True
            case "forked":
                self._fork = reply["pid"]
            case "listed":
                self.collects |= bool(reply["uncollected"])
                self.uncollected.update(dict.fromkeys(reply["uncollected"]))
                for place, test in enumerate(reply["tests"], self.orders << 20):
                    self.places[test] = place
                    self.tests.setdefault(file_of(test), []).append(test)
            case "settled":
                self.forks, self.holds_port = reply["forks"], reply["holds_port"]
            case "uncollected":
                if failure := self.failure_of(reply["failure"]):
                    self.errors[failure.test] = failure
            case "stale":
                self.is_stale = True
            case "oversized" if self._fork and self._can_signal:
                kill(lineage(self._fork))
            case "exited" | "oversized" | "unusable" | "finished":
                self.end()
            case "ran" | "values":
                hear(reply)
        return reply["event"]

    def failure_of(self, sent: "messages.Failure") -> Failure | None:
        """None if a service may be to blame, which takes a whole run to tell."""
        if sent["down"] or sent["missed"]:
            return None
        failure = msgspec.convert(sent, Failure)
        return replace(failure, message=self._launcher.message_of(failure, self._copy))

    def not_started(self) -> RegreenError:
        return self._launcher.not_started(self._launcher.theirs(self._process.output(), self._copy))

    def end(self) -> None:
        if self.alive:
            self.alive = False
            # Only a test that is under way has fixtures to clean up.
            self._process.end(gently=self._is_busy and self._runs_tests)
            self._confinement.close()
