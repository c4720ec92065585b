"""Fits the chance that a survivor of the search is right, and measures it on held-out libraries.

A survivor is right if it is the maintainers' fix, or if `bugs/verdicts.jsonl` says so. Any other
counts as wrong, so read `--unlabelled` after a change to the edit rules.
"""

import argparse
import json
from collections import defaultdict

import msgspec
import numpy as np
from msgspec.structs import replace

from regreen_experts.verifier import chance
from regreen_experts.verifier.concerns import misgiving
from regreen_experts.verifier.refusals import objections
from regreen_experts.verifier.rivals import MOST_WEIGHED, Survivor, camps, contenders_of
from tests.benchmarks.bugs.diffs import normalised_patch
from tests.benchmarks.bugs.report import VERDICTS, Verdict, read_lines
from tests.benchmarks.chances.survivors import all_bugs, found

_FOLDS, _STEPS = 6, 400
_PULL, _PULLS = 3.0, {"survives": 0.1, "likelihood": 0.1, "behind": 100.0}
"""How strongly a weight is held to its prior. The data can't tell `behind` from `likelihood`; its
prior has rivals count about in proportion to their likelihoods."""
_SLIP = 0.5
"""What a slip counts for beside a real bug."""


class Row(msgspec.Struct):
    signs: dict
    camp: int
    right: bool
    is_doubted: bool
    """Whether the verifier doubts it whatever its chance."""
    normalised: str


def rows_of(bug, labels):
    if not (kept := found(bug)).survivors:
        return []
    context, fix = replace(kept.context, index=bug.index), normalised_patch(bug.fix)
    survivors = [Survivor(*each[:3]) for each in kept.survivors]
    own = contenders_of(context, survivors, [each[3] for each in kept.survivors])
    rows = []
    for number, camp in enumerate(camps(own)):
        for each in camp:
            text, about = (
                normalised_patch(each.patch),
                (context.index, context.failures, each.patch),
            )
            is_doubted = bool([*objections(*about)] or misgiving(*about))
            right = text == fix or labels.get((bug.id, text), False)
            rows.append(Row(dict(each.signs), number, right, is_doubted, text))
    return rows


class Data:
    """Arrays by bug and survivor."""

    def __init__(self, names, bugs):
        shape = len(bugs), MOST_WEIGHED
        self.signs, self.camp = np.zeros((*shape, len(names))), np.full(shape, -1)
        self.right, self.is_doubted = np.zeros(shape, bool), np.zeros(shape, bool)
        self.weight = np.array([_SLIP if bug.is_slip else 1.0 for bug, _ in bugs])
        for i, (_, rows) in enumerate(bugs):
            for j, row in enumerate(rows):
                self.signs[i, j] = [row.signs.get(name, 0.0) for name in names]
                self.camp[i, j], self.right[i, j] = row.camp, row.right
                self.is_doubted[i, j] = row.is_doubted

    def chances(self, weights):
        """As the verifier has them, with the odds of each camp's best and those of its rivals."""
        odds = np.exp(self.signs @ weights) * (self.camp >= 0)
        ordered = odds * (1 + 1e-9 * np.arange(MOST_WEIGHED, 0, -1))
        same = self.camp[:, :, None] == self.camp[:, None, :]
        odds *= ordered >= (same * ordered[:, None, :]).max(axis=2)
        rivals = odds.sum(axis=1, keepdims=True) - odds
        return odds / (1 + odds + rivals), odds, rivals


def fit(names, priors, data):
    """By gradient ascent on the likelihood of the labels, in which each bug's best counts twice."""
    pull = np.array([_PULLS.get(name, _PULL) for name in names])
    weights, mean, square = priors.copy(), 0.0, 0.0
    for step in range(_STEPS):
        chances, odds, rivals = data.chances(weights)
        counts = (odds > 0) * 0.5 + (odds >= odds.max(axis=1, keepdims=True)) * 0.5
        errors = (data.right - chances) * counts * data.weight[:, None]
        own = odds[:, :, None] * data.signs
        others = own.sum(axis=1, keepdims=True) - own
        slope = (errors[:, :, None] * (data.signs - others / (1 + rivals)[:, :, None])).sum((0, 1))
        slope -= pull * (weights - priors)
        mean, square = 0.9 * mean + 0.1 * slope, 0.99 * square + 0.01 * slope**2
        weights += 0.03 * (1 - step / _STEPS) * mean / (np.sqrt(square) + 1e-8)
    return weights


def held_out(names, priors, bugs):
    """Each bug with its best survivor and that one's chance, by a fit without its library."""
    libraries = sorted({bug.package for bug, _ in bugs})
    for fold in range(_FOLDS):
        left_out = libraries[fold::_FOLDS]
        rest = Data(names, [each for each in bugs if each[0].package not in left_out])
        own = [each for each in bugs if each[0].package in left_out]
        weights = fit(names, priors, rest)
        chances = Data(names, own).chances(weights)[0]
        for (bug, rows), mine in zip(own, chances, strict=True):
            yield bug, rows[mine.argmax()], mine.max()


def table(results):
    counts = defaultdict(lambda: defaultdict(list))
    for bug, row, own in results:
        is_sure = own >= chance.FIXED and not row.is_doubted
        verdict = "`fixed`" if is_sure else "`doubtful`" if own >= chance.SHOWN else "not shown"
        counts["slips" if bug.is_slip else "real bugs"][verdict].append(row.right)
    verdicts = ("`fixed`", "`doubtful`", "not shown")
    lines = [f"| Right, of those that are | {' | '.join(verdicts)} |", "| --- " * 4 + "|"]
    for kind, own in sorted(counts.items()):
        lines.append(
            f"| {kind} | {' | '.join(f'{sum(own[v])} of {len(own[v])}' for v in verdicts)} |"
        )
    return "\n".join(lines)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true", help="put the weights in the table")
    parser.add_argument("--unlabelled", action="store_true", help="list those without a verdict")
    options = parser.parse_args()
    labels = {(v.id, v.normalised): v.right for v in read_lines(VERDICTS, Verdict)}
    bugs = [(bug, rows) for bug in all_bugs() if (rows := rows_of(bug, labels))]
    if options.unlabelled:
        for bug, row in ((bug, row) for bug, rows in bugs for row in rows):
            if not row.right and (bug.id, row.normalised) not in labels:
                print(json.dumps({"id": bug.id, "normalised": row.normalised}))
        return
    rows = chance.read_table()
    names, priors = [row["sign"] for row in rows], np.array([float(row["prior"]) for row in rows])
    fitted = zip(names, priors, fit(names, priors, Data(names, bugs)), strict=True)
    text = "sign\tprior\tweight\n" + "".join(f"{n}\t{p:g}\t{w:.2f}\n" for n, p, w in fitted)
    if options.write:
        chance.TABLE.write_text(text, "utf-8", newline="\n")
    print(text, table(held_out(names, priors, bugs)), sep="\n")


if __name__ == "__main__":
    main()
