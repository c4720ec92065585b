"""Says which edits of a finished change no test covers, and which places were left as they are.

A trace can't tell, since the tests crash at the first old use. So the edits are left out, and put
back where a test then fails, until the tests pass. What is still out is not covered.
"""

from collections.abc import Iterable, Sequence

from regreen_experts.context.context import Context
from regreen_experts.core.job import Job
from regreen_experts.core.patch import Change, Hunk, Patch
from regreen_experts.core.words import listed
from regreen_experts.evidence.operation import Leftover
from regreen_experts.evidence.results import Failure
from regreen_experts.operations.blame import points_at
from regreen_experts.operations.reading import read
from regreen_experts.operations.recognising import finished_by

_MOST_RUNS, _MOST_NAMED = 6, 8
_Place = tuple[str, Hunk]


def coverage_note(job: Job, context: Context, patch: Patch) -> str:
    """Sentences for the evidence of a patch with which the failing tests pass."""
    with job.detached() as own_time:
        uncovered, is_known = _uncovered(own_time, context, patch)
    places = _named((file, hunk.start + 1) for file, hunk in uncovered)
    edits = f"edit{'s' * (len(uncovered) > 1)} at {places}"
    notes = [
        f"No test covers the {edits}." if is_known else f"No test was seen to cover the {edits}."
    ]
    done = {own.did for own in finished_by(context.index, context.change, patch, True)}
    left = [
        (each.file, each.line)
        for operation in read(context.index, context.change, patch)
        for each in operation.leftovers
        if operation.still and (operation.is_breaking or operation.did in done)
    ]
    also = f"Left as it is, and worth a look: {_named(left)}."
    return " ".join([*notes * bool(uncovered), *[also] * bool(left)])


def _uncovered(job: Job, context: Context, patch: Patch) -> tuple[list[_Place], bool]:
    """The hunks that the tests pass without, and whether they were seen to."""
    hunks = [(change.file, hunk) for change in patch.changes for hunk in change.hunks()]
    # An edit to a test needs no test.
    out = [own for own in hunks if context.index.is_source(own[0], own[1].start + 1)]
    failures: Sequence[Failure] = context.failures if len(out) == len(hunks) else ()
    for _ in range(1 if context.is_slow else _MOST_RUNS):
        if failures:
            hit = [own for own in out if _is_hit(context, failures, own, hunks, out)]
            out = [own for own in out if own not in (hit or _likeliest(context, failures, out))]
        if not out:
            return [], True
        run = context.session.run(job, context.failing_tests, _only(patch, hunks, out))
        if all(map(run.proves, context.failing_tests)):
            return out, True
        failures = run.failures
    return out, False


def _only(patch: Patch, hunks: list[_Place], out: list[_Place]) -> Patch:
    kept = [own for own in hunks if own not in out]
    changes = (
        Change.of(own.file, own.before, [hunk for file, hunk in kept if file == own.file])
        for own in patch.changes
    )
    return Patch(tuple(own for own in changes if own.before != own.after))


def _is_hit(
    context: Context,
    failures: Sequence[Failure],
    place: _Place,
    hunks: list[_Place],
    out: list[_Place],
) -> bool:
    file, hunk = place
    above = (h for f, h in hunks if f == file and h.start < hunk.start and (f, h) not in out)
    first = hunk.start + 1 + sum(len(h.lines) - (h.end - h.start) for h in above)
    lines = range(first, first + max(1, hunk.end - hunk.start))
    return any(points_at(failure, Leftover(file, first, lines)) for failure in failures)


def _likeliest(context: Context, failures: Sequence[Failure], out: list[_Place]) -> list[_Place]:
    """For failures at no edit: those in the same function, else in the same file, else all."""
    frames = [frame for failure in failures for frame in failure.frames[-1:]]
    near = [own for own in out if any(frame.file == own[0] for frame in frames)]

    def is_around(file: str, hunk: Hunk) -> bool:
        outline = context.index.outline(file)
        return any(
            outline.at(f.line) == outline.at(hunk.start + 1) for f in frames if f.file == file
        )

    ran = {file for lines in context.coverage.failing.values() for file in lines}
    return (
        [own for own in near if is_around(*own)] or near or [o for o in out if o[0] in ran] or out
    )


def _named(places: Iterable[tuple[str, int]]) -> str:
    return listed([f"{file}:{line}" for file, line in dict.fromkeys(places)], _MOST_NAMED)
