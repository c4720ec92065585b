"""Reports how many of some projects' own small fixes are among the search's edits, and how early.

    python -m tests.benchmarks.slips.real_fixes CHECKOUT...

No test is run. The search is told the function and the test's source, and nothing of the line,
the values or the exception.
"""

import re
import sys
from itertools import islice
from pathlib import Path

from regreen_experts.strategies.search.mutation_queue import MutationQueue
from regreen_experts.strategies.search.mutations import mutations_for
from tests.benchmarks.slips.examples import Fix, trimmed, untraced
from tests.benchmarks.slips.small_fixes import small_fixes

RANKS = (10, 100, 300, 1000)
EACH = 120
"""Only a project's newest fixes count, so that no project outweighs the rest."""


def example(mined):
    """The bug as the search is told of it, and its fix."""
    text = trimmed(mined.text, mined.line)
    fix = Fix(mined.file, text, mined.line, mined.before, mined.after)
    return untraced(mined.file, text, mined.line, mined.test), fix


def rank(mined):
    """That of the maintainers' fix, or None if it is not among the first edits."""
    located, fix = example(mined)
    first = islice(MutationQueue(mutations_for(located)).above(), RANKS[-1])
    return next((at for at, each in enumerate(first, 1) if fix.is_made_by(each.edits)), None)


def project_of(checkout):
    """The name of its folder, or of the one above a bare `repo`, without its owner."""
    path = Path(checkout).resolve()
    return re.split(r"[+]", (path.parent if path.name in ("repo", ".git") else path).name)[-1]


def head():
    return f"| | Fixes | {' | '.join(f'In {most:,}' for most in RANKS)} |\n" + "| --- " * 6 + "|"


def row(name, ranks):
    counts = (sum(own <= most for own in ranks if own) for most in RANKS)
    return f"| {name} | {len(ranks)} | {' | '.join(map(str, counts))} |"


def main(checkouts):
    print(head())
    everything = []
    for checkout in checkouts:
        everything += (ranks := [rank(fix) for fix in small_fixes(checkout)[:EACH]])
        print(row(project_of(checkout), ranks), flush=True)
    print(row("all", everything))


if __name__ == "__main__":
    main(sys.argv[1:])
