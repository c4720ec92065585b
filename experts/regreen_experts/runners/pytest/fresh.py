"""One run of the tests in a fresh process."""

import posixpath
import time
from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING

import msgspec
from msgspec.structs import replace

from regreen_experts.core.job import Job
from regreen_experts.core.patch import Patch
from regreen_experts.core.words import listed
from regreen_experts.evidence.comparison import Recording
from regreen_experts.evidence.results import TIMEOUT, Failure, Outcome, Run, file_of
from regreen_experts.runners.confinement.per_process import Confinement
from regreen_experts.runners.process import KILLED
from regreen_experts.runners.pytest.launch import Launcher, Probe
from regreen_experts.runners.pytest.timings import Forecast
from regreen_experts.runners.recording import recording_in
from regreen_experts.runners.session import Recorded
from regreen_experts.symbols import is_test_code

if TYPE_CHECKING:
    from regreen_probe import messages

# After a test takes the process down, the others still get their turn, this many times.
_MOST_RESTARTS = 5
_GRACE_SECONDS = 5
_MANY_MISSES = 10


class FreshRun:
    def __init__(self, launcher: Launcher, confinement: Confinement, *, lenient: bool) -> None:
        """`lenient` is for patched code, which may well stop the tests from starting."""
        self.shared_seconds = 0.0
        self.waited: set[str] = set()
        """The tests that spent most of their time waiting."""
        self._lenient = lenient
        self._root = launcher.mapping.seen(confinement.copy.root)
        self._down: dict[str, str] = {}
        self._missed: dict[str, str] = {}
        self._launcher = launcher
        self._confinement, self._copy = confinement, confinement.copy
        self._outcomes: dict[str, Outcome] = {}
        self._failures: dict[str, Failure] = {}
        self._durations: dict[str, float] = {}
        self._modules: dict[str, str] = {}
        self._left_out: dict[str, dict[str, None]] = {}
        """The tests that each plugin or hook kept from running."""
        self._waiting: set[str] | None = None
        self._kills = 0
        self._limits: Mapping[str, float] = {}
        self._recorded: Recorded | None = None

    def record(self, job: Job, tests: Sequence[str], patch: Patch, what: Recorded) -> Recording:
        self._recorded = what
        return recording_in(self._copy, patch, self.run(job, tests, {}), what)

    def run(
        self,
        job: Job,
        tests: Sequence[str],
        limits: Mapping[str, float],
        passed: Collection[str] = (),
        forecast: Forecast | None = None,
    ) -> Run:
        """Those of `passed` that are collected count as passed, and do not run."""
        started, self._limits = time.monotonic(), limits
        # A candidate that hangs one named test is out, and would make each of the others wait too.
        hasty = self._lenient and bool(tests) and not self._recorded
        for _ in range(_MOST_RESTARTS):
            done = list(self._outcomes)
            process = self._launcher.start(
                self._confinement,
                tests,
                limits=limits,
                done=[*done, *passed],
                recorded=self._recorded,
            )
            try:
                kills = self._kills
                self._follow(job, process, hasty, forecast)
                if self._kills > kills:
                    continue
                if self._waiting is None or self._failures:
                    self._copy.check_room()
                if self._waiting is None and not self._failures and not self._lenient:
                    output = self._launcher.theirs(process.output(), self._copy)
                    raise self._launcher.not_started(output)
            finally:
                process.end(gently=True)
            if not self._waiting or len(done) == len(self._outcomes) or (hasty and self._hung()):
                break
        imported, shadowed = self._imports()
        # A test that only saw an error page failed for the same reason as those that saw the error.
        causes = set(self._down.values())
        down = self._down | {test: why for test, why in self._missed.items() if why in causes}
        if len(self._missed) >= _MANY_MISSES:
            down |= self._missed
        return Run(
            self._outcomes | dict.fromkeys(down, "skipped"),
            tuple(failure for failure in self._failures.values() if failure.test not in down),
            self._durations,
            time.monotonic() - started,
            self._waiting == set(),
            imported,
            shadowed,
            down,
            tuple(
                f"{listed(list(own))} did not run, since {by} chose among the tests."
                for by, own in self._left_out.items()
            ),
            cut_off=tuple(own for own in self._failures.values() if own.test in down),
        )

    def _hung(self) -> bool:
        return any(failure.hung for failure in self._failures.values())

    def _follow(self, job: Job, process: Probe, hasty: bool, forecast: Forecast | None) -> None:
        patience = self._launcher.settings.test_timeout + _GRACE_SECONDS
        current = ""
        while True:
            message = process.receive(job, patience if current else 4 * patience)
            match message["event"]:
                case "unusable":
                    raise self._launcher.interpreter.unusable(message["problem"])
                case "collecting" | "started":
                    current = message["test"]
                case "collected":
                    self._waiting, current = set(message["tests"]), ""
                    done: dict[str, Outcome] = dict.fromkeys(message["done"], "passed")
                    self._outcomes = done | self._outcomes
                case "uncollected":
                    uncollected = self._read(message["failure"])
                    self._record(uncollected.test, "failed", uncollected)
                    current = ""
                case "result":
                    failure = self._read(message["failure"]) if message["failure"] else None
                    self._record(message["test"], message["outcome"], failure)
                    self._durations[message["test"]] = message["seconds"]
                    if message["cpu_seconds"] < message["seconds"] / 2:
                        self.waited.add(message["test"])
                    self.shared_seconds = max(self.shared_seconds, message["shared_seconds"])
                    current = ""
                    if forecast and self._waiting:
                        forecast.check(message["seconds"], self._waiting)
                    if hasty and self._waiting and self._hung():
                        return
                case "left out":
                    self._note_left_out(message)
                case "modules":
                    self._modules |= message["paths"]
                case ending:
                    # Let the project's `atexit` clean-up run.
                    status = process.wait(2) if ending in ("finished", "exited") else None
                    if ending == "exited" and status in KILLED and not self._kills:
                        # Only a second kill is put down to the test.
                        self._kills += 1
                    elif current:
                        self._record(current, "failed", self._sudden_end(current, ending, status))
                    return

    def _note_left_out(self, message: "messages.LeftOut") -> None:
        """A hook of the project's own counts only if it goes by git or by what a run left."""
        ignored = tuple(f"{name}/" for name, own in self._copy.sources.entries.items() if own)
        states = (name == "git" or f"{name}/".startswith(ignored) for name in message["consulted"])
        if not message["is_own"] or any(states):
            by = message["by"] if message["is_own"] else f"the plugin {message['by']}"
            self._left_out.setdefault(by, {}).update(dict.fromkeys(message["tests"]))

    def _sudden_end(self, test: str, ending: str, status: int | None) -> Failure:
        memory = self._launcher.settings.memory_mb
        exception, message = {
            "silent": (TIMEOUT, ""),
            "oversized": ("MemoryError", f"The test used more than {memory} MB."),
        }.get(ending, ("Crash", f"The test process ended early, with status {status}."))
        return Failure(test, exception, message, (), "collect" if test == file_of(test) else "call")

    def _read(self, failure: "messages.Failure") -> Failure:
        """Also takes down the services that it could not reach."""
        if failure["down"]:
            self._down[failure["test"]] = failure["down"]
        if failure["missed"]:
            self._missed[failure["test"]] = failure["missed"]
        return msgspec.convert(failure, Failure)

    def _record(self, test: str, outcome: Outcome, failure: Failure | None) -> None:
        if self._waiting is not None:
            self._waiting.discard(test)
        if self._outcomes.get(test) != "failed":
            self._outcomes[test] = outcome
        if failure is not None:
            message = self._launcher.message_of(failure, self._copy, self._limits.get(test))
            self._failures[test] = replace(failure, message=message)

    def _imports(self) -> tuple[frozenset[str], dict[str, str]]:
        root, sources = self._root, self._copy.sources
        imported = frozenset(
            path[len(root) + 1 :].replace("\\", "/")
            for path in self._modules.values()
            if path.startswith((root + "/", root + "\\"))
        )
        files = set(sources.files)
        shadowed = {}
        # Members may use one name for their own modules, so a sibling's counts only if installed.
        own = self._launcher.member.folder
        bases = {
            posixpath.join(home, base): home in ("", own)
            for home in self._launcher.homes
            for base in ("", "src/", "lib/")
        }
        for name, path in self._modules.items():
            if name == "__main__":
                continue  # That is the probe itself, whatever the project has of this name.
            ending = "/__init__.py" if path.endswith("__init__.py") else ".py"
            is_installed = "-packages" in path
            for folder, is_near in bases.items():
                file = folder + name.replace(".", "/") + ending
                is_passed_over = file in files and file not in imported
                if is_passed_over and (is_near or is_installed) and not is_test_code(file):
                    shadowed[file] = path
        return imported, shadowed
