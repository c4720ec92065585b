"""Fits the table of the edits' weights, and checks it on projects that the fit has not seen.

    python -m tests.benchmarks.slips.fit [--write] CHECKOUT...

Each bug's edits are listed once and kept. After a change to a rule or a prior, give `--again`.
"""

import argparse
import gc
import pickle
import random
import shutil
from collections import Counter
from functools import partial
from itertools import islice

import msgspec
import numpy as np
from msgspec.structs import replace

from regreen_experts.languages.shared.edits.weights import TABLE, read_table
from regreen_experts.strategies.search.mutation_queue import MutationQueue
from regreen_experts.strategies.search.mutations import mutations_for
from tests.benchmarks.bugs.cases import load_cases
from tests.benchmarks.slips import features, python_slips, real_fixes, traced_bugs
from tests.benchmarks.slips.examples import Fix, untraced
from tests.benchmarks.slips.fitting import Model, rank
from tests.benchmarks.slips.small_fixes import small_fixes
from tests.projects import CACHE

_LISTS = CACHE / "regreen-dev" / "edit-order" / "edits"
_MOST = {"traced": 1200, "mined": 1000, "slip": 1000}
_FOLDS, _SLIPS_EACH, _MOST_SUSPECTS = 5, 7, 8
_LONGEST = 30
"""In lines. Listing the edits of a longer function takes seconds, and teaches no more."""
_MOST_NEW_TOKENS = 10


class Bug(msgspec.Struct):
    source: str
    project: str
    name: str
    edits: features.Listed | None
    """None if the fix is not among them."""


def _kept(source, project, name, make):
    path = _LISTS / f"{source}-{project}-{name}.pickle"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(pickle.dumps(make(_MOST[source])))
    return Bug(source, project, name, pickle.loads(path.read_bytes()))


def _traced(case):
    def make(most):
        located = traced_bugs.located(case)
        located = replace(located, suspects=located.suspects[:_MOST_SUSPECTS])
        return features.listed(located, lambda edits: False, most, even_if_missed=True)

    bug = _kept("traced", case.package, case.id, make)
    # More edits may have been labelled right since they were listed.
    for fix in traced_bugs.right_fixes(case) if bug.edits else ():
        bug.edits.right |= [fix.is_made_by(edits) for edits in bug.edits.edits]
    return bug


def _mined(mined, most):
    """Listing is the cost, so cheaper signs that the fix is out of reach come first."""
    gains = Fix(mined.file, mined.text, mined.line, mined.before, mined.after).gains
    added = {token: gain for token, gain in gains.items() if gain > 0}
    unknown = [token for token in added if token not in mined.text + mined.test]
    if sum(added.values()) > _MOST_NEW_TOKENS or len(unknown) > 1:
        return None
    located, fix = real_fixes.example(mined)
    there = untraced(mined.file, fix.text, mined.line, mined.test, fix.lines())
    first = islice(MutationQueue(mutations_for(there)).above(), most // 4)
    if not any(fix.is_made_by(mutation.edits) for mutation in first):
        return None
    return features.listed(located, fix.is_made_by, most)


def _slip(fixes, kind, most):
    """One in a function that was fixed: that is where a project's logic is."""
    chooser = random.Random(fixes[0].commit + kind)
    for mined in chooser.sample(fixes, len(fixes)):
        if slip := python_slips.slipped(mined, kind, chooser):
            text, line = slip[:2]
            is_right = Fix(mined.file, *slip).is_made_by
            return features.listed(
                untraced(mined.file, text, line), is_right, most, even_if_missed=True
            )
    return None


def bugs_of(checkouts):
    for checkout in checkouts:
        project = real_fixes.project_of(checkout)
        fixes = [fix for fix in small_fixes(checkout) if fix.before.count("\n") < _LONGEST]
        fixes = fixes[: real_fixes.EACH]
        for mined in fixes:
            yield _kept("mined", project, mined.commit, partial(_mined, mined))
        for kind in random.Random(project).sample(list(python_slips.KINDS), _SLIPS_EACH):
            if fixes and (bug := _kept("slip", project, kind, partial(_slip, fixes, kind))).edits:
                yield bug
    yield from map(_traced, load_cases())


def held_out(model):
    """Each bug's logs, under weights that were fitted without its project."""
    projects = sorted({bug.project for bug in model.bugs})
    found = [None] * len(model.bugs)
    for fold in range(_FOLDS):
        without = projects[fold::_FOLDS]
        for at, logs in enumerate(model.logs(model.fit(without))):
            if model.bugs[at].project in without:
                found[at] = logs
    return found


def report(bugs, model):
    orders = {"priors": [bug.edits.logs for bug in model.bugs], "held out": held_out(model)}
    print(real_fixes.head())
    for source, count in Counter(bug.source for bug in bugs).items():
        for name, order in orders.items():
            pairs = zip(model.bugs, order, strict=True)
            ranks = [rank(bug.edits, logs) for bug, logs in pairs if bug.source == source]
            print(real_fixes.row(f"{source}, {name}", ranks + [None] * (count - len(ranks))))
    traced = [at for at, bug in enumerate(model.bugs) if bug.source == "traced"]
    chances = np.exp(np.concatenate([orders["held out"][at] for at in traced]))
    # A bug counts once, however many ways there are to write its fix.
    shares = (np.exp(orders["held out"][at]) * model.bugs[at].edits.right for at in traced)
    right = np.concatenate([own / (own.sum() or 1) for own in shares])
    print("\n| Likelihood | Edits | Expected right | Right |\n" + "| --- " * 4 + "|")
    for low, high in ((1e-2, np.inf), (1e-3, 1e-2), (1e-4, 1e-3), (1e-5, 1e-4), (0, 1e-5)):
        own = (low <= chances) & (chances < high)
        print(
            f"| from {low:g} | {own.sum():,} | {chances[own].sum():.1f} | {right[own].sum():.1f} |"
        )


def write(rows, model):
    wins = Counter(
        rule
        for bug in model.bugs
        if bug.source != "slip"
        for rule in {bug.edits.rules[at] for at in np.flatnonzero(bug.edits.right)}
    )
    lines = ["\t".join(rows[0])]
    for row, change in zip(rows, model.fit(), strict=True):
        row["weight"] = f"{float(row['prior']) * np.exp(change):.3g}"
        row["fixes"] = str(wins[row["name"]] * (row["rules"] == "python"))
        lines.append("\t".join(row.values()))
    TABLE.write_text("\n".join(lines) + "\n", "utf-8", newline="\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkouts", nargs="+", help="git checkouts, with their history")
    parser.add_argument("--write", action="store_true", help="rewrite the table")
    parser.add_argument("--again", action="store_true", help="list every bug's edits anew")
    options = parser.parse_args()
    if options.again:
        shutil.rmtree(_LISTS, ignore_errors=True)
    # Syntax trees are many small objects, and looking for garbage among them takes half the time.
    gc.set_threshold(100_000, 2, 2)
    features.use_priors()
    rows, bugs = read_table(), list(bugs_of(options.checkouts))
    model = Model(list(map(features.name_of, rows)), [bug for bug in bugs if bug.edits])
    report(bugs, model)
    if options.write:
        write(rows, model)


if __name__ == "__main__":
    main()
