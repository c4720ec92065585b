"""Puts off the slow part of a suite that is split among packages."""

from collections.abc import Callable, Collection, Sequence
from typing import Protocol

from regreen_experts.core.job import Job
from regreen_experts.evidence.results import Run
from regreen_experts.runners.project.packages import Package
from regreen_experts.runners.session import Session, StagedRuns
from regreen_experts.symbols import Symbol


class Split(Protocol):
    def split(self, tests: Sequence[str]) -> dict[Package, list[str]]: ...

    def staged(self, package: Package) -> StagedRuns | None:
        """None too if its tests can't start."""

    def run_suite(self, run: Callable[[Session, StagedRuns | None], Run]) -> Run:
        """Make a run of the whole suite from one of each package."""


class _Slow(Exception):
    pass


class Staging:
    """`StagedRuns` for the whole project. It is slow if any package that can tell says so."""

    def __init__(self, packages: Split) -> None:
        self._packages = packages
        self._started: list[StagedRuns] = []

    def start_from(self, tests: Sequence[str], *, trusting: bool = False) -> None:
        for package, own in self._packages.split(tests).items():
            if staged := self._packages.staged(package):
                staged.start_from(own, trusting=trusting)
                self._started += [staged] * (staged not in self._started)

    def run_if_quick(self, job: Job) -> Run | None:
        def run(session: Session, staged: StagedRuns | None) -> Run:
            if (own := staged.run_if_quick(job) if staged else session.run(job)) is None:
                raise _Slow
            return own

        try:
            return self._packages.run_suite(run)
        except _Slow:
            return None

    def begin_if_quick(self, job: Job) -> None:
        for staged in self._started:
            staged.begin_if_quick(job)

    def run_rest(self, job: Job, passed: Collection[str]) -> Run:
        def run(session: Session, staged: StagedRuns | None) -> Run:
            return staged.run_rest(job, passed) if staged else session.run(job)

        return self._packages.run_suite(run)

    def reaching(self, symbols: Sequence[Symbol]) -> list[str]:
        return [test for staged in self._started for test in staged.reaching(symbols)]
