"""Updates failing tests round by round, until they pass or nothing more can be done for them."""

from collections.abc import Iterable, Sequence

from msgspec import Struct, field
from msgspec.structs import replace

from regreen_experts.context.context import Context
from regreen_experts.core.job import Job
from regreen_experts.core.patch import Edit, Patch
from regreen_experts.core.words import first_line
from regreen_experts.evidence.results import Failure, function_id
from regreen_experts.languages.shared.expectations.interface import Declined
from regreen_experts.strategies.update_tests import snapshots
from regreen_experts.strategies.update_tests.expectations import Observation, edits_for, observe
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
    in_place: bool = False
    """Whether constants, which other tests may share, are left alone."""

    def update(self, job: Job, failures: Sequence[Failure]) -> Update:
        """Its patch has no edit for a test that still fails with it."""
        declined: dict[str, str] = {}
        is_contested = False
        while True:
            update = self._attempt(
                job, [f for f in failures if function_id(f.test) not in declined]
            )
            declined |= update.declined
            is_contested |= update.is_contested
            if update.declined.keys().isdisjoint(update.edited):
                return replace(update, declined=declined, is_contested=is_contested)

    def _attempt(self, job: Job, failures: Sequence[Failure]) -> Update:
        update = Update(self.start)
        done: set[object] = set()
        for _ in range(_MOST_ROUNDS):
            if not failures:
                return update
            job.report("update", "Reading what the failing tests get now")
            seen = observe(job, self.context, failures, update.patch)
            of_snapshots = self._sort_out(update, seen, done)
            self._edit(update, seen, done)
            tests = [test for test in of_snapshots if test not in update.declined]
            if tests:
                self._write_snapshots(job, update, tests)
            going_on = {*seen.failed, *tests} - update.declined.keys()
            failures = [f for f in (*seen.failures, *failures) if function_id(f.test) in going_on]
        update.declined |= {
            function_id(f.test): "it has too many outdated values" for f in failures
        }
        return update

    def _sort_out(self, update: Update, seen: Observation, done: set[object]) -> list[str]:
        """Declines the tests that something other than a snapshot stopped, and gives the rest."""
        rest = []
        for failure in seen.failures:
            test = function_id(failure.test)
            place = failure.frames[-1] if failure.frames else None
            if snapshots.is_of_snapshot(seen.assertions.index, failure):
                key = failure.test, failure.frames, first_line(failure.message)
                update.declined |= {test: _UNSTEADY} if key in done else {}
                done.add(key)
                rest.append(test)
            elif (
                place
                and "Assertion" in failure.exception
                and not seen.assertions.index.is_source(place.file, place.line)
            ):
                # A helper's file is wrapped only once a failure has led there.
                update.declined[test] = (
                    f"its assertion at {place.file}:{place.line} has no value to replace"
                )
            else:
                error = f"{failure.exception}: {first_line(failure.message, 100)}"
                update.declined[test] = f"it stops with `{error.removesuffix(': ')}`"
        return list(dict.fromkeys(rest))

    def _edit(self, update: Update, seen: Observation, done: set[object]) -> None:
        wanted: dict[str, list[Edit]] = {}
        for test in (test for test in seen.failed if test not in update.declined):
            try:
                wanted[test] = self._edits(seen, test, done)
            except Declined as why:
                update.declined[test] = str(why)
        texts: dict[tuple[str, int, int], set[str]] = {}
        for edit in (edit for edits in wanted.values() for edit in edits if edit.end > edit.start):
            texts.setdefault((edit.file, edit.start, edit.end), set()).add(edit.text)
        for test, edits in list(wanted.items()):
            if any(len(texts.get((e.file, e.start, e.end), ())) > 1 for e in edits):
                update.declined[test] = "one expected value serves cases that now differ"
                update.is_contested = True
                del wanted[test]
        index = seen.assertions.index
        context = replace(self.context, index=index)

        def patch_of(tests: Iterable[str]) -> Patch:
            return Patch.of(index.sources, _apart(edit for test in tests for edit in wanted[test]))

        if any(faults(context, patch_of(wanted))):
            for test in list(wanted):
                if fault := next(faults(context, patch_of([test])), ""):
                    update.declined[test] = (
                        f"the update was refused: {fault[0].lower()}{fault[1:-1]}"
                    )
                    del wanted[test]
        taken = set(_apart(edit for edits in wanted.values() for edit in edits))
        for test in (test for test, edits in wanted.items() if taken.issuperset(edits)):
            done.update((test, own.file, own.site, own.actual) for own, _ in seen.failed[test])
            done.update((own.test, own.file, own.site) for own, _ in seen.failed[test] if own.test)
        update.edited |= dict.fromkeys(wanted)
        update.patch = update.patch.then(patch_of(wanted))

    def _edits(self, seen: Observation, test: str, done: set[object]) -> list[Edit]:
        edits = []
        for comparison, earlier in seen.failed[test]:
            place = comparison.file, comparison.site
            if (test, *place, comparison.actual) in done:
                raise Declined("its assertion fails with the new value too")
            if (own := seen.assertions.of(comparison.file)) is None:
                continue
            if (test, *place, comparison.expected) in done or (comparison.test, *place) in done:
                raise Declined(_UNSTEADY)
            edits += edits_for(own, comparison, earlier, in_place=self.in_place)
        return edits

    def _write_snapshots(self, job: Job, update: Update, tests: list[str]) -> None:
        written = snapshots.rewritten(job, self.context, tests, update.patch)
        context = replace(self.context, index=self.context.index.patched(update.patch))
        if fault := next(faults(context, written), ""):
            why = f"the update was refused: {fault[0].lower()}{fault[1:-1]}"
            update.declined |= dict.fromkeys(tests, why)
        elif not written.changes:
            update.declined |= dict.fromkeys(tests, "its snapshot tool wrote nothing new")
        else:
            update.edited |= dict.fromkeys(tests)
            update.patch = update.patch.then(written)


def _apart(edits: Iterable[Edit]) -> list[Edit]:
    """Each edit once. Of two that overlap, the second waits for the next round."""
    kept: list[Edit] = []
    for edit in sorted(set(edits)):
        if not kept or kept[-1].file != edit.file or kept[-1].end <= edit.start:
            kept.append(edit)
    return kept
