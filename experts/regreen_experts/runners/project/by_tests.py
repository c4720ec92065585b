"""What Python's runner can do, in a project where its tests are split among several sessions."""

from collections.abc import Callable, Mapping, Sequence

from regreen_experts.core.job import Job
from regreen_experts.core.patch import Patch
from regreen_experts.evidence.results import Behaviour, Lines, Probed, Visit, Watch, merged
from regreen_experts.runners.project.packages import Package
from regreen_experts.runners.session import Capabilities, Trial
from regreen_experts.symbols import Symbol


class ByTests:
    """An `Inspector`, a `Comparer` and a `LineMeter` that goes by the tests and not by the code.

    A member's function may be run only by the tests of its sibling.
    """

    def __init__(
        self,
        split: Callable[[Sequence[str]], Mapping[Package, list[str]]],
        capabilities: Callable[[Package], Capabilities],
    ) -> None:
        self._split, self._capabilities = split, capabilities

    def _parts(
        self, tests: Sequence[str], others: Sequence[str] = ()
    ) -> list[tuple[Capabilities, list[str], list[str]]]:
        more = self._split(others)
        return [
            (self._capabilities(package), own, more.get(package, []))
            for package, own in self._split(tests).items()
            if package.tool is None
        ]

    def visit(
        self, job: Job, symbols: Sequence[Symbol], failing: Sequence[str], passing: Sequence[str]
    ) -> dict[Symbol, list[Visit]]:
        visits: dict[Symbol, list[Visit]] = {}
        for can, own, others in self._parts(failing, passing):
            seen = can.inspector.visit(job, symbols, own, others) if can.inspector else {}
            for symbol, calls in seen.items():
                visits.setdefault(symbol, []).extend(calls)
        return visits

    def probe(
        self,
        job: Job,
        tests: Sequence[str],
        patch: Patch,
        watch: Watch | None = None,
        *,
        traces: bool = False,
    ) -> list[Probed]:
        parts = [
            can.inspector.probe(job, own, patch, watch, traces=traces)
            for can, own, _ in self._parts(tests)
            if can.inspector
        ]
        return [each for part in parts for each in part] if watch or all(parts) else []

    def trace_passing(self, job: Job, tests: Sequence[str], wanted: Lines) -> dict[str, Lines]:
        lines: dict[str, Lines] = {}
        for can, own, _ in self._parts(tests):
            lines |= can.inspector.trace_passing(job, own, wanted) if can.inspector else {}
        return lines

    def compare(
        self,
        job: Job,
        symbol: Symbol,
        trials: Sequence[Trial],
        failing: Sequence[str],
        passing: Sequence[str],
    ) -> Behaviour:
        """The calls of one member's tests are enough to tell versions apart."""
        parts = self._parts(failing, passing) if failing else self._parts(passing)
        for can, own, others in parts:
            if can.comparer:
                tests = (own, others) if failing else ([], own)
                return can.comparer.compare(job, symbol, trials, *tests)
        return Behaviour((), {})

    def lines_run(self, job: Job, tests: Sequence[str], wanted: Lines) -> Lines | None:
        ran: Lines = {}
        for can, own, _ in self._parts(tests):
            if can.meter is None or (lines := can.meter.lines_run(job, own, wanted)) is None:
                return None
            ran = merged([ran, lines])
            if all(numbers <= ran.get(file, set()) for file, numbers in wanted.items()):
                break
        return ran or None
