"""What the user's own runs of pytest have left, at the root and in a workspace's members."""

import os
from functools import cached_property
from pathlib import Path

from regreen.api.base import BaseWorkspace
from regreen_experts.runners.configuration import PYTEST_FILES, SHARED_FILES
from regreen_experts.runners.pytest.last_failed import (
    TerminalRun,
    cache_files,
    last_failed,
    terminal_run,
)


class TerminalRuns:
    def __init__(self, workspace: BaseWorkspace) -> None:
        self._workspace = workspace

    @cached_property
    def _folders(self) -> list[str]:
        """pytest keeps its cache beside the configuration that it has found."""
        names = {*PYTEST_FILES, *SHARED_FILES, "setup.py"}
        marked = [
            own for own, listed in self._workspace.subfolders.items() if own and listed & names
        ]
        if not marked:
            return [""]
        from regreen_experts.runners.project.workspaces import members_below

        return ["", *(own for own in members_below(self._workspace.root) if own in marked)]

    def files(self) -> tuple[Path, ...]:
        root = self._workspace.root
        return tuple(file for folder in self._folders for file in cache_files(root / folder))

    def listed_at(self) -> float:
        """When a list of failures last changed. 0 if there is none, or one is still empty."""
        lists = [os.stat(file) for file in self.files()[::2] if os.path.exists(file)]
        is_written = all(status.st_size for status in lists)
        return max((status.st_mtime for status in lists if is_written), default=0.0)

    def last(self) -> TerminalRun | None:
        """As one run, with ids from the root. None while pytest is writing a list."""
        failed, collected = set[str](), set[str]()
        listed_at = ended_at = 0.0
        for folder in self._folders:
            if (run := terminal_run(self._workspace.root / folder)) is None:
                return None
            failed.update(f"{folder}/{test}".lstrip("/") for test in run.failed)
            collected.update(f"{folder}/{test}".lstrip("/") for test in run.collected)
            listed_at, ended_at = max(listed_at, run.listed_at), max(ended_at, run.ended_at)
        return TerminalRun(frozenset(failed), frozenset(collected), listed_at, ended_at)

    def failed(self) -> list[str]:
        root = self._workspace.root
        return [
            f"{folder}/{test}".lstrip("/")
            for folder in self._folders
            for test in last_failed(root / folder)
        ]
