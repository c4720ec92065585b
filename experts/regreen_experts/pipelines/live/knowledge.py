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


class Knowledge:
    """Each question is answered once. One that was cancelled is asked again.

    The loop's questions are here. They never ask the user anything, and leave no note.
    """

    def __init__(self, index: SymbolIndex, repairer: Callable[[], Repairer]) -> None:
        """Making it takes no time. The `repairer` has no model."""
        self.index = index
        self._make_repairer = repairer
        self._steps = Steps(lambda: self._runner.is_self_contained(), lambda: self._found.rest())
        self._runs_only_failing = False
        """Whether the step under way runs only tests that have just been seen to run alone."""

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
            if not (found.whole and found.has_run):
                self._steps.do(job, lambda own: found.run_alone(own, [f.test for f in failures]))
            self._steps.do(job, lambda own: self._explain(own, found, asked))
        if found.located is None:
            self._steps.do(job, lambda own: self._locate(own, found))
        assert found.located is not None
        found.rest()
        return location_of(found.located)

    def _explain(self, job: Job, found: Findings, asked: frozenset[str]) -> None:
        run, blank = found.whole or found.alone, found.blank
        assert run is not None
        context = replace(
            blank,
            baseline=run,
            whole=bool(found.whole),
            failures=tuple(own for own in run.failures if own.test in asked or not found.whole),
            limits=replace(blank.limits, bisects=False),
        )
        self._runs_only_failing = not found.whole
        try:
            if warm_up := blank.session.capabilities().warm_up:
                warm_up()
            found.explain(job, context)
        finally:
            self._runs_only_failing = False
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
    def attended(
        self, job: Job, *, waits: bool = True, needs_whole: bool = False
    ) -> Iterator[Findings]:
        """The findings, for an action of the user's. If it `waits`, it takes over a step."""
        if not waits:
            self._steps.stop()
        elif self._runs_only_failing and needs_whole:
            self._found.begin_whole(job)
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
