"""Adds the episodes of a repair up to its status and message."""

import math
import time
from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from regreen_experts.core.patch import Patch
from regreen_experts.core.words import counted, listed
from regreen_experts.evidence.attempt import Attempt, Verdict
from regreen_experts.evidence.results import Failure, Run
from regreen_experts.pipelines.report import Episode, Repair, Status
from regreen_experts.pipelines.survey import Survey
from regreen_experts.runners.services import down
from regreen_experts.verifier.proof import with_gaps
from regreen_experts.verifier.regressions import evidence_of, now_passing

_ALLOWED_BY = {"reach": "allow_addresses", "write": "allow_writes", "remove": "allow_writes"}
_RUNGS = ("memory", "search", "model")


class Progress:
    def __init__(self, baseline: Run, failures: tuple[Failure, ...], *, whole: bool = True) -> None:
        """Without `whole`, the baseline is only the named tests of a slow suite."""
        self.baseline = baseline
        self._whole = whole
        self.failures = failures
        self.run = baseline
        """The suite with the patch so far."""
        self.patch = Patch()
        self.deadline = math.inf
        self.cut_short = ""
        """Set, as a sentence, if the budget ran out before the rungs had begun."""
        self.flaky: dict[str, str] = {}
        self.warnings = [down(baseline.unreachable)] if baseline.unreachable else []
        self._episodes: list[Episode] = []
        self._taken: list[Attempt] = []
        self._settled: set[str] = set()

    @property
    def remaining(self) -> float:
        return self.deadline - time.monotonic()

    @property
    def survey(self) -> Survey:
        """What is left to do, with the patch so far."""
        return Survey(self.run, self.open_failures, self._whole or bool(self._taken))

    @property
    def open_failures(self) -> tuple[Failure, ...]:
        closed = self._settled | self.flaky.keys()
        # With the patch so far, a test may fail in another way, or on another line.
        latest = {failure.test: failure for failure in self.run.failures if self._taken}
        return tuple(latest.get(f.test, f) for f in self._unfixed() if f.test not in closed)

    def _unfixed(self) -> list[Failure]:
        return [f for f in self.failures if not (self._taken and self.run.proves(f.test))]

    def record(self, episode: Episode, *, final: bool = True) -> bool:
        """Take an episode in, and tell whether its fix is now a part of the patch."""
        if offered := episode.best:
            last = with_gaps(offered)
            attempts = tuple(last if each is offered else each for each in episode.attempts)
            episode = replace(episode, attempts=attempts, best=last)
        self._episodes.append(episode)
        tests = [failure.test for failure in episode.failures]
        if final:
            self._settled.update(tests)
        for attempt in episode.attempts:
            if attempt.verdict == "flaky":
                self.flaky |= dict.fromkeys(tests, attempt.reason)
        best = episode.best
        if best is None or best.run is None:
            return False
        self._taken.append(best)
        self.patch, self.run = self.patch.then(best.candidate.patch), best.run
        return True

    def report(self, stopped: Sequence[str] = ()) -> Repair:
        """`stopped` is what changed code was denied, after "it tries to"."""
        doubts = (each.reason for each in self._taken if each.verdict == "doubtful")
        doubt = " ".join(dict.fromkeys(doubts))
        evidence = evidence_of(self.baseline, self.run, whole=self._whole) if self._taken else ""
        status = self._status(doubt)
        sentences = [doubt, evidence, *dict.fromkeys(self.flaky.values())]
        if status == "passing" and self.baseline.all_gaps:
            sentences = ["No test that ran failed.", *self.baseline.all_gaps]
        elif status == "passing":
            sentences = ["The tests pass, so there is nothing to fix."]
        elif status == "unfixed":
            sentences += [self._nothing_found(), _stopped(stopped)]
        return Repair(
            status,
            " ".join(filter(None, sentences)),
            self.baseline,
            self.patch,
            max((each.candidate.rung for each in self._taken), key=_RUNGS.index, default=None),
            "; ".join(each.candidate.summary for each in self._taken),
            evidence,
            doubt,
            tuple(self._episodes) or ((Episode(self.failures),) if self.failures else ()),
            tuple(dict.fromkeys(self.warnings)),
            tuple(now_passing(self.baseline, self.run)) if self._taken else (),
        )

    def _status(self, doubt: str) -> Status:
        if not self.failures:
            return "passing"
        if self._taken:
            return "partial" if self._unfixed() else "doubtful" if doubt else "fixed"
        return "flaky" if all(f.test in self.flaky for f in self.failures) else "unfixed"

    def _nothing_found(self) -> str:
        suspects = [s.symbol for episode in self._episodes for s in episode.suspects[:3]]
        if missing := [name for episode in self._episodes for name in episode.missing]:
            attempts = [attempt for episode in self._episodes for attempt in episode.attempts]
            why = attempts[-1].reason if attempts else "Only a model can write it."
            return f"No fix found: the tests need {listed(missing)}, which does not exist. {why}"
        if not suspects:
            return (
                "No fix found: the failure reaches none of the project's source code, so look at"
                " the test itself and at what it needs installed."
            )
        verdicts = Counter(a.verdict for episode in self._episodes for a in episode.attempts)
        words: dict[Verdict, str] = {
            "failed": "did not make the test pass",
            "broke": "broke other tests",
            "refused": "cheated",
            "known": "had been rejected before",
        }
        tried = [
            f"{counted(verdicts[verdict], 'candidate')} {what}"
            for verdict, what in words.items()
            if verdicts[verdict]
        ]
        if not tried and any(episode.turned_green for episode in self._episodes):
            tried = ["some edits made the failing tests pass, but none passed the other checks"]
        if self.cut_short and not tried:
            tried = ["no candidate was tried"]
        names = list(dict.fromkeys(symbol.name for symbol in suspects))[:3]
        shadows = sorted(self.baseline.shadowed.items())[:1]
        return " ".join(
            [
                f"No fix found: {listed(tried) or 'no candidate passed the tests'}.",
                *filter(None, [self.cut_short]),
                f"Look at {listed(names)} first.",
                *(f"The tests import {path}, not the project's {file}." for file, path in shadows),
            ]
        )


def _stopped(acts: Sequence[str]) -> str:
    if not acts:
        return ""
    told = f"Some candidates were stopped when they tried to {listed(acts, most=2)}."
    if key := _ALLOWED_BY.get(acts[0].partition(" ")[0]):
        told += f" If the tests are meant to, and it can do no harm, list that place under `{key}`."
    return told
