"""A runner that takes no reporter of ours, and writes JUnit XML when all its tests have ended."""

import re
from abc import abstractmethod
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from regreen_experts.core.errors import RegreenError
from regreen_experts.evidence.results import file_of
from regreen_experts.runners.javascript.events import Event, Heard, read_event
from regreen_experts.runners.javascript.suites.suite import Suite
from regreen_experts.runners.junit.report import Case, read_report
from regreen_experts.runners.tools.run_context import Exit, RunContext
from regreen_experts.runners.tools.tool import Interruption
from regreen_experts.runners.trees import remove


class ReportedSuite(Suite):
    is_mute = True

    @abstractmethod
    def _events(self, cases: list[Case], output: str) -> Iterator[Event]:
        """What a reporter would have told."""

    def _unloaded(self, context: RunContext, files: Sequence[str], exit: Exit) -> bool:
        """Add the error, if one kept all these files from loading."""
        return False

    def report(self, context: RunContext) -> Path:
        return context.scratch("report.xml")

    def run(self, context: RunContext, tests: Sequence[str]) -> Heard:
        remove(self.report(context))
        exit, cases = self.execute(context, tests), None
        with suppress(RegreenError):
            cases = read_report(self.report(context))
        events = list(self._events(cases or [], exit.output)) if exit.ending == "exited" else []
        if cases is not None or events:
            seen = Counter[object]()
            heard = set()
            for event in events:
                seen[key := (event.event, event.file, *event.titles)] += 1
                heard.add(read_event(context, self.folder, replace(event, repeat=seen[key])))
            return Heard(frozenset(filter(None, heard)))
        every = (
            map(file_of, tests) if tests else filter(self.takes, context.test_files(self.folder))
        )
        files = list(dict.fromkeys(every))
        if self._unloaded(context, files, exit):
            return Heard(frozenset(files))
        if not re.search(self.progress.opens, exit.output.encode(), re.MULTILINE):
            return Heard(frozenset(), Interruption(exit) if exit.status else None)
        if not files[1:]:
            return Heard(frozenset(files), Interruption(exit, tuple(files)))
        # A hang or a crash has cost the report, and does not show where it was.
        parts = [self.run(context, [t for t in tests if file_of(t) == f] or [f]) for f in files]
        return Heard.of(parts)

    def covered(self, context: RunContext, test: str) -> None:
        return None
