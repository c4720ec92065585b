"""A warm worker: it collects once, then serves requests, each in a fork where that is safe."""

from __future__ import annotations

import importlib
import sys
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from functools import partial
from types import FrameType
from typing import Any, NoReturn, Protocol

from regreen_probe import connections, messages, places, properties
from regreen_probe.behaviour import Inputs
from regreen_probe.calls import FailingCalls, PassingCalls
from regreen_probe.channel import channel
from regreen_probe.failures import describe_as, is_hang, select, signature
from regreen_probe.forking import in_fork, is_connected
from regreen_probe.limits import Timeout, clock, paused, time_limit
from regreen_probe.messages import FailedAt, Failure, Frame, Outcome, Request
from regreen_probe.swapping import Functions, Unswappable
from regreen_probe.tracing import children_traced, stepped, traced
from regreen_probe.values import visited
from regreen_probe.watching import watching

_MANY_TRIALS = 6
"""A brief run that fails in a new way is repeated in full, which does not pay for fewer."""


class Suite(Protocol):
    """What a worker asks of a test framework."""

    def function_of(self, item: Any) -> object: ...

    def place_of(self, item: Any) -> Frame | None: ...

    def set_up(self) -> None:
        """Called before each request, and after any fork."""

    def needs_set_up(self, item: Any) -> bool: ...

    def set_up_for_forks(self) -> None:
        """Set up once and for all, if each fork would get a copy of its own."""

    def run(self, item: Any, *, keep: bool) -> tuple[Outcome | None, Failure | None]:
        """The outcome and any failure. With `keep`, what other tests share stays set up."""

    def run_briefly(self, item: Any) -> tuple[Outcome | None, Failure | None]:
        """As `run` with `keep`, for one of many runs. The failure may lack its message."""

    def tear_down(self) -> None: ...


class Worker:
    def __init__(self, options: messages.Warm) -> None:
        self.failure: Failure | None = None
        self._forks = options["fork"] and sys.platform == "linux"
        self._importing = ExitStack()
        self._at_import = self._importing.enter_context(traced()) if options["trace"] else {}
        self._limits: dict[str, tuple[float, float]] = {}
        self._failed_at: dict[str, FailedAt] = {}
        self._may_go_on: FailedAt | None = None
        self._head_start = 0.0
        self._is_brief = False
        connections.before_first_use.append(self._wait_for_turn)

    def _wait_for_turn(self) -> None:
        """Imports may reset the very database that another process is running tests on."""
        with paused():
            channel.send({"event": "waiting"})
            channel.receive()

    def serve(self, suite: Suite, items: dict[str, Any]) -> NoReturn:
        self._importing.close()
        connections.before_first_use.clear()
        self._suite, self._items = suite, items
        self._functions = Functions()
        channel.send(
            {
                "event": "ready",
                "tests": list(items),
                "at_import": self._at_import,
                "forks": self._forks,
                "holds_port": connections.has_fixed_port(),
            }
        )
        while True:
            request: Request = channel.receive()
            self._limits, self._failed_at = request["limits"], request["failed_at"]
            self._head_start = request["head_start"]
            self._preload(request["modules"])
            self._forks = self._forks and not is_connected()
            handle = partial(self._handle, request)
            status = in_fork(handle) if self._forks else handle()
            channel.send({"event": "done", "forks": self._forks, "status": status})

    def _preload(self, modules: list[str]) -> None:
        """Import what the tests import only as they run, so that its code can be swapped."""
        if missing := [name for name in modules if name not in sys.modules]:
            for name in missing:
                with suppress(Exception):
                    importlib.import_module(name)
            self._functions = Functions()

    def _handle(self, request: Request) -> None:
        task, tests = request["task"], request["tests"]
        is_many = task["do"] == "screen" and len(task["trials"]) >= _MANY_TRIALS
        self._is_brief = is_many or task["do"] == "trace_passing"
        try:
            self._suite.set_up()
            if task["do"] == "screen":
                items = (item for test in tests for item in select(self._items, test))
                with properties.unshrunk(map(self._suite.function_of, items)):
                    self._screen(task, tests)
            elif task["do"] == "trace_failing":
                self._trace_failing(task, tests[0], request["log"])
            elif task["do"] == "trace_passing":
                self._trace_passing(task, tests)
            elif task["do"] == "visit":
                self._visit(task, tests)
            elif task["do"] == "probe":
                with suppress(SyntaxError, Unswappable), self._functions.swapped(task["units"]):
                    self._probe(task, tests)
            else:
                self._compare(task, tests)
        finally:
            self._suite.tear_down()

    def _passes(self, test: str) -> bool:
        items = select(self._items, test)
        return bool(items) and all(self._run(item, test) for item in items)

    def _run(self, item: Any, test: str) -> bool:
        failed_at = self._failed_at.get(test)
        more = self._head_start
        was_cut_short = failed_at and failed_at["frame"]
        if was_cut_short and properties.is_property(self._suite.function_of(item)):
            more += properties.MORE_SECONDS
        seconds, cpu_seconds = (limit + more for limit in self._limits[test])
        self._head_start, clock.stalled = 0.0, False
        self._may_go_on = failed_at
        try:
            with time_limit(seconds, cpu_seconds, self._reprieve):
                keep = not failed_at or failed_at["phase"] != "teardown"
                if keep and self._is_brief:
                    outcome, self.failure = self._suite.run_briefly(item)
                else:
                    outcome, self.failure = self._suite.run(item, keep=keep)
        except (Timeout, Exception, KeyboardInterrupt):
            outcome, self.failure = "failed", describe_as(test, "call", "Timeout", "", [])
        if clock.interrupted:
            raise KeyboardInterrupt
        return outcome == "passed"

    def _reprieve(self, frame: FrameType | None) -> float:
        """More seconds for a test that has got past its failure, since the rest was never timed."""
        failed_at, self._may_go_on = self._may_go_on, None
        while frame is not None and failed_at and (before := failed_at["frame"]):
            code = frame.f_code
            place = (places.project_file(code.co_filename), code.co_name)
            if place == (before["file"], before["function"]):
                is_past = frame.f_lineno > before["line"]
                return failed_at["patience"] if is_past else 0
            frame = frame.f_back
        return 0

    def _hung(self) -> bool:
        return is_hang(self.failure)

    def _trace_failing(self, task: messages.TraceFailing, test: str, log: str) -> None:
        calls = FailingCalls()
        known = set(sys.modules)
        function = self._suite.function_of(self._items.get(test))
        started = clock()
        tracing = stepped(function, calls if task["calls"] else None)
        with children_traced(log) as elsewhere, tracing as (lines, steps):
            self._passes(test)
        seconds = clock() - started
        compiled = self._functions.compiled
        unseen = compiled.add_lines(lines, function)
        for file, own in unseen.items():
            steps[-1].lines.setdefault(file, set()).update(own)
        # Django imports much of itself on first use, which each fork would do again.
        modules = [
            name
            for name, path in places.loaded_modules().items()
            if name not in known and (places.project_file(path) or name.startswith("django."))
        ]
        channel.send(
            {
                "event": "traced failing",
                "lines": lines,
                "steps": [(s.line, s.lines) for s in steps if s.lines],
                "elsewhere": elsewhere,
                "compiled": unseen,
                "traits": list(calls.traits),
                "calls": list(calls.callings),
                "modules": modules,
                "hung": self._hung(),
            }
        )
        if not self._hung():
            # What a second run does differently shows the state that the first one left.
            first, started = signature(self.failure), clock()
            with traced() as again:
                self._passes(test)
            compiled.add_lines(again, function)
            same, cold = first == signature(self.failure), seconds - (clock() - started)
            channel.send({"event": "repeated", "lines": again, "same": same, "cold_seconds": cold})

    def _trace_passing(self, task: messages.TracePassing, tests: Sequence[str]) -> None:
        given = task["wanted"]
        wanted = None if given is None else {file: set(lines) for file, lines in given.items()}
        calls = PassingCalls(task["traits"], task["usual"])
        deadline = clock() + task["seconds"]
        for at, test in enumerate(tests):
            started = clock()
            if at == task["near"]:
                deadline = min(deadline, started + task["far_seconds"])
            if at >= task["near"]:
                wall, cpu = self._limits[test]
                self._limits[test] = min(wall, deadline - started + 0.1), cpu
            with traced(wanted, calls if task["traits"] else None) as lines:
                passed = self._passes(test)
            seconds = clock() - started
            self._functions.compiled.add_lines(
                lines, self._suite.function_of(self._items.get(test))
            )
            reply = messages.TracedPassing(
                event="traced passing",
                test=test,
                lines=lines,
                traits=calls.end_test(passed),
                passed=passed,
                seconds=seconds,
            )
            channel.send(reply)
            if clock() > deadline:
                break

    def _visit(self, task: messages.Watch, tests: Sequence[str]) -> None:
        for test in tests:
            with visited(task["units"], test, test in task["failing"]) as visits:
                self._passes(test)
            for at, own in visits.items():
                channel.send({"event": "visited", "unit": at, "visits": own})

    def _probe(self, task: messages.Probe, tests: Sequence[str]) -> None:
        names = {id(item): name for name, item in self._items.items()}
        for test in tests:
            for item in select(self._items, test):
                tracing = stepped(self._suite.function_of(item), is_wanted=task["traces"])
                with watching(task["watched"]) as watch, tracing as (lines, steps):
                    passed = self._run(item, test)
                reply = messages.Probed(
                    event="probed",
                    test=names[id(item)],
                    outcome="passed" if passed else "failed" if self.failure else "skipped",
                    failure=self.failure,
                    times=watch.times if watch else 0,
                    values=watch.values if watch else [],
                    lines=lines,
                    steps=[(s.line, s.lines) for s in steps if s.lines],
                )
                channel.send(reply)
                if self._hung():
                    return

    def _screen(self, task: messages.Screen, tests: Sequence[str]) -> None:
        for units in task["trials"]:
            passed: list[str] = []
            unused: set[int] = set()
            failed, hung, line, started = "", False, 0, clock()
            if task["on_disk"]:
                # Only a child process may ever import it.
                units = [unit for unit in units if self._functions.named(unit)]
            try:
                with self._functions.swapped(units, None if task["on_disk"] else unused):
                    for test in tests:
                        if self._passes(test):
                            passed.append(test)
                        else:
                            failed = failed or test
                        hung = self._hung()
                        if not line and self.failure and self.failure["frames"]:
                            line = self.failure["frames"][0]["line"]
                        if hung or (failed and not task["run_all"]):
                            break
            except (SyntaxError, ValueError):
                failed, unused = "".join(tests[:1]), set()
            except Unswappable:
                channel.send({"event": "unswappable"})
                continue
            reply = messages.Screened(
                event="screened",
                passed=passed,
                failed=failed,
                line=line,
                hung=hung,
                stalled=hung and clock.stalled,
                seconds=clock() - started,
                unused=sorted(unused),
            )
            channel.send(reply)
            if hung:
                return  # It was stopped at an arbitrary point, so its state can't be trusted.

    def _compare(self, task: messages.Compare, tests: Sequence[str]) -> None:
        functions = self._functions.named(task["unit"])
        if not functions:
            return
        inputs = Inputs(functions[0])
        for test in tests:
            failing = test in task["failing"]
            with inputs.recorded("failing" if failing else "passing", 12 if failing else 4):
                self._passes(test)
        self._suite.tear_down()
        inputs.add_neighbours(60)
        steady = inputs.steady()
        calls = [inputs.describe(origin, given) for origin, given in steady]
        channel.send({"event": "inputs", "calls": calls})
        for at, units in enumerate(task["trials"]):
            with suppress(SyntaxError, Unswappable), self._functions.swapped(units):
                channel.send(inputs.observe(at, steady))
