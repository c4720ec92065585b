"""The chance that a survivor of the search is right, from the table that `make fit-chances` writes.

Its odds are those of its signs, multiplied. They stand against those of its rivals, and against 1
for a right fix that the search can't make. A row's `prior` is where the fit starts from.
"""

import csv
import math
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path

TABLE = Path(__file__).with_name("chances.tsv")
FIXED, SHOWN = 0.75, 0.3
"""The least chance of an edit that is called `fixed`, and of one that is offered at all."""

_USUAL_LIKELIHOOD = 1e-3

Signs = Mapping[str, float]
"""For each sign that holds, how much."""


def read_table() -> list[dict[str, str]]:
    with TABLE.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


@cache
def weights() -> Mapping[str, float]:
    """The logarithm of each sign's factor."""
    return {row["sign"]: float(row["weight"]) for row in read_table()}


def of_likelihood(likelihood: float, best: float = 0.0) -> Signs:
    """`best` is that of the likeliest survivor."""
    own = math.log(likelihood / _USUAL_LIKELIHOOD)
    return {"survives": 1.0, "likelihood": own, "behind": math.log(max(1, best / likelihood))}


@cache
def least_likelihood() -> float:
    """Below it, an edit is not offered even if it has no rival and nothing speaks against it."""
    lacking = math.log(SHOWN / (1 - SHOWN)) - weights()["survives"] - max(0, weights()["idle name"])
    return _USUAL_LIKELIHOOD * math.exp(lacking / weights()["likelihood"])


def odds_of(signs: Signs) -> float:
    return math.exp(sum(weights()[name] * size for name, size in signs.items()))


def chance_of(odds: float, rivals: Iterable[float]) -> float:
    return odds / (1 + odds + sum(rivals))
