"""The live loop.

    edit -> the tests that it reaches -> values -> cause -> all tests -> answer -> get ready

The first steps are warm and take a moment. The run of all tests is fresh, so the results at rest
are those of a terminal.
"""

from collections.abc import Callable, Collection

from regreen_experts.core.job import Job
from regreen_experts.evidence.news import Tested
from regreen_experts.pipelines.live.edits import Edits
from regreen_experts.pipelines.live.knowledge import Knowledge
from regreen_experts.pipelines.live.news import Listener, Located, Prepared
from regreen_experts.pipelines.repair import Repairer
from regreen_experts.runners.watcher import Watcher
from regreen_experts.symbols import SymbolIndex


class Loop:
    def __init__(self, watcher: Watcher, repairer: Callable[[], Repairer]) -> None:
        self._watcher, self._repairer = watcher, repairer
        self._edits = Edits()
        self._changed: dict[str, str] = {}
        self._knowledge: Knowledge | None = None

    def knowledge(self, index: SymbolIndex) -> Knowledge:
        """That of this snapshot: the same as before, unless something has changed."""
        changed = self._edits.since_last(index.sources)
        self._changed = changed | self._changed
        if changed or self._knowledge is None:
            self.forget()
            self._knowledge = Knowledge(index, self._repairer)
        return self._knowledge

    def forget(self) -> None:
        if self._knowledge:
            self._knowledge.close()
        self._knowledge = None

    def follow(
        self, job: Job, index: SymbolIndex, failing: Collection[str], tell: Listener
    ) -> None:
        known = self.knowledge(index)
        changed, self._changed = self._changed, {}
        self._watcher.take(index, changed, failing)
        while self._watcher.run_due(job, tell):
            pass
        if (run := known.whole_run(job)) is None:
            self._watcher.run_rest(job, tell)
        else:
            tell(Tested(run, (".",) * run.complete))
            if run.failures:
                tell(Located(known.explain(job, run.failures)))
                if repair := known.prepare(job):
                    tell(Prepared(repair))
        self._watcher.get_ready(job, index.sources.buffers.keys())

    def expect(self, job: Job, files: Collection[str]) -> None:
        self._watcher.get_ready(job, files)

    def release(self) -> None:
        self.forget()
        self._watcher.release()
