"""Reports how many of some projects' own small fixes are among the search's edits, and how early.

    python -m tests.benchmarks.slips.real_fixes CHECKOUT...

No test is run. The search is told the function and the test's source, and nothing of the line,
the values or the exception.
"""

import ast
import re
import sys
import warnings
from itertools import islice
from pathlib import Path

from regreen_experts.context.context import Context
from regreen_experts.core.patch import Edit, apply_edits
from regreen_experts.core.sources import Sources, split_lines
from regreen_experts.evidence.results import Coverage, Failure, Frame
from regreen_experts.evidence.suspect import Suspect, SuspectLine
from regreen_experts.strategies.search.mutation_queue import MutationQueue
from regreen_experts.strategies.search.mutations import mutations_for
from regreen_experts.symbols import SymbolIndex
from tests.benchmarks.slips.small_fixes import bare, small_fixes

RANKS = (10, 100, 300, 1000)
EACH = 40
"""Only a project's newest fixes count, so that no project outweighs the rest."""
_TEST = "test_fix.py"


def problem_of(fix):
    # The added lines are seldom a whole function, and the search reads a test only as text.
    comments = "".join(f"    # {row}\n" for row in fix.test.splitlines())
    files = {fix.file: fix.text, _TEST: f"def test():\n{comments}    pass\n"}
    index = SymbolIndex(Sources(Path("no such folder"), files))
    symbol = index.outline(fix.file).at(fix.line)
    lines = tuple(SuspectLine(at, 1.0) for at in range(symbol.line, symbol.end_line + 1))
    wanted = re.search(r"(?:raises|assertRaises\w*)\(\s*([\w.]+)", fix.test)
    message = f"DID NOT RAISE {wanted[1]}" if wanted else ""
    failure = Failure("test", "AssertionError", message, place=Frame(_TEST, 1))
    return Context(index, None, (failure,), (Suspect(symbol, 1.0, lines, ()),), Coverage())


def rank(fix):
    """That of the maintainers' fix, or None if it is not among the first edits."""
    problem = problem_of(fix)
    symbol, rows = problem.suspects[0].symbol, split_lines(fix.text)
    start = len("".join(rows[: symbol.line - 1]).encode())
    old = "".join(rows[symbol.line - 1 : symbol.end_line]).encode()
    # Parsing is the cost, and most edits don't even add and drop the right words.
    words = set(re.findall(r"\b[^\W\d]\w+", fix.before + fix.after)) - {"if", "elif", "else"}
    gains = {word.encode(): fix.after.count(word) - fix.before.count(word) for word in words}
    signs = [(word, gain, old.count(word)) for word, gain in gains.items() if gain]
    for at, mutation in enumerate(
        islice(MutationQueue(mutations_for(problem)).above(), RANKS[-1]), 1
    ):
        own = (edit for edit in mutation.edits if edit.start >= start)
        new = apply_edits(old, [Edit(e.file, e.start - start, e.end - start, e.text) for e in own])
        plausible = all((new.count(word) - had) * gain > 0 for word, gain, had in signs)
        if plausible and _is_fix(new.decode(), fix):
            return at
    return None


def _is_fix(text, fix):
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(f"class C:\n{text}").body[0] if text[0].isspace() else ast.parse(text)
    except SyntaxError:
        return False
    return bare(tree.body[-1]) == fix.after


def row(name, ranks):
    counts = (sum(own <= most for own in ranks if own) for most in RANKS)
    return f"| {name} | {len(ranks)} | {' | '.join(map(str, counts))} |"


def main(checkouts):
    print(f"| | Fixes | {' | '.join(f'In {most:,}' for most in RANKS)} |")
    print("| --- " * (len(RANKS) + 2) + "|")
    everything = []
    for checkout in checkouts:
        everything += (ranks := [rank(fix) for fix in small_fixes(checkout)[:EACH]])
        print(row(Path(checkout).resolve().name, ranks), flush=True)
    print(row("all", everything))


if __name__ == "__main__":
    main(sys.argv[1:])
