"""Chooses the passing tests to trace. Tracing costs about as much as running them again."""

import zlib
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate

from regreen_experts.evidence.results import Run, file_of, function_id

_FEWEST = 30
_SHARE_OF_RUN = 0.2
_NEAR_WORTH = 10
_MOST_SIBLINGS, _MOST_NEAR, _MOST = 50, 170, 250


def without_slowest(run: Run, failing: Sequence[str]) -> list[str]:
    """The passing tests but the slowest, which say no more than quick ones."""
    near = set(map(file_of, failing))

    def cost(test: str) -> float:
        return run.durations.get(test, 0) / (_NEAR_WORTH if file_of(test) in near else 1)

    cheapest = sorted(run.passed, key=cost)
    spent = accumulate(run.durations.get(test, 0) for test in cheapest)
    affordable = sum(seconds <= _SHARE_OF_RUN * run.seconds for seconds in spent)
    chosen = set(cheapest[: max(affordable, _FEWEST)])
    return [test for test in run.passed if test in chosen]


def sample(tests: Sequence[str], failing: Sequence[str]) -> list[str]:
    """A few hundred: other parameters of the failing tests, tests in their files, then any."""
    functions, files = set(map(function_id, failing)), set(map(file_of, failing))
    seen: Counter[str] = Counter()
    turn = {}
    for test in sorted(tests, key=lambda test: zlib.crc32(test.encode())):
        seen[function_id(test)] += 1
        turn[test] = seen[function_id(test)]
    # One case of every function comes before the second of any.
    spread = sorted(turn, key=turn.__getitem__)
    chosen: set[str] = set()
    for group, most in (
        ([test for test in spread if function_id(test) in functions], _MOST_SIBLINGS),
        ([test for test in spread if file_of(test) in files], _MOST_NEAR),
        (spread, _MOST),
    ):
        chosen.update([test for test in group if test not in chosen][: most - len(chosen)])
    return [test for test in tests if test in chosen]
