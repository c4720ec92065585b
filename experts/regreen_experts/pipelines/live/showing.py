"""Chooses the lines whose values explain a failure, and fetches them with secrets masked."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache

from msgspec.structs import replace

from regreen_experts.core.job import Job
from regreen_experts.core.words import clip
from regreen_experts.evidence.news import LineValues, Named, Shown
from regreen_experts.evidence.results import Failure, Frame, file_of, function_id
from regreen_experts.evidence.suspect import Suspect
from regreen_experts.pipelines.live.blame import Span
from regreen_experts.runners.watcher import Watcher
from regreen_memory.masking import Gate

_MOST_TESTS = 12
_FRAMES, _EDITED_LINES, _SUSPECTS, _LINES_OF_A_SUSPECT = 2, 12, 3, 2
_LEAST_SCORE = 0.2
_SHORT = 48


def lines_for(failure: Failure, edited: Sequence[Span], suspects: Sequence[Suspect]) -> list[Frame]:
    """The assertion, the place of the error, the user's edit and the likely suspects."""
    own = [frame for frame in failure.frames if frame.file == file_of(failure.test)]
    frames = [Frame(f.file, f.line) for f in (*own[:_FRAMES], *failure.frames[-_FRAMES:])]
    written = [Frame(s.file, line) for s in edited for line in range(s.line, s.end_line + 1)]
    likely = [s for at, s in enumerate(suspects[:_SUSPECTS]) if not at or s.score >= _LEAST_SCORE]
    frames += written if len(written) <= _EDITED_LINES else []
    frames += (Frame(s.symbol.file, o.line) for s in likely for o in s.lines[:_LINES_OF_A_SUSPECT])
    return list(dict.fromkeys(frames))


class Showing:
    """For one snapshot. A test runs again only for lines that it has not shown yet."""

    def __init__(self, watcher: Watcher, gate: Callable[[], Gate]) -> None:
        self._watcher, self._gate = watcher, cache(gate)
        self._asked: dict[str, set[Frame]] = {}

    def chosen(self, failures: Iterable[Failure]) -> list[Failure]:
        """One case of each test function, for the first few. Those with values come first."""
        firsts: dict[str, Failure] = {}
        for failure in sorted(failures, key=lambda own: own.test not in self._asked):
            firsts.setdefault(function_id(failure.test), failure)
        return list(firsts.values())[:_MOST_TESTS]

    def of(self, job: Job, failure: Failure, lines: Sequence[Frame]) -> Shown | None:
        """None if there is nothing new to show."""
        if (asked := self._asked.get(failure.test, set())).issuperset(lines):
            return None
        wanted = [*lines, *asked.difference(lines)]
        shown = self._watcher.values(job, failure, wanted)
        self._asked[failure.test] = set(wanted)
        if shown is None:
            return None
        return replace(shown, lines=tuple(self._masked(own) for own in shown.lines if own.failing))

    def _masked(self, line: LineValues) -> LineValues:
        failing, passing = (tuple(map(self._named, own)) for own in (line.failing, line.passing))
        return replace(line, failing=failing, passing=passing)

    def _named(self, value: Named) -> Named:
        # With its name, which may be all that gives a password away.
        masked = self._gate().masked(f"{value.name} = {value.full}")
        full = masked.partition(" = ")[2] or masked
        return Named(value.name, clip(" ".join(full.split("\n")), _SHORT), full)
