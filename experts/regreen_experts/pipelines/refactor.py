"""Refactoring: locate -> generate <-> verify that what passed still passes."""

from functools import partial

from msgspec.structs import replace

from regreen_experts.core.job import Job
from regreen_experts.core.patch import Patch
from regreen_experts.core.words import listed
from regreen_experts.evidence.attempt import Attempt, Candidate
from regreen_experts.models import Model, Reply
from regreen_experts.pipelines.report import Repair, Task
from regreen_experts.pipelines.task_report import report
from regreen_experts.strategies.model.describe import fenced, related_code, shown
from regreen_experts.strategies.model.passage import passage_of
from regreen_experts.strategies.model.reply import edits_in
from regreen_experts.strategies.writing.rounds import Question, converse
from regreen_experts.verifier.observing import altered
from regreen_experts.verifier.reach import tests_running, unreached
from regreen_experts.verifier.task_verifier import TaskVerifier

_MOST_CONTEXT = 600


def run(job: Job, model: Model, task: Task, verifier: TaskVerifier) -> Repair:
    context = verifier.context
    passages = [passage_of(context, suspect) for suspect in context.suspects]
    code, used, language = shown(context.index, task.symbols), "", passages[0].language.name
    for _, part in dict.fromkeys(related_code(context, passages)):
        used += part * (len(used + part) <= _MOST_CONTEXT)
    code += f"\nIt uses, and you need not repeat:\n{fenced(used, language)}" if used else ""
    summary = f"Refactor {listed([symbol.name for symbol in task.symbols])}"

    def read(reply: Reply) -> Patch:
        return Patch.of(context.index.sources, edits_in(context, passages, reply).values())

    question = Question("refactor", code, task.words, context.advice, summary, f"```{language}\n")
    check = partial(verify, job, verifier, task)
    return report(task, converse(job, model, question, read, check))


def verify(job: Job, verifier: TaskVerifier, task: Task, candidate: Candidate) -> Attempt:
    attempt = verifier.flaw(candidate) or verifier.keeps(job, candidate)
    if attempt.verdict != "unverified":
        return attempt
    patch = candidate.patch
    if not (tests := tests_running(job, verifier, patch)):
        return replace(attempt, reason="No test covers the change, so check it yourself.")
    places = unreached(job, verifier, patch, tests)
    if seen := altered(job, verifier.context, tests, patch):
        reason = f"It changes what the code does: {seen.example}"
        return replace(attempt, verdict="doubtful", reason=reason)
    if places:
        return replace(attempt, reason=f"No test covers the change to {listed(places)}.")
    evidence = f"{attempt.evidence} They run every statement that changed."
    return replace(attempt, verdict="fixed", evidence=evidence)
