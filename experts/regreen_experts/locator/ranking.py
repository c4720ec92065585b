"""Weighs the signals' clues into suspects."""

import math
from collections.abc import Sequence
from statistics import fmean

from regreen_experts.context.context import Context
from regreen_experts.evidence.suspect import Suspect, SuspectLine
from regreen_experts.locator.evidence import Clue, Site
from regreen_experts.locator.named import led_by_cause
from regreen_experts.locator.signals import SIGNALS
from regreen_experts.locator.sites import sites_of


def rank(context: Context) -> tuple[Suspect, ...]:
    """The places that the cause names, and then the others by their signals."""
    return led_by_cause(context, _by_signals(context))


def _by_signals(context: Context) -> tuple[Suspect, ...]:
    sites = sites_of(context)
    if not sites:
        return ()
    columns = [signal.read(context, sites) for signal in SIGNALS]
    usual = [fmean(clue.strength for clue in column) for column in columns]
    rows = list(zip(*columns, strict=True))
    odds = [
        math.exp(sum(s.weight * clue.strength for s, clue in zip(SIGNALS, clues, strict=True)))
        for clues in rows
    ]
    total = sum(odds)
    suspects = (
        Suspect(site.symbol, own / total, _lines(site, clues), _reasons(clues, usual))
        for site, clues, own in zip(sites, rows, odds, strict=True)
    )
    return tuple(sorted(suspects, key=lambda s: (-s.score, s.symbol.file, s.symbol.line)))


def _lines(site: Site, clues: Sequence[Clue]) -> tuple[SuspectLine, ...]:
    weighed = [(s.line_weight, clue.lines) for s, clue in zip(SIGNALS, clues, strict=True)]
    sums = {n: sum(weight * lines.get(n, 0) for weight, lines in weighed) for n in site.failing}
    highest = max(sums.values())
    ranked = sorted(sums, key=lambda line: (-sums[line], line))
    return tuple(SuspectLine(line, math.exp(sums[line] - highest)) for line in ranked)


def _reasons(clues: Sequence[Clue], usual: Sequence[float]) -> tuple[str, ...]:
    """First those that most set a site apart from the others."""
    weighed = [
        (signal.weight * (clue.strength - mean), clue.reason)
        for signal, clue, mean in zip(SIGNALS, clues, usual, strict=True)
        if clue.reason
    ]
    return tuple(reason for _, reason in sorted(weighed, key=lambda pair: -pair[0]))
