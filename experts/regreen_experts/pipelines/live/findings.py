"""What one session has found out about a snapshot, and how much of that can be relied on later."""

import time
from collections.abc import Sequence
from contextlib import ExitStack

from regreen_experts.causes.explain import explain
from regreen_experts.context.context import Context
from regreen_experts.core.job import Job
from regreen_experts.evidence.cause import Cause
from regreen_experts.evidence.results import Failure, Run, file_of
from regreen_experts.pipelines.failures import run_tests
from regreen_experts.pipelines.live.prepared import Answer
from regreen_experts.pipelines.repair import Repairer
from regreen_experts.symbols import SymbolIndex
from regreen_experts.vcs.git import Git

_MOST_IN_A_SLOW_SUITE = 20
_OF_THE_CHANGE = ("bug", "unfinished_change", "changed_behaviour", "unknown")


class Findings:
    """What one session has found. Each field is set when its step has ended."""

    def __init__(self, index: SymbolIndex, repairer: Repairer) -> None:
        self.index, self.repairer = index, repairer
        self.head = Git(index.sources.root).head()
        self.alone: Run | None = None
        """Of the tests that a warm process saw fail."""
        self.whole: Run | None = None
        self.whole_at = 0.0
        self.is_slow = False
        self.explained: Context | None = None
        self.asked: frozenset[str] = frozenset()
        """The tests whose failures were to be explained. Some may have passed after all."""
        self.located: Context | None = None
        """The explained context, with its suspects."""
        self.answer: Answer | None = None
        self._blank: Context | None = None
        self._stack = ExitStack()

    @property
    def blank(self) -> Context:
        """With no findings. Its copies share what git has told."""
        if self._blank is None:
            session = self._stack.enter_context(self.repairer.runner.open(self.index))
            self._blank = self.repairer.context(self.index, session)
        return self._blank

    @property
    def has_run(self) -> bool:
        """Whether the session that made the runs is still open. Only it knows the tests' needs."""
        return self._blank is not None

    def is_test(self, test: str) -> bool:
        return self.index.sources.exists(file_of(test))

    def run_alone(self, job: Job, tests: Sequence[str]) -> None:
        """It shows what these tests need and how long they take, before changed code is run."""
        session = self.blank.session
        can = session.capabilities()
        if self.is_slow:
            tests = tests[:_MOST_IN_A_SLOW_SUITE]
        if can.staged:
            can.staged.start_from(tests, trusting=not self.whole)
        if can.warm_up:
            can.warm_up()
        self.alone = session.run(job, tests)

    def begin_whole(self, job: Job) -> None:
        if staged := self.blank.session.capabilities().staged:
            staged.begin_if_quick(job)

    def run_whole(self, job: Job) -> None:
        staged = self.blank.session.capabilities().staged
        run = staged.run_if_quick(job) if staged else run_tests(job, self.blank, ())
        self.is_slow = run is None
        if run:
            self.saw_whole(run)

    def saw_whole(self, run: Run) -> None:
        self.whole, self.whole_at = run, time.monotonic()
        self.repairer.passes.record(run)

    def explain(self, job: Job, context: Context) -> Context:
        explained = explain(job, self.repairer.passes.added_to(context))
        self.explained, self.located, self.answer = explained, None, None
        self.asked = frozenset(context.failing_tests)
        return explained

    def is_contradicted_by(self, run: Run) -> bool:
        """Whether a newer run shows that something outside the files has changed."""
        known = self.whole or (self.explained.baseline if self.explained else None)
        if known is None:
            return False
        if any(known.outcomes.get(test) != end for test, end in run.outcomes.items()):
            return True
        marks = {(own.test, own.exception, own.frames) for own in known.failures}
        return any((own.test, own.exception, own.frames) not in marks for own in run.failures)

    @property
    def is_perishable(self) -> bool:
        """Whether it has explained a failure by something that may be gone by now."""
        context = self.explained
        return context is not None and self.lasting(context.failures) is None

    def lasting(self, failures: Sequence[Failure]) -> Context | None:
        """The explained context of these, if nothing outside the files is likely to change it."""
        context = self.explained
        if context is None or not self.repairer.runner.is_self_contained():
            return None
        shown = {test for cause in filter(_lasts, context.causes) for test in cause.tests}
        if not failures or not shown.issuperset(failure.test for failure in failures):
            return None
        return context.narrowed(failures)

    def rest(self) -> None:
        """An idle process may hold a port or a database that another run needs."""
        if not self.repairer.runner.is_self_contained():
            self.end_session()

    def end_session(self) -> None:
        self._blank = None
        self._stack.close()


def _lasts(cause: Cause) -> bool:
    """Whether the code was shown to decide: the tests pass on its earlier text, or with an edit."""
    if cause.name == "test_bug":
        return bool(cause.test_edits)
    is_shown = bool(cause.change.slips) or set(cause.tests) <= set(cause.change.broken)
    return cause.name in _OF_THE_CHANGE and is_shown
