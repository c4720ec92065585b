"""Hands each edit to the watchers of the packages that it can reach."""

import posixpath
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from functools import partial

from msgspec.structs import replace

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.job import Job
from regreen_experts.core.sources import Sources
from regreen_experts.evidence.news import Shown
from regreen_experts.evidence.results import Failure, Frame, Run, file_of
from regreen_experts.runners.javascript.tools import HostedTool
from regreen_experts.runners.javascript.watcher import WarmWatcher
from regreen_experts.runners.project.packages import Package, Packages
from regreen_experts.runners.project.toolchains import BY_MANIFEST, DEFAULT, toolchain_of
from regreen_experts.runners.pytest.members import Member
from regreen_experts.runners.tools.session import ToolSession
from regreen_experts.runners.tools.watcher import PackageWatcher, Watched
from regreen_experts.runners.watcher import Tell, Watcher
from regreen_experts.symbols import SymbolIndex

_MOST_KEPT = 3
"""Only the packages that were edited last keep their processes."""


class ProjectWatcher:
    def __init__(
        self,
        watch_member: Callable[[Member], Watcher],
        find: Callable[[Sources], Packages],
        open_package: Callable[[str, SymbolIndex], AbstractContextManager[ToolSession]],
    ) -> None:
        """`open_package` takes a package's name."""
        self._watch_member, self._find, self._open = watch_member, find, open_package
        self._packages: Packages | None = None
        self._found_in: tuple[object, object] = None, None
        self._watchers: dict[Package, PackageWatcher] = {}
        self._recent: list[PackageWatcher] = []
        self._members: dict[Member, Watcher] = {}
        """Those of the default toolchain, the one that was edited last first."""

    def _look(self, index: SymbolIndex, *, anew: bool = False) -> None:
        """Find the packages again if files have come or gone, since that looks at every file."""
        sources = index.sources
        unsaved = {file for file in sources.buffers if file not in sources.entries}
        if not anew and self._found_in[0] is sources.entries and self._found_in[1] == unsaved:
            return
        self._found_in, self._packages = (sources.entries, unsaved), None
        # The run of all tests tells the user of it.
        with suppress(RegreenError):
            self._packages = self._find(sources)
        earlier = {package.name: own for package, own in self._watchers.items()}
        self._watchers = {
            package: earlier.pop(package.name)
            if package.name in earlier
            else self._watcher(package, index)
            for package in (self._packages.near if self._packages else ())
            if package.tool
        }
        for watcher in earlier.values():
            watcher.release()
        self._recent = [own for own in self._recent if own not in earlier.values()]
        near = self._packages.near if self._packages else []
        members = [own.member for own in near if own.tool is None]
        for member in [own for own in self._members if own not in members]:
            self._members.pop(member).release()
        for member in (own for own in members if own not in self._members):
            self._members[member] = self._watch_member(member)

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
    def _kept(self) -> list[Watcher]:
        return [*self._members.values()][:_MOST_KEPT]

    def _reaching(self, package: Package, changed: Mapping[str, str]) -> dict[str, str]:
        return {file: text for file, text in changed.items() if self._may_use(package, file)}

    def _may_use(self, package: Package, file: str) -> bool:
        assert self._packages
        if toolchain_of(file) is None:
            return package.tool is None or package.tool.holds(file)
        return self._packages.reaches(package, [file])

    def environment(self, index: SymbolIndex) -> object:
        self._look(index)
        installed = [own.tool.installed_state() for own in self._watchers if own.tool]
        members = {key: own.environment(index) for key, own in self._members.items()}
        return (members, *installed)

    def take(
        self, index: SymbolIndex, changed: Mapping[str, str], failing: Collection[str]
    ) -> None:
        anew = any(posixpath.basename(file) in BY_MANIFEST for file in changed)
        self._look(index, anew=anew)
        for package, watcher in self._watchers.items():
            if anew:
                watcher.release()
            watcher.take(index, own := self._reaching(package, changed), failing)
            if own:
                self._put_first(watcher)
        near = self._packages.near if self._packages else []
        for package in (own for own in near if own.tool is None):
            reaching, red = changed, failing
            if self._packages and len(self._packages.tested) > 1:
                reaching = self._reaching(package, changed)
                red = [test for test in failing if self._is_its(package.member, test)]
            self._members[package.member].take(index, reaching, red)
            if reaching:
                self._prefer(package.member)
        self._prefer_holders(changed)

    def _is_its(self, member: Member, test: str) -> bool:
        file = file_of(test)
        return member.holds(file) and toolchain_of(file) in (None, DEFAULT)

    def _prefer(self, member: Member) -> None:
        self._members = {member: self._members[member], **self._members}

    def _prefer_holders(self, files: Collection[str]) -> None:
        for member in [own for own in self._members if any(map(own.holds, files))]:
            self._prefer(member)

    def _put_first(self, watcher: PackageWatcher) -> None:
        self._recent = [watcher, *(own for own in self._recent if own is not watcher)]

    def saw(self, run: Run) -> None:
        for watcher in self._watchers.values():
            watcher.saw(run)
        is_only = len(self._members) == 1 and not self._watchers
        for member, own in self._members.items():
            own.saw(run if is_only else _part_of(run, partial(self._is_its, member)))

    def run_due(self, job: Job, tell: Tell) -> bool:
        for place, own in enumerate(self._members.values()):
            if own.run_due(job, tell):
                return True
            if place >= _MOST_KEPT:
                own.release()
        for place, watcher in enumerate(self._recent):
            if watcher.run_due(job, tell):
                return True
            if place >= _MOST_KEPT:
                watcher.release()
        return False

    def values(self, job: Job, failure: Failure, lines: Sequence[Frame]) -> Shown | None:
        for member, own in self._members.items():
            if self._is_its(member, failure.test):
                return own.values(job, failure, lines)
        return None

    def run_rest(self, job: Job, tell: Tell) -> None:
        for own in self._members.values():
            own.run_rest(job, tell)

    def learn(self, job: Job) -> None:
        for own in self._kept:
            own.learn(job)
        for watcher in self._recent[:_MOST_KEPT]:
            watcher.learn(job)

    def get_ready(self, job: Job, files: Collection[str]) -> None:
        self._prefer_holders(files)
        for own in self._kept:
            own.get_ready(job, files)
        for package, watcher in self._watchers.items():
            is_only = len(self._watchers) == 1 and not self._members
            is_open = any(self._owns(package.name, file) for file in files)
            if (is_only or is_open) and watcher not in self._recent:
                self._recent.append(watcher)
        for watcher in self._recent[:_MOST_KEPT]:
            watcher.get_ready(job)

    def release(self) -> None:
        for own in self._members.values():
            own.release()
        for watcher in self._watchers.values():
            watcher.release()


def _part_of(run: Run, is_its: Callable[[str], bool]) -> Run:
    return replace(
        run,
        outcomes={test: end for test, end in run.outcomes.items() if is_its(test)},
        failures=tuple(failure for failure in run.failures if is_its(failure.test)),
        durations={test: own for test, own in run.durations.items() if is_its(test)},
    )
