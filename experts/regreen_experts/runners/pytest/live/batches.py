"""Runs some tests in a live worker, and keeps what that shows of them."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING

from regreen_experts.core.job import Job
from regreen_experts.evidence.results import Failure, Outcome, Run
from regreen_experts.runners.pytest.live.due import Due
from regreen_experts.runners.pytest.live.kept import KeptProcess
from regreen_experts.runners.pytest.live.reach import Reach

if TYPE_CHECKING:
    from regreen_probe import live_messages

Results = dict[str, tuple[Outcome, Failure | None]]
Hear = Callable[[str, Outcome, Failure | None], None]

_FOREVER = 1e9
_SLOWER = 3


class Batches:
    def __init__(self, reach: Reach, due: Due) -> None:
        self.modules: dict[str, None] = {}
        """What tests import only as they run."""
        self._reach, self._due = reach, due

    def run(
        self,
        job: Job,
        kept: KeptProcess,
        tests: Sequence[str],
        hear: Hear,
        *,
        learns: bool = False,
        after_failure: float = math.inf,
        limits: Mapping[str, float] = {},
    ) -> int:
        """How many of the tests have had their turn. That is one at least, if there are any.

        A test that runs past its limit in `limits` has no result.
        """
        process, count, stopped = kept.process, 0, False
        if process is None or not tests:
            return 0

        def take(reply: "live_messages.Ran") -> None:
            nonlocal count, stopped
            test, outcome, sent = reply["test"], reply["outcome"], reply["failure"]
            count, stopped = count + 1, stopped or sent is not None
            if learns:
                lines = {file: int(own, 16) for file, own in reply["lines"].items()}
                self._reach.learn(test, lines, is_whole=outcome == "passed")
                self.modules.update(dict.fromkeys(reply["modules"]))
            if test not in self._due.seconds or (outcome == "passed" and not learns):
                self._due.seconds[test] = reply["seconds"]
            (self._due.skipped.add if outcome == "skipped" else self._due.skipped.discard)(test)
            failure = sent and process.failure_of(sent)
            if failure and failure.hung and test in limits:
                self._due.seconds[test] = _SLOWER * limits[test]
            elif failure or not sent:
                hear(test, outcome, failure or None)

        order: live_messages.Run = {
            "do": "run",
            "tests": tests,
            "seconds": min(job.remaining, _FOREVER),
            "after_failure": min(after_failure, _FOREVER),
            "limits": limits,
            "learns": learns,
        }
        kept.note_run()
        process.run(job, order, take)
        # Otherwise the next one took its process down, which a fresh run will tell of.
        has_paused = count and (stopped or not job.remaining)
        return min(len(tests), count + (not has_paused))


def run_of(results: Results, *, complete: bool = False) -> Run:
    outcomes = {test: outcome for test, (outcome, _) in results.items()}
    return Run(outcomes, tuple(own for _, own in results.values() if own), complete=complete)
