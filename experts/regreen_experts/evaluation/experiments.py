"""The evaluations that repair bugs. Each yields its outcomes as they come, and sums any up."""

from collections.abc import Callable, Iterator, Sequence
from math import comb
from pathlib import Path
from statistics import mean

from msgspec import Struct

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.events import Event, as_progress
from regreen_experts.core.job import Job
from regreen_experts.evaluation.memories import ReadOnlyMemory, empty, teach
from regreen_experts.evaluation.outcomes import Outcome, Totals, left_out, outcome_of, totals
from regreen_experts.evaluation.staging import StagedBug
from regreen_experts.pipelines.recording import Recording
from regreen_experts.pipelines.remember import remember_accepted
from regreen_experts.pipelines.report import Repair
from regreen_memory import Memory

Bugs = Sequence[Callable[[], StagedBug]]
"""Each is staged when its turn comes, as a large project's code takes room."""


class Experiments(Struct, frozen=True):
    repair: Callable[[Job, StagedBug, Memory], Repair]
    memory: Memory
    """The project's."""
    scratch: Path

    def trajectory(self, job: Job, bugs: Bugs) -> Iterator[Outcome]:
        for bug in _in_turn(job, bugs):
            yield self._attempt(job, bug, ReadOnlyMemory(self.memory, bug.known_until))[0]

    def ablation(self, job: Job, bugs: Bugs, runs: int) -> Iterator[Outcome]:
        for at, bug in enumerate(_in_turn(job, bugs)):
            sides = [None, ReadOnlyMemory(self.memory, bug.known_until)]
            for run in range(runs):
                # The sides take turns to go first, so neither always finds the caches warm.
                pair = [self._attempt(job, bug, side)[0] for side in sides[:: (-1) ** (at + run)]]
                yield from pair
                if left_out(pair):
                    break

    def learning_curve(self, job: Job, bugs: Bugs) -> Iterator[Outcome]:
        """From an empty memory, which learns each fix after its bug has had its turn."""
        growing = empty(self.memory, self.scratch / "growing")
        for bug in _in_turn(job, bugs):
            without, _ = self._attempt(job, bug, None)
            outcome, repair = self._attempt(job, bug, ReadOnlyMemory(growing))
            yield from (without, outcome)
            if repair and repair.failures and bug.fix.changes:
                teach(growing, bug, repair.failures)
            elif repair and repair.status == "fixed":
                remember_accepted(growing, bug.index, repair)

    def _attempt(
        self, job: Job, bug: StagedBug, memory: ReadOnlyMemory | None
    ) -> tuple[Outcome, Repair | None]:
        is_on = memory is not None and memory.settings().recalls
        memory = memory or ReadOnlyMemory(empty(self.memory, self.scratch / "none"))
        recording = Recording(self.memory.gate, tests=bug.tests)

        def pass_on(event: Event) -> None:
            if step := as_progress(event):
                side, line = "on" if is_on else "off", step.message.partition("\n")[0]
                job.report("eval", f"{bug.id}, memory {side}, {step.stage}: {line}")

        with job.part(heard_by=[recording.hear, pass_on]) as part:
            try:
                repair = self.repair(part, bug, memory)
                run = recording.of_repair(repair)
            except RegreenError as error:
                repair, run = None, recording.of_error(error)
        notes = len(memory.catalog.notes)
        return outcome_of(bug, repair, run, memory=is_on, notes=notes), repair


def _in_turn(job: Job, bugs: Bugs) -> Iterator[StagedBug]:
    for number, staged in enumerate(bugs, 1):
        job.check()
        bug = staged()
        job.report("bug", f"{number} of {len(bugs)}, {bug.id}")
        yield bug


class Side(Struct, frozen=True):
    totals: Totals
    pass_k: dict[int, float]
    """The chance that k runs of a bug all fix it, averaged over the bugs."""


class Ablation(Struct, frozen=True):
    on: Side
    off: Side
    gained: tuple[str, ...]
    """The bugs that were fixed more often with memory, as `lost` were less often."""
    lost: tuple[str, ...]


def ablation_of(outcomes: Sequence[Outcome]) -> Ablation:
    on, off = ([o for o in outcomes if o.memory is side] for side in (True, False))
    ours, theirs = _results(on), _results(off)
    leads = {bug: mean(ours[bug]) - mean(theirs[bug]) for bug in ours if bug in theirs}
    return Ablation(
        Side(totals(on), pass_k(list(ours.values()))),
        Side(totals(off), pass_k(list(theirs.values()))),
        tuple(bug for bug, lead in leads.items() if lead > 0),
        tuple(bug for bug, lead in leads.items() if lead < 0),
    )


def pass_k(bugs: Sequence[Sequence[bool]]) -> dict[int, float]:
    """Of n runs with c successes, C(c, k) / C(n, k) of the ways to draw k are all successes."""
    return {
        k: round(mean(comb(sum(runs), k) / comb(len(runs), k) for runs in bugs), 4)
        for k in range(1, min(map(len, bugs), default=0) + 1)
    }


def _results(outcomes: Sequence[Outcome]) -> dict[str, list[bool]]:
    results: dict[str, list[bool]] = {}
    for outcome in outcomes:
        results.setdefault(outcome.bug, []).append(outcome.is_fixed)
    return results


class Point(Struct, frozen=True):
    """The counts are of this bug and all before it."""

    bug: str
    notes: int
    fixed: int
    from_memory: int
    fixed_without_memory: int


class Curve(Struct, frozen=True):
    points: tuple[Point, ...]


def curve_of(outcomes: Sequence[Outcome]) -> Curve:
    without = _results([outcome for outcome in outcomes if not outcome.memory])
    points, fixed, from_memory, plain = [], 0, 0, 0
    for outcome in (outcome for outcome in outcomes if outcome.memory):
        fixed += outcome.is_fixed
        from_memory += totals([outcome]).from_memory
        plain += sum(without[outcome.bug])
        points.append(Point(outcome.bug, outcome.notes, fixed, from_memory, plain))
    return Curve(tuple(points))
