"""The runner of a project with several packages or languages: each test goes to its own."""

import os
from collections import defaultdict
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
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
from regreen_experts.runners.project.dependents import Dependents
from regreen_experts.runners.project.packages import Package, Packages
from regreen_experts.runners.project.toolchains import TOOLCHAINS, output_folders
from regreen_experts.runners.project.watcher import ProjectWatcher
from regreen_experts.runners.session import Capabilities, Runner, Session, Trial
from regreen_experts.runners.tools.build_copy import BuildCopy
from regreen_experts.runners.tools.session import ToolSession, screened_by
from regreen_experts.runners.watcher import Watcher
from regreen_experts.symbols import SymbolIndex, family_of


class ProjectRunner(Struct, frozen=True):
    default: Runner
    """For the package of the default toolchain, which is Python's."""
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
            if packages.is_default_only:
                yield stack.enter_context(self.default.open(index))
            else:
                yield _ProjectSession(self, index, packages, stack)

    def watcher(self) -> Watcher:
        return ProjectWatcher(self.default.watcher(), self._packages, self._open_package)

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
        self._dependents = Dependents(index.sources)
        is_custom = any(package.takes_any_file for package in packages.tested)
        outputs = output_folders(index.sources, of_any_tool=is_custom)
        with_paths = {name for own in TOOLCHAINS for name in own.files_with_paths}
        beyond = frozenset(path for own in TOOLCHAINS for path in own.beyond(index.sources))
        make = partial(BuildCopy, outputs=outputs, with_paths=with_paths, beyond=beyond)
        if runner.shelf and not index.sources.is_altered:
            key = (index.sources.root, outputs, beyond)
            self._copies = runner.shelf.copies(key, index.sources, make)
        else:
            self._copies = Copies(index.sources, make)
        stack.callback(self._copies.close)
        self._sessions: dict[Package, Session] = {}
        self._opening = Lock()

    def of(self, package: Package) -> Session:
        with self._opening:
            if package not in self._sessions:
                self._sessions[package] = self._opened(package)
        return self._sessions[package]

    def _opened(self, package: Package) -> Session:
        if (tool := package.tool) is None:
            return self._stack.enter_context(self._runner.default.open(self._index))
        self._stack.callback(tool.close)
        owns = partial(self._packages.belongs_to, package)
        permissions = self._runner.permissions
        return ToolSession(tool, self._index, self._copies, owns, permissions, TOOLCHAINS)

    @cached_property
    def _in_reach(self) -> list[Package]:
        files, packages = self._runner.reaching, self._packages
        return [
            package
            for package in packages.tested
            if not files
            or package.takes_any_file
            or any(packages.belongs_to(package, file) for file in files)
            or self._dependents.reach(packages.tests_of(package), files)
        ]

    def _is_usable(self, package: Package) -> bool:
        return package.name not in self._runner.left_out

    def _split(self, tests: Sequence[str]) -> dict[Package, list[str]]:
        packages = defaultdict(list)
        for test in tests:
            is_folder = os.path.isdir(self._index.sources.root / file_of(test))
            for package in self._packages.within(test) if is_folder else [self._packages.of(test)]:
                packages[package].append(test)
        return packages

    def run(self, job: Job, tests: Sequence[str] = (), patch: Patch | None = None) -> Run:
        packages = self._split(tests) if tests else {own: [] for own in self._in_reach}
        runs, trouble = {}, {}
        for package, own in sorted(packages.items(), key=lambda item: item[0].tool is not None):
            # A folder may hold a package whose toolchain the user has no need of.
            is_named = any(not os.path.isdir(self._index.sources.root / file_of(t)) for t in own)
            try:
                if is_named or self._is_usable(package):
                    runs[package] = self.of(package).run(job, own, patch)
            except RegreenError as error:
                # With a patch, it may be a refusal to reach a service, which must end the work.
                if is_named or (patch and package in self._sessions):
                    raise
                trouble[package] = error
        if trouble and not any(run.outcomes for run in runs.values()):
            raise next(iter(trouble.values()))
        for package, reason in trouble.items():
            self._runner.left_out[package.name] = str(reason)
            self._runner.warn(f"Some tests were left out. {reason}")
        return _merged([*runs.values()], () if tests else self._gaps(patch or Patch(), runs))

    def _gaps(self, patch: Patch, runs: dict[Package, Run]) -> Iterator[str]:
        """The tests that did not run, but for those that a patch can't reach."""
        changed = [*(change.file for change in patch.changes), *self._runner.reaching]
        for package in self._in_reach:
            tool = package.tool
            if package in runs:
                gaps = runs[package].gaps
            else:
                which = f"The tests of {tool.title}{tool.where}" if tool else "Python's tests"
                why = first_line(self._runner.left_out[package.name], 400)
                gaps = (f"{which} did not run. {why}",)
            tests = self._packages.tests_of(package) if gaps else []
            counts_anyway = not changed or package.takes_any_file
            if gaps and (counts_anyway or self._dependents.reach(tests, changed)):
                yield from gaps
        families = set(map(family_of, changed))
        if unknown := [
            file
            for file in self._packages.without_runner()
            if family_of(file) in families
            and any(symbol.is_test for symbol in self._index.outline(file).symbols)
            and self._dependents.reach([file], changed)
        ]:
            yield f"{listed(unknown)} did not run, for want of a runner that Regreen knows."

    def capabilities(self, place: str = ".") -> Capabilities:
        """No runner can speak for the whole project, or for a package that has not run."""
        package = None if place == "." else self._packages.owner(file_of(place))
        if package and package in self._sessions and self._is_usable(package):
            return self._sessions[package].capabilities(place)
        return Capabilities()

    def collected(self, job: Job, failing: Sequence[str]) -> list[str]:
        split = self._split(failing).items()
        return [t for package, own in split for t in self.of(package).collected(job, own)]

    def trace(self, job: Job, failing: Sequence[str], passing: Sequence[str]) -> Coverage:
        whole, others = Coverage(), self._split(passing)
        for package, own in self._split(failing).items():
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
        packages = {p: own for p, own in self._split(tests).items() if self._is_usable(p)}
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


def _merged(runs: Sequence[Run], gaps: Iterable[str]) -> Run:
    """The default package's run comes first, and only it has more to tell than this."""
    return replace(
        runs[0] if runs else Run({}),
        outcomes={test: end for run in runs for test, end in run.outcomes.items()},
        failures=tuple(failure for run in runs for failure in run.failures),
        durations={test: own for run in runs for test, own in run.durations.items()},
        seconds=sum(run.seconds for run in runs),
        complete=all(run.complete for run in runs),
        gaps=tuple(gaps),
        denied=tuple(act for run in runs for act in run.denied),
        unbuilt=tuple(error for run in runs for error in run.unbuilt),
        # Empty stands for unknown, which it is if any other runner took part.
        imported=runs[0].imported if len(runs) == 1 else frozenset(),
    )
