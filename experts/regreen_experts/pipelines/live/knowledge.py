"""What is known of one snapshot: its session, its run, the causes and a prepared answer."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import cached_property

from regreen_experts.context.context import Context
from regreen_experts.core.job import Job
from regreen_experts.evidence.results import Failure, Run
from regreen_experts.pipelines.failures import run_tests
from regreen_experts.pipelines.locate import locate
from regreen_experts.pipelines.repair import Repairer
from regreen_experts.pipelines.report import Location, Repair
from regreen_experts.runners.session import Session
from regreen_experts.symbols import SymbolIndex


class Knowledge:
    """Each question is answered once. One that was cancelled is asked again."""

    def __init__(self, index: SymbolIndex, repairer: Callable[[], Repairer]) -> None:
        """Making it takes no time. The `repairer` has no model."""
        self.index = index
        self._make_repairer = repairer
        self._stack = ExitStack()
        self._whole: Run | None = None

    @cached_property
    def _repairer(self) -> Repairer:
        return self._make_repairer()

    @cached_property
    def _session(self) -> Session:
        return self._stack.enter_context(self._repairer.runner.open(self.index))

    def whole_run(self, job: Job) -> Run | None:
        """The whole suite in a fresh process. None if it is slow."""
        if self._whole is None:
            staged = self._session.capabilities().staged
            context = Context(self.index, self._session)
            self._whole = staged.run_if_quick(job) if staged else run_tests(job, context, ())
        return self._whole

    def explain(self, job: Job, failures: Sequence[Failure]) -> Location:
        """The causes and suspects of failures that a warm process may have been the one to see."""
        repairer = self._repairer
        context = Context(self.index, self._session, gate=repairer.gate)
        tests = [failure.test for failure in failures]
        return locate(job, context, tests, repairer.passes, repairer.memory)

    def prepare(self, job: Job) -> Repair | None:
        """A verified answer to what was last explained, if its cause has a cheap one."""
        return None

    def close(self) -> None:
        self._stack.close()
