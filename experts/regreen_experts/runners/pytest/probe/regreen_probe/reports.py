"""Chooses the tests of a fresh run and reports on them, whatever the framework."""

from __future__ import annotations

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from regreen_probe.channel import channel, plain
from regreen_probe.comparisons import recorder
from regreen_probe.connections import open_connections
from regreen_probe.failures import select
from regreen_probe.hangs import Hangs
from regreen_probe.limits import clock
from regreen_probe.messages import Failure, Outcome
from regreen_probe.places import loaded_modules


class Reports:
    def __init__(self) -> None:
        self._hangs = Hangs(channel.start["loop_timeout"])

    def chosen(self, collected: list[tuple[str, Any]]) -> list[tuple[str, Any]]:
        """The ids and items that were asked for and are not done."""
        by_id, done = dict(collected), set(channel.start["done"])
        if named := channel.start["tests"]:
            wanted = {id(item) for test in named for item in select(by_id, test)}
            collected = [(test, item) for test, item in collected if id(item) in wanted]
        chosen = [(test, item) for test, item in collected if test not in done]
        tests = [test for test, _ in chosen]
        channel.send({"event": "collected", "tests": tests, "done": list(done & by_id.keys())})
        return chosen

    @contextmanager
    def timed(self, test: str) -> Iterator[None]:
        channel.send({"event": "started", "test": test})
        recorder.test = test
        self._test, self._started, self._cpu = test, clock(), clock.cpu()
        with self._hangs.limit(test, channel.start["limits"].get(test, channel.start["timeout"])):
            yield

    def result(self, outcome: Outcome, failure: Failure | None, shared_seconds: float) -> None:
        self._hangs.learn(failure, clock() - self._started)
        channel.send(
            {
                "event": "result",
                "test": self._test,
                "outcome": outcome,
                "failure": failure,
                "seconds": clock() - self._started,
                "cpu_seconds": clock.cpu() - self._cpu,
                "shared_seconds": shared_seconds,
            }
        )

    def finish(self) -> None:
        open_connections()
        modules = {name: plain(path) for name, path in loaded_modules().items()}
        channel.send({"event": "modules", "paths": modules})
        # Collecting the garbage of a process that is about to end takes a fifth of a short run.
        gc.freeze()
