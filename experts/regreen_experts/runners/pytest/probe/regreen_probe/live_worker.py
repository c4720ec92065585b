"""A worker that follows the user's edits. It imports, and leaves the running of tests to forks."""

from __future__ import annotations

import importlib
import linecache
import os
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from typing import Any, NoReturn

from regreen_probe import connections, live_messages, messages, places
from regreen_probe.channel import channel
from regreen_probe.failures import describe_as
from regreen_probe.footprints import Imports, footprint
from regreen_probe.forking import in_fork, is_connected
from regreen_probe.limits import Timeout, clock, time_limit
from regreen_probe.messages import Failure, Outcome
from regreen_probe.replacing import Replacer
from regreen_probe.showing import shown
from regreen_probe.swapping import Unswappable
from regreen_probe.worker import Suite

_NICENESS = 5
_STOPPED = ("Timeout", "MemoryError")


class LiveWorker:
    def __init__(self, options: messages.Warm) -> None:
        self._forks = options["fork"] and sys.platform == "linux"
        self._imports = Imports(options["trace"])
        self._replacer = Replacer(self._imports)
        self._imports.begin()
        self._uses_service = False
        connections.before_first_use.append(lambda: setattr(self, "_uses_service", True))

    def serve(
        self,
        suite: Suite,
        items: dict[str, Any],
        collect: Callable[[Sequence[str]], dict[str, Any]] = lambda files: {},
        uncollected: Sequence[str] = (),
    ) -> NoReturn:
        self._suite, self._items, self._collect = suite, items, collect
        channel.send({"event": "listed", "tests": list(items), "uncollected": list(uncollected)})
        self._settle()
        status: int | None = None
        while True:
            channel.send({"event": "done", "forks": self._forks, "status": status})
            status = self._handle(channel.receive())

    def _settle(self) -> None:
        self._imports.end()
        self._replacer.forget_functions()
        # A fork has none of the threads that were started at import.
        self._forks = self._forks and threading.active_count() == 1 and not is_connected()
        holds_port = connections.has_fixed_port() or self._uses_service
        channel.send({"event": "settled", "forks": self._forks, "holds_port": holds_port})

    def _handle(self, order: live_messages.Order) -> int | None:
        if order["do"] == "collect":
            _forget_modules(order["edited"])
            self._imports.begin()
            files, found = set(order["files"]), self._collect(order["files"])
            kept = {t: item for t, item in self._items.items() if t.partition("::")[0] not in files}
            self._items = kept | found
            channel.send({"event": "listed", "tests": list(found), "uncollected": []})
            self._settle()
        elif order["do"] == "replace":
            try:
                self._replacer.replace(order["code"], order["data"])
            except Unswappable:
                channel.send({"event": "stale"})
        elif order["do"] == "expect":
            self._expect(order)
        elif order["do"] == "run":
            return self._apart(partial(self._run_all, order), order["tests"])
        else:
            return self._apart(partial(self._show, order), [order["test"]])
        return None

    def _expect(self, order: live_messages.Expect) -> None:
        if self._forks:
            self._suite.set_up_for_forks()
        if missing := [name for name in order["modules"] if name not in sys.modules]:
            self._imports.begin()
            for name in missing:
                with suppress(Exception):
                    importlib.import_module(name)
            self._settle()
        if self._imports.add_untraced():
            self._replacer.forget_functions()
        self._replacer.expect(order["files"])

    def _apart(self, work: Callable[[], None], tests: Sequence[str]) -> int | None:
        def with_suite() -> None:
            try:
                if any(self._suite.needs_set_up(self._items[test]) for test in tests):
                    self._suite.set_up()
                work()
            finally:
                self._suite.tear_down()

        if self._forks:
            return in_fork(with_suite)
        try:
            with_suite()
        except KeyboardInterrupt:
            # The next run waits, and a large interpreter takes long to shut down.
            os._exit(2)
        return None

    def _run_all(self, order: live_messages.Run) -> None:
        if order["learns"] and self._forks and sys.platform != "win32":
            os.nice(_NICENESS)
        deadline = clock() + order["seconds"]
        for test in order["tests"]:
            known, started = set(sys.modules) if order["learns"] else (), clock()
            with ExitStack() as stack:
                lines = stack.enter_context(footprint()) if order["learns"] else {}
                outcome, failure = self._run(test, order["limits"].get(test))
            if order["learns"]:
                self._replacer.compiled.add_lines(lines, self._suite.function_of(self._items[test]))
            is_new = order["learns"] and len(sys.modules) > len(known)
            reply = live_messages.Ran(
                event="ran",
                test=test,
                outcome=outcome,
                failure=failure,
                seconds=clock() - started,
                lines={file: f"{sum(1 << n for n in own):x}" for file, own in lines.items()},
                modules=[name for name in _libraries() if name not in known] if is_new else [],
            )
            channel.send(reply)
            if failure:
                deadline = min(deadline, clock() + order["after_failure"])
            # A test that was stopped at an arbitrary point leaves state that can't be trusted.
            if clock() > deadline or (failure and failure["exception"] in _STOPPED):
                return

    def _run(self, test: str, seconds: float | None = None) -> tuple[Outcome, Failure | None]:
        item = self._items[test]
        try:
            with time_limit(seconds or channel.start["timeout"]):
                outcome, failure = self._suite.run(item, keep=True)
        except Timeout:
            outcome, failure = "failed", describe_as(test, "call", "Timeout", "", [])
        if clock.interrupted:
            raise KeyboardInterrupt
        if failure:
            failure["test"], failure["place"] = test, self._suite.place_of(item)
        return outcome or "skipped", failure

    def _show(self, order: live_messages.Show) -> None:
        test = order["test"]
        with shown(order["lines"], self._suite.function_of(self._items[test])) as values:
            outcome, failure = self._run(test)
        lines = [(file, line, own) for (file, line), own in values.items()]
        ending = failure["exception"] if failure else outcome
        channel.send({"event": "values", "outcome": ending, "lines": lines})


def _forget_modules(files: Sequence[str]) -> None:
    if files:
        linecache.clearcache()
        for name, path in places.loaded_modules().items():
            if places.project_file(path) in files:
                del sys.modules[name]


def _libraries() -> list[str]:
    """A test may count on being the first to import a module of its own project."""
    modules = places.loaded_modules().items()
    return [n for n, path in modules if not places.project_file(path) or n.startswith("django.")]
