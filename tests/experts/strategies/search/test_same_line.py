"""Rivals on a survivor's own line, where no runner can compare behaviour."""

from pathlib import Path

import pytest

from regreen_experts.context.context import Context
from regreen_experts.core.job import Job
from regreen_experts.core.patch import Patch
from regreen_experts.core.sources import Sources
from regreen_experts.evidence.attempt import Attempt
from regreen_experts.evidence.results import Coverage, Failure, Screened
from regreen_experts.evidence.suspect import Suspect, SuspectLine
from regreen_experts.runners.session import Capabilities
from regreen_experts.strategies.search import search
from regreen_experts.symbols import SymbolIndex
from tests.experts.strategies.logs import scripted_log

CODE = "pub fn f(xs: &[i32], n: usize) -> i32 {\n    xs[n] + 1\n}\n"


class Passing:
    """A session in which the test passes with some versions of one line."""

    def __init__(self, sources, lines):
        self.sources, self.lines = sources, lines

    def screen(self, job, trials, tests, **_):
        for trial in trials:
            text = "".join(change.after for change in Patch.of(self.sources, trial).changes)
            passes = any(line in text for line in self.lines)
            yield trial, Screened(("test",)) if passes else Screened((), "test")

    def capabilities(self, place):
        return Capabilities()


@pytest.mark.parametrize(
    ("lines", "doubt"), [(["xs[n]\n"], ""), (["xs[n]\n", "xs[n - 1] + 1\n"], "Another edit")]
)
def test_a_second_edit_that_passes_on_the_same_line_casts_doubt(lines, doubt):
    index = SymbolIndex(Sources(Path("nowhere"), {"a.rs": CODE}))
    suspect = Suspect(index.outline("a.rs").symbols[0], 1.0, (SuspectLine(2, 1.0),), ())
    failures, offered = (Failure("test", "panic", ""),), []
    problem = Context(index, Passing(index.sources, lines), failures, (suspect,), Coverage())

    def verify(candidate):
        offered.append(candidate)
        return Attempt(candidate, "doubtful" if candidate.doubt else "fixed")

    with Job().part(60) as job:
        search(job, problem, scripted_log(problem, verify))

    assert offered[0].doubt[:12] == doubt
