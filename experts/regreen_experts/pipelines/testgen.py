"""Test generation: generate <-> verify that the tests pass, run the target and catch a mutant."""

from msgspec.structs import replace

from regreen_experts.context.context import Context
from regreen_experts.core.job import Job
from regreen_experts.core.words import counted, listed
from regreen_experts.evidence.attempt import Attempt, Candidate
from regreen_experts.evidence.results import function_id
from regreen_experts.evidence.suspect import suspect_at
from regreen_experts.models import Model
from regreen_experts.pipelines.report import Repair, Task
from regreen_experts.pipelines.task_report import report
from regreen_experts.runners.session import Trial
from regreen_experts.strategies.search.mutants import mutants_of
from regreen_experts.strategies.writing.new_tests import NewTests
from regreen_experts.strategies.writing.rounds import converse
from regreen_experts.symbols import Symbol
from regreen_experts.verifier.new_tests import verify_tests
from regreen_experts.verifier.task_verifier import TaskVerifier


def run(job: Job, model: Model, task: Task, verifier: TaskVerifier) -> Repair:
    tests = NewTests(verifier.context.index, task.symbols)

    def check(candidate: Candidate) -> Attempt:
        """A test that fails is left out, and the user is told: it may have found a bug."""
        whole = verify(job, verifier, task, candidate)
        failed = {function_id(failure.test) for failure in whole.failures}
        if whole.verdict != "failed" or not whole.run:
            return whole
        if not set(map(function_id, whole.run.passed)) - failed:
            return whole
        names = [test.partition("::")[2].replace("::", ".") for test in failed]
        fewer = replace(candidate, patch=tests.without(candidate.patch, names))
        rest = verify(job, verifier, task, fewer)
        left_out = (
            f"Left out {counted(len(failed), 'failing test')}, where the model or the code is"
            f" wrong: {whole.reason}"
        )
        return replace(rest, evidence=f"{rest.evidence} {left_out}")

    summary = f"Add tests for {listed([symbol.name for symbol in task.symbols])}"
    question = tests.question("testgen", task.words, verifier.context.advice, summary)
    return report(task, converse(job, model, question, tests.patch, check))


def verify(job: Job, verifier: TaskVerifier, task: Task, candidate: Candidate) -> Attempt:
    return verify_tests(job, verifier, candidate, task.symbols, _mutants)


def _mutants(context: Context, lines: dict[Symbol, list[int]]) -> list[Trial]:
    suspects = tuple(suspect_at(symbol, own) for symbol, own in lines.items())
    return mutants_of(replace(context, suspects=suspects))
