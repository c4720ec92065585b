"""Turns off the plugins that choose among a project's tests, and notices those that it can't.

What a project always leaves out, by a marker or a path, is its own definition of its suite.
"""

from __future__ import annotations

import inspect
import os
import re
import sys
from collections.abc import Callable, Generator
from functools import partial
from typing import Any

import pytest

from regreen_probe import pytest_private
from regreen_probe.channel import channel
from regreen_probe.places import project_file

# Each plugin is known by an option that only it has, since a project may have a `--group` too.
_SWITCHES: dict[str, dict[str, object]] = {
    "lf": {"lf": False},
    "stepwise": {"stepwise": False, "stepwise_skip": False, "stepwise_reset": False},
    "no-testmon": {"no-testmon": True, "tmnet": False},
    "picked_mode": {"picked": None},
    "splitting_algorithm": {"splits": None, "group": None},
    "list_outdated": {"incremental": False},
    "num_shards": {"num_shards": 1, "shard_id": 0},
    "test-group-count": {"test-group-count": None, "test-group": None},
}
_PYTESTS_MARKS = {"parametrize", "skip", "skipif", "xfail", "usefixtures", "filterwarnings"}
_UNWATCHED = (pytest_private.PACKAGE, __package__)
_TEST_FILE = re.compile(r"test_.*\.py|.*_test\.py")
_VERSION_CONTROL = re.compile(r"\b(git|hg|jj)\b")


def switch_off(options: object) -> None:
    for sign, values in _SWITCHES.items():
        if hasattr(options, sign):
            vars(options).update(values)


class SelectionWatch:
    """A pytest plugin that reports the tests which another one drops or skips, and who did."""

    def __init__(self) -> None:
        self._consulted: list[str] | None = None
        """While a hook of the project's own runs: `git` if it asks that, and the files it opens."""
        self._is_auditing = False

    def pytest_plugin_registered(self, plugin: object, manager: Any) -> None:
        for hook, watched in (
            (manager.hook.pytest_collection_modifyitems, self._modify),
            (manager.hook.pytest_ignore_collect, self._ignore),
        ):
            for own in hook.get_hookimpls():
                if own.plugin is plugin and _origin(own.function) not in _UNWATCHED:
                    own.function = partial(watched, own.function, own.argnames, plugin)

    def _ignore(self, hook: Any, names: tuple[str, ...], plugin: object, *arguments: Any) -> Any:
        result, given = hook(*arguments), dict(zip(names, arguments))
        path = str(given.get("collection_path") or given.get("path"))
        if result is True and not _is_own(hook) and _TEST_FILE.fullmatch(os.path.basename(path)):
            self._report(hook, [project_file(path) or path], [])
        return result

    def _modify(self, hook: Any, names: tuple[str, ...], plugin: object, *arguments: Any) -> Any:
        given = dict(zip(names, arguments))
        items = given.get("items", given["session"].items if "session" in given else [])
        watched = partial(self._watched, hook, plugin, items)
        if inspect.isgeneratorfunction(hook):
            return _stepped(hook(*arguments), watched)
        return watched(partial(hook, *arguments))

    def _watched(self, hook: Any, plugin: object, items: list[Any], step: Callable[[], Any]) -> Any:
        before = list(filter(_will_run, items))
        if _is_own(hook) and not self._is_auditing:
            self._is_auditing = True
            sys.addaudithook(self._audit)
        consulted: list[str] = []
        self._consulted = consulted
        try:
            return step()
        finally:
            self._consulted = None
            lost = _lost(before, list(filter(_will_run, items)), plugin)
            if lost and (consulted or not _is_own(hook)):
                self._report(hook, [item.nodeid for item in lost], consulted)

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if self._consulted is None:
            return
        starts_program = event in ("subprocess.Popen", "os.system")
        if starts_program and _VERSION_CONTROL.search(str(arguments[:2])):
            self._consulted.append("git")
        elif event in ("open", "sqlite3.connect"):
            file = project_file(str(arguments[0]))
            if file and not file.endswith((".py", ".pyc")):
                self._consulted.append(file)

    def _report(self, hook: Any, tests: list[str], asked: list[str]) -> None:
        is_own = _is_own(hook)
        by = os.path.basename(hook.__code__.co_filename) if is_own else _origin(hook)
        channel.send(
            {"event": "left out", "by": by, "tests": tests, "is_own": is_own, "consulted": asked}
        )


def _origin(hook: Any) -> str:
    return (getattr(hook, "__module__", None) or "").partition(".")[0]


def _is_own(hook: Any) -> bool:
    """A `conftest.py` above the project, or behind a link, is no installed plugin either."""
    path = getattr(getattr(hook, "__code__", None), "co_filename", "<>")
    return os.path.basename(path) == "conftest.py" or project_file(path) is not None


def _will_run(item: pytest.Item) -> bool:
    return item.get_closest_marker("skip") is None


def _lost(before: list[Any], after: list[Any], plugin: object) -> list[Any]:
    """The tests that no longer run, but for those that a marker or a fixture sets apart."""
    kept = {item.nodeid.partition("[")[0] for item in after}
    if not (gone := [item for item in before if item.nodeid.partition("[")[0] not in kept]):
        return []

    def traits(item: Any) -> set[str]:
        fixtures = (name for name in getattr(item, "fixturenames", ()) if hasattr(plugin, name))
        return {*(mark.name for mark in item.iter_markers()), *fixtures} - _PYTESTS_MARKS

    common = set().union(*map(traits, after))
    return [item for item in gone if traits(item) <= common]


def _stepped(wrapper: Generator[None, Any, Any], watched: Any) -> Generator[None, Any, Any]:
    """A hook wrapper whose two halves are watched, and not the hooks that run between them."""
    try:
        watched(partial(next, wrapper))
        try:
            step = partial(wrapper.send, (yield))
        except BaseException as error:
            step = partial(wrapper.throw, error)
        watched(step)
    except StopIteration as end:
        return end.value
