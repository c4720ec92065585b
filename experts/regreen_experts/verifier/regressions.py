"""Compares a run of the suite with the one before the patch."""

from collections import Counter
from collections.abc import Sequence

from regreen_experts.core.words import counted, listed
from regreen_experts.evidence.results import Run, file_of, function_id, is_within


def broken_tests(before: Run, after: Run) -> list[str]:
    """The tests that passed and no longer do, be it by a failure, a skip or not running."""
    # Ids with a fresh parameter at each collection can only be matched by their number.
    spare = Counter(function_id(test) for test in after.passed if test not in before.outcomes)
    broken = []
    for test in before.passed:
        if test not in after.outcomes and spare[function_id(test)] > 0:
            spare[function_id(test)] -= 1
        elif after.outcomes.get(test) != "passed":
            broken.append(test)
    return broken


def vanished(before: Run, after: Run, targets: Sequence[str]) -> list[str]:
    """The targets that have no result, and that no new pass of their function stands for."""
    gone = [test for test in targets if test != function_id(test) and test not in after.outcomes]
    ran = Counter(function_id(test) for test, end in before.outcomes.items() if end != "skipped")
    owed = Counter(map(function_id, {*before.passed, *targets})) & ran
    paid = Counter(map(function_id, after.passed))
    return [test for test in gone if paid[function_id(test)] < owed[function_id(test)]]


def now_passing(before: Run, after: Run) -> list[str]:
    return [failure.test for failure in before.failures if after.proves(failure.test)]


def evidence_of(before: Run, after: Run, *, whole: bool = True) -> str:
    """Without `whole`, most tests ran only with the patch, so none is said to pass *still*."""
    fixed, kept = now_passing(before, after), len(before.passed)
    if not whole:
        ends = Counter(after.outcomes.values())
        counts = [f"{ends[end]} {end}" for end in ("passed", "skipped", "failed") if ends[end]]
        failed = [failure.test for failure in after.failures]
        too = f" {listed(failed)} fail{'s' * (len(failed) == 1)} without it too." * bool(failed)
        return (
            f"{counted(len(fixed), 'failing test')} now pass{'es' * (len(fixed) == 1)}."
            f" The whole suite ran with the fix: {', '.join(counts)}.{too}"
        )
    # A patch in a sibling brings in packages that had not run.
    files, unloaded = set(map(file_of, before.outcomes)), [f.test for f in before.failures]
    others = (test for test in after.passed if file_of(test) not in files)
    more = sum(not any(is_within(test, own) for own in unloaded) for test in others)
    if all(failure.phase == "collect" for failure in before.failures if failure.test in fixed):
        gained = len(after.passed) - kept - more
        text = f"{counted(gained, 'test')} that could not run now pass{'es' * (gained == 1)}"
    else:
        text = f"{counted(len(fixed), 'failing test')} now pass{'es' * (len(fixed) == 1)}"
    if kept:
        text += f", the other {'one still passes' if kept == 1 else f'{kept} still pass'}"
    if more:
        text += f". In other packages, {counted(more, 'test')} pass{'es' * (more == 1)} with it"
    if still := [failure.test for failure in after.failures]:
        return f"{text}. {listed(still)} still fail{'s' * (len(still) == 1)}."
    return text + "."
