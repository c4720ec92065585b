"""The pytest plugin that runs the chosen tests and reports each result."""

from __future__ import annotations

import os
import sys
import warnings
from collections.abc import Generator
from contextlib import nullcontext, suppress
from typing import Any

import pytest

from regreen_probe import databases, pytest_private, tracing
from regreen_probe.bare import BareRuns
from regreen_probe.channel import channel, plain
from regreen_probe.comparisons import recorder
from regreen_probe.connections import open_connections, refusals
from regreen_probe.failures import (
    describe,
    describe_as,
    frames_of,
    is_hang,
    report_uncollected,
    signature,
)
from regreen_probe.limits import clock, expect_test, time_limit
from regreen_probe.messages import Failure, Frame, Outcome
from regreen_probe.places import COPY, PACKAGE, project_file
from regreen_probe.reports import Reports
from regreen_probe.selection import SelectionWatch, switch_off
from regreen_probe.worker import Worker

Wrapper = Generator[None, Any, None]

# A project's options that would hide failures, reorder tests, wait for a person or start workers.
_OVERRIDDEN = {
    "maxfail": 0,
    "numprocesses": 0,
    "dist": "no",
    "tx": [],
    "looponfail": False,
    "usepdb": False,
    "trace": False,
    "no_cov": True,
    "cov_source": [],
    "randomly_reorganize": False,
    "xmlpath": None,
    "pastebin": None,
    "continue_on_collection_errors": True,
    "tbstyle": "no",
}
# Those of syrupy, inline-snapshot, and pytest-snapshot or snapshottest.
_WRITING = {"update_snapshots": True, "inline_snapshot": "fix", "snapshot_update": True}


def start(argv: list[str], plugin: Plugin | None = None) -> None:
    if int(pytest.__version__.partition(".")[0]) < 7:
        problem = f"has pytest {pytest.__version__}, and 7 is the oldest"
        channel.send({"event": "unusable", "problem": problem})
        return
    sys.argv = [os.path.join(os.path.dirname(pytest.__file__), "__main__.py"), *argv]
    pytest_private.read_lent_bytecode()
    warm = channel.start["warm"]
    plugin = plugin or (Screening(Worker(warm)) if warm else Fresh())
    is_whole = not (warm or channel.start["tests"])
    pytest.main(argv, plugins=[plugin, SelectionWatch()] if is_whole else [plugin])


def id_of(node: pytest.Item | pytest.Collector) -> str:
    """A node's id from the project's root, wherever pytest has put its own root."""
    file = project_file(str(node.path))
    _, separator, name = node.nodeid.partition("::")
    return plain(node.nodeid if file is None else file + separator + name)


def place_of(item: pytest.Item) -> Frame | None:
    line = item.location[1]
    file = project_file(str(item.reportinfo()[0]))
    if file is None or line is None:
        return None
    return {"file": file, "line": line + 1, "function": ""}


def _override(options: object) -> None:
    for name, value in {**_OVERRIDDEN, **(_WRITING if channel.start["snapshots"] else {})}.items():
        if hasattr(options, name):
            setattr(options, name, value)
    switch_off(options)


class Plugin:
    """What a fresh run and a warm worker share: options, collection and outcomes."""

    def __init__(self) -> None:
        self.outcome: Outcome | None = None
        self.failure: Failure | None = None
        self._test = ""
        self.shared_seconds = 0.0
        """What the running test has spent on fixtures that serve other tests too."""

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_load_initial_conftests(self, early_config: pytest.Config) -> Wrapper:
        _override(early_config.known_args_namespace)
        result = yield
        error = result.excinfo and result.excinfo[1]
        if conftest := pytest_private.broken_conftest(error):
            report_uncollected(project_file(str(conftest.parent)) or PACKAGE, error)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_cmdline_main(self, config: pytest.Config) -> Wrapper:
        _override(config.option)
        if channel.start["files"]:
            # The user's arguments may name the whole suite.
            paths = (os.path.relpath(os.path.join(COPY, file)) for file in channel.start["files"])
            config.args[:] = [os.path.join(".", path) for path in paths]
        yield

    def pytest_sessionstart(self, session: pytest.Session) -> None:
        # A `conftest.py` may have set it again.
        session.config.option.maxfail = 0

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any) -> Wrapper:
        started, is_django = clock(), fixturedef.argname == "django_db_setup"
        with databases.reused() if is_django else nullcontext():
            yield
        if fixturedef.scope != "function":
            self.shared_seconds += clock() - started

    def pytest_exception_interact(self, node: Any, call: pytest.CallInfo[None]) -> None:
        if call.when == "collect" and call.excinfo is not None:
            report_uncollected(id_of(node), call.excinfo.value)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Wrapper:
        if not isinstance(collector, pytest.File):
            yield
            return
        channel.send({"event": "collecting", "test": id_of(collector)})
        with time_limit(channel.start["timeout"]):
            yield

    def begin(self, item: pytest.Item) -> None:
        self.outcome, self.failure, self.shared_seconds = None, None, 0.0
        self._test = id_of(item)
        refusals.clear()
        pytest_private.render_no_traceback(item)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_setup(self) -> Wrapper:
        expect_test(False)
        yield

    def pytest_runtest_logstart(self) -> None:
        """A plugin that tries a test again starts it anew, and the last try counts."""
        self.outcome, self.failure = None, None

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item, call: pytest.CallInfo[None]) -> Wrapper:
        """What it finds goes on the report, since a fork sends only that to its parent."""
        report = (yield).get_result()
        if report.failed and self.outcome != "failed":
            error = call.excinfo.value if call.excinfo else AssertionError(str(report.longrepr))
            report.regreen_failure = describe(id_of(item), error, report.when)
            if report.when == "call":
                recorder.stopped(error)
        if report.when == "teardown" and not channel.is_own:
            report.regreen_lines = tracing.lines_so_far()

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        tracing.add_lines(getattr(report, "regreen_lines", {}))
        if report.failed and self.outcome != "failed":
            self.outcome = "failed"
            self.failure = getattr(report, "regreen_failure", None) or describe_as(
                self._test, "call", "Crash", str(report.longrepr), []
            )
        elif self.outcome != "failed" and report.when != "teardown":
            # The last word is the test's own, which follows those of its subtests.
            if report.skipped or hasattr(report, "wasxfail"):
                self.outcome = "skipped"
            elif report.when == "call" and report.passed:
                self.outcome = "passed"


class Fresh(Plugin):
    """Runs the tests once, as pytest does."""

    def __init__(self) -> None:
        super().__init__()
        self._reports = Reports()

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> Wrapper:
        yield
        items[:] = [item for _, item in self._reports.chosen([(id_of(i), i) for i in items])]

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Wrapper:
        self.begin(item)
        recorder.item = item
        with self._reports.timed(id_of(item)):
            expect_test(True)
            result = yield
        if result.excinfo is None and self.outcome:
            if self.failure is not None:
                self.failure["place"] = place_of(item)
            self._reports.result(self.outcome, self.failure, self.shared_seconds)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_teardown(self) -> None:
        open_connections()

    def pytest_sessionfinish(self) -> None:
        self._reports.finish()


class Warm(Plugin):
    """The collected tests, for a worker to run at will."""

    session: pytest.Session

    def pytest_runtest_protocol(self, item: pytest.Item, nextitem: pytest.Item | None) -> bool:
        """It comes after the plugins that fork or repeat a test, and before pytest's own way."""
        for report in pytest_private.run_unreported(item, nextitem):
            self.pytest_runtest_logreport(report)
        return True

    def function_of(self, item: Any) -> object:
        return getattr(item, "function", None)

    def place_of(self, item: Any) -> Frame | None:
        return place_of(item)

    def set_up(self) -> None:
        """Fixtures are set up by the tests that need them."""

    def needs_set_up(self, item: Any) -> bool:
        return False

    def set_up_for_forks(self) -> None:
        pass

    def run(self, item: Any, *, keep: bool) -> tuple[Outcome | None, Failure | None]:
        self.begin(item)
        pytest_private.forget_last_run(item)
        # A doctest empties its namespace when it ends.
        doctest = getattr(item, "dtest", None)
        namespace = dict(doctest.globs) if doctest else {}
        try:
            self.tear_down(item.parent)
            expect_test(True)
            # With the parent as the next item, fixtures of a wider scope stay up.
            item.ihook.pytest_runtest_protocol(item=item, nextitem=item.parent if keep else None)
        finally:
            if doctest:
                doctest.globs = namespace
        return self.outcome, self.failure

    def run_briefly(self, item: Any) -> tuple[Outcome | None, Failure | None]:
        return self.run(item, keep=True)

    def tear_down(self, keep: object = None) -> None:
        with suppress(Exception):
            pytest_private.tear_down(self.session, keep)


class Screening(Warm):
    def __init__(self, worker: Worker) -> None:
        super().__init__()
        self._worker = worker
        self._filters: list[Any] | None = None
        """The filters for warnings that pytest gives a test with no mark for them."""
        self._suited: dict[pytest.Item, bool] = {}
        self._confirmed: list[tuple[pytest.Item, object]] = []
        """The ways to fail in which a test's bare run and its full run have agreed."""

    def pytest_runtest_protocol(self, item: pytest.Item, nextitem: pytest.Item | None) -> bool:
        if self._filters is None and self._suited.get(item):
            self._filters = list(warnings.filters)
        return super().pytest_runtest_protocol(item, nextitem)

    def run_briefly(self, item: Any) -> tuple[Outcome | None, Failure | None]:
        if item not in self._suited:
            self._suited[item] = self._runs.suits(item)
        if self._filters is None or not self._suited[item]:
            return self.run(item, keep=True)
        outcome, failure = self._run_bare(item, self._filters)
        way = item, signature(failure)
        if not failure or is_hang(failure) or way in self._confirmed:
            return outcome, failure
        outcome, failure = self.run(item, keep=True)
        self._suited[item] = way == (item, signature(failure))
        self._confirmed.append(way)
        return outcome, failure

    def _run_bare(self, item: Any, filters: list[Any]) -> tuple[Outcome | None, Failure | None]:
        self.begin(item)
        pytest_private.forget_last_run(item)
        self.tear_down(item.parent)
        phase, error = self._runs.run(item, filters)
        if error is None:
            # A subtest reports its own failure.
            return "failed" if self.failure else "passed", self.failure
        return "failed", describe_as(item.nodeid, phase, type(error).__name__, "", frames_of(error))

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> None:
        self.session, self._runs = session, BareRuns(session.config, self)
        self._worker.serve(self, {id_of(item): item for item in session.items})
