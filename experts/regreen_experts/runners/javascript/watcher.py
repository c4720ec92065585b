"""The warm mode of Vitest and Jest."""

import re
from collections.abc import Collection, Mapping
from contextlib import ExitStack, closing
from pathlib import PurePosixPath

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.job import Job
from regreen_experts.evidence.news import Tested
from regreen_experts.evidence.results import Run, file_of
from regreen_experts.runners.javascript.host import Host, LostError, is_settings
from regreen_experts.runners.javascript.mentions import naming_the_change
from regreen_experts.runners.javascript.tools import HostedTool
from regreen_experts.runners.tools.watcher import PackageWatcher, Watched
from regreen_experts.runners.watcher import Tell
from regreen_experts.symbols import SymbolIndex

_FIRST_BATCH = 8
_SNAPSHOT = re.compile(r"__snapshots__/([^/]+)\.snap$")
_TYPE_ERROR = re.compile(r"\bTS\d{4,5}\b")


class WarmWatcher(PackageWatcher):
    """Where the runner can't be kept, it runs the related files cold."""

    def __init__(self, watched: Watched, index: SymbolIndex) -> None:
        super().__init__(watched, index)
        self._host: Host | None = None
        self._can_keep = True
        self._lasts = True
        """Whether its process outlives a run."""
        self._done: set[str] = set()
        self._last_edit: Mapping[str, str] = {}
        self._seconds: dict[str, float] = {}

    def take(
        self, index: SymbolIndex, changed: Mapping[str, str], failing: Collection[str]
    ) -> None:
        super().take(index, {_SNAPSHOT.sub(r"\1", f): text for f, text in changed.items()}, failing)
        if changed:
            self._done, self._last_edit = set(), changed
            self._can_keep |= any(map(is_settings, changed))

    def saw(self, run: Run) -> None:
        super().saw(run)
        self._note_seconds(run)

    def run_due(self, job: Job, tell: Tell) -> bool:
        if self.edited and self._can_keep:
            try:
                return self._run_batch(job, tell)
            except (LostError, RegreenError):
                # The run of all tests names a test that hangs or crashes, and our own trouble.
                self._lose()
        return super().run_due(job, tell)

    def get_ready(self, job: Job) -> None:
        try:
            if self._can_keep:
                self._current(job).prepare(job)
        except (LostError, RegreenError):
            self._lose()

    def learn(self, job: Job) -> None:
        """A process's first run is its slowest by far, so spend that on the quickest file."""
        own = (file for file in self._seconds if file not in self.failing)
        own = (file for file in own if self.watched.owns(file) and self.index.sources.exists(file))
        file = min(own, key=self._seconds.__getitem__, default=None)
        if not (file and self._host and self._host.is_usable and self._lasts) or self._host.runs:
            return
        try:
            for _ in self._host.run(job, [file], (), lambda related: [*related.keys() & {file}]):
                pass
            self._lasts = self._host.is_usable
        except (LostError, RegreenError):
            self._lasts = False
            self._lose()

    def release(self) -> None:
        self._end()
        self._can_keep = True

    def _end(self) -> None:
        if self._host:
            self._host.close()
        self._host = None

    def _lose(self) -> None:
        self._can_keep = self._host is not None and self._host.has_started
        if self._can_keep:
            self.edited.clear()
        self._end()

    def _current(self, job: Job) -> Host:
        """The process, with its copy at the snapshot last taken."""
        if self._host and self._host.is_usable:
            self._host.advance(self.index)
        if not (self._host and self._host.is_usable):
            self._end()
            with ExitStack() as stack:
                session = stack.enter_context(self.watched.open(self.index))
                assert isinstance(session.tool, HostedTool)
                context = stack.enter_context(session.occupied(job))
                self._host = Host(session.tool, context, stack)
        return self._host

    def _run_batch(self, job: Job, tell: Tell) -> bool:
        host, ranked = self._current(job), list[str]()
        most = max(_FIRST_BATCH, len(self._done))

        def choose(related: Mapping[str, int]) -> list[str]:
            due = [file for file in related if file not in self._done and self.watched.owns(file)]
            named = naming_the_change(self.index, self._last_edit, due)
            ranked.extend(sorted(due, key=lambda file: self._rank(file, related[file], named)))
            return ranked[:most]

        with closing(host.run(job, self.edited, self.failing, choose)) as results:
            for file, run in results:
                if host.runs and any(_TYPE_ERROR.search(own.message) for own in run.failures):
                    # A transformer that checks types remembers those of files it has not reloaded.
                    host.is_usable = False
                    return True
                self._done.add(file)
                self._note_seconds(run)
                tell(Tested(run, (file,)))
        self._done.update(ranked[:most])
        if not host.is_usable:
            self._end()
        if len(ranked) <= most:
            self.edited.clear()
        return bool(self.edited)

    def _rank(self, file: str, steps: int, named: Collection[str]) -> tuple[float, ...]:
        """Lower for a test file that is likelier to fail."""
        stem = _stem(file)
        return (
            file not in self.edited,
            file not in named,
            file not in self.failing,
            not any(_stem(own) == stem for own in self.edited),
            steps,
            self._seconds.get(file, 0.0),
        )

    def _note_seconds(self, run: Run) -> None:
        seconds: dict[str, float] = {}
        for test, own in run.durations.items():
            seconds[file_of(test)] = seconds.get(file_of(test), 0.0) + own
        self._seconds |= seconds


def _stem(file: str) -> str:
    return PurePosixPath(file).name.partition(".")[0].lower()
