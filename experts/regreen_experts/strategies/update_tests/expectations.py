"""Runs failing tests so that they tell what they compare, and makes the edits that follow."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from msgspec import Struct

from regreen_experts.context.context import Context
from regreen_experts.core.job import Job
from regreen_experts.core.patch import Edit, Patch
from regreen_experts.core.words import first_line
from regreen_experts.evidence.comparison import PARTIAL, Comparison, Datum, Recording
from regreen_experts.evidence.results import Failure, Run, file_of, function_id
from regreen_experts.languages.assertions import AllAssertions
from regreen_experts.languages.shared.expectations.interface import Assertions, Declined
from regreen_experts.languages.shared.expectations.reviser import Computed, Reviser, wanted_by
from regreen_experts.runners.session import Recorded, Recorder
from regreen_experts.strategies.update_tests.data_files import in_data_file
from regreen_experts.symbols import is_test_code
from regreen_experts.symbols.ids import test_symbol
from regreen_experts.verifier.updates.earlier import on_old_source
from regreen_experts.verifier.updates.parts import parts_of


def record(
    job: Job, context: Context, tests: Sequence[str], patch: Patch, what: Recorded
) -> Recording:
    """Each package's tests by its own runner."""
    shares: dict[Recorder, list[str]] = defaultdict(list)
    for test in tests:
        if recorder := context.session.capabilities(test).recorder:
            shares[recorder].append(test)
    whole = Recording(Run({}))
    for recorder, own in shares.items():
        part = recorder.record(job, own, patch, what)
        comparisons = whole.comparisons + part.comparisons
        whole = Recording(
            whole.run.joined(part.run), comparisons, whole.snapshots.then(part.snapshots)
        )
    return whole


class Observation(Struct, frozen=True):
    """One run of some failing tests with a patch."""

    assertions: AllAssertions
    """Of the project with that patch."""
    files: set[str]
    """Those whose assertions were wrapped."""
    failures: tuple[Failure, ...]
    """What stopped a test, although its assertions let it go on."""
    failed: dict[str, list[tuple[Comparison, Datum | None]]]
    """By test function, each with the actual value before the change, where that matters."""


def observe(job: Job, context: Context, failures: Sequence[Failure], patch: Patch) -> Observation:
    tests = list(dict.fromkeys(function_id(failure.test) for failure in failures))
    running = list(dict.fromkeys(map(file_of, tests)))
    every = AllAssertions(context.index.patched(patch), running)
    files = {*running, *(frame.file for failure in failures for frame in failure.frames)}
    edits = (e for f in filter(is_test_code, files) if (own := every.of(f)) for e in own.wrapped(f))
    wrapped = patch.then(Patch.of(every.index.sources, edits))
    recording = Recording(Run({}, tuple(failures)))
    if wrapped.changes or not all(_reported(every, failure) for failure in failures):
        recording = record(job, context, tests, wrapped, "comparisons")
    # A case that is expected to fail must go on failing.
    spared = {test for test, outcome in context.baseline.outcomes.items() if outcome == "skipped"}
    comparisons, stopped = [own for own in recording.comparisons if own.test not in spared], []
    raised = {own.test: own for own in comparisons if own.relation in ("raises", "warns")}
    comparisons = [own for own in comparisons if own is not raised.get(own.test)]
    for failure in (own for own in recording.run.failures if own.test not in spared):
        if reported := _reported(every, failure):
            comparisons += reported
        elif failure.test in raised and _is_newly_raised(context, failure):
            comparisons.append(raised[failure.test])
        else:
            stopped.append(failure)
    earlier = {}
    if context.change.old_source != Patch() and any(
        c.relation in PARTIAL and not c.held for c in recording.comparisons
    ):
        old = on_old_source(context, parts_of(context.index, wrapped)[1])
        earlier = dict(_numbered(record(job, context, tests, old, "comparisons").comparisons))
    failed: dict[str, list[tuple[Comparison, Datum | None]]] = defaultdict(list)
    for key, comparison in _numbered(comparisons):
        if not comparison.held:
            was = earlier[key].actual if key in earlier and earlier[key].held else None
            for test in _owners(every, comparison, tests):
                failed[test].append((comparison, was))
    return Observation(every, files, tuple(stopped), dict(failed))


def _is_newly_raised(context: Context, failure: Failure) -> bool:
    """Whether the user's change wrote the statement. An older one may be reached by a slip."""
    place = failure.frames[-1] if failure.frames else None
    if place is None or not context.index.is_source(place.file, place.line):
        return False
    # The hunks of `old_source` are those of today's lines that were not there before.
    changes = (own for own in context.change.old_source.changes if own.file == place.file)
    is_new = any(h.start < place.line <= h.end for own in changes for h in own.hunks())
    return is_new or place.file in context.change.old_source.removed


def _reported(every: AllAssertions, failure: Failure) -> list[Comparison]:
    own = every.of(file_of(failure.test))
    return own.reported(failure) if own else []


def _numbered(comparisons: Sequence[Comparison]) -> Iterator[tuple[object, Comparison]]:
    """With a key that the same evaluation has in another run."""
    seen: Counter[object] = Counter()
    for own in comparisons:
        key = own.test, own.file, own.site
        seen[key] += 1
        yield (key, seen[key]), own


def _owners(every: AllAssertions, comparison: Comparison, tests: Sequence[str]) -> list[str]:
    if comparison.test:
        return [function_id(comparison.test)]
    own, file = every.of(comparison.file), comparison.file
    lines = [own.sites(file)[comparison.site].code.line] if own else []
    symbols = {test: test_symbol(every.index, test) for test in tests if file_of(test) == file}
    around = [
        t for t, s in symbols.items() if s and any(s.line <= line <= s.end_line for line in lines)
    ]
    test = every.index.outline(file).at(lines[0]) if lines else None
    return around if test and test.is_test else list(symbols or tests)


def edits_for(
    own: Assertions, comparison: Comparison, earlier: Datum | None, *, in_place: bool
) -> list[Edit]:
    """Raises Declined if there are none."""
    if comparison.crash:
        raise Declined(f"the code crashes with `{first_line(comparison.crash, 100)}`")
    new = wanted_by(comparison, earlier)
    try:
        return Reviser(own, comparison, in_place).edits(new)
    except Computed:
        # Nothing in the code tells which of two computed sides is the expected one.
        sides = (comparison.expected, new) if comparison.relation == "equal" else ()
        if sides and (
            edits := in_data_file(own.index, *sides) or in_data_file(own.index, *sides[::-1])
        ):
            return edits
        raise
