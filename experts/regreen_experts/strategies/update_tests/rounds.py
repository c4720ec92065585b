"""Updates failing tests round by round, until they pass or nothing more can be done for them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain

from msgspec import Struct, field
from msgspec.structs import replace

from regreen_experts.context.context import Context
from regreen_experts.core.job import Job
from regreen_experts.core.patch import Edit, Patch
from regreen_experts.core.words import first_line
from regreen_experts.evidence.results import Failure, function_id
from regreen_experts.languages.shared.expectations.interface import Declined
from regreen_experts.strategies.update_tests.expectations import Observation, edits_for, observe
from regreen_experts.strategies.update_tests.snapshots import is_of_snapshot, rewritten
from regreen_experts.symbols import is_test_code
from regreen_experts.verifier.updates.verifier import faults

_MOST_ROUNDS = 12
_UNSTEADY = "its result differs from run to run, or follows what it expects"


class Update(Struct):
    """Tests are named by their functions, since a case's id may change with its value."""

    patch: Patch
    edited: dict[str, None] = field(default_factory=dict)
    """The tests for which it was edited, in order."""
    declined: dict[str, str] = field(default_factory=dict)
    """Why each of the others can't be updated, in words that follow "since"."""
    is_contested: bool = False
    """Whether tests that share an expected value now need different ones."""


class Rounds(Struct, frozen=True):
    context: Context
    start: Patch
    """What is done already."""
    edited: tuple[str, ...] = ()
    """The tests that pass by it."""
    in_place: bool = False
    """Whether constants, which other tests may share, are left alone."""

    def update(self, job: Job, failures: Sequence[Failure]) -> Update:
        """Its patch has no edit for a test that still fails with it."""
        declined: dict[str, str] = {}
        is_contested = False
        while True:
            update = _Attempt(job, self).run(
                [f for f in failures if function_id(f.test) not in declined]
            )
            declined |= update.declined
            is_contested |= update.is_contested
            if update.declined.keys().isdisjoint(update.edited):
                return replace(update, declined=declined, is_contested=is_contested)


class _Attempt:
    """Its patch may hold edits for tests that turned out to be beyond an update."""

    def __init__(self, job: Job, rounds: Rounds) -> None:
        self._job, self._context, self._in_place = job, rounds.context, rounds.in_place
        self.update = Update(rounds.start, dict.fromkeys(rounds.edited))
        self._done: set[object] = set()
        """The assertions and snapshots that were updated, and must not fail again."""
        change, named = rounds.context.change, rounds.context.failing_tests
        self._older = set(map(function_id, change.failed_before)) - set(map(function_id, named))
        """They come along with a file that did not load. The change is no reason to edit them."""

    def run(self, failures: Sequence[Failure]) -> Update:
        update = self.update
        for _ in range(_MOST_ROUNDS):
            if not failures:
                break
            self._job.report("update", "Reading what the failing tests get now")
            seen = observe(self._job, self._context, failures, update.patch)
            for test in self._older.intersection(seen.failed):
                update.declined[test] = "it failed before the change too"
            stopped = [own for own in seen.failures if self._may_go_on(seen, own)]
            self._edit(seen)
            self._write_snapshots([f for f in stopped if is_of_snapshot(seen.assertions.index, f)])
            going_on = {*seen.failed, *(function_id(own.test) for own in stopped)}
            going_on -= update.declined.keys()
            failures = [f for f in (*stopped, *failures) if function_id(f.test) in going_on]
        update.declined |= {function_id(f.test): "it has too many old values" for f in failures}
        return update

    def _may_go_on(self, seen: Observation, failure: Failure) -> bool:
        """For a failure that no assertion recorded. Otherwise its test is declined."""
        index, place = seen.assertions.index, failure.frames[-1] if failure.frames else None
        if is_of_snapshot(index, failure):
            key = failure.test, failure.frames, first_line(failure.message)
            why = _UNSTEADY if key in self._done else ""
            self._done.add(key)
        elif place and "Assertion" in failure.exception and is_test_code(place.file):
            # A helper's file is wrapped only once a failure has led there.
            where = f"{place.file}:{place.line}"
            why = f"its assertion at {where} has no value to replace" * (place.file in seen.files)
        else:
            error = f"{failure.exception}: {first_line(failure.message, 100)}"
            why = f"it stops with `{error.removesuffix(': ')}`"
        if why:
            self.update.declined.setdefault(function_id(failure.test), why)
        return not why

    def _edit(self, seen: Observation) -> None:
        update, sources = self.update, seen.assertions.index.sources
        wanted: dict[str, list[Edit]] = {}
        for test in (test for test in seen.failed if test not in update.declined):
            try:
                wanted[test] = list(self._edits(seen, test))
            except Declined as why:
                update.declined[test] = str(why)
        for test in _contested(wanted):
            update.declined[test] = "one expected value serves cases that now differ"
            update.is_contested = True
            del wanted[test]
        if self._refusal(Patch.of(sources, _apart(chain(*wanted.values())))):
            for test in list(wanted):
                if refusal := self._refusal(Patch.of(sources, _apart(wanted[test]))):
                    update.declined[test] = refusal
                    del wanted[test]
        taken = _apart(chain(*wanted.values()))
        for test in (test for test, edits in wanted.items() if set(edits) <= set(taken)):
            for own, _ in seen.failed[test]:
                self._done.add((own.test or (test, own.actual), own.file, own.site))
        update.edited |= dict.fromkeys(wanted)
        update.patch = update.patch.then(Patch.of(sources, taken))

    def _edits(self, seen: Observation, test: str) -> Iterator[Edit]:
        for comparison, earlier in seen.failed[test]:
            # Where the runner names no case, the value that was written tells the cases apart.
            case = comparison.test or (test, comparison.expected)
            if (case, comparison.file, comparison.site) in self._done:
                raise Declined(_UNSTEADY)
            if own := seen.assertions.of(comparison.file):
                yield from edits_for(own, comparison, earlier, in_place=self._in_place)

    def _write_snapshots(self, failures: Sequence[Failure]) -> None:
        update = self.update
        tests = dict.fromkeys(function_id(own.test) for own in failures)
        if not (tests := {test: None for test in tests if test not in update.declined}):
            return
        written = rewritten(self._job, self._context, list(tests), update.patch)
        if why := self._refusal(written) if written.changes else "its snapshot was not rewritten":
            update.declined |= dict.fromkeys(tests, why)
        else:
            update.edited |= tests
            update.patch = update.patch.then(written)

    def _refusal(self, more: Patch) -> str:
        """The verifier would refuse all for the sake of one test, so it is asked early."""
        context = replace(self._context, index=self._context.index.patched(self.update.patch))
        fault = next(faults(context, more), "")
        return fault and f"the update {fault.removeprefix('It ').removesuffix('.')}"


def _contested(wanted: Mapping[str, Sequence[Edit]]) -> list[str]:
    """The tests that would replace the same text with different ones."""
    edits = {edit for edit in chain(*wanted.values()) if edit.end > edit.start}
    spans = Counter((edit.file, edit.start, edit.end) for edit in edits)
    return [t for t, own in wanted.items() if any(spans[e.file, e.start, e.end] > 1 for e in own)]


def _apart(edits: Iterable[Edit]) -> list[Edit]:
    """Each edit once. Of two that overlap, the second waits for the next round."""
    kept: list[Edit] = []
    for edit in sorted(set(edits)):
        if not kept or kept[-1].file != edit.file or kept[-1].end <= edit.start:
            kept.append(edit)
    return kept
