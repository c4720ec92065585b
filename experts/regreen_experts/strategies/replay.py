"""Tries fixes that worked before, replayed as they were or fitted to this code."""

from collections.abc import Iterable, Sequence
from contextlib import closing
from functools import partial
from itertools import islice

from regreen_experts.context.context import Context
from regreen_experts.core.job import Job
from regreen_experts.core.patch import Patch
from regreen_experts.core.words import first_line
from regreen_experts.evidence.attempt import Candidate
from regreen_experts.notes.adapting import Placement, pattern_of, target_of
from regreen_experts.verifier.attempt_log import AttemptLog

_MOST_SUSPECTS, _MOST_PLACINGS, _MOST_GUESSED, _MOST_GUARDS, _MOST_VERIFIED = 12, 12, 2, 20, 2
_SHARE_OF_BUDGET, _LEAST_SECONDS = 0.3, 5.0
# In words that agree. `if a < b:` has 2.5, and `for i in range(len(xs) - 1):` has 8.5.
_FAINT, _PLAIN = 4.0, 7.0
_TOO_LITTLE = "It copies a past fix to code that has little in common with the original."
_AMBIGUOUS = "A past fix fits this code in more than one way, and the tests can't tell them apart."


def replay(job: Job, context: Context, log: AttemptLog) -> None:
    for candidate in context.recalled.replays.exact:
        job.report("memory", f"Replaying a past fix: {candidate.summary}")
        log.verify(candidate)
        if log.is_settled:
            return
    if not (placements := _placements(job, context)):
        return
    job.report("memory", "Fitting past fixes to this code")
    with job.part(max(job.remaining * _SHARE_OF_BUDGET, _LEAST_SECONDS)) as part:
        green = _green(part, context, placements, 0, 1)
        if not any(_is_sure(context, placement) for placement in green.values()):
            sure = [placement for placement in placements if _is_sure(context, placement)]
            green = _green(part, context, sure[:_MOST_GUESSED], 1, None) | green
    for patch, placement in islice(green.items(), _MOST_VERIFIED):
        alike = [own for own in green.values() if _rank(context, own) == _rank(context, placement)]
        doubt = _AMBIGUOUS if alike[1:] else "" if _is_sure(context, placement) else _TOO_LITTLE
        note = placement.pattern.note
        summary = f"Fix {placement.target.symbol.name} as before: {_title(note.title)}"
        attempt = log.verify(Candidate(patch, "memory", summary, doubt, (note.id,)))
        if log.is_settled or attempt.verdict == "doubtful":
            return


def _placements(job: Job, context: Context) -> list[Placement]:
    """The likeliest, best first."""
    patterns = list(filter(None, map(pattern_of, context.recalled.replays.cases)))
    found: list[Placement] = []
    for suspect in context.suspects[:_MOST_SUSPECTS] if patterns else ():
        if job.remaining and (target := target_of(context.index, suspect.symbol)):
            job.check()
            placements = (each for pattern in patterns for each in target.placements(pattern))
            found += (each for each in placements if each.weight >= _FAINT)
    return sorted(found, key=partial(_rank, context), reverse=True)[:_MOST_PLACINGS]


def _rank(context: Context, placement: Placement) -> tuple[bool, float]:
    return _is_sure(context, placement), placement.weight


def _is_sure(context: Context, placement: Placement) -> bool:
    """No rival is weighed against a replay, so it takes two of three signs to be sure."""
    is_alike = placement.pattern.note.id in context.recalled.replays.alike
    return placement.is_whole + (placement.weight >= _PLAIN) + is_alike >= 2


def _green(
    job: Job, context: Context, placements: Sequence[Placement], first: int, end: int | None
) -> dict[Patch, Placement]:
    """Of each placement's patches from `first` to `end`, those that pass a quick trial."""
    tried = {candidate.patch for candidate in context.recalled.replays.exact}
    patches: dict[Patch, Placement] = {}
    for placement in placements:
        for patch in islice(placement.patches(), first, end):
            if patch not in tried and patch.edits():
                patches.setdefault(patch, placement)
    green = _passing(job, context, patches, context.failing_tests)
    if green[1:]:
        symbols = dict.fromkeys(patches[patch].target.symbol for patch in green)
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
