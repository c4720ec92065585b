"""Remembers at which commit each test last passed: what broke it came after that."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec.structs import replace

from regreen_experts.context.context import Context
from regreen_experts.evidence.results import Run, function_id
from regreen_experts.vcs.git import Git
from regreen_memory.atomic import write_all

_Commits = dict[str, str]
"""By test function, because parameters may change at each collection."""


class Passes(msgspec.Struct, frozen=True):
    root: Path
    path: Path
    """A file of the cache. If it is lost or can't be written, recent commits stand in."""

    def record(self, run: Run) -> None:
        failed = {function_id(failure.test) for failure in run.failures}
        passed = set(map(function_id, run.passed)) - failed
        if not passed or not (head := Git(self.root).head()):
            return
        known = self._read()
        if all(known.get(test) == head for test in passed):
            return
        with suppress(OSError):
            data = msgspec.json.encode(known | dict.fromkeys(passed, head))
            write_all({self.path: data}, durable=False)

    def added_to(self, context: Context) -> Context:
        return replace(context, last_passed=self.last(context.failing_tests))

    def last(self, tests: Iterable[str]) -> dict[str, str]:
        known = self._read()
        return {test: known[function_id(test)] for test in tests if function_id(test) in known}

    def _read(self) -> _Commits:
        try:
            return msgspec.json.decode(self.path.read_bytes(), type=_Commits)
        except (OSError, msgspec.DecodeError):
            return {}
