"""Docstrings and type hints: generate <-> verify, one definition at a time."""

from functools import partial

from msgspec.structs import replace

from regreen_experts.core.job import Job
from regreen_experts.core.patch import Patch
from regreen_experts.core.sources import Sources
from regreen_experts.core.words import listed
from regreen_experts.evidence.attempt import Attempt, Candidate
from regreen_experts.evidence.results import Run
from regreen_experts.languages.shared.checks.interface import Addition
from regreen_experts.models import Model
from regreen_experts.pipelines.report import Repair, Task
from regreen_experts.pipelines.task_report import report
from regreen_experts.strategies.writing import signatures
from regreen_experts.strategies.writing.rounds import ACCEPTED, converse
from regreen_experts.verifier.soundness import beyond, unsound
from regreen_experts.verifier.task_verifier import TaskVerifier


def run(job: Job, model: Model, task: Task, verifier: TaskVerifier) -> Repair:
    context, index, is_doc = verifier.context, verifier.context.index, task.pipeline == "doc"
    symbols = [s for s in task.symbols if signatures.is_wanted(index, s, task.pipeline)]
    if is_doc and len(task.symbols) == 1:
        symbols = [*task.symbols]
    if not symbols:
        what = "a docstring" if is_doc else "its type hints"
        return Repair("passing", f"Every definition there has {what}.", Run({}), task=task)
    patch, attempts, done = Patch(), list[Attempt](), list[str]()
    for symbol in symbols:
        patched = index.over(patch.laid_over(index.sources))
        # Lines move as text is added, and a property's getter and setter share a name.
        at = index.outline(symbol.file).symbols.index(symbol)
        now = patched.outline(symbol.file).symbols[at]
        job.report("model", f"Writing for {symbol.name}")
        question = signatures.question(patched, now, task.pipeline, task.words, context.advice)
        read = partial(signatures.patch, patched, now, task.pipeline)
        own = converse(job, model, question, read, partial(_same_code, task, patched.sources))
        attempts += own
        if own and own[-1].verdict in ACCEPTED:
            patch = patch.then(own[-1].candidate.patch)
            done.append(symbol.name)
    if not done:
        return report(task, attempts)
    summary = f"{'Document' if is_doc else 'Add type hints to'} {listed(done)}"
    last = verify(job, verifier, task, Candidate(patch, "model", summary))
    if left := [symbol.name for symbol in symbols if symbol.name not in done]:
        last = replace(last, evidence=f"{last.evidence} Nothing was accepted for {listed(left)}.")
    repair = report(task, [*(each for each in attempts if each.verdict not in ACCEPTED), last])
    return replace(repair, status="partial") if left and repair.patch.changes else repair


def verify(job: Job, verifier: TaskVerifier, task: Task, candidate: Candidate) -> Attempt:
    attempt = verifier.flaw(candidate, is_source=False)
    attempt = attempt or _same_code(task, verifier.context.index.sources, candidate)
    if attempt.verdict not in ACCEPTED or task.pipeline == "doc":
        return attempt
    # Annotations and their imports run when the module loads.
    kept = verifier.keeps(job, candidate)
    if kept.verdict not in ACCEPTED:
        return kept
    return replace(attempt, evidence=f"{attempt.evidence} {kept.evidence}", run=kept.run)


def _same_code(task: Task, sources: Sources, candidate: Candidate) -> Attempt:
    is_doc = task.pipeline == "doc"
    allowed: Addition = "docstrings" if is_doc else "annotations"
    if not candidate.patch.changes:
        return Attempt(candidate, "failed", "It changes nothing.")
    for change in candidate.patch.changes:
        if reason := beyond(sources, change, allowed) or unsound(change):
            return Attempt(candidate, "refused", reason)
    what, apart = ("words", "docstrings") if is_doc else ("types", "annotations and their imports")
    evidence = f"The syntax tree is the same apart from {apart}."
    return Attempt(candidate, "unverified", f"No test can check the {what}.", evidence)
