"""How strategies that share a log come to an end."""

import threading
from pathlib import Path

import pytest

from regreen_experts.context.context import Context
from regreen_experts.core.errors import RegreenError
from regreen_experts.core.job import Job
from regreen_experts.core.patch import Patch
from regreen_experts.core.sources import Sources
from regreen_experts.evidence.attempt import Attempt, Candidate
from regreen_experts.strategies.together import Together
from regreen_experts.symbols import SymbolIndex
from tests.experts.strategies.logs import scripted_log

CONTEXT = Context(SymbolIndex(Sources(Path("nowhere"))), None)


def log_of(verdict):
    return scripted_log(CONTEXT, lambda candidate: Attempt(candidate, verdict))


def propose(job, context, log):
    return log.verify(Candidate(Patch(), "search", "An edit"))


@pytest.mark.parametrize(("verdict", "tested"), [("fixed", 1), ("flaky", 1), ("doubtful", 2)])
def test_nothing_is_tested_after_a_fix_or_a_flaky_test(verdict, tested):
    log = log_of(verdict)
    assert [propose(Job(), CONTEXT, log).verdict for _ in range(2)] == [verdict] * 2
    assert len(log.attempts) == tested


@pytest.mark.parametrize("winner", ["model", "search"])
def test_a_fix_interrupts_the_other_strategy_and_leaves_the_job_alone(winner):
    finished = []

    def wait(job, context, log):
        job.sleep(30)
        finished.append("the other")

    both = {"model": wait, "search": wait, winner: propose}
    job, log = Job(), log_of("fixed")
    Together(**both, warn=pytest.fail).run(job, CONTEXT, log)
    assert (log.best().verdict, finished, job.cancelled) == ("fixed", [], False)


def test_an_error_in_the_search_does_not_wait_for_the_models_verification():
    job, is_verifying, finished = Job(), threading.Event(), []

    def verify(candidate):
        is_verifying.set()
        job.sleep(10)
        finished.append(candidate)

    def fail(job, context, log):
        is_verifying.wait(30)
        raise RegreenError("The disk is full.")

    with pytest.raises(RegreenError, match="disk"):
        Together(propose, fail, pytest.fail).run(job, CONTEXT, scripted_log(CONTEXT, verify))
    assert not finished
