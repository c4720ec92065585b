"""A failing test's values at some lines, beside those of a passing test that runs them too."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING

from regreen_experts.core.job import Job
from regreen_experts.evidence.news import LineValues, Named, Shown
from regreen_experts.evidence.results import Failure, Frame, file_of, function_id
from regreen_experts.runners.pytest.live.kept import KeptProcess
from regreen_experts.runners.pytest.live.reach import Reach

if TYPE_CHECKING:
    from regreen_probe import live_messages

_Values = dict[tuple[str, int], tuple[Named, ...]]


def values_of(
    job: Job,
    kept: KeptProcess,
    reach: Reach,
    failing: Collection[str],
    failure: Failure,
    lines: Sequence[Frame],
) -> Shown | None:
    test, wanted = failure.test, defaultdict[str, list[int]](list)
    for frame in lines:
        wanted[frame.file].append(frame.line)
    process = kept.started(job, [file_of(test)])
    collected = [own for tests in process.tests.values() for own in tests]
    if test not in collected or not (values := _run(job, kept, test, wanted, failure.exception)):
        return None
    others = [own for own in collected if own not in failing]
    twin = _most_alike(reach, test, others, values)
    passing = _run(job, kept, twin, wanted, "passed") if twin else {}
    shown = (LineValues(*place, own, passing.get(place, ())) for place, own in values.items())
    return Shown(test, tuple(shown), twin if passing.keys() & values.keys() else "")


def _most_alike(reach: Reach, test: str, others: Sequence[str], values: _Values) -> str:
    function, own_file = function_id(test), file_of(test)

    def likeness(other: str) -> tuple[int, bool, bool]:
        shared = sum(reach.of(file).get(other, 0) >> line & 1 for file, line in values)
        return shared, function_id(other) == function, file_of(other) == own_file

    best = max(others, key=likeness, default="")
    # Where the map knows nothing yet, a neighbour may well run the same lines.
    return best if likeness(best)[0] or test not in reach.sizes else ""


def _run(
    job: Job, kept: KeptProcess, test: str, lines: Mapping[str, list[int]], outcome: str
) -> _Values:
    """Nothing if the test does not end as expected."""
    replies: list[live_messages.Values] = []
    if kept.process and kept.process.alive:
        kept.tidy()
        kept.note_run()
        kept.process.run(job, {"do": "show", "test": test, "lines": lines}, replies.append)
    return {
        (file, line): tuple(Named(name, text, text) for name, text in named)
        for reply in replies
        if reply["outcome"] == outcome
        for file, line, named in reply["lines"]
    }
