"""Hands each edit to the watchers of the packages that it can reach."""

import posixpath
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from functools import partial

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.job import Job
from regreen_experts.core.sources import Sources
from regreen_experts.evidence.news import Shown
from regreen_experts.evidence.results import Failure, Frame, Run, file_of
from regreen_experts.runners.javascript.tools import HostedTool
from regreen_experts.runners.javascript.watcher import WarmWatcher
from regreen_experts.runners.project.dependents import Dependents
from regreen_experts.runners.project.packages import Package, Packages
from regreen_experts.runners.project.toolchains import TOOLCHAINS, toolchain_of
from regreen_experts.runners.tools.session import ToolSession
from regreen_experts.runners.tools.watcher import PackageWatcher, Watched
from regreen_experts.runners.watcher import Tell, Watcher
from regreen_experts.symbols import SymbolIndex

_MANIFESTS = {own.manifest for own in TOOLCHAINS}
_MOST_KEPT = 3
"""Only the packages that were edited last keep their processes."""


class ProjectWatcher:
    def __init__(
        self,
        default: Watcher,
        find: Callable[[Sources], Packages],
        open_package: Callable[[str, SymbolIndex], AbstractContextManager[ToolSession]],
    ) -> None:
        """`open_package` takes a package's name."""
        self._default, self._find, self._open = default, find, open_package
        self._packages: Packages | None = None
        self._dependents: Dependents | None = None
        self._found_in: tuple[object, object] = None, None
        self._watchers: dict[Package, PackageWatcher] = {}
        self._recent: list[PackageWatcher] = []

    def _look(self, index: SymbolIndex, *, anew: bool = False) -> None:
        """Find the packages again if files have come or gone, since that looks at every file."""
        sources = index.sources
        unsaved = {file for file in sources.buffers if file not in sources.entries}
        if not anew and self._found_in[0] is sources.entries and self._found_in[1] == unsaved:
            return
        self._found_in, self._packages = (sources.entries, unsaved), None
        self._dependents = Dependents(sources)
        # The run of all tests tells the user of it.
        with suppress(RegreenError):
            self._packages = self._find(sources)
        earlier = {package.name: own for package, own in self._watchers.items()}
        self._watchers = {
            package: earlier.pop(package.name)
            if package.name in earlier
            else self._watcher(package, index)
            for package in (self._packages.tested if self._packages else ())
            if package.tool
        }
        for watcher in earlier.values():
            watcher.release()
        self._recent = [own for own in self._recent if own not in earlier.values()]

    def _watcher(self, package: Package, index: SymbolIndex) -> PackageWatcher:
        name = package.name
        watched = Watched(partial(self._open, name), partial(self._owns, name), self._is_suite)
        kind = WarmWatcher if isinstance(package.tool, HostedTool) else PackageWatcher
        return kind(watched, index)

    def _owns(self, name: str, file: str) -> bool:
        owner = self._packages.owner(file) if self._packages else None
        return owner is not None and owner.name == name

    def _is_suite(self, files: Sequence[str]) -> bool:
        if not self._packages or len(self._packages.tested) > 1:
            return False
        index = next(iter(self._watchers.values())).index
        others = set(self._packages.tests_of(self._packages.tested[0])).difference(files)
        return not any(s.is_test for file in others for s in index.outline(file).symbols)

    @property
    def _has_default(self) -> bool:
        return self._packages.has_default if self._packages else self._found_in[0] is None

    def _reaching(self, package: Package, changed: Mapping[str, str]) -> dict[str, str]:
        return {file: text for file, text in changed.items() if self._may_use(package, file)}

    def _may_use(self, package: Package, file: str) -> bool:
        assert self._packages and self._dependents
        if toolchain_of(file) is None:
            return package.tool is None or package.tool.holds(file)
        if self._packages.belongs_to(package, file):
            return True
        return self._dependents.reach(self._packages.tests_of(package), [file])

    def environment(self, index: SymbolIndex) -> object:
        self._look(index)
        installed = [own.tool.installed_state() for own in self._watchers if own.tool]
        default = self._default.environment(index) if self._has_default else None
        return (default, *installed)

    def take(
        self, index: SymbolIndex, changed: Mapping[str, str], failing: Collection[str]
    ) -> None:
        anew = any(posixpath.basename(file) in _MANIFESTS for file in changed)
        self._look(index, anew=anew)
        for package, watcher in self._watchers.items():
            if anew:
                watcher.release()
            watcher.take(index, own := self._reaching(package, changed), failing)
            if own:
                self._put_first(watcher)
        if self._packages and self._has_default:
            if self._watchers:
                [package] = (own for own in self._packages.tested if own.tool is None)
                changed = self._reaching(package, changed)
                failing = [test for test in failing if self._owns("", file_of(test))]
            self._default.take(index, changed, failing)

    def _put_first(self, watcher: PackageWatcher) -> None:
        self._recent = [watcher, *(own for own in self._recent if own is not watcher)]

    def saw(self, run: Run) -> None:
        for watcher in self._watchers.values():
            watcher.saw(run)
        if self._has_default:
            self._default.saw(run)

    def run_due(self, job: Job, tell: Tell) -> bool:
        if self._has_default and self._default.run_due(job, tell):
            return True
        for place, watcher in enumerate(self._recent):
            if watcher.run_due(job, tell):
                return True
            if place >= _MOST_KEPT:
                watcher.release()
        return False

    def values(self, job: Job, failure: Failure, lines: Sequence[Frame]) -> Shown | None:
        is_default = not self._watchers or self._owns("", file_of(failure.test))
        is_default &= self._has_default
        return self._default.values(job, failure, lines) if is_default else None

    def run_rest(self, job: Job, tell: Tell) -> None:
        if self._has_default:
            self._default.run_rest(job, tell)

    def learn(self, job: Job) -> None:
        if self._has_default:
            self._default.learn(job)
        for watcher in self._recent[:_MOST_KEPT]:
            watcher.learn(job)

    def get_ready(self, job: Job, files: Collection[str]) -> None:
        if self._has_default:
            self._default.get_ready(job, files)
        for package, watcher in self._watchers.items():
            is_only = len(self._watchers) == 1 and not self._has_default
            is_open = any(self._owns(package.name, file) for file in files)
            if (is_only or is_open) and watcher not in self._recent:
                self._recent.append(watcher)
        for watcher in self._recent[:_MOST_KEPT]:
            watcher.get_ready(job)

    def release(self) -> None:
        self._default.release()
        for watcher in self._watchers.values():
            watcher.release()
