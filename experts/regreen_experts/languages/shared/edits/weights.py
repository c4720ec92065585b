"""The table that says what each edit rule, and each fact about an edit, is worth.

A row of `weights.tsv` belongs to one set of rules, and has one of these names:

- `guards.leave_early`, a rule: the chance that its edit is the fix, if the fault is at that place;
- `cases:mentioned`, a fact that a rule asks for by name: a factor on that chance;
- `guards.leave_early:raised`, `guards:raised` or `*:raised`, a fact that the site knows of every
  edit: a factor for one rule, one family or all. Where there is no such row, it counts for nothing.

`prior` is an estimate, which `make fit-edits` starts from, and `weight` is what it found.
"""

import csv
from functools import cache, cached_property
from pathlib import Path

TABLE = Path(__file__).with_name("weights.tsv")
Facts = tuple[tuple[str, float], ...]
"""The name of each, and the degree to which it holds."""


def read_table() -> list[dict[str, str]]:
    with TABLE.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


class Weights:
    def __init__(self, rules: str) -> None:
        self.rules = rules

    @cached_property
    def values(self) -> dict[str, float]:
        own = (row for row in read_table() if row["rules"] == self.rules)
        return {row["name"]: float(row["weight"]) for row in own}

    def factor(self, name: str, amount: float = 1.0) -> float:
        """What a fact is worth if it holds to this degree: 1 if not at all."""
        value = self.values[name]
        return value if amount == 1 else value**amount if amount else 1.0

    def of_facts(self, rule: str, facts: Facts) -> float:
        """What the facts that a site knows are worth to a rule."""
        found, owners = 1.0, (rule, rule.partition(".")[0], "*")
        for fact, amount in facts:
            for owner in owners if amount else ():
                if (name := f"{owner}:{fact}") in self.values:
                    found *= self.factor(name, amount)
        return found

    def ceiling(self, family: str) -> float:
        """About the weight of a family's best edits: the search leaves it alone until then."""
        return self._ceilings[family]

    @cached_property
    def _ceilings(self) -> dict[str, float]:
        found: dict[str, float] = {}
        for name, value in self.values.items():
            rule = name.partition(":")[0]
            family, dot, _ = rule.partition(".")
            if dot and rule in self.values:
                own = value if name == rule else value * self.values[rule]
                own *= self.of_facts(rule, (("always", 1),))
                found[family] = min(1.0, max(found.get(family, 0.0), own))
        return found


@cache
def weights_of(rules: str) -> Weights:
    return Weights(rules)
