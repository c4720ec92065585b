"""Has the warm workers trace tests."""

import time
from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING

import msgspec

from regreen_experts.core.job import Job
from regreen_experts.evidence.results import (
    USUAL,
    Calling,
    Coverage,
    Lines,
    Step,
    Trait,
    file_of,
    function_id,
)
from regreen_experts.runners.pytest.coverage_cache import CoverageCache
from regreen_experts.runners.pytest.isolation import IsolationChooser
from regreen_experts.runners.pytest.worker_pool import WorkerPool
from regreen_experts.runners.session import SLOW_SECONDS
from regreen_experts.symbols import is_test_code

if TYPE_CHECKING:
    from regreen_probe import messages

_TRACING_SECONDS = 20.0
# With less, a quick failing test is compared with too few others, and the ranking suffers.
_LEAST_FAR_SECONDS = 2.0
_MOST_WITH_CALLS = 12
_ONE_BY_ONE_SECONDS = 3.0


class Tracer:
    def __init__(self, pool: WorkerPool, chooser: IsolationChooser, cache: CoverageCache) -> None:
        self.trusting = False
        """Whether passing tests that were traced before on this same code need no new run."""
        self.tests: list[str] = []
        self._pool = pool
        self._chooser = chooser
        self._cache = cache
        self._warm_tests: set[str] = set()
        self._at_import: Lines = {}

    def is_warm(self, test: str) -> bool:
        return function_id(test) in self._warm_tests

    def collect(self, job: Job, failing: Sequence[str], passing: Sequence[str]) -> Lines:
        """Have a worker that knows the failing tests, and return the lines run at import."""
        for _ in range(2):
            worker = self._pool.ready_worker(job)
            self.tests, self._warm_tests = worker.tests, set(map(function_id, worker.tests))
            if all(self.is_warm(test) or test == file_of(test) for test in failing):
                break
            # The user named a test that the suite leaves out.
            self._pool.scope = sorted({file_of(test) for test in (*failing, *passing)})
        # Only the first worker is traced, and one that can't fork is soon replaced.
        self._at_import = worker.at_import or self._at_import
        return self._at_import

    def trace(self, job: Job, failing: Sequence[str], passing: Sequence[str]) -> Coverage:
        at_import = self.collect(job, failing, passing)
        coverage = Coverage(at_import=at_import)
        self._chooser.learn_imports(at_import)
        distinct = self._pool.timings.with_one_hang(failing)
        deadline: float | None = time.monotonic() + _ONE_BY_ONE_SECONDS
        for at, test in enumerate(failing):
            if deadline and at >= _MOST_WITH_CALLS and time.monotonic() > deadline:
                deadline = None
                coverage.failing.update(self._trace_together(job, failing[at:]))
            if test in coverage.failing:
                continue
            if test not in distinct:
                hung = (t for t in distinct if t in self._pool.timings.hung)
                first = next(t for t in hung if function_id(t) == function_id(test))
                coverage.failing[test] = coverage.failing[first]
            elif self.is_warm(test):
                coverage.failing[test] = self._trace_failing(job, test, coverage)
            else:
                coverage.failing[test] = at_import if test == file_of(test) else {}
        wanted: Lines = defaultdict(set)
        for lines in coverage.failing.values():
            _merge(wanted, {file: own for file, own in lines.items() if not is_test_code(file)})
        if self.trusting:
            known = self._cache.lines(wanted)
            coverage.passing.update((t, own) for t, own in known.items() if t not in failing)
        if coverage.passing:
            # Nothing is known of those tests' values, so every trait would seem new.
            coverage.traits.clear()
        tests = [test for test in passing if self.is_warm(test) and test not in coverage.passing]
        if tests:
            self.trace_passing(job, tests, wanted, failing, coverage)
        return coverage

    def lines_run(self, job: Job, tests: Sequence[str], wanted: Lines) -> Lines | None:
        ran: Lines = {}
        _merge(ran, self.collect(job, (), ()))
        # An id may be new at each collection, so the worker's own stand for those given.
        functions = set(map(function_id, tests))
        own = [test for test in self.tests if function_id(test) in functions]
        task: messages.TracePassing = {
            "do": "trace_passing",
            "wanted": wanted,
            "seconds": min(SLOW_SECONDS, job.remaining),
            "near": len(own),
            "far_seconds": 0,
            "traits": [],
            "usual": 0,
        }
        replies = self._pool.ask(job, own, task) if own else []
        traced = [reply for reply in replies if reply["event"] == "traced passing"]
        for reply in traced:
            _merge(ran, msgspec.convert(reply["lines"], Lines))
        return ran if own and len(traced) == len(own) else None

    def trace_passing(
        self, job: Job, tests: list[str], wanted: Lines, failing: Sequence[str], coverage: Coverage
    ) -> None:
        """Add them to the coverage."""
        timings, files = self._pool.timings, set(map(file_of, failing))
        # Tests in other files that were never timed may take any time, so they get only a little.
        far = [t for t in tests if failing and file_of(t) not in files and t not in timings.seconds]
        order = {test: at for at, test in enumerate(tests)}
        near = sorted(order.keys() - far, key=order.__getitem__)
        task: messages.TracePassing = {
            "do": "trace_passing",
            "wanted": wanted,
            "seconds": min(_TRACING_SECONDS, job.remaining / 3),
            "near": len(near),
            "far_seconds": max(_LEAST_FAR_SECONDS, timings.start_seconds / 2),
            "traits": [
                (t.file, t.line, t.name, t.text) for t in set().union(*coverage.traits.values())
            ],
            "usual": USUAL * len(coverage.traits),
        }
        replies = self._pool.ask(job, [*near, *far], task)
        passed = [own for own in replies if own["event"] == "traced passing" and own["passed"]]
        timings.seconds = {reply["test"]: reply["seconds"] for reply in passed} | timings.seconds
        traced = {reply["test"]: msgspec.convert(reply["lines"], Lines) for reply in passed}
        is_slow = self._pool.scope or (self._cache.seconds or 0) > SLOW_SECONDS
        if failing and (is_slow or len(replies) < len(tests)):
            self._cache.add(wanted, traced)
        coverage.passing.update(traced)
        for reply in (own for own in passed if own["traits"]):
            coverage.passing_traits[reply["test"]] = msgspec.convert(reply["traits"], set[Trait])

    def _trace_together(self, job: Job, failing: Sequence[str]) -> dict[str, Lines]:
        """In one fork, which pays once for what they share. Those that it misses go one by one."""
        tests = [t for t in failing if self.is_warm(t) and t not in self._pool.timings.hung]
        task: messages.TracePassing = {
            "do": "trace_passing",
            "wanted": None,
            "seconds": min(_TRACING_SECONDS, job.remaining),
            "near": len(tests),
            "far_seconds": 0,
            "traits": [],
            "usual": 0,
        }
        replies = self._pool.ask(job, tests, task) if tests else []
        traced = (own for own in replies if own["event"] == "traced passing" and own["lines"])
        return {own["test"]: msgspec.convert(own["lines"], Lines) for own in traced}

    def _trace_failing(self, job: Job, test: str, coverage: Coverage) -> Lines:
        pool = self._pool
        has_calls = len(coverage.calls) < _MOST_WITH_CALLS
        replies = pool.ask(job, [test], {"do": "trace_failing", "calls": has_calls})
        traced = next((own for own in replies if own["event"] == "traced failing"), None)
        stuck = traced is None or traced["hung"]
        if stuck and test not in pool.timings.hung and pool.stop_forking():
            # A fork has none of the threads that were started at import.
            return self._trace_failing(job, test, coverage)
        if traced is None:
            return {}
        again = lines = msgspec.convert(traced["lines"], Lines)
        elsewhere = msgspec.convert(traced["elsewhere"], Lines)
        coverage.steps[test] = msgspec.convert(traced["steps"], list[Step])
        if has_calls:
            coverage.calls[test] = msgspec.convert(traced["calls"], set[Calling])
            traits = [own for own in traced["traits"] if not is_test_code(own[0])]
            coverage.traits[test] = msgspec.convert(traits, set[Trait])
        pool.modules.update(traced["modules"])
        for repeat in (own for own in replies if own["event"] == "repeated"):
            again = msgspec.convert(repeat["lines"] if repeat["same"] else {}, Lines)
            if repeat["same"]:
                once = {file: own - again.get(file, set()) for file, own in lines.items()}
                coverage.once[test] = {file: own for file, own in once.items() if own}
            pool.timings.head_start = max(pool.timings.head_start, 2 * repeat["cold_seconds"])
        self._chooser.learn(test, lines, again, elsewhere)
        self._chooser.learn_compiled(msgspec.convert(traced["compiled"], Lines))
        _merge(coverage.elsewhere, elsewhere)
        _merge(lines, elsewhere)
        return lines


def _merge(lines: Lines, more: Lines) -> None:
    for file, own in more.items():
        lines.setdefault(file, set()).update(own)
