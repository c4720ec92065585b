"""Starts `python -m unittest` or `manage.py test` as they are, and takes over their tests."""

from __future__ import annotations

import os
import runpy
import sys
import unittest
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial
from typing import Any

from regreen_probe import databases
from regreen_probe.cases import Cases, by_id, flattened
from regreen_probe.channel import channel
from regreen_probe.failures import is_selected, report_uncollected
from regreen_probe.limits import heed_interrupts, time_limit
from regreen_probe.live_worker import LiveWorker
from regreen_probe.places import COPY, PACKAGE, on_import, project_file
from regreen_probe.reports import Reports
from regreen_probe.worker import Worker


def start(argv: list[str]) -> None:
    """`argv` is what would follow `python`."""
    Takeover()
    if argv[0] == "-m":
        sys.argv = argv[1:]
        run = partial(runpy.run_module, argv[1], run_name="__main__", alter_sys=True)
    else:
        sys.argv = [os.path.abspath(argv[0]), *argv[1:]]
        sys.path[:] = [os.path.dirname(sys.argv[0]), *sys.path]
        if os.path.basename(argv[0]) == "manage.py":
            os.chdir(sys.path[0])
        run = partial(runpy.run_path, sys.argv[0], run_name="__main__")
    try:
        run()
    except SystemExit as ending:
        if isinstance(ending.code, str):
            print(ending.code, file=sys.stderr)


class Takeover:
    """Its changes last until the tests are loaded, since these may load and run tests too."""

    def __init__(self) -> None:
        self._worker: Worker | LiveWorker | None = None
        if warm := channel.start["warm"]:
            self._worker = LiveWorker(warm) if warm["live"] else Worker(warm)
        self._files = channel.start["files"]
        self._undo = ExitStack()
        self._loading = PACKAGE
        self._has_run = False
        self._prepare: Callable[[ExitStack], None] | None = None
        self._wrap(unittest.TestLoader, "_match_path", self._match_path)
        self._wrap(unittest.TestLoader, "_find_test_path", self._find_test_path)
        self._wrap(unittest.loader, "_make_failed_import_test", self._failed_import)
        self._wrap(unittest.TextTestRunner, "run", self._run)
        on_import("django.test.runner", self._on_django)

    def _wrap(self, owner: object, name: str, around: Callable[..., Any]) -> None:
        inner = getattr(owner, name)
        setattr(owner, name, lambda *arguments, **options: around(inner, *arguments, **options))
        self._undo.callback(setattr, owner, name, inner)

    def _match_path(self, match: Any, loader: Any, name: str, path: str, pattern: str) -> bool:
        file = project_file(path) or ""
        is_wanted = not self._files or any(is_selected(file, each) for each in self._files)
        return file in self._files or (is_wanted and match(loader, name, path, pattern))

    def _find_test_path(self, find: Any, loader: Any, path: str, *more: Any, **options: Any) -> Any:
        self._loading = project_file(path) or PACKAGE
        if path.endswith(".py"):
            channel.send({"event": "collecting", "test": self._loading})
        with time_limit(channel.start["timeout"]):
            found = find(loader, path, *more, **options)
        channel.send({"event": "collecting", "test": ""})
        return found

    def _failed_import(self, make: Any, name: str, *more: Any) -> Any:
        report_uncollected(self._loading, sys.exc_info()[1] or ImportError(name))
        return unittest.TestSuite(), make(name, *more)[1]

    def _on_django(self, module: Any) -> None:
        if not self._has_run:
            self._wrap(module.DiscoverRunner, "run_tests", self._run_django)

    def _run_django(self, run: Any, runner: Any, labels: Any, *more: Any, **options: Any) -> Any:
        # Options that would wait for a person, start workers or reorder the tests.
        vars(runner).update(interactive=False, parallel=1, pdb=False, shuffle=False)
        runner.test_runner = unittest.TextTestRunner
        set_up, tear_down = runner.setup_databases, runner.teardown_databases

        def set_up_reused(**aliases: Any) -> Any:
            with databases.reused():
                return set_up(**aliases)

        def set_up_later(**aliases: Any) -> None:
            # A worker's forks must each open a database of their own.
            def prepare(stack: ExitStack) -> None:
                stack.callback(tear_down, set_up_reused(**aliases))

            self._prepare = prepare

        runner.setup_databases = set_up_later if self._worker else set_up_reused
        if self._worker:
            runner.run_checks = lambda *databases: None
        if self._files and os.path.basename(sys.argv[0]) == "manage.py":
            paths = (os.path.join(COPY, file) for file in self._files)
            folders = {path if os.path.isdir(path) else os.path.dirname(path) for path in paths}
            labels = sorted(folders)
        return run(runner, labels, *more, **options)

    def _run(self, run: Any, runner: Any, suite: Any) -> unittest.TestResult:
        self._has_run = True
        self._undo.close()
        with suppress(ValueError):
            heed_interrupts()
        cases = []
        for case in flattened(unittest.TestSuite([suite])):
            if type(case).__module__ != "unittest.loader":
                cases.append(case)
            elif hasattr(case, "_exception"):
                report_uncollected(PACKAGE, case._exception)
        if self._worker:
            self._worker.serve(Cases(self._prepare), by_id(cases))
        reports = Reports()
        Cases(self._prepare).report(reports, reports.chosen(list(by_id(cases).items())))
        return unittest.TestResult()
