"""A repair in a slow suite: look for a fix with the tests near it, then run the rest for that."""

import time
from collections.abc import Callable

from msgspec.structs import replace

from regreen_experts.core.job import Job
from regreen_experts.evidence.attempt import Attempt
from regreen_experts.locator.evidence import Evidence
from regreen_experts.pipelines.outcome import Progress
from regreen_experts.pipelines.report import Episode
from regreen_experts.pipelines.survey import gather
from regreen_experts.runners.session import Session
from regreen_experts.verifier.stages import Stages
from regreen_experts.verifier.verifier import Verifier

_MOST_SUITE_RUNS = 3


def in_stages(
    job: Job,
    session: Session,
    evidence: Evidence,
    progress: Progress,
    look: Callable[[Evidence, Stages], Episode],
) -> Episode:
    """If the rest of the suite breaks, the next look knows the tests that did."""
    index, found = evidence.index, replace(progress.survey, failures=tuple(evidence.failures))
    stages = Stages(session, index, found.baseline, found.whole)
    verifier = Verifier(
        session, index, evidence.history, found.baseline, found.failures, stages=stages
    )
    attempts: list[Attempt] = []
    for runs in range(1, _MOST_SUITE_RUNS + 1):
        stages.coverage = evidence.coverage
        episode = look(evidence, stages)
        # No attempt may be on record as a fix that the whole suite has not proved.
        attempts += [a for a in episode.attempts if a.verdict not in ("fixed", "doubtful")]
        if episode.best is None:
            break
        began = time.monotonic()
        attempts.append(last := verifier.proof.confirm(job, episode.best))
        if last.run is None and runs < _MOST_SUITE_RUNS:
            coverage = gather(job, session, index, found, guards=stages.guards).coverage
            evidence = replace(evidence, coverage=coverage)
        # The budget is for looking.
        progress.deadline += time.monotonic() - began
        if last.run is not None:
            return replace(episode, attempts=tuple(attempts), best=last)
    return replace(episode, attempts=tuple(attempts), best=None)
