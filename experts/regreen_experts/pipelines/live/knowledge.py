"""What is known of one snapshot: its session, its run, the causes and a prepared answer."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property

from msgspec.structs import replace

from regreen_experts.causes.explain import tell
from regreen_experts.core.errors import PutOff
from regreen_experts.core.job import Job
from regreen_experts.evidence.results import Failure, Run
from regreen_experts.pipelines.live.findings import Findings
from regreen_experts.pipelines.live.prepared import prepared
from regreen_experts.pipelines.live.steps import Steps
from regreen_experts.pipelines.locate import location_of, with_location
from regreen_experts.pipelines.repair import Repairer
from regreen_experts.pipelines.report import Location, Repair
from regreen_experts.runners.session import Runner
from regreen_experts.symbols import SymbolIndex
from regreen_experts.vcs.git import Git

_MOST_IN_A_SLOW_SUITE = 20


class Knowledge:
    """Each question is answered once. One that was cancelled is asked again.

    The loop's questions are here. They never ask the user anything, and leave no note.
    """

    def __init__(self, index: SymbolIndex, repairer: Callable[[], Repairer]) -> None:
        """Making it takes no time. The `repairer` has no model."""
        self.index = index
        self._make_repairer = repairer
        self._steps = Steps(lambda: self._runner.is_self_contained())

    @cached_property
    def _found(self) -> Findings:
        return Findings(self.index, self._make_repairer())

    @property
    def _runner(self) -> Runner:
        return self._found.repairer.runner

    def whole_run(self, job: Job) -> Run | None:
        """The whole suite in a fresh process. None if it is slow."""
        found = self._current(job)
        if found.whole is None and not found.is_slow:
            self._steps.do(job, found.run_whole)
        if not (found.whole and found.whole.failures):
            found.rest()
        return found.whole

    def explain(self, job: Job, failures: Sequence[Failure]) -> Location:
        """The causes and suspects of failures that a warm process may have been the one to see.

        Ask again after `whole_run`: the tests that pass can show another cause.
        """
        found, asked = self._current(job), frozenset(own.test for own in failures)
        context = found.explained
        if context and asked == found.asked and context.whole == bool(found.whole):
            tell(job, context.causes)
        else:
            self._steps.do(job, lambda own: self._explain(own, found, failures))
        if found.located is None:
            self._steps.do(job, lambda own: self._locate(own, found))
        assert found.located is not None
        found.rest()
        return location_of(found.located)

    def _explain(self, job: Job, found: Findings, failures: Sequence[Failure]) -> None:
        tests, has_run = [failure.test for failure in failures], found.has_run
        context = replace(found.blank, limits=replace(found.blank.limits, bisects=False))
        can = context.session.capabilities()
        if found.is_slow:
            tests = tests[:_MOST_IN_A_SLOW_SUITE]
        if can.staged:
            can.staged.start_from(tests, trusting=not found.whole)
        if can.warm_up:
            can.warm_up()
        run = found.whole
        if run is None or not has_run:
            # It shows what the tests need and how long they take, before changed code is run.
            alone = context.session.run(job, tests)
            run = run or alone
        asked = frozenset(failure.test for failure in failures)
        own = tuple(f for f in run.failures if f.test in asked or not found.whole)
        found.explain(job, replace(context, baseline=run, failures=own, whole=bool(found.whole)))
        found.asked = asked

    def _locate(self, job: Job, found: Findings) -> None:
        context = found.explained
        assert context is not None
        if context.failures:
            with suppress(PutOff):
                context = with_location(job, context, found.repairer.memory)
        found.located = context

    def prepare(self, job: Job) -> Repair | None:
        """A verified answer to what was last explained, if its cause has a cheap one."""
        found = self._current(job)
        context = found.explained

        def step(own: Job) -> None:
            assert context is not None
            with suppress(PutOff):
                found.answer = prepared(own, found.repairer, context)

        # Wrong code does not run against a service or a real file on every save.
        if not (context and context.whole and self._runner.is_self_contained()):
            return None
        if found.answer is None or found.answer.is_outdated(found.repairer.memory):
            self._steps.do(job, step)
        return found.answer.repair if found.answer else None

    @contextmanager
    def attended(self, job: Job, *, waits: bool = True) -> Iterator[Findings]:
        """The findings, for an action of the user's. If it `waits`, it takes over a step."""
        if not waits:
            self._steps.stop()
        try:
            yield self._current(job, may_ask=True)
        finally:
            self._found.rest()

    def _current(self, job: Job, *, may_ask: bool = False) -> Findings:
        self._steps.finish(job)
        if self._found.head != Git(self.index.sources.root).head():
            self.close()
        self._runner.let_ask(may_ask)
        return self._found

    def interrupt(self) -> None:
        """Cancel a step that has outlasted its job, since no action is coming to take it over."""
        self._steps.cancel()

    def anew(self) -> Findings:
        """Drop all findings, for an action that must see the world as it is now."""
        self.close()
        self._runner.let_ask(True)
        return self._found

    def close(self) -> None:
        self._steps.stop()
        if found := vars(self).pop("_found", None):
            found.end_session()
