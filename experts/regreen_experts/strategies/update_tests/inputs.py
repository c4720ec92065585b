"""A failing test's inputs follow a string that the user replaced, such as an option or a route."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import chain

from regreen_experts.context.context import Context
from regreen_experts.core.job import Job
from regreen_experts.core.patch import Change, Edit, Patch
from regreen_experts.evidence.results import Failure, file_of, function_id
from regreen_experts.languages.assertions import AllAssertions
from regreen_experts.symbols import language_of, leaves, parse, text_of
from regreen_experts.symbols.ids import test_symbol
from regreen_experts.symbols.tokens import STRINGS

_NAME = re.compile(r"""\w*(["'`])([-/\w.:]*[A-Za-z]{2}[-/\w.:]*)([<{]\S*)?\1""")
"""A string that names something. What follows a route's first blank is left aside."""


def with_new_inputs(
    job: Job, context: Context, failures: Sequence[Failure], start: Patch
) -> tuple[Patch, list[str]]:
    """On top of `start`, with the tests that pass by it. No other test is edited."""
    names = dict(chain(*map(_replaced, context.change.old_source.changes)))
    every = AllAssertions(context.index.patched(start))
    tests = dict.fromkeys(function_id(own.test) for own in failures if names)
    wanted = {test: edits for test in tests if (edits := list(_edits(every, test, names)))}
    if not wanted:
        return start, []

    def patch(chosen: Sequence[str]) -> Patch:
        edits = {edit for test in chosen for edit in wanted[test]}
        return start.then(Patch.of(every.index.sources, edits))

    job.report("update", "Giving the failing tests the strings that you replaced")
    passing = list(filter(context.session.run(job, [*wanted], patch([*wanted])).proves, wanted))
    return patch(passing), passing


def _replaced(change: Change) -> Iterator[tuple[str, str]]:
    """Each name that is gone from the file, with the one that stands in its place."""
    if not (language := language_of(change.file)) or change.before is None:
        return
    # The change leads from today's text back to the earlier one.
    new, old = (
        [text_of(leaf) for leaf in leaves(parse(language, text).root_node)]
        for text in (change.before, change.after)
    )
    kept = {found[2] for token in new if (found := _NAME.fullmatch(token))}
    for tag, start, end, low, high in SequenceMatcher(None, old, new).get_opcodes():
        if tag == "replace" and end - start == high - low:
            for one, other in zip(old[start:end], new[low:high], strict=True):
                was, now = _NAME.fullmatch(one), _NAME.fullmatch(other)
                if was and now and was[2] not in kept:
                    yield was[2], now[2]


def _edits(every: AllAssertions, test: str, names: dict[str, str]) -> Iterator[Edit]:
    file, symbol = file_of(test), test_symbol(every.index, test)
    if not (own := every.of(file)) or not (symbol and symbol.is_test and symbol.file == file):
        return
    ends = (re.escape(name) + r"(?![-\w])" * name[-1].isalnum() for name in names)
    pattern = re.compile(rf"(?<![-\w])(?:{'|'.join(sorted(ends, key=len, reverse=True))})")
    found = []
    for string in own.root(file).find(*STRINGS):
        if symbol.line <= string.line <= symbol.end_line and not string.inside(*STRINGS):
            text = pattern.sub(lambda match: names[match[0]], string.text)
            found += [(string, text)] * (text != string.text)
    expected = [site.expected for site in own.sites(file) if site.expected]
    # Expected values alone are updated from what the test gets, which needs no run of its own.
    if not all(any(code.holds(string) for code in expected) for string, _ in found):
        yield from (own.replaced(string, text) for string, text in found)
