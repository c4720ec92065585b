"""Tries taking back the user's latest changes, a hunk at a time."""

from regreen_experts.context.context import Context
from regreen_experts.core.job import Job
from regreen_experts.core.patch import Patch
from regreen_experts.evidence.attempt import Candidate
from regreen_experts.runners.session import Trial
from regreen_experts.symbols import Symbol, SymbolIndex
from regreen_experts.symbols.rows import edits_between
from regreen_experts.vcs.history import Revision, code_of
from regreen_experts.vcs.timeline import Code
from regreen_experts.verifier.attempt_log import AttemptLog
from regreen_experts.verifier.intent.culprit import putting_back

_MOST_SUSPECTS = 8
_SMALL_CHANGE_TOKENS = 4


def revert(job: Job, context: Context, log: AttemptLog) -> None:
    """Offer the first undoing that passes, and settle the log if looking further is pointless.

    It is when the change replaced or removed a few tokens: any other edit that passes only
    disguises its revert. What a change added may hold a slip that the search can mend.
    """
    if log.has_guess_at_finishing:
        return
    index = context.index
    trials: dict[Trial, tuple[Symbol, Revision]] = {}
    for suspect in context.suspects[:_MOST_SUSPECTS]:
        if revision := context.history.before(suspect.symbol):
            edits = putting_back(Code(index, suspect.symbol.file, suspect.symbol), revision.text)
            for trial in (*((edit,) for edit in edits), edits):
                trials[trial] = (suspect.symbol, revision)
    tests = context.failing_tests
    for trial, screened in context.session.screen(job, trials, tests, isolate=True):
        symbol, revision = trials[trial]
        if screened.failed:
            continue
        summary = f"Undo {revision.change} in {symbol.name}"
        patch = Patch.of(index.sources, trial)
        doubt = f"It discards code that {revision.change} wrote, which may only need mending."
        attempt = log.verify(Candidate(patch, "search", summary, doubt * _discards_much(patch)))
        if attempt.reverts and _is_small(index, symbol, revision):
            log.settle(attempt)
        if log.is_settled or attempt.verdict == "doubtful":
            return


def _discards_much(patch: Patch) -> bool:
    (change,) = patch.changes
    now, old = (code_of(change.file, text) for text in (change.before or "", change.after))
    return sum(len(now[own]) for own, _ in edits_between(now, old)) > 1


def _is_small(index: SymbolIndex, symbol: Symbol, revision: Revision) -> bool:
    old, new = code_of(symbol.file, revision.text), code_of(symbol.file, index.text(symbol))
    sizes = [(len(old[a]), len(new[b])) for a, b in edits_between(old, new)]
    is_no_longer = all(written <= removed for removed, written in sizes)
    return is_no_longer and sum(written for _, written in sizes) <= _SMALL_CHANGE_TOKENS
