"""How well a condition tells the failing calls from the passing ones, by the values seen."""

import ast
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

from msgspec import Struct

from regreen_experts.evidence.results import Value, Visit
from regreen_experts.languages.python.edits.weights import factor

Test = Callable[..., object]
INFINITE = ("inf", "-inf", "nan")


class Variable(Struct, frozen=True):
    name: str
    untouched: bool
    """Whether it still holds the argument that was passed."""

    def during(self, visit: Visit) -> Value:
        passed = visit.arguments.get(self.name) if self.untouched else None
        return passed or visit.variables[self.name]


def separation(visits: Sequence[Visit], test: Test, *variables: Variable) -> float:
    """Above 1 if a case comes up in every failing test and seldom in passing ones."""
    failing: dict[str, bool] = defaultdict(bool)
    passing = []
    for visit in visits:
        try:
            holds = bool(test(*[variable.during(visit) for variable in variables]))
        except (TypeError, ValueError, AttributeError, LookupError):
            continue
        if visit.failing:
            failing[visit.test] |= holds
        else:
            passing.append(holds)
    if not failing:
        return factor("values:unseen")
    if not any(failing.values()):
        # A local is seen only as the call ends, so the case may have held on the way.
        is_sure = all(variable.untouched for variable in variables)
        return factor("values:never" if is_sure else "values:not_at_end")
    rarity = (passing.count(False) + 0.5) / (len(passing) + 1)
    found = factor("values:in_failing") + factor("values:only_in_failing") * rarity**4
    return found * factor("values:in_some_failing", not all(failing.values()))


def is_of(kind: str, same: bool) -> Test:
    return lambda value: (value.type.rpartition(".")[2] == kind) == same


def of_optional(compare: Test) -> Test:
    return of_objects(lambda x: x is not None and compare(x, 0))


def with_nones(count: int) -> Test:
    return lambda *values: sum(value.type == "NoneType" for value in values) == count


def of_objects(test: Test) -> Test:
    return lambda *values: test(*[evaluated(value.text) for value in values])


@lru_cache(maxsize=4096)
def evaluated(text: str) -> Any:
    """The value behind a repr; for one that is no literal, just something true."""
    if text in INFINITE:
        return float(text)
    if text == "set()":
        return set()
    try:
        return ast.literal_eval(text)
    except (SyntaxError, ValueError, TypeError):
        return object()
