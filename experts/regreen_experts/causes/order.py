"""Another test decides whether this one passes. It is found by halving those that ran before."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from regreen_experts.causes.repeats import files_acting_at_import
from regreen_experts.context.context import Context
from regreen_experts.core.job import Job
from regreen_experts.core.words import counted, listed
from regreen_experts.evidence.cause import Cause
from regreen_experts.evidence.results import Frame, file_of
from regreen_experts.symbols import family_of
from regreen_experts.symbols.ids import test_symbol
from regreen_experts.vcs.difference import put_back

_SECONDS = 30.0
_MOST_TRIED = 3
_CONFIRMATIONS = 2
"""With fewer, chance would often look like an order."""


def find(job: Job, context: Context) -> Cause | None:
    alone = [test for test, (passed, runs) in context.repeats.items() if passed == runs]
    alone = [test for test in context.failing_tests if test in alone]
    # The user named these, and they passed when the whole suite ran.
    outcomes = context.baseline.outcomes
    needy = [
        t for t in context.failing_tests if outcomes.get(t) == "passed" and t not in context.repeats
    ]
    with job.part(_SECONDS) as timed:
        for tests, passes_alone in ((alone, True), (needy, False)):
            for test in tests[:_MOST_TRIED]:
                if timed.remaining and (
                    cause := _explained(timed, context, test, tests, passes_alone)
                ):
                    return cause
    return None


def _explained(
    job: Job, context: Context, test: str, like: Sequence[str], passes_alone: bool
) -> Cause | None:
    session = context.session
    job.report("test", f"Looking for the test that changes the result of {test}")

    def flips_warm(others: Sequence[str]) -> bool:
        results = session.screen(job, [()], [*others, test], isolate=True, run_all=True)
        return any((test in screened.passed) != passes_alone for _, screened in results)

    def flips(others: Sequence[str]) -> bool:
        return session.run(job, [*others, test]).proves(test) != passes_alone

    ran = [
        t for t, end in context.baseline.outcomes.items() if end != "skipped" and t != file_of(t)
    ]
    before = [t for t in ran[: ran.index(test)] if _same_family(t, test)] if test in ran else []
    near = [other for other in before if file_of(other) == file_of(test)]
    loaded = files_acting_at_import(context, [test])
    if flips_warm([]):
        # It is only the loading of a file that counts, so its last test stands for it.
        lasts = {file_of(other): other for other in ran}
        others = _fewest(job, [lasts[file] for file in loaded if file in lasts], flips)
        culprits = [file_of(other) for other in others]
    else:
        culprits = others = _fewest(job, near, flips_warm) or _fewest(job, before, flips_warm)
    if not others or not all(flips(others) and not flips([]) for _ in range(_CONFIRMATIONS)):
        return None
    tests = [test]
    if rest := [other for other in like if other != test and other not in others]:
        run = session.run(job, [*others, *rest])
        tests += [other for other in rest if run.proves(other) != passes_alone]
    cause = _cause(context, tests, culprits, passes_alone)
    return _with_its_origin(job, context, cause, [*others, test]) if passes_alone else cause


def _with_its_origin(job: Job, context: Context, cause: Cause, order: Sequence[str]) -> Cause:
    """The tests may be as they always were, and the source may have begun to keep state."""
    if not (head := context.history.git.head()):
        return cause
    old_source, _ = put_back(context.index, context.history, head)
    if not old_source.changes:
        return cause
    if not all(map(context.session.run(job, order, old_source).proves, order)):
        return cause
    files = listed([change.file for change in old_source.changes])
    return replace(
        cause,
        explanation=f"{cause.explanation} That order did no harm before your uncommitted change.",
        next_steps=(f"Look in your change to {files} for state that outlives a call",),
    )


def _same_family(one: str, other: str) -> bool:
    return family_of(file_of(one)) == family_of(file_of(other))


def _fewest(job: Job, tests: Sequence[str], flips: Callable[[Sequence[str]], bool]) -> list[str]:
    """Those of the tests that change the result together. Empty if all of them don't."""

    def needed(kept: list[str], rest: list[str]) -> list[str]:
        if len(rest) == 1 or not job.remaining:
            return rest
        first, second = rest[: len(rest) // 2], rest[len(rest) // 2 :]
        for half in (second, first):
            if flips(in_order(kept + half)):
                return needed(kept, half)
        first = needed(kept + second, first)
        return first + needed(kept + first, second)

    def in_order(own: list[str]) -> list[str]:
        return [*filter(set(own).__contains__, tests)]

    return needed([], list(tests)) if tests and flips(tests) else []


def _cause(context: Context, tests: list[str], culprits: list[str], passes_alone: bool) -> Cause:
    who, names = listed(tests, most=2), listed(culprits)
    is_one = len(tests) == 1
    passes, fails = ("passes", "fails") if is_one else ("pass", "fail")
    alone = "when it runs alone" if is_one else "when they run alone"
    if len(culprits) > 3:
        names = f"{counted(len(culprits), 'other test')} ({names})"
    if not passes_alone:
        explanation = f"{who} {fails} {alone}, and {passes} only after {names}."
        step = f"Give {tests[0]} the set-up that {names} does for it"
    elif culprits[0] == file_of(culprits[0]):
        explanation = f"{who} {passes} {alone}, and {fails} once {names} is imported."
        step = f"Move what {names} changes at import into a fixture that undoes it"
    else:
        explanation = f"{who} {passes} {alone}, and {fails} after {names}."
        step = f"Undo the state that {names} leaves behind, in its teardown or in the code it calls"
    symbols = filter(None, (test_symbol(context.index, culprit) for culprit in culprits[:3]))
    places = tuple(Frame(s.file, s.name_line, s.short_name) for s in symbols)
    return Cause("order", explanation, tuple(tests), (step,), places)
