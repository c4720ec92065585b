"""Python's `Watcher`."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager

from msgspec.structs import replace

from regreen_experts.core.job import Job
from regreen_experts.core.sources import Sources
from regreen_experts.evidence.news import Shown
from regreen_experts.evidence.results import Failure, Frame, Outcome, Run, file_of
from regreen_experts.runners.confinement.permissions import Permissions
from regreen_experts.runners.copy_pool import Shelf
from regreen_experts.runners.pytest.live.affected import Affected
from regreen_experts.runners.pytest.live.batches import Batches
from regreen_experts.runners.pytest.live.due import Due
from regreen_experts.runners.pytest.live.guesses import Guesses
from regreen_experts.runners.pytest.live.kept import KeptProcess
from regreen_experts.runners.pytest.live.packages import Installed
from regreen_experts.runners.pytest.live.reach import Reach
from regreen_experts.runners.pytest.live.record import Record
from regreen_experts.runners.pytest.live.rest import Rest
from regreen_experts.runners.pytest.live.values import values_of
from regreen_experts.runners.pytest.members import Member
from regreen_experts.runners.watcher import Tell
from regreen_experts.symbols import SymbolIndex

_MOST_EDITS = 50
"""A checkout that changes more files leaves little of the map true."""
_FILES_FOR_EACH, _MOST_EXPECTED, _LIKELY = 3, 8, 0.25


class PytestWatcher:
    def __init__(self, permissions: Permissions, shelf: Shelf, member: Member) -> None:
        # Watching what the user's own code does serves only to confine candidates later.
        settings = replace(permissions.settings.of(member.folder), confinement="off", members={})
        own = Permissions(settings)
        self._reach, self._guesses, self._record = Reach(), Guesses(member), Record()
        self._due = Due(self._reach, self._guesses, member)
        self._batches = Batches(self._reach, self._due)
        self._kept = KeptProcess(own, shelf, member, lasts=True)
        self._rest = Rest(KeptProcess(own, shelf, member, lasts=False), self._batches)
        self._installed = Installed(settings, member)
        self._affected: Affected | None = None
        self._may_idle = True

    def environment(self, index: SymbolIndex) -> object:
        return self._installed.state(index.sources)

    def take(
        self, index: SymbolIndex, changed: Mapping[str, str], failing: Collection[str]
    ) -> None:
        record, due = self._record, self._due
        record.red = set(failing)
        if self._affected and self._affected.sources is index.sources:
            return
        self._affected = Affected(index.sources, self._kept, due, self._batches, record)
        self._guesses.forget(changed)
        record.cold_only = {test for test in record.cold_only if file_of(test) not in changed}
        due.begin(failing)
        if len(changed) > _MOST_EDITS:
            self._reach.keep_only({})
            due.is_all_mapped = False
        else:
            for file, before in changed.items():
                due.add_edit(index, file, before, record.red)
        due.add_failing(failing)
        self._rest.check_again(changed)

    def run_due(self, job: Job, tell: Tell) -> bool:
        with self._freeing_ports():
            return bool(self._affected and self._affected.run(job, tell))

    def saw(self, run: Run) -> None:
        self._record.unlearned.update(dict.fromkeys(self._due.ranked({}, ())))
        self._due.clear()
        if self._record.take(run, self._affected.outcomes if self._affected else {}):
            self._due.seconds = dict(run.durations)
            self._due.skipped = {test for test, own in run.outcomes.items() if own == "skipped"}
            self._reach.keep_only(run.outcomes)

    def values(self, job: Job, failure: Failure, lines: Sequence[Frame]) -> Shown | None:
        if self._affected is None or failure.hung or failure.phase == "collect":
            return None
        with self._freeing_ports():
            self._kept.advance(self._affected.sources)
            return values_of(job, self._kept, self._reach, self._record.red, failure, lines)

    def run_rest(self, job: Job, tell: Tell) -> None:
        if self._affected:
            sources, record = self._affected.sources, self._record
            first = dict.fromkeys(map(file_of, [*self._due.ranked({}, ()), *record.unlearned]))
            self._rest.map_again(map(file_of, record.unlearned))
            record.places, record.unlearned = {}, {}
            self._rest.run(job, sources, list(filter(sources.exists, first)), tell)
            self._due.clear()

    def get_ready(self, job: Job, files: Collection[str]) -> None:
        if not (self._affected and self._may_idle):
            return
        sources, code = self._affected.sources, [file for file in files if file.endswith(".py")]
        self._kept.advance(sources)
        self._kept.renew()
        with self._freeing_ports():
            if not self._record.is_slow:
                likely = list(self._kept.started(job, ()).uncollected)
            elif not (likely := self._likely_tests(sources, code)):
                return
            if (process := self._kept.started(job, likely)).alive:
                modules = list(self._batches.modules)
                process.ask(job, {"do": "expect", "files": code, "modules": modules})

    def _likely_tests(self, sources: Sources, files: Sequence[str]) -> list[str]:
        likely = sorted(map(file_of, self._record.red))
        for file in files[:_MOST_EXPECTED]:
            guessed = self._guesses.files_for(sources, file).items()
            likely += [own for own, weight in guessed if weight >= _LIKELY][:_FILES_FOR_EACH]
        return list(filter(sources.exists, dict.fromkeys(likely)))[:_MOST_EXPECTED]

    def learn(self, job: Job) -> None:
        """A slow suite is mapped as `run_rest` works through it."""
        record = self._record
        if record.is_slow or (process := self._kept.ready(job)) is None:
            return

        def is_unlearned(test: str) -> bool:
            is_outdated = test in record.unlearned or file_of(test) in record.unlearned
            return (is_outdated or test not in self._reach.sizes) and test not in record.hung

        def hear(test: str, outcome: Outcome, failure: Failure | None) -> None:
            record.unlearned.pop(test, None)

        known = (test for own in process.tests.values() for test in own)
        tests = record.in_order(filter(is_unlearned, known), process.places)
        while tests and process.alive:
            del tests[: self._batches.run(job, self._kept, tests, hear, learns=True)]
        record.unlearned = {}
        self._due.is_all_mapped = not (tests or process.errors)

    @contextmanager
    def _freeing_ports(self) -> Iterator[None]:
        """A server that was started at import would be in the way of every other run."""
        try:
            yield
        finally:
            if self._kept.process and self._kept.process.holds_port:
                self._may_idle = False
                self._kept.stop()

    def release(self) -> None:
        self._kept.close()
        self._rest.release()
