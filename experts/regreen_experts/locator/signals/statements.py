"""Which statement of a failing test ran the code: the one that failed, or one that went well."""

import re
from collections.abc import Sequence
from statistics import fmean

from regreen_experts.context.context import Context
from regreen_experts.core.sources import split_lines
from regreen_experts.evidence.results import Lines, merged
from regreen_experts.locator.evidence import Clue, Site
from regreen_experts.symbols.ids import test_symbol

_CHECK = re.compile(r"assert|raises|\bexpect\(|!= want", re.IGNORECASE)
_MOST_TESTS = 12


def failing_statement(context: Context, sites: Sequence[Site]) -> list[Clue]:
    tests = [f.test for f in context.failures if context.coverage.steps.get(f.test)]
    parts = [_parts(context, test) for test in tests[:_MOST_TESTS]]
    return [_clue(site, parts) if parts else Clue(0) for site in sites]


def _clue(site: Site, parts: list[tuple[Lines, Lines, Lines]]) -> Clue:
    only_last = fmean(bool(site.among(last)) and not site.among(rest) for last, rest, _ in parts)
    unchecked = [
        (site.among(last) | site.among(rest)) - site.among(checked) for last, rest, checked in parts
    ]
    telling = only_last == 1 and any(rest for _, rest, _ in parts)
    return Clue(
        (2 * only_last + fmean(map(bool, unchecked))) / 3,
        "first reached just before the test fails" if telling else "",
        {line: fmean(line in own for own in unchecked) for line in site.failing},
    )


def _parts(context: Context, test: str) -> tuple[Lines, Lines, Lines]:
    """The lines of the last statement, of those before it, and of those up to a passed check."""
    *earlier, last = context.coverage.steps[test]
    symbol = test_symbol(context.index, test)
    text = split_lines(context.index.sources.read(symbol.file)) if symbol else []
    checks = [
        at
        for at, step in enumerate(earlier, 1)
        if step.line and _CHECK.search("".join(text[max(0, step.line - 2) : step.line]))
    ]
    lines = [step.lines for step in earlier]
    return last.lines, merged(lines), merged(lines[: max(checks, default=0)])
