"""Puts back as little as it takes of the change that broke the tests."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing

from regreen_experts.causes.written import undoings
from regreen_experts.context.context import Context
from regreen_experts.core.job import Job
from regreen_experts.core.patch import Change, Hunk, Patch
from regreen_experts.core.sources import split_lines
from regreen_experts.core.words import listed
from regreen_experts.evidence.attempt import Candidate
from regreen_experts.symbols import SymbolIndex
from regreen_experts.symbols.changed import changed_symbols
from regreen_experts.verifier.attempt_log import AttemptLog

_MOST_TRIALS, _MOST_VERIFIED, _MOST_TESTS = 16, 3, 8
_SECONDS = 6.0
Hunks = Sequence[tuple[str, Hunk]]


def put_back(job: Job, context: Context, log: AttemptLog) -> None:
    index, change = context.index, context.change
    if log.has_guess or not change.broken:
        return
    hunks = undoings(index, change)
    in_code = [each for each in hunks if index.is_source(each[0])]
    patches = [_patch(index, own) for own in _parts(context, in_code)][:_MOST_TRIALS]
    trials = {patch.edits(): patch for patch in patches}
    tests = context.failing_tests[:_MOST_TESTS]
    with (
        job.part(_SECONDS) as part,
        closing(context.session.screen(part, list(trials), tests, isolate=True)) as results,
    ):
        green = {trial for trial, result in results if not result.failed}
    passing = [patch for trial, patch in trials.items() if trial in green][:_MOST_VERIFIED]
    lost = (own for own in change.old_source.changes if own.file in change.written.removed)
    whole = _patch(index, in_code).then(Patch(tuple(o for o in lost if index.is_source(o.file))))
    for patch in dict.fromkeys([*passing, whole]):
        if patch.changes and not (log.is_settled or log.has_guess):
            attempt = log.verify(_candidate(context, patch))
            # No search finds a likelier edit than the very lines that a merge lost.
            if attempt.verdict == "doubtful" and _restores_lost(context, patch):
                log.settle(attempt)


def _parts(context: Context, hunks: Hunks) -> Iterator[Hunks]:
    """Each hunk, then those of each definition. In a merge, first both sides of each."""
    index = context.index
    ran = context.coverage.failing.values()

    def is_far(each: tuple[str, Hunk]) -> bool:
        near = range(each[1].start, each[1].end + 2)
        return all(lines.get(each[0], set()).isdisjoint(near) for lines in ran)

    hunks = sorted(hunks, key=is_far)
    for file, hunk in hunks if context.change.is_merge else ():
        if hunk.lines and hunk.end > hunk.start:
            yield from ([(file, Hunk(at, at, hunk.lines))] for at in (hunk.end, hunk.start))
    yield from ([each] for each in hunks if not is_far(each))
    by_symbol = defaultdict(list)
    for file, hunk in hunks:
        by_symbol[file, index.outline(file).at(hunk.start + 1)].append((file, hunk))
    yield from (own for own in by_symbol.values() if own[1:] or is_far(own[0]))


def _patch(index: SymbolIndex, hunks: Hunks) -> Patch:
    files = sorted({file for file, _ in hunks})
    own = {file: [hunk for name, hunk in hunks if name == file] for file in files}
    return Patch(tuple(Change.of(file, index.read(file), own[file]) for file in files))


def _restores_lost(context: Context, patch: Patch) -> bool:
    return context.change.is_merge and all(
        {*split_lines(own.before or "")} <= {*split_lines(own.after)} for own in patch.changes
    )


def _candidate(context: Context, patch: Patch) -> Candidate:
    change = context.change
    names = [symbol.name for symbol in changed_symbols(context.index, patch)]
    where = listed(names or [own.file for own in patch.changes])
    if _restores_lost(context, patch):
        doubt = f"It joins both sides of {change.name}. Check that their order is right."
        return Candidate(patch, "search", f"Restore what {change.name} lost in {where}", doubt)
    doubt = (
        f"It reverts {change.name}. If that change was meant, it is the test that is out of date."
    )
    return Candidate(patch, "search", f"Undo {change.name} in {where}", doubt)
