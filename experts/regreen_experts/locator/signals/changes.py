"""What was edited since the tests last passed, or lately."""

from collections.abc import Sequence

from regreen_experts.context.context import Context
from regreen_experts.core.patch import Change
from regreen_experts.core.sources import split_lines
from regreen_experts.core.words import counted
from regreen_experts.locator.evidence import Clue, Site
from regreen_experts.locator.signals.spectrum import line_scores
from regreen_experts.vcs.history import Revision

_LAST_COMMIT = 0.35
_FADING = 0.75
# An edit to lines that no failing test ran can still matter, as by what it took away.
_NOT_RUN = 0.35


def recent(context: Context, sites: Sequence[Site]) -> list[Clue]:
    revisions = context.history.changes([site.symbol for site in sites], context.since)
    edited = [_edited(context, site, revisions.get(site.symbol)) for site in sites]
    scores = [
        max((score for line, score in line_scores(context, site).items() if line in own), default=0)
        for site, own in zip(sites, edited, strict=True)
    ]
    highest = max(scores) or 1
    return [
        _clue(revision, score / highest, lines)
        if (revision := revisions.get(site.symbol))
        else Clue(0)
        for site, score, lines in zip(sites, scores, edited, strict=True)
    ]


def undone(context: Context, sites: Sequence[Site]) -> list[Clue]:
    failing = {failure.test for failure in context.failures}
    cured = [len(failing.intersection(context.cures.get(site.symbol, ()))) for site in sites]
    most = max(cured)
    return [
        Clue(own / most, f"undoing its latest change makes {counted(own, 'failing test')} pass")
        if own
        else Clue(0)
        for own in cured
    ]


def _clue(revision: Revision, score: float, lines: set[int]) -> Clue:
    age = _LAST_COMMIT * _FADING ** (revision.age - 1) if revision.age else 1
    reason = f"touched by {revision.change}"
    if revision.commit and not revision.age:
        reason += ", since the test last passed"
    strength = 0.6 + 0.4 * score if score else _NOT_RUN
    return Clue(age * strength, reason, dict.fromkeys(lines, age))


def _edited(context: Context, site: Site, revision: Revision | None) -> set[int]:
    if revision is None:
        return set()
    symbol = site.symbol
    lines: set[int] = set()
    for hunk in Change(symbol.file, context.index.text(symbol), revision.text).hunks():
        # Lines that were taken out are stood for by their neighbours.
        reach = int(hunk.start == hunk.end)
        lines.update(range(symbol.line + hunk.start - reach, symbol.line + hunk.end + reach))
    return lines | {_statement_of(context, site, line) for line in lines}


def _statement_of(context: Context, site: Site, line: int) -> int:
    """A line of the signature, or a constant in a long statement, is never seen to run itself."""
    first = min(site.failing)
    if line in site.failing or line < site.symbol.line:
        return line
    text = split_lines(context.index.text(site.symbol))
    above = max((own for own in site.failing if own < line), default=None)
    start = site.symbol.line if above is None else above
    between = "".join(text[start - site.symbol.line : line - site.symbol.line])
    is_open = sum(map(between.count, "([{")) > sum(map(between.count, ")]}"))
    if above is None:
        return first if is_open or line <= site.symbol.name_line else line
    return above if is_open else line
