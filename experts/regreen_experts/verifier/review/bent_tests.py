"""Tests that were made to pass by a change to the tests, and that now accept either behaviour.

An honest update fails on the old source. So if the old test fails on today's source, and today's
test passes on the old source as well, then the edit only got it out of the way.
"""

from collections import Counter
from collections.abc import Iterator, Sequence

from regreen_experts.core.words import listed
from regreen_experts.evidence.results import file_of, function_id
from regreen_experts.languages.assertions import AllAssertions
from regreen_experts.symbols import SymbolIndex, language_of
from regreen_experts.verifier.review.changed_tests import ChangedTests, TestCode
from regreen_experts.verifier.review.findings import Finding, about_test, name_of
from regreen_experts.verifier.review.runs import Runs
from regreen_experts.verifier.updates.strictness import evasions_in

_CONTROL = {"if", "while", "or", "return", "continue", "break", "&&", "||", "??"}
"""Where one of these leads round an assertion, `weakened` finds it."""


def bent_tests(runs: Runs, tests: ChangedTests, known: Sequence[Finding]) -> Iterator[Finding]:
    """Leaves out a test in which one of the `known` findings stands."""
    marked = {runs.change.now.outline(each.file).at(each.line) for each in known}
    for old_id, old, id, new in (pair for pair in tests.pairs() if pair[3].symbol not in marked):
        how = _edit(runs, old, new) if new.symbol.is_test and not tests.is_retired(old) else ""
        if how and runs.accepts_both(id) and runs.was_in_the_way(old_id):
            message = f"It {how} {name_of(id)}, which {_unedited(runs)}"
            yield about_test(runs.change.now, id, "weakened", message)
    if files := _suspect_support(runs, tests):
        failed = dict.fromkeys(function_id(f.test) for f in runs.with_old_tests.failures)
        same = (test for test in failed if test not in tests.edited and test != file_of(test))
        if bent := [test for test in same if runs.accepts_both(test)]:
            names = listed(list(map(name_of, bent)))
            message = f"It changes {listed(files)} for {names}, which {_unedited(runs)}"
            yield about_test(runs.change.now, bent[0], "weakened", message)


def _unedited(runs: Runs) -> str:
    if runs.with_old_source is runs.now:
        return "failed before, and it changes no source."
    return "would fail otherwise, and now passes on the old source as well as the new."


def _edit(runs: Runs, old: TestCode, new: TestCode) -> str:
    """What it does that may get a test out of the way, in words that stand before its name."""
    were, are = (evasions_in(own.assertions, own.symbol.file, own.text) for own in (old, new))
    words, lost = set(are - were), set(old.values - new.values)
    if runs.with_old_source is not runs.now:
        # New source may call for another set-up, which the old source does not mind.
        words, lost = words - _CONTROL, lost & old.asserted_values
    if words:
        return f"adds {listed([f'`{word}`' for word in sorted(words)])} to"
    return "changes the values in" if lost else ""


def _suspect_support(runs: Runs, tests: ChangedTests) -> list[str]:
    """The tests' data that was edited, and the files with new evasions outside their tests."""
    change = runs.change
    files = [*(own.file for own in change.old_tests.changes), *change.old_tests.removed]
    return [
        file
        for file in files
        if change.now.sources.exists(file)
        if not language_of(file)
        or _outside_tests(change.now, file) - _outside_tests(change.base, file)
    ]


def _outside_tests(index: SymbolIndex, file: str) -> Counter[str]:
    if (assertions := AllAssertions(index).of(file)) is None:
        return Counter()
    found = evasions_in(assertions, file, index.read(file))
    for test in index.outline(file).tests:
        found -= evasions_in(assertions, file, index.text(test))
    return found
