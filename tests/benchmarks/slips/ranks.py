"""Puts slips into real functions, and reports how many edits the search makes before it undoes one.

    python -m tests.benchmarks.slips.ranks PROJECT...

No test is run. The search is told the function, and nothing of the line or the failure.
"""

import random
import re
import statistics
import sys
from collections import defaultdict
from itertools import islice
from pathlib import Path

from regreen_experts.context.context import Context
from regreen_experts.core.patch import apply_edits
from regreen_experts.core.sources import Sources
from regreen_experts.evidence.results import Coverage, Failure
from regreen_experts.evidence.suspect import Suspect, SuspectLine
from regreen_experts.strategies.search.mutation_queue import MutationQueue
from regreen_experts.strategies.search.mutations import mutations_for
from regreen_experts.symbols import SymbolIndex
from tests.benchmarks.slips.slips import PATTERNS, slips

EACH, MOST = 6, 400


def rank(index, symbol, text):
    right = index.sources.read(symbol.file).encode()
    index = index.over(index.sources.with_buffers({symbol.file: text}))
    rows = enumerate(index.text(symbol).splitlines(), symbol.line)
    lines = tuple(SuspectLine(n, 1.0) for n, row in rows if re.match(r"[\s}]*[^\s}/]", row))
    failures = (Failure("test", "AssertionError", ""),)
    problem = Context(index, None, failures, (Suspect(symbol, 1.0, lines, ()),), Coverage())
    for at, mutation in enumerate(islice(MutationQueue(mutations_for(problem)).above(), MOST), 1):
        if apply_edits(text.encode(), list(mutation.edits)) == right:
            return at
    return MOST + 1


def row(name, ranks):
    shares = (f"{sum(own <= most for own in ranks) / len(ranks):.0%}" for most in (10, 30, 100))
    return f"| {name} | {len(ranks)} | {statistics.median(ranks):g} | {' | '.join(shares)} |"


def main(projects):
    by_project, by_kind = defaultdict(list), defaultdict(list)
    for project in map(Path, projects):
        index, chooser = SymbolIndex(Sources(project)), random.Random(1)
        for kind, places in slips(index, chooser, PATTERNS).items():
            for symbol, text in chooser.sample(places, min(EACH, len(places))):
                by_project[project.name].append(own := rank(index, symbol, text))
                by_kind[kind].append(own)
    print("| | Slips | Median rank | In 10 | In 30 | In 100 |\n" + "| --- " * 6 + "|")
    everything = [own for ranks in by_kind.values() for own in ranks]
    for name, ranks in (*by_project.items(), *by_kind.items(), ("all", everything)):
        print(row(name, ranks))


if __name__ == "__main__":
    main(sys.argv[1:])
