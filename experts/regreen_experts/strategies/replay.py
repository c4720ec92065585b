"""The `memory` rung: fixes that worked before, replayed as they were or fitted to this code."""

from collections.abc import Iterable, Sequence
from contextlib import closing
from itertools import islice

from msgspec import Struct

from regreen_experts.context.context import Context
from regreen_experts.core.job import Job
from regreen_experts.core.patch import Patch
from regreen_experts.core.words import first_line
from regreen_experts.evidence.attempt import Candidate, StrategyName
from regreen_experts.notes.adapting import Placing, pattern_of, site_of
from regreen_experts.notes.recollection import Replays
from regreen_experts.strategies.strategy import Verify

_MOST_SUSPECTS, _MOST_PLACINGS, _MOST_GUESSED, _MOST_GUARDS, _MOST_VERIFIED = 12, 12, 2, 20, 2
_SHARE_OF_BUDGET, _LEAST_SECONDS = 0.3, 5.0
# In words that agree. `if a < b:` has 2.5, and `for i in range(len(xs) - 1):` has 8.5.
_FAINT, _PLAIN = 4.0, 7.0
_TOO_LITTLE = "It copies a past fix to code that has little in common with the original."
_AMBIGUOUS = "A past fix fits this code in more than one way, and the tests can't tell them apart."


class ReplayStrategy(Struct, frozen=True):
    replays: Replays
    rung: StrategyName = "memory"

    def generate(self, job: Job, context: Context, verify: Verify) -> None:
        for candidate in self.replays.exact:
            job.report("memory", f"Replaying a past fix: {candidate.summary}")
            if verify(candidate).verdict == "fixed":
                return
        if not (placings := self._placings(job, context)):
            return
        job.report("memory", "Fitting past fixes to this code")
        with job.part(max(job.remaining * _SHARE_OF_BUDGET, _LEAST_SECONDS)) as part:
            green = self._green(part, context, placings, 0, 1)
            if not any(map(self._is_sure, green.values())):
                sure = [placing for placing in placings if self._is_sure(placing)]
                green = self._green(part, context, sure[:_MOST_GUESSED], 1, None) | green
        for patch, placing in islice(green.items(), _MOST_VERIFIED):
            alike = [own for own in green.values() if self._rank(own) == self._rank(placing)]
            doubt = _AMBIGUOUS if alike[1:] else "" if self._is_sure(placing) else _TOO_LITTLE
            note = placing.pattern.note
            summary = f"Fix {placing.site.symbol.name} as before: {_title(note.title)}"
            attempt = verify(Candidate(patch, "memory", summary, doubt, (note.id,)))
            if attempt.verdict in ("fixed", "doubtful"):
                return

    def _placings(self, job: Job, context: Context) -> list[Placing]:
        """The likeliest, best first."""
        patterns = list(filter(None, map(pattern_of, self.replays.cases)))
        found: list[Placing] = []
        for suspect in context.suspects[:_MOST_SUSPECTS] if patterns else ():
            if job.remaining and (site := site_of(context.index, suspect.symbol)):
                job.check()
                placings = (each for pattern in patterns for each in site.placings(pattern))
                found += (each for each in placings if each.weight >= _FAINT)
        return sorted(found, key=self._rank, reverse=True)[:_MOST_PLACINGS]

    def _rank(self, placing: Placing) -> tuple[bool, float]:
        return self._is_sure(placing), placing.weight

    def _is_sure(self, placing: Placing) -> bool:
        """No rival is weighed against this rung, so it takes two of three signs to be sure."""
        is_alike = placing.pattern.note.id in self.replays.alike
        return placing.is_whole + (placing.weight >= _PLAIN) + is_alike >= 2

    def _green(
        self, job: Job, context: Context, placings: Sequence[Placing], first: int, end: int | None
    ) -> dict[Patch, Placing]:
        """Of each placing's patches from `first` to `end`, those that pass a quick trial."""
        tried = {candidate.patch for candidate in self.replays.exact}
        patches: dict[Patch, Placing] = {}
        for placing in placings:
            for patch in islice(placing.patches(), first, end):
                if patch not in tried and patch.edits():
                    patches.setdefault(patch, placing)
        green = _passing(job, context, patches, [failure.test for failure in context.failures])
        if green[1:]:
            symbols = dict.fromkeys(patches[patch].site.symbol for patch in green)
            guards = (t for s in symbols for t in context.coverage.reaching(s)[:_MOST_GUARDS])
            green = _passing(job, context, green, list(dict.fromkeys(guards))) or green
        return {patch: patches[patch] for patch in green}


def _passing(
    job: Job, context: Context, patches: Iterable[Patch], tests: Sequence[str]
) -> list[Patch]:
    trials = {patch.edits(): patch for patch in patches}
    if not (trials and tests):
        return list(trials.values())
    with closing(context.session.screen(job, list(trials), tests, isolate=True)) as results:
        passed = {trial for trial, result in results if not result.failed}
    return [patch for trial, patch in trials.items() if trial in passed]


def _title(title: str) -> str:
    """An adapted fix becomes a note in its turn, and titles must not grow with each."""
    return first_line(title.rpartition(" as before: ")[2], 100)
