"""Where the faulty function is ranked, beside plain Ochiai on the same traces. It resumes."""

import argparse
import math
import shutil
import sys
import tempfile
import time
from functools import partial
from itertools import islice, zip_longest
from pathlib import Path
from statistics import fmean

import msgspec

from regreen_experts.context.context import Context
from regreen_experts.core.errors import RegreenError
from regreen_experts.core.patch import Change
from regreen_experts.core.sources import Sources
from regreen_experts.evidence.results import Coverage
from regreen_experts.locator.ranking import rank
from regreen_experts.locator.signals.spectrum import line_scores
from regreen_experts.locator.sites import sites_of
from regreen_experts.symbols import SymbolIndex
from tests.benchmarks.bugs.cases import load_cases
from tests.benchmarks.locating.slips import Slip, make_slips
from tests.benchmarks.locating.traces import KEPT, Trace, kept, trace

_SLIPS, _SLIPS_A_LIBRARY = 100, 10


class Ranked(msgspec.Struct, frozen=True):
    id: str
    ours: tuple[float, float]
    """The chances that a faulty function is first, and in the top three. Ties are drawn by lot."""
    ochiai: tuple[float, float]
    top_score: float
    line_first: bool
    """Whether the faulty function's best line is one that the fix changes, or is next to."""


def evidence_of(folder, traced):
    index = SymbolIndex(Sources(folder))
    return Context(index, None, traced.failures, coverage=traced.coverage, cures=dict(traced.cures))


def ranked(name, evidence, faulty, lines):
    suspects = rank(evidence)
    plain = {
        site.symbol: max(line_scores(evidence, site).values())
        for site in sites_of(evidence)
        if site.direct
    }
    right = next((s for s in suspects if (s.symbol.file, s.symbol.name) in faulty), None)
    return Ranked(
        name,
        chances(_by_name({suspect.symbol: suspect.score for suspect in suspects}), faulty),
        chances(_by_name(plain), faulty),
        suspects[0].score if suspects else 0,
        right is not None
        and right.line in lines_at_fault(right.symbol, [own.line for own in right.lines], lines),
    )


def _by_name(scores):
    return {(symbol.file, symbol.name): scores[symbol] for symbol in sorted(scores, key=scores.get)}


def chances(scores, faulty):
    right = [score for place, score in scores.items() if place in faulty]
    if not right:
        return 0, 0
    best = max(right)
    above, tied = sum(s > best for s in scores.values()), list(scores.values()).count(best)
    wrong = tied - right.count(best)
    draws = [min(max(top - above, 0), tied) for top in (1, 3)]
    return tuple(1 - math.comb(wrong, n) / math.comb(tied, n) for n in draws)


def fixed_lines(case):
    """The lines that the fix replaces, and those on either side of what it inserts."""
    lines = set()
    for file in {place.file for place in case.places}:
        old, new = (Sources(case.folder(fixed=fixed)).read(file) for fixed in (False, True))
        for hunk in Change(file, old, new).hunks():
            reach = hunk.start == hunk.end
            lines |= {(file, n + 1) for n in range(hunk.start - reach, hunk.end + reach)}
    return lines


def lines_at_fault(symbol, ran, fixed):
    """Those that ran and were fixed. If there is none, the last that ran before each fixed one."""
    own = {line for file, line in fixed if file == symbol.file and line in symbol.lines}
    before = {max((n for n in ran if n < line), default=min(ran)) for line in own}
    return own.intersection(ran) or before


def bugs(cases, in_time):
    for case in cases:
        make = in_time(partial(trace, case.folder(), case.failing_tests))
        try:
            traced = kept(f"bugs/{case.id}", Trace, make)
        except RegreenError as error:
            print(f"{case.id} counts as a miss: {error}", file=sys.stderr)
            traced = Trace((), Coverage())
        if traced:
            faulty = {(place.file, place.symbol) for place in case.places}
            yield case.id, evidence_of(case.folder(), traced), faulty, fixed_lines(case)


def slips(cases, in_time):
    """Of each library in turn, until there are enough."""

    def of_library(case):
        make = in_time(partial(make_slips, case, _SLIPS_A_LIBRARY))
        made = kept(f"slips/{case.package}", list[Slip], make) or []
        return [(f"{case.package}-slip-{n}", case, slip) for n, slip in enumerate(made, 1)]

    rounds = zip_longest(*map(of_library, {case.package: case for case in cases}.values()))
    for name, case, slip in [each for own in rounds for each in own if each]:
        if in_time(True) or kept(f"slips/{name}", Trace, None):
            with tempfile.TemporaryDirectory(prefix="regreen-bench-") as scratch:
                folder, fault = slip.lay_out(case, Path(scratch, case.package)), slip.fault
                try:
                    traced = kept(f"slips/{name}", Trace, partial(trace, folder, [slip.test]))
                except RegreenError as error:
                    # A slip can make its test skip itself, which is no failure to locate.
                    print(f"{name} is left out: {error}", file=sys.stderr)
                    continue
                evidence = evidence_of(folder, traced)
                yield name, evidence, {(fault.file, fault.symbol)}, {(fault.file, fault.line)}


def table(results):
    rows = {
        "all": results,
        "top score under 0.6": [result for result in results if result.top_score < 0.6],
        "top score 0.6 to 0.9": [result for result in results if 0.6 <= result.top_score < 0.9],
        "top score from 0.9": [result for result in results if result.top_score >= 0.9],
    }
    heads = "Cases | First | Top 3 | Ochiai first | Ochiai top 3 | Mean top score | Line first"
    lines = [f"| | {heads} |", "| --- " * 8 + "|"]
    for name, own in (row for row in rows.items() if row[1]):
        columns = zip(*((*r.ours, *r.ochiai, r.top_score, r.line_first) for r in own), strict=True)
        lines.append(f"| {name} | {len(own)} | {' | '.join(f'{fmean(c):.0%}' for c in columns)} |")
    return "\n".join(lines)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("kind", choices=["bugs", "slips"])
    add(
        "names",
        nargs="*",
        metavar="CASE",
        help="ids, libraries or `unread` (default: the tuning bugs)",
    )
    add("--stop-after", type=float, default=math.inf, metavar="SECONDS", help="trace no later case")
    add("--again", action="store_true", help="forget the traces, as after a change to tracing")
    options = parser.parse_args()
    if options.again:
        shutil.rmtree(KEPT / options.kind, ignore_errors=True)
    deadline = time.monotonic() + options.stop_after
    source = bugs if options.kind == "bugs" else slips
    results = []
    cases = source(load_cases(options.names), lambda f: f if time.monotonic() < deadline else None)
    for case in islice(cases, _SLIPS if options.kind == "slips" else None):
        results.append(result := ranked(*case))
        print(
            f"{result.id:20} ours {result.ours[0]:.2f}  Ochiai {result.ochiai[0]:.2f}",
            file=sys.stderr,
        )
    print(table(results))


if __name__ == "__main__":
    main()
