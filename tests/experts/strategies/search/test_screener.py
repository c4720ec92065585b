from pathlib import Path

from regreen_experts.context.context import Context
from regreen_experts.core.job import Job
from regreen_experts.core.patch import Edit
from regreen_experts.core.sources import Sources
from regreen_experts.evidence.results import Coverage, Failure, Screened
from regreen_experts.languages.shared.mutation import Mutation
from regreen_experts.strategies.search.screener import Screener
from regreen_experts.symbols import SymbolIndex
from tests.experts.strategies.logs import scripted_log

CODE = "def f(a, b):\n    return a - b\n"


class Hurried:
    """Every trial passes, but there is time for only one to meet the passing test."""

    def screen(self, job, trials, tests, **_):
        for trial in list(trials)[: None if "red" in tests else 1]:
            yield trial, Screened(tuple(tests))


def test_a_rival_that_had_no_time_to_meet_the_passing_tests_still_counts():
    index, at = SymbolIndex(Sources(Path("nowhere"), {"a.py": CODE})), CODE.index("-")
    coverage = Coverage(passing={"green": {}})
    context = Context(index, Hurried(), (Failure("red", "AssertionError", ""),), (), coverage)
    screener = Screener(context, scripted_log(context))
    best, rival = (
        Mutation((Edit("a.py", at, at + 1, sign),), sign, likelihood)
        for sign, likelihood in (("+", 0.2), ("*", 0.1))
    )
    assert screener.screen(Job(), [best, rival]) == []
    assert (screener.survivors, screener.best_waiting) == ([best], rival.likelihood)
