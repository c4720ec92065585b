"""One package's tests, run by its tool in copies that all packages share."""

import os
import time
from collections.abc import Callable, Collection, Generator, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, closing, contextmanager
from functools import cache, partial
from itertools import islice
from pathlib import Path
from threading import Lock
from typing import Literal

from msgspec.structs import replace

from regreen_experts.core.job import Job
from regreen_experts.core.patch import Patch
from regreen_experts.evidence.comparison import Recording
from regreen_experts.evidence.results import (
    Coverage,
    Lines,
    Run,
    Screened,
    file_of,
    function_id,
)
from regreen_experts.runners.confinement.effects import has_effects, may_send
from regreen_experts.runners.confinement.layers import WHOLE
from regreen_experts.runners.confinement.per_process import MOST_RUNS, Confinement
from regreen_experts.runners.confinement.permissions import Permissions
from regreen_experts.runners.confinement.risks import Unconfined
from regreen_experts.runners.confinement.services import Services
from regreen_experts.runners.confinement.zones import UserFolders
from regreen_experts.runners.copy_pool import Copies
from regreen_experts.runners.environment import moved
from regreen_experts.runners.recording import recorded_lines, recording_in
from regreen_experts.runners.session import SLOW_SECONDS, Capabilities, Recorded, Trial
from regreen_experts.runners.tools.build_copy import BuildCopy
from regreen_experts.runners.tools.comparing import CallComparer
from regreen_experts.runners.tools.connections import ConnectionWatch
from regreen_experts.runners.tools.fresh import run_fresh
from regreen_experts.runners.tools.left_out import LeftOutTests
from regreen_experts.runners.tools.run_context import RunContext, RunLimits
from regreen_experts.runners.tools.tool import Tool, Toolchain
from regreen_experts.runners.tools.wrapper import Crossing
from regreen_experts.symbols import SymbolIndex, family_of, is_test_code
from regreen_experts.symbols.ids import test_id

_BUILD_TIMEOUTS = 20
"""A first build may be silent for this many times `test_timeout`."""
_FAILING_SECONDS, _PASSING_SECONDS = 6.0, 4.0
_REST_SECONDS = 10.0
"""What a mended test may take after the line at which it used to fail."""
_COMPARING_SECONDS = 5.0
_MOST_WORKERS = 4


class ToolSession:
    def __init__(
        self,
        tool: Tool,
        index: SymbolIndex,
        copies: Copies,
        owns: Callable[[str], bool],
        permissions: Permissions,
        toolchains: Sequence[Toolchain],
    ) -> None:
        self.settings = tool.settings
        self.tool = tool
        self._index = index
        self._copies = copies
        self._env = tool.environment()
        tool.program(self._env)
        self._owns = owns
        self._uses = copies.folder / f"uses-{id(self)}.log"
        self._services = Services(self._uses, permissions)
        self._permissions = permissions
        wrapper = tool.wrapper()
        self._far = wrapper.far(tool.settings) if wrapper else None
        self._layer = self._far.layer if self._far else permissions.layer
        self._inherited: Mapping[str, str] = wrapper.variables if wrapper else os.environ
        # A tool of no family is a `test_command`, which may start any build tool.
        used = (own for own in toolchains if tool.family in (None, own.family))
        self._zones = {
            path if wrapper else Path(os.path.realpath(path)): zone
            for own in used
            for path, zone in own.zones(UserFolders(self._env, is_far=bool(wrapper))).items()
        }
        needed = self._zones if tool.family else {}
        self._crossing = Crossing(wrapper, copies.folder, needed) if wrapper else None
        self._with_paths = [name for own in toolchains for name in own.variables_with_paths]
        workers = tool.settings.workers or min((os.cpu_count() or 1) // 2, _MOST_WORKERS)
        self._width = max(1, workers) if tool.is_parallel else 1
        self._hung: set[str] = set()
        self._seconds: dict[tuple[str, ...], float] = {}
        """How long each choice of tests took when it last ran to its end."""
        self._lock = Lock()
        self._left_out = LeftOutTests(tool, index, owns)
        versioner = tool.versioner()
        self._comparer = CallComparer(index, versioner, self._calls) if versioner else None

    @contextmanager
    def _context(
        self,
        job: Job,
        patch: Patch,
        limits: RunLimits,
        *,
        is_screening: bool = False,
        is_unasked: bool = False,
        recorded: Recorded | Literal["calls"] | None = None,
    ) -> Iterator[RunContext]:
        index, connections = self._index, None
        if patch.changes or recorded:
            index = index.over(patch.laid_over(index.sources))
        elif not (is_screening or is_unasked or self._far) and "seccomp" not in self._layer:
            connections = ConnectionWatch()
        if enforces := index.sources.is_altered or is_unasked:
            self._admit(index)
        permitted = (self._permissions, self._services, self._zones)
        mapping = self._crossing.wrapper.mapping if self._crossing else None
        confined = partial(Confinement, enforces=enforces, mapping=mapping, far=self._far)
        with (
            self._copies.borrow() as copy,
            closing(confined(copy, *permitted)) as confinement,
        ):
            assert isinstance(copy, BuildCopy)
            copy.apply(patch)
            own = (name for name, value in self._env.items() if self._inherited.get(name) != value)
            env = self._env | {
                name: moved(self._env[name], copy)
                for name in (*own, *self._with_paths)
                if name in self._env
            }
            files = cache(lambda folder: self._test_files(index, folder))
            yield RunContext(
                job,
                copy,
                patch,
                index,
                env,
                limits,
                is_screening,
                files,
                connections,
                confinement,
                recorded,
                self._crossing,
            )
        if connections:
            connections.add_to(self._uses)
            self._services.catch_up()

    def occupied(self, job: Job) -> AbstractContextManager[RunContext]:
        """A copy for a process that is kept, and runs only the user's own code."""
        return self._context(job, Patch(), self._limits((), is_hasty=False), is_screening=True)

    def affected(self, files: Collection[str]) -> list[str]:
        """The test files to run first after an edit of these files."""
        return self.tool.affected(self._index, files, self._test_files(self._index, ""))

    def _admit(self, index: SymbolIndex) -> None:
        """Ask for approval of what the tests need, and of code that can't be confined here."""
        layer, family = self._layer, self.tool.family
        if layer not in (*WHOLE, "off") and not self.tool.has_runtime_guard:
            is_risky = may_send if layer == "landlock" else has_effects
            files = (file for file in index.files if family in (None, family_of(file)))
            texts = ((file, index.sources.data(file).decode(errors="replace")) for file in files)
            if file := next((file for file, text in texts if is_risky(text)), ""):
                self._permissions.need(Unconfined(self.tool.title, file))
        self._permissions.admit()

    def _test_files(self, index: SymbolIndex, folder: str, *, all_: bool = False) -> list[str]:
        """Without `all_`, only those with a test that the suite runs."""
        start = "" if folder in ("", ".") else f"{folder}/"
        near = (file for file in index.files if file.startswith(start) and self._owns(file))
        counts = {file: len(index.outline(file).tests) for file in near}
        tested = (file for file, count in counts.items() if count)
        return [f for f in tested if all_ or counts[f] > len(self.tool.left_out(index, f))]

    def _limits(self, tests: Sequence[str], *, is_hasty: bool) -> RunLimits:
        settings = self.tool.settings
        timeout = settings.test_timeout
        usual = self._seconds.get(tuple(tests)) or max(self._seconds.values(), default=0)
        building = timeout * _BUILD_TIMEOUTS
        if usual and self.tool.family is None:
            building = min(building, 3 * usual + (3 if is_hasty else timeout))
        testing = min(timeout, round(2 + 2 * (usual or 1), 1)) if is_hasty else timeout
        return RunLimits(testing, building, settings.memory_mb)

    def _chosen(self, tests: Sequence[str]) -> list[str] | None:
        """These ids with files in place of folders. None if there is no test in them."""
        chosen: list[str] = []
        for test in tests:
            if test != file_of(test) or not (self._index.sources.root / test).is_dir():
                chosen.append(test)
            elif test == "." or f"{self.tool.folder}/".startswith(f"{test}/"):
                return []
            elif self.tool.family:
                files = self._test_files(self._index, test)
                chosen += files or self._test_files(self._index, test, all_=True)
            else:
                chosen.append(test)
        return chosen if chosen or not tests else None

    def _run(self, job: Job, tests: Sequence[str], patch: Patch, *, is_screening: bool) -> Run:
        if (chosen := self._chosen(tests)) is None:
            return Run({})
        if self._left_out.note(chosen) and self._may_invent_calls():
            return self._run_unasked(job, chosen, patch)
        # A test that is known to hang need not be given the whole time to show it again.
        is_known = bool(tests) and not patch.changes and self._hung.issuperset(tests)
        limits = self._limits(tests, is_hasty=is_screening or is_known)
        is_source = patch.changes and not any(is_test_code(own.file) for own in patch.changes)
        if is_source and (usual := self._seconds.get(tuple(tests)) or self._seconds.get(())):
            limits = replace(limits, testing=min(limits.testing, _REST_SECONDS + 3 * usual))
        for _ in range(MOST_RUNS):
            started = time.monotonic()
            with self._context(job, patch, limits, is_screening=is_screening) as context:
                run = run_fresh(self.tool, context, chosen)
                errors = (failure.message for failure in run.failures)
                denied = context.confinement.review(patch if patch.changes else None, errors)
            if not context.confinement.is_outdated:
                break
        seconds = time.monotonic() - started
        if not patch.changes:
            self._hung.update(failure.test for failure in run.failures if failure.hung)
        is_whole = run.complete and not any(f.hung or f.phase == "collect" for f in run.failures)
        # Screening can take a quicker way, which says nothing of the next one.
        if is_whole and not (is_screening and tuple(tests) in self._seconds):
            self._seconds[tuple(tests)] = seconds
        # A runner at the root may also find the tests of packages below, which have their own.
        theirs = {t for t in run.outcomes if family_of(file_of(t)) and not self._owns(file_of(t))}
        return replace(run.without(theirs), seconds=seconds, denied=denied)

    def run(self, job: Job, tests: Sequence[str] = (), patch: Patch | None = None) -> Run:
        with self._lock:
            run = self._run(job, tests, patch or Patch(), is_screening=False)
            if not tests:
                run = replace(run, gaps=self.tool.gaps(run))
            if not tests and patch and patch.changes:
                confined = self._run_unasked if self._may_invent_calls() else None
                run = self._left_out.added_to(run, job, patch, confined)
        return run

    def _run_unasked(self, job: Job, tests: Sequence[str], patch: Patch) -> Run:
        """It is not reviewed, so nothing that these tests are denied is ever permitted."""
        limits = self._limits(tests, is_hasty=False)
        with self._context(job, patch, limits, is_unasked=True) as context:
            return run_fresh(self.tool, context, tests)

    def record(self, job: Job, tests: Sequence[str], patch: Patch, what: Recorded) -> Recording:
        limits = self._limits(tests, is_hasty=False)
        with self._lock:
            for _ in range(MOST_RUNS):
                with self._context(job, patch, limits, recorded=what) as context:
                    run = run_fresh(self.tool, context, tests)
                    errors = (failure.message for failure in run.failures)
                    run = replace(run, denied=context.confinement.review(patch, errors))
                    recording = recording_in(context.copy, patch, run, what)
                if not context.confinement.is_outdated:
                    break
        return recording

    def _calls(self, job: Job, tests: Sequence[str], patch: Patch) -> list[bytes]:
        own = [t for t in tests if t != file_of(t) and self._owns(file_of(t))]
        if not (own := [test for test in own if test not in self._hung]):
            return []
        limits = self._limits(own, is_hasty=True)
        limits = replace(limits, testing=limits.testing + _COMPARING_SECONDS)
        # It is not reviewed: what an invented call is denied says nothing of the patch.
        with self._lock, self._context(job, patch, limits, recorded="calls") as context:
            self.tool.run(context, own)
            return recorded_lines(context.copy)

    def _may_invent_calls(self) -> bool:
        """An invented input must reach nothing real, and that includes what the user approved."""
        layer = self._layer
        is_held = layer in WHOLE or (layer != "off" and self.tool.has_runtime_guard)
        return is_held and self._permissions.allows_nothing_real

    def capabilities(self, place: str = ".") -> Capabilities:
        comparer = self._comparer if self._may_invent_calls() else None
        return Capabilities(recorder=self, meter=self, comparer=comparer)

    def collected(self, job: Job, failing: Sequence[str]) -> list[str]:
        files = self._test_files(self._index, "")
        outlines = map(self._index.outline, files)
        taken = set(map(function_id, failing))
        taken.update(test_id(s) for file in files for s in self.tool.left_out(self._index, file))
        tests = (test_id(s) for outline in outlines for s in outline.tests)
        return [test for test in tests if test not in taken]

    def trace(self, job: Job, failing: Sequence[str], passing: Sequence[str]) -> Coverage:
        """What there is no time for is left to the index's references."""
        runnable = [test for test in failing if test != file_of(test) and test not in self._hung]
        measured: dict[str, Lines] = {}
        with self._lock, self._context(job, Patch(), self._limits((), is_hasty=False)) as context:
            deadline = None
            tests = [*runnable, *passing] if runnable else []
            for test, lines in self.tool.covered(context, tests):
                measured[test] = lines
                deadline = deadline or time.monotonic() + min(_PASSING_SECONDS, job.remaining / 6)
                if time.monotonic() > deadline + _FAILING_SECONDS * (test in runnable[:-1]):
                    break
        return Coverage(
            {test: measured[test] for test in failing if measured.get(test)},
            {test: measured[test] for test in passing if measured.get(test)},
            unmeasured=set(filter(self.tool.may_run_unseen, self._index.files)),
        )

    def lines_run(self, job: Job, tests: Sequence[str], wanted: Lines) -> Lines | None:
        own = [test for test in tests if test != file_of(test) and self._owns(file_of(test))]
        whole = file_of if self.tool.measures_files else function_id
        waiting = dict.fromkeys(whole(test) for test in own if test not in self._hung)
        ran: Lines = {}
        deadline = time.monotonic() + min(SLOW_SECONDS, job.remaining)
        with self._lock, self._context(job, Patch(), self._limits((), is_hasty=False)) as context:
            for test, lines in self.tool.covered(context, list(waiting)):
                del waiting[test]
                for file, numbers in lines.items():
                    ran.setdefault(file, set()).update(numbers)
                if all(numbers <= ran.get(file, set()) for file, numbers in wanted.items()):
                    return ran
                if time.monotonic() > deadline:
                    break
        return ran if ran and not waiting else None

    def screen(
        self,
        job: Job,
        trials: Iterable[Trial],
        tests: Sequence[str],
        *,
        isolate: bool = False,
        run_all: bool = False,
    ) -> Generator[tuple[Trial, Screened], None, None]:
        source, width = iter(trials), 1 if self._services.one_at_a_time else self._width
        with ThreadPoolExecutor(width) as pool:
            while job.remaining and (batch := list(islice(source, width))):
                # Beside a run that decides a verdict, it would take its cores, or its ports.
                with self._lock:
                    job.check()
                    results = list(pool.map(lambda trial: self._screened(job, trial, tests), batch))
                yield from zip(batch, results, strict=True)

    def _screened(self, job: Job, trial: Trial, tests: Sequence[str]) -> Screened:
        patch = Patch.of(self._index.sources, trial)
        return screened_by(self._run(job, tests, patch, is_screening=True), tests)


def screened_by(run: Run, tests: Sequence[str]) -> Screened:
    passed = tuple(test for test in tests if run.proves(test))
    failed = next((test for test in tests if test not in passed), "")
    frames = (frame for own in run.failures if own.test == failed for frame in own.frames)
    return Screened(passed, failed, next((frame.line for frame in frames), 0))
