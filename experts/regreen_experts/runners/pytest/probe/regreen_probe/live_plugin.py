"""The pytest plugin of a live worker. It lists the suite's files, and collects each when asked."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import pytest

from regreen_probe import plugin
from regreen_probe.channel import channel
from regreen_probe.live_worker import LiveWorker
from regreen_probe.places import project_file


def start(argv: list[str]) -> None:
    warm = channel.start["warm"]
    assert warm is not None
    # The project's own arguments say which files belong to its suite.
    channel.start["files"] = []
    plugin.start(argv, Live(LiveWorker(warm)))


class Live(plugin.Warm):
    def __init__(self, worker: LiveWorker) -> None:
        super().__init__()
        self._worker = worker
        self._files: dict[str, pytest.File] = {}
        self._wanted: list[pytest.File] | None = None

    @pytest.hookimpl(tryfirst=True, specname="pytest_make_collect_report")
    def pytest_put_off_files(self, collector: pytest.Collector) -> pytest.CollectReport | None:
        # Before version 8, a package is a kind of file.
        is_file = isinstance(collector, pytest.File) and not isinstance(collector, pytest.Package)
        file = project_file(str(collector.path))
        if self._wanted is not None or not (is_file and file):
            return None
        assert isinstance(collector, pytest.File)
        self._files.setdefault(file, collector)
        return pytest.CollectReport(collector.nodeid, "passed", None, [])

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> None:
        self.session = session
        self._worker.serve(self, {}, self._collect, list(self._files))

    def _collect(self, files: Sequence[str]) -> dict[str, Any]:
        self._wanted = [node for file in files for node in self._nodes_of(file)]
        # Through the hook, so that the project's filters for warnings apply.
        self.session.config.hook.pytest_collection(session=self.session)
        return {plugin.id_of(item): item for item in self.session.items}

    def _nodes_of(self, file: str) -> Sequence[pytest.File]:
        known = self._files[file]
        nodes = known.ihook.pytest_collect_file(file_path=known.path, parent=known.parent)
        return [node for node in nodes if not isinstance(node, pytest.Package)]

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self, session: pytest.Session) -> bool | None:
        if self._wanted is None:
            return None
        items = [item for node in self._wanted for item in session.genitems(node)]
        config = session.config
        config.hook.pytest_collection_modifyitems(session=session, config=config, items=items)
        session.items = items
        return True
