"""Runs a test without pytest's capturing and reporting, which cost more than most tests do."""

from __future__ import annotations

import os
import sys
import warnings
from typing import Any

import pytest

from regreen_probe import pytest_private
from regreen_probe.limits import Timeout

_NEED_CAPTURE = {"caplog", "capsys", "capsysbinary", "capteesys", "capfd", "capfdbinary"}
_NEED_PYTEST = {"skip", "skipif", "xfail", "filterwarnings"}
_PHASES = ("pytest_runtest_setup", "pytest_runtest_call", "pytest_runtest_teardown")


class BareRuns:
    """The hooks of the project and of its plugins are still called around each phase."""

    def __init__(self, config: pytest.Config, own: object) -> None:
        self._manager, self._own = config.pluginmanager, own
        self._callers: dict[object, list[Any]] = {}
        self._nothing = open(os.devnull, "w", encoding="utf-8")  # noqa: SIM115

    def suits(self, item: pytest.Item) -> bool:
        protocols = item.ihook.pytest_runtest_protocol.get_hookimpls()
        return (
            isinstance(item, pytest.Function)
            and _NEED_CAPTURE.isdisjoint(item.fixturenames)
            and _NEED_PYTEST.isdisjoint(mark.name for mark in item.iter_markers())
            and all(hook.plugin is self._own or _is_builtin(hook) for hook in protocols)
        )

    def run(self, item: Any, filters: list[Any]) -> tuple[str, BaseException | None]:
        """The phase in which it failed, and the error. `filters` are its filters for warnings."""
        set_up, call, tear_down = self._callers.get(item.path) or self._callers_for(item)
        streams = sys.stdout, sys.stderr
        sys.stdout = sys.stderr = self._nothing
        phase, error = "setup", None
        try:
            with warnings.catch_warnings(record=True), pytest_private.requested(item):
                vars(warnings)["filters"][:] = filters
                try:
                    set_up(item=item)
                    phase = "call"
                    call(item=item)
                    error = pytest_private.take_unittest_error(item)
                except KeyboardInterrupt:
                    raise
                except BaseException as raised:
                    error = raised
                tear_down(item=item, nextitem=item.parent)
        except KeyboardInterrupt:
            raise
        except BaseException as raised:
            return ("call", error) if isinstance(error, Timeout) else ("teardown", raised)
        finally:
            sys.stdout, sys.stderr = streams
        return phase, error

    def _callers_for(self, item: pytest.Item) -> list[Any]:
        callers = self._callers[item.path] = []
        for name in _PHASES:
            near = {hook.plugin for hook in getattr(item.ihook, name).get_hookimpls()}
            left_out = [
                hook.plugin
                for hook in getattr(self._manager.hook, name).get_hookimpls()
                if hook.plugin not in near or (_is_builtin(hook) and hook.plugin_name != "runner")
            ]
            callers.append(self._manager.subset_hook_caller(name, left_out))
        return callers


def _is_builtin(hook: Any) -> bool:
    return bool(hook.function.__module__.partition(".")[0] == pytest_private.PACKAGE)
