"""Finds the weights under which the known fixes are likeliest, near the table's priors.

A traced bug has real suspects, so each of its edits is right or wrong with the chance that its
likelihood gives (a Poisson model). That sets the scale. Any other bug only says which of its edits
is the right one (a conditional logit).
"""

import re

import numpy as np
from scipy import optimize, sparse

_SAY = {"traced": 2.0, "mined": 1.0, "slip": 0.4}
"""How much one bug counts."""
_SPREADS = (
    (r"\S+ \*:always$", 3.0),
    (r"\S+ \*:(unlikely_\w+|statements)$", 0.15),
    (r"\S+ \*:", 0.4),
    (r"\S+ \w+:(passing|new_pairs|new_words)$|.*:statements_below$", 0.15),
    (r"\S+ \w+\.\w+$", 0.6),
    (r"", 0.45),
)
"""By a row's name, how far the log of its weight is expected to be from that of its prior."""
_NEEDS_A_TRACE = re.compile(
    r"\S+ (values:|place:|types:\w*unknown|cases:hazard|\*:(always|unlikely))"
)
"""Where no test ran, these hold for another reason than in a repair, and are not learnt."""


def spread(name):
    return next(own for pattern, own in _SPREADS if re.match(pattern, name))


class Model:
    def __init__(self, names, bugs):
        """A weight is given as the log of its ratio to the prior."""
        self.bugs = bugs
        self._column = {name: at for at, name in enumerate(names)}
        self._spreads = np.array([spread(name) for name in names])
        self._slopes = sparse.vstack([self._widened(bug) for bug in bugs], format="csr")
        self._logs = np.concatenate([bug.edits.logs for bug in bugs])
        self._right = np.concatenate([bug.edits.right for bug in bugs])
        self._sizes = np.array([len(bug.edits.logs) for bug in bugs])
        self._starts = np.cumsum(self._sizes) - self._sizes
        self._is_traced = np.array([bug.source == "traced" for bug in bugs])

    def _widened(self, bug):
        names, shape = bug.edits.names, (len(bug.edits.names), len(self._column))
        kept = [
            (at, self._column[name])
            for at, name in enumerate(names)
            if name in self._column and (bug.source == "traced" or not _NEEDS_A_TRACE.match(name))
        ]
        places = sparse.csr_matrix((np.ones(len(kept)), tuple(zip(*kept, strict=True))), shape)
        return bug.edits.slopes @ places

    def fit(self, without=()):
        """On the bugs of all projects but these."""
        say = np.array([_SAY[bug.source] * (bug.project not in without) for bug in self.bugs])
        say *= self._is_traced | np.logical_or.reduceat(self._right, self._starts)

        def loss(scaled):
            chances = np.exp(self._logs + self._slopes @ (scaled * self._spreads))
            total = np.add.reduceat(chances, self._starts)
            right = np.add.reduceat(chances * self._right, self._starts)
            right[right == 0] = 1
            own = np.where(self._is_traced, total, np.log(total)) - np.log(right)
            up = np.repeat(say / np.where(self._is_traced, 1, total), self._sizes)
            slope = chances * (up - self._right * np.repeat(say / right, self._sizes))
            gradient = (slope @ self._slopes) * self._spreads + scaled
            return say @ own + scaled @ scaled / 2, gradient

        start = np.zeros(len(self._spreads))
        found = optimize.minimize(loss, start, jac=True, method="L-BFGS-B", options={"ftol": 1e-5})
        return found.x * self._spreads

    def logs(self, weights):
        """Of the likelihoods of each bug's edits."""
        return np.split(self._logs + self._slopes @ weights, self._starts[1:])


def rank(edits, logs):
    """Of the first right edit in the queue's order, or None."""
    worths = logs - edits.delays
    return int((worths >= worths[edits.right].max()).sum()) if edits.right.any() else None
