"""How one repair of one bug went."""

from collections import Counter
from collections.abc import Sequence
from statistics import mean, median

from msgspec import Struct

from regreen_experts.core.patch import Patch
from regreen_experts.evaluation.staging import StagedBug
from regreen_experts.notes.diffs import hunks_of
from regreen_experts.pipelines.report import Repair
from regreen_experts.pipelines.trajectory import Trajectory
from regreen_experts.vcs.history import shape_of

_NO_TRIAL = ("passing", "flaky", "error")
_UNFIXED = {"broke": "broke other tests", "failed": "still failing", "refused": "refused"}


class Outcome(Struct, frozen=True, kw_only=True):
    bug: str
    memory: bool
    notes: int
    """How many it could recall from."""
    failure: str
    """The kind. Empty if it was fixed."""
    is_known_fix: bool | None
    """Whether the patch is the known fix, token for token. None if no fix is known."""
    diff: str
    """Whole and exact, unlike the trajectory's."""
    trajectory: Trajectory

    @property
    def is_fixed(self) -> bool:
        return self.trajectory.status == "fixed"


class Totals(Struct, frozen=True):
    runs: int
    fixed: int
    from_memory: int
    known_fixes: int
    """Of those that were fixed."""
    median_seconds: float
    mean_steps: float
    tokens: int
    cost: float
    failures: dict[str, int]
    """By kind."""


def outcome_of(
    bug: StagedBug, repair: Repair | None, run: Trajectory, *, memory: bool, notes: int
) -> Outcome:
    patch = repair.patch if repair else Patch()
    return Outcome(
        bug=bug.id,
        memory=memory,
        notes=notes,
        failure=_failure(bug, run),
        is_known_fix=_shapes(patch) == _shapes(bug.fix) if bug.fix.changes else None,
        diff=patch.diff(bug.index.sources),
        trajectory=run,
    )


def left_out(outcomes: Sequence[Outcome]) -> dict[str, str]:
    """The bugs that say nothing of a repair, since they did not fail steadily or did not run."""
    return {o.bug: o.trajectory.message for o in outcomes if o.trajectory.status in _NO_TRIAL}


def counting(outcomes: Sequence[Outcome]) -> list[Outcome]:
    unusable = left_out(outcomes)
    return [outcome for outcome in outcomes if outcome.bug not in unusable]


def totals(outcomes: Sequence[Outcome]) -> Totals:
    runs = [outcome.trajectory for outcome in outcomes]
    fixed = [outcome for outcome in outcomes if outcome.is_fixed]
    kinds = [outcome.failure for outcome in outcomes if outcome.failure]
    return Totals(
        len(runs),
        len(fixed),
        sum(outcome.trajectory.rung == "memory" for outcome in fixed),
        sum(bool(outcome.is_known_fix) for outcome in fixed),
        round(median([run.seconds for run in runs] or [0]), 1),
        round(mean([len(run.steps) for run in runs] or [0]), 1),
        sum(run.tokens for run in runs),
        round(sum(run.cost for run in runs), 6),
        dict(Counter(sorted(kinds)).most_common()),
    )


def _failure(bug: StagedBug, run: Trajectory) -> str:
    if run.status != "unfixed":
        return "" if run.status == "fixed" else run.status
    places = {(h.file, h.symbol) for h in hunks_of(bug.index, bug.fix) if h.symbol}
    if not run.suspects or (places and places.isdisjoint((s.file, s.symbol) for s in run.suspects)):
        return "not located"
    verdicts = {attempt.verdict for attempt in run.attempts}
    return next((kind for verdict, kind in _UNFIXED.items() if verdict in verdicts), "no candidate")


def _shapes(patch: Patch) -> dict[str, object]:
    return {change.file: shape_of(change.file, change.after) for change in patch.changes}
