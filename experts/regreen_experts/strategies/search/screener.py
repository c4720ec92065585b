"""Screens mutations with the tests, and keeps those that pass."""

import math
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import closing

from regreen_experts.context.context import Context
from regreen_experts.core.job import Job
from regreen_experts.core.patch import Edit, Patch
from regreen_experts.languages.shared.mutation import Mutation
from regreen_experts.runners.session import Trial
from regreen_experts.strategies.search.mutation_queue import worth
from regreen_experts.symbols import Symbol
from regreen_experts.verifier.attempt_log import AttemptLog
from regreen_experts.verifier.refusals import refusal

_MARGIN, _LEAST_MARGIN, _MARGIN_IN_DOUBT = 25.0, 5.0, 100.0
"""How many times less likely than the best survivor a rival may be: as a rule, when tests are
slow, and when no survivor convinces."""
_RIVAL_SECONDS = 1.5
_GUARD_SECONDS = 0.5
_AT_ONCE = 12
"""How many mutations meet the passing tests together, before it is asked who is still of use."""
_MOST_GUARDS = 300
_MOST_SURVIVORS = 20


class Screener:
    def __init__(
        self, context: Context, log: AttemptLog, goes_on: Callable[[], bool] = lambda: True
    ) -> None:
        """`goes_on` is asked between results, and may use the session."""
        self.context = context
        self._log = log
        self._goes_on = goes_on
        self._is_stopped = False
        self._margin = _MARGIN
        self._began = time.monotonic()
        self._hurry_at = math.inf
        self.targets = context.failing_tests
        self.survivors: list[Mutation] = []
        self.partial: dict[Mutation, tuple[int, int]] = {}
        """Mutations that get further: the tests that they fix, and the line reached in the next."""
        self._failed_at = next((frame.line for frame in context.failures[0].frames), math.inf)
        self.tried = 0
        self._may_undo = True
        self._waiting: list[Mutation] = []
        self._killers: list[str] = []
        self._covering: dict[Symbol | None, list[str]] = {}

    @property
    def floor(self) -> float:
        """The worth below which a mutation is of no interest beside the survivors."""
        if len(self.survivors) >= _MOST_SURVIVORS or (self._is_stopped and self.survivors):
            return math.inf
        best = max(map(worth, self.survivors), default=0)
        return best / (self._margin if time.monotonic() < self._hurry_at else _LEAST_MARGIN)

    @property
    def best_waiting(self) -> float:
        """The worth of the best mutation that fixes the failing tests and has met no others."""
        return max(map(worth, self._waiting), default=0.0)

    @property
    def is_wide(self) -> bool:
        return self._margin == _MARGIN_IN_DOUBT

    def widen(self, seconds: float = math.inf) -> None:
        """For so long, look for rivals that are far less likely."""
        self._margin, self._hurry_at = _MARGIN_IN_DOUBT, time.monotonic() + seconds

    def keep_the_change(self, job: Job) -> None:
        """From now on, no edit that undoes the user's change survives."""
        self._may_undo = False
        self.survivors = self._allowed(job, self.survivors)

    def _allowed(self, job: Job, mutations: list[Mutation]) -> list[Mutation]:
        undoes = self._log.undoes
        return [m for m in mutations if self._may_undo or not undoes(job, self.patch(m))]

    def screen(
        self, job: Job, mutations: Sequence[Mutation], *, isolate: bool = False
    ) -> list[Mutation]:
        """Screen mutations until the rest are of no interest, and return the rest."""
        left = {mutation.edits: mutation for mutation in mutations}
        # What passes must still have time to meet the passing tests.
        with job.part(job.remaining * 0.9) as part:
            results = self.context.session.screen(part, list(left), self.targets, isolate=isolate)
            guarded = time.monotonic()
            with closing(results):
                for trial, result in results:
                    self.tried += 1
                    self._log.screened += 1
                    mutation = left.pop(trial)
                    if not result.failed:
                        self._waiting.append(mutation)
                        self._log.screened_green(trial)
                    elif result.passed or result.line > self._failed_at:
                        self.partial[mutation] = (len(result.passed), result.line)
                    if self._waiting and time.monotonic() > guarded + _GUARD_SECONDS:
                        self.guard(job, isolate=isolate)
                        guarded = time.monotonic()
                    self._is_stopped = not self._goes_on()
                    if (floor := self.floor) and all(worth(each) < floor for each in left.values()):
                        break
        self.guard(job, isolate=isolate)
        return list(left.values())

    def guard(self, job: Job, *, isolate: bool = False) -> None:
        """Hold what fixes the failing tests against the passing tests, likeliest first."""
        self._waiting.sort(key=lambda mutation: -mutation.likelihood)
        unmet: list[Mutation] = []
        while job.remaining and self._waiting and self._waiting[0].likelihood >= self.floor:
            few, self._waiting = self._waiting[:_AT_ONCE], self._waiting[_AT_ONCE:]
            floor = self.floor
            self._waiting[:0] = [mutation for mutation in few if mutation.likelihood < floor]
            few = self.unrefused([mutation for mutation in few if mutation.likelihood >= floor])
            few = self._allowed(job, few)
            met = self._meet(job, few, isolate=isolate)
            self.survivors += [mutation for mutation, is_harmless in met.items() if is_harmless]
            unmet += [mutation for mutation in few if mutation not in met]
            if self.survivors and self._margin == _MARGIN:
                # Rivals get as long again as the first survivor took, and a little more.
                now = time.monotonic()
                self._hurry_at = min(self._hurry_at, 2 * now - self._began + _RIVAL_SECONDS)
        # One for which the time ran out may still be a survivor's rival.
        self._waiting += unmet

    def unrefused(self, mutations: Sequence[Mutation]) -> list[Mutation]:
        index, failures = self.context.index, self.context.failures
        return [m for m in mutations if not refusal(index, failures, self.patch(m))]

    def harmless(self, job: Job, mutations: Sequence[Mutation]) -> list[Mutation]:
        return [m for m, is_harmless in self._meet(job, mutations).items() if is_harmless]

    def _meet(
        self, job: Job, mutations: Sequence[Mutation], *, isolate: bool = False
    ) -> dict[Mutation, bool]:
        """Whether each breaks none of the passing tests that run its function, as time allows."""
        groups: dict[tuple[str, ...], dict[Trial, Mutation]] = defaultdict(dict)
        for mutation in mutations:
            groups[self._guards(mutation)][mutation.edits] = mutation
        met = dict.fromkeys(groups.pop((), {}).values(), True)
        for tests, group in groups.items():
            for trial, result in self.context.session.screen(job, group, tests, isolate=isolate):
                met[group[trial]] = not result.failed
                if result.failed:
                    self.beware(result.failed)
        return met

    def beware(self, test: str) -> None:
        """A test that caught one wrong mutation is the likeliest to catch the next."""
        if test not in self.targets:
            self._killers = [test, *(known for known in self._killers if known != test)]

    def reweigh(self, weighed: Callable[[Mutation], Mutation]) -> None:
        """Give new likelihoods to the mutations that fix the failing tests."""
        self.survivors = list(map(weighed, self.survivors))
        self._waiting = list(map(weighed, self._waiting))

    def doubt_survivors(self) -> None:
        """Have the survivors meet the passing tests again."""
        self._waiting += self.survivors
        self.survivors = []

    def patch(self, mutation: Mutation) -> Patch:
        return Patch.of(self.context.index.sources, mutation.edits)

    def _guards(self, mutation: Mutation) -> tuple[str, ...]:
        covering = dict.fromkeys(t for edit in mutation.edits for t in self._tests_of(edit))
        traced = self.context.coverage.passing
        killers = [test for test in self._killers if test in covering or test not in traced]
        stride = len(covering) // _MOST_GUARDS + 1
        return tuple(dict.fromkeys([*killers, *list(covering)[::stride]]))

    def _tests_of(self, edit: Edit) -> list[str]:
        """The passing tests that run the function around an edit."""
        index, passing = self.context.index, self.context.coverage.passing
        if not any(self.context.coverage.failing.values()):
            # The runner measures no coverage, so any test may run it.
            return list(passing)
        line = index.sources.read(edit.file).encode().count(b"\n", 0, edit.start) + 1
        outline = index.outline(edit.file)
        symbol = outline.at(line) or outline.at(line - 1)
        if not symbol or symbol.kind != "function":
            return [test for test, lines in passing.items() if edit.file in lines]
        if symbol not in self._covering:
            self._covering[symbol] = self.context.coverage.reaching(symbol)
        return self._covering[symbol]
