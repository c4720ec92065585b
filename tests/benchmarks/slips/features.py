"""Lists a bug's edits once, each with how its likelihood depends on every row of the table.

The rules only multiply, add and compare the table's numbers. So they are given numbers that
remember where they came from, and a fit needs to know nothing of any rule.
"""

from collections import defaultdict
from itertools import islice

import msgspec
import numpy as np
from scipy import sparse

from regreen_experts.languages.shared.edits.weights import read_table, weights_of
from regreen_experts.strategies.search.mutation_queue import MutationQueue, worth
from regreen_experts.strategies.search.mutations import mutations_for

_LEAST_SLOPE = 0.01


class _Number(float):
    """`terms` are the numbers that it is made of, each with the slope of its log on theirs."""

    __slots__ = ("_slopes", "terms")

    def __new__(cls, value, terms=(), slopes=None):
        self = float.__new__(cls, value)
        self.terms, self._slopes = terms, slopes
        return self

    def __mul__(self, other):
        return _Number(float(self) * float(other), ((1, self), (1, other)))

    def __truediv__(self, other):
        return _Number(float(self) / float(other), ((1, self), (-1, other)))

    def __rtruediv__(self, other):
        return _Number(float(other) / float(self), ((-1, self),))

    def __pow__(self, power):
        return _Number(float(self) ** power, ((power, self),))

    def __add__(self, other):
        own, total = float(self), float(self) + float(other)
        return _Number(total, ((own / total, self), (1 - own / total, other))) if total else 0.0

    __rmul__, __radd__ = __mul__, __add__

    def slopes(self):
        """By row of the table. A long sum is a deep tree, so this does not recurse."""
        stack = [self]
        while stack:
            number = stack.pop()
            if number._slopes is not None:
                continue
            terms = [term for term in number.terms if isinstance(term[1], _Number)]
            if waiting := [part for _, part in terms if part._slopes is None]:
                stack += [number, *waiting]
                continue
            number._slopes = found = defaultdict(float)
            for slope, part in terms:
                for row, own in part._slopes.items():
                    found[row] += slope * own
        return self._slopes


class Listed(msgspec.Struct):
    """A bug's edits under the table's priors."""

    names: list[str]
    """Of the rows of the table that `slopes` has columns for."""
    slopes: sparse.csr_matrix
    logs: np.ndarray
    """Of the edits' likelihoods."""
    delays: np.ndarray
    """What the queue takes off those logs for an edit that is slow to try."""
    right: np.ndarray
    rules: list[str]
    edits: list = []


def name_of(row):
    return f"{row['rules']} {row['name']}"


def use_priors():
    """From now on, this process makes its edits with numbers that remember."""
    for row in read_table():
        number = _Number(float(row["prior"]), slopes={name_of(row): 1.0})
        weights_of(row["rules"]).values[row["name"]] = number


def listed(located, is_right, most, *, even_if_missed=False):
    mutations = list(islice(MutationQueue(mutations_for(located)).above(), most))
    right = np.array([is_right(mutation.edits) for mutation in mutations], bool)
    if not (right.any() or (even_if_missed and mutations)):
        return None
    columns, values, indices, ends = {}, [], [], [0]
    for likelihood in (mutation.likelihood for mutation in mutations):
        for name, slope in likelihood.slopes().items() if isinstance(likelihood, _Number) else ():
            if abs(slope) > _LEAST_SLOPE:
                values.append(slope)
                indices.append(columns.setdefault(name, len(columns)))
        ends.append(len(values))
    slopes = sparse.csr_matrix((np.float32(values), indices, ends), (len(mutations), len(columns)))
    logs = np.log([float(mutation.likelihood) for mutation in mutations])
    delays = logs - np.log([float(worth(mutation)) for mutation in mutations])
    return Listed(
        list(columns),
        slopes,
        logs,
        delays,
        right,
        [m.rule for m in mutations],
        [m.edits for m in mutations],
    )
