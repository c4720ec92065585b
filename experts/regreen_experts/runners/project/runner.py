"""The runner of a project with several packages or languages: each test goes to its own."""

import os
from collections import defaultdict
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import cached_property, partial
from pathlib import Path
from threading import Lock

from msgspec import Struct
from msgspec.structs import replace

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.job import Job
from regreen_experts.core.patch import Patch
from regreen_experts.core.sources import Sources
from regreen_experts.core.words import first_line, listed
from regreen_experts.evidence.results import Coverage, Run, Screened, file_of
from regreen_experts.runners.confinement.permissions import Permissions
from regreen_experts.runners.copy_pool import Copies, Shelf
from regreen_experts.runners.mapping import mapping_of
from regreen_experts.runners.project.by_tests import ByTests
from regreen_experts.runners.project.packages import Package, Packages
from regreen_experts.runners.project.staging import Staging
from regreen_experts.runners.project.toolchains import (
    DEFAULT,
    TOOLCHAINS,
    output_folders,
    toolchain_of,
)
from regreen_experts.runners.project.watcher import ProjectWatcher
from regreen_experts.runners.pytest.runner import PytestRunner
from regreen_experts.runners.session import Capabilities, RunnerSettings, Session, StagedRuns, Trial
from regreen_experts.runners.tools.build_copy import BuildCopy
from regreen_experts.runners.tools.session import ToolSession, screened_by
from regreen_experts.runners.watcher import Watcher
from regreen_experts.symbols import SymbolIndex, family_of


class ProjectRunner(Struct, frozen=True):
    default: PytestRunner
    """For the packages of the default toolchain, which is Python's."""
    builds: Path
    """For what is built once and kept between sessions."""
    warn: Callable[[str], None]
    permissions: Permissions
    left_out: dict[str, str] = {}
    """The packages whose tests could not start, and why. The user has been told."""
    reaching: tuple[str, ...] = ()
    """If there are any, the whole suite is only the packages whose tests can reach these files."""
    shelf: Shelf | None = None
    """It keeps the copies when a session ends."""

    @contextmanager
    def open(self, index: SymbolIndex) -> Iterator[Session]:
        packages = self._packages(index.sources)
        with ExitStack() as stack:
            if len(packages.tested) == 1 and packages.members:
                _check_settings(self.permissions.settings, packages.tested[0])
                runner = self.default.of(packages.members[0], self.shelf)
                yield stack.enter_context(runner.open(index))
            else:
                yield _ProjectSession(self, index, packages, stack)

    def watcher(self) -> Watcher:
        shelf = self.shelf or Shelf()
        return ProjectWatcher(
            lambda member: self.default.of(member, shelf).watcher(),
            self._packages,
            self._open_package,
        )

    def _packages(self, sources: Sources) -> Packages:
        return Packages(sources, self.permissions.settings, self.builds)

    @contextmanager
    def _open_package(self, name: str, index: SymbolIndex) -> Iterator[ToolSession]:
        packages = self._packages(index.sources)
        package = next((own for own in packages.tested if own.name == name), None)
        if package is None:
            raise RegreenError(f"The package {name} has no tests any more.")
        with ExitStack() as stack:
            session = _ProjectSession(self, index, packages, stack).of(package)
            assert isinstance(session, ToolSession)
            yield session

    def let_ask(self, may_ask: bool) -> None:
        self.permissions.may_ask = may_ask

    def is_self_contained(self) -> bool:
        return self.permissions.is_self_contained

    def stopped(self) -> list[str]:
        return list(self.permissions.stopped)


class _ProjectSession:
    def __init__(
        self, runner: ProjectRunner, index: SymbolIndex, packages: Packages, stack: ExitStack
    ) -> None:
        self.settings = runner.permissions.settings
        self._runner = runner
        self._index = index
        self._packages = packages
        self._stack = stack
        self._dependents = packages.dependents
        is_custom = any(package.takes_any_file for package in packages.tested)
        outputs = output_folders(index.sources, of_any_tool=is_custom)
        with_paths = {name for own in TOOLCHAINS for name in own.files_with_paths}
        beyond = frozenset(path for own in TOOLCHAINS for path in own.beyond(index.sources))
        mapping = mapping_of(index.sources.root, runner.permissions.settings)
        make = partial(
            BuildCopy, outputs=outputs, with_paths=with_paths, beyond=beyond, seen=mapping.seen
        )
        parent = mapping.copies_folder
        if runner.shelf and not index.sources.is_altered:
            key = (index.sources.root, outputs, beyond, mapping.seen(index.sources.root))
            self._copies = runner.shelf.copies(key, index.sources, make, parent)
        else:
            self._copies = Copies(index.sources, make, parent)
        stack.callback(self._copies.close)
        self._sessions: dict[Package, Session] = {}
        self._opening = Lock()
        self._has_run: set[Package] = set()
        self._shelf = runner.shelf or stack.enter_context(closing(Shelf()))
        self._staging = Staging(self)
        self._by_tests = ByTests(self.split, self._capabilities_of)

    def of(self, package: Package) -> Session:
        with self._opening:
            if package not in self._sessions:
                self._sessions[package] = self._opened(package)
        return self._sessions[package]

    def _opened(self, package: Package) -> Session:
        _check_settings(self.settings, package)
        if (tool := package.tool) is None:
            runner = self._runner.default.of(package.member, self._shelf)
            return self._stack.enter_context(runner.open(self._index))
        self._stack.callback(tool.close)
        owns = partial(self._packages.belongs_to, package)
        permissions = self._runner.permissions
        return ToolSession(tool, self._index, self._copies, owns, permissions, TOOLCHAINS)

    @cached_property
    def _in_reach(self) -> list[Package]:
        files, packages = self._runner.reaching, self._packages
        return (
            [p for p in packages.tested if packages.reaches(p, files)] if files else packages.near
        )

    def _suite(self, patch: Patch) -> list[Package]:
        changed = [*(change.file for change in patch.changes), *patch.removed]
        return [
            own
            for own in self._packages.tested
            if own in self._in_reach or (changed and self._packages.reaches(own, changed))
        ]

    def _is_usable(self, package: Package) -> bool:
        return package.name not in self._runner.left_out

    def split(self, tests: Sequence[str]) -> dict[Package, list[str]]:
        packages = defaultdict(list)
        for test in tests:
            is_folder = os.path.isdir(self._index.sources.root / file_of(test))
            for package in self._packages.within(test) if is_folder else [self._packages.of(test)]:
                packages[package].append(test)
        return packages

    def run(self, job: Job, tests: Sequence[str] = (), patch: Patch | None = None) -> Run:
        return self._run_each(
            lambda package, own, laid: self.of(package).run(job, own, laid), tests, patch
        )

    def run_suite(self, run: Callable[[Session, StagedRuns | None], Run]) -> Run:
        return self._run_each(lambda own, *_: run(self.of(own), self.staged(own)), (), None)

    def _run_each(
        self,
        run: Callable[[Package, list[str], Patch | None], Run],
        tests: Sequence[str],
        patch: Patch | None,
    ) -> Run:
        suite = [] if tests else self._suite(patch or Patch())
        packages = self.split(tests) if tests else {own: [] for own in suite}
        runs, trouble = {}, {}
        for package, own in sorted(packages.items(), key=lambda item: item[0].tool is not None):
            # A folder may hold a package whose toolchain the user has no need of.
            is_named = any(not os.path.isdir(self._index.sources.root / file_of(t)) for t in own)
            try:
                if is_named or self._is_usable(package):
                    if not (tests or package in self._in_reach or package in self._has_run):
                        # Only a run of the user's own code shows what its tests need.
                        run(package, own, None)
                        self._has_run.add(package)
                    runs[package] = _without_inner(run(package, own, patch), package)
            except RegreenError as error:
                # With a patch, it may be a refusal to reach a service, which must end the work.
                if is_named or (patch and package in self._has_run):
                    raise
                trouble[package] = error
        self._has_run.update(runs)
        if trouble and not any(run.outcomes for run in runs.values()):
            raise next(iter(trouble.values()))
        for package, reason in trouble.items():
            self._runner.left_out[package.name] = str(reason)
            where = f" in {package.folder}" * bool(package.member.folder)
            self._runner.warn(f"Some tests{where} were left out. {reason}")
        gaps = () if tests else self._gaps(patch or Patch(), suite, runs)
        return _merged([*runs.values()], gaps)

    def _gaps(self, patch: Patch, suite: list[Package], runs: dict[Package, Run]) -> Iterator[str]:
        """The tests that did not run, but for those that a patch can't reach."""
        changed = [*(change.file for change in patch.changes), *self._runner.reaching]
        for package in suite:
            if package in runs:
                gaps = (*runs[package].gaps, *self._missed(package, runs[package], changed))
            else:
                why = first_line(self._runner.left_out[package.name], 400)
                gaps = (f"{package.its_tests} did not run. {why.rstrip(':.')}.",)
            tests = self._packages.tests_of(package) if gaps else []
            is_shared = package.takes_any_file or (package.tool and package.tool.runs_for_others)
            counts_anyway = not changed or is_shared
            if gaps and (counts_anyway or self._dependents.reach(tests, changed)):
                yield from gaps
        families = set(map(family_of, changed))
        if unknown := [
            file
            for file in self._packages.without_runner()
            if family_of(file) in families
            and self._index.outline(file).tests
            and self._dependents.reach([file], changed)
        ]:
            yield f"{listed(unknown)} did not run, for want of a runner that Regreen knows."

    def _missed(self, package: Package, run: Run, changed: Sequence[str]) -> Iterator[str]:
        """The ways in which a member's run says nothing of a change in its sibling."""
        for file in run.shadowed.keys() & changed:
            yield f"{package.its_tests} import {run.shadowed[file]}, and not {file}."
        unloaded = [own for own in run.failures if own.exception == "ModuleNotFoundError"]
        is_other = self._packages.chosen and package not in self._packages.chosen
        if changed and is_other and unloaded and not run.passed:
            yield f"{package.its_tests} did not run: {first_line(unloaded[0].message, 200)}."

    def capabilities(self, place: str = ".") -> Capabilities:
        """A package that has not run has none, unless it is Python's and another of those has."""
        if place == ".":
            return Capabilities(staged=self._staging if self._packages.members else None)
        package = self._packages.owner(file_of(place))
        is_open = package is not None and package in self._sessions and self._is_usable(package)
        own = self._sessions[package].capabilities(place) if package and is_open else Capabilities()
        opened = [each for each in list(self._sessions) if each.tool is None]
        if toolchain_of(file_of(place)) is not DEFAULT or not opened:
            return own
        warm_up = own.warm_up or self._sessions[opened[0]].capabilities().warm_up
        any_tests = self._by_tests
        return replace(
            own, inspector=any_tests, comparer=any_tests, meter=any_tests, warm_up=warm_up
        )

    def _capabilities_of(self, package: Package) -> Capabilities:
        """The next run tells the user why a package's tests can't start."""
        with suppress(RegreenError):
            if self._is_usable(package) and package.tool is None:
                return self.of(package).capabilities()
        return Capabilities()

    def staged(self, package: Package) -> StagedRuns | None:
        return self._capabilities_of(package).staged

    def collected(self, job: Job, failing: Sequence[str]) -> list[str]:
        split = self.split(failing).items()
        return [t for package, own in split for t in self.of(package).collected(job, own)]

    def trace(self, job: Job, failing: Sequence[str], passing: Sequence[str]) -> Coverage:
        whole, others = Coverage(), self.split(passing)
        for package, own in self.split(failing).items():
            if self._is_usable(package):
                coverage = self.of(package).trace(job, own, others.get(package, []))
                for field in Coverage.__struct_fields__:
                    getattr(whole, field).update(getattr(coverage, field))
        return whole

    def screen(
        self,
        job: Job,
        trials: Iterable[Trial],
        tests: Sequence[str],
        *,
        isolate: bool = False,
        run_all: bool = False,
    ) -> Generator[tuple[Trial, Screened], None, None]:
        packages = {p: own for p, own in self.split(tests).items() if self._is_usable(p)}
        if not packages:
            return
        how = {"isolate": isolate, "run_all": run_all}
        (first, own), *others = packages.items()
        if len(packages) > 1 and any(test == file_of(test) for test in tests):
            # A folder is proved by the tests of all its packages together.
            for trial in trials:
                if job.remaining:
                    run = self.run(job, tests, Patch.of(self._index.sources, trial))
                    yield trial, screened_by(run, tests)
            return
        for trial, result in self.of(first).screen(job, trials, own, **how):
            for package, more in others:
                if run_all or not result.failed:
                    with job.detached() as rest:
                        [(_, later)] = self.of(package).screen(rest, [trial], more, **how)
                    failing = result if result.failed else later
                    result = replace(failing, passed=result.passed + later.passed)
            yield trial, result


def _check_settings(settings: RunnerSettings, package: Package) -> None:
    own = settings.of(package.folder)
    if (own.prefix, own.junit_xml) != (settings.prefix, settings.junit_xml):
        raise RegreenError(
            f"{package.folder} has a `test_prefix` or a `junit_xml` of its own, which makes it a"
            " separate project. Run Regreen in that folder."
        )


def _without_inner(run: Run, package: Package) -> Run:
    """pytest heeds no `--ignore` for a folder that its `testpaths` name."""
    theirs = {t for t in run.outcomes if package.member.inner and not package.holds(file_of(t))}
    return run.without(theirs)


def _merged(runs: Sequence[Run], gaps: Iterable[str]) -> Run:
    imported = frozenset(file for run in runs for file in run.imported)
    shadowed = {file: path for run in runs for file, path in run.shadowed.items()}
    return replace(
        runs[0] if runs else Run({}),
        outcomes={test: end for run in runs for test, end in run.outcomes.items()},
        failures=tuple(failure for run in runs for failure in run.failures),
        durations={test: own for run in runs for test, own in run.durations.items()},
        seconds=sum(run.seconds for run in runs),
        complete=all(run.complete for run in runs),
        # Empty stands for unknown, which it is if any other runner took part.
        imported=imported if all(run.imported for run in runs) else frozenset(),
        shadowed={file: path for file, path in shadowed.items() if file not in imported},
        unreachable={test: why for run in runs for test, why in run.unreachable.items()},
        gaps=tuple(gaps),
        denied=tuple(act for run in runs for act in run.denied),
        unbuilt=tuple(error for run in runs for error in run.unbuilt),
        cut_off=tuple(failure for run in runs for failure in run.cut_off),
    )
