"""Runs `cargo nextest run` and reads its events. Doctests, which it lacks, go to `cargo test`."""

import os
import posixpath
import re
import shutil
from collections.abc import Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from regreen_experts.core.errors import RegreenError
from regreen_experts.evidence.results import TIMEOUT, file_of
from regreen_experts.runners.cargo.arguments import Arguments, Option, Selection
from regreen_experts.runners.cargo.manifests import manifest_in
from regreen_experts.runners.cargo.modules import rust_id
from regreen_experts.runners.cargo.output import Reader, messages_in, records_in
from regreen_experts.runners.cargo.tool import CargoTest
from regreen_experts.runners.confinement.zones import UserFolders
from regreen_experts.runners.tools.run_context import Exit, ProgressPatterns, RunContext
from regreen_experts.runners.tools.tally import FailureReason
from regreen_experts.runners.tools.tool import Interruption
from regreen_experts.symbols.ids import test_symbol

_PROGRESS = ProgressPatterns(
    opens=rb'^\{"type":"test","event":"started"',
    closes=rb'^\{"type":"test","event":"(?:ok|failed|ignored)"',
    advances=rb'^\{"reason"|^ +TRY \d+ (?!SLOW)',
)
_OURS = {
    "--cargo-message-format": "json",
    "--message-format": "libtest-json",
    "--status-level": "skip",
    "--final-status-level": "none",
    "--failure-output": "never",
    "--success-output": "never",
    "--no-tests": "pass",
    "--color": "never",
}
_RUNS_ONLY_SOME = ("--fail-fast", "--max-fail", "--partition", "--no-capture")
_OF_THE_BUILD = (
    *("-F", "--features", "--all-features", "--no-default-features", "-r", "--release"),
    *("--target", "--offline", "--locked", "--frozen", "--config"),
)
_EXAMPLE = re.compile(r"```|~~~|doc *= *include_str!|//[/!] {5}")
_SKIPPED = re.compile(r"(?m)^ +SKIP \[ *\] (?:\(.*?\) )?([^\s:]+)\S* +(.*)")
_SIGNAL = re.compile(
    r"(?m)^ +(?:TRY \d+ )?(?:SIG[A-Z]+|ABRT|SEGV|ABORT) \[.*?\] (?:\(.*?\) )?\S+ +(.*)"
)


class Nextest(CargoTest):
    kind = "nextest"
    title = "`cargo nextest`"
    _is_named = False

    def is_there(self) -> bool:
        """Cargo looks for it in its own folder too."""
        env = {**os.environ, **self.settings.variables}
        user = UserFolders(env)
        folders = (env.get("PATH", ""), str(user.named("CARGO_HOME", user.home / ".cargo") / "bin"))
        return shutil.which("cargo-nextest", path=os.pathsep.join(folders)) is not None

    def program(self, env: Mapping[str, str]) -> list[str]:
        cargo = super().program(env)
        if not (self.settings.prefix or self.is_there()):
            raise RegreenError(
                f"The tests{self.where} need `cargo-nextest`, which is not on PATH. Install it, or"
                " set `runner` to cargo."
            )
        return cargo

    def run(self, context: RunContext, tests: Sequence[str]) -> Interruption | None:
        # After a hang, the remaining tests are named too, but not by the user.
        self._is_named = not context.tally and all(test != file_of(test) for test in tests)
        return super().run(context, tests)

    def _run_selection(self, context: RunContext, selection: Selection) -> Interruption | None:
        if selection.targets != ("--doc",) and (stop := self._run_nextest(context, selection)):
            return stop
        if selection.targets in ((), ("--doc",)) and self._has_doctests(context, selection):
            return self._run_harnesses(
                context, replace(selection, targets=("--doc",)), self._for_doc
            )
        return None

    def _run_nextest(self, context: RunContext, selection: Selection) -> Interruption | None:
        given = self._arguments
        kept = (own for own in given.options if own.name not in (*_OURS, *_RUNS_ONLY_SOME))
        command = ["nextest", "run", "--no-fail-fast", *(f"{k}={v}" for k, v in _OURS.items())]
        command += self._options(selection, replace(given, options=tuple(kept)))
        if selection.filters and self._is_named:
            command.append("--ignore-default-filter")
        harness = (word for own in given.harness for word in own.words)
        exit = self._execute(context, [*command, "--", *harness, *selection.filters], _PROGRESS)
        return _EventReader(context, self.folder, selection).read(exit)

    def _has_doctests(self, context: RunContext, selection: Selection) -> bool:
        """`cargo test --doc` is an error where there is no library."""
        if selection.targets:
            return True
        if context.tally.has_unbuilt(context.test_files("")):
            return False
        if any(own.chooses_targets for own in self._arguments.options):
            return False
        files = (file for file in context.index.files if file.endswith(".rs") and self.holds(file))
        return any(
            self._suite.has(file)
            and _EXAMPLE.search(context.index.read(file))
            and any(target.doctest for target in self._targets_of(context, file))
            for file in files
        )

    @property
    def _for_doc(self) -> Arguments:
        options = [own for own in self._arguments.options if own.name in _OF_THE_BUILD]
        profiles = self._arguments.values("--cargo-profile")
        options += (Option("--profile", name, ("--profile", name)) for name in profiles)
        return Arguments(tuple(options), ())


class _Event(Struct):
    event: str
    name: str = ""
    """As in `crate::target$path::of::test#attempt`."""
    exec_time: float = 0.0
    stdout: str = ""
    reason: str = ""


class _EventReader(Reader):
    def read(self, exit: Exit) -> Interruption | None:
        messages = messages_in(exit.output)
        if self._read_errors(messages):
            return None
        context = self._context
        # By the name of a program: its crate's folder, and the files at which it may start.
        roots: dict[str, tuple[str, list[str]]] = {}
        for each in messages:
            manifest = context.stacks.file(each.manifest_path)
            if each.executable and each.target and manifest:
                folder = posixpath.dirname(manifest)
                crate = manifest_in(context.index.sources, folder).package.name
                _, files = roots.setdefault(f"{crate}::{each.target.name}", (folder, []))
                files += filter(None, [context.stacks.file(each.target.src_path)])
        skipped, killed = set(_SKIPPED.findall(exit.output)), set(_SIGNAL.findall(exit.output))
        running: dict[str, None] = {}
        for event in records_in(exit.output, '{"type":"test"', _Event):
            program, _, name = event.name.partition("$")
            name = re.sub(r"#\d+$", "", name) if event.event != "started" else name
            folder, files = roots.get(program, ("", []))
            if not (test := self._id(files, name)):
                continue
            running.pop(test, None)
            if event.event == "started" and (program.partition("::")[0], name) not in skipped:
                running[test] = None
            elif event.event in ("started", "ignored"):
                context.tally.add(test, "skipped")
            elif event.event == "ok":
                context.tally.add(test, "passed", event.exec_time)
            elif event.reason == "time limit exceeded":
                context.tally.add(
                    test, FailureReason(TIMEOUT, "nextest's `slow-timeout` ended it.")
                )
            elif name in killed and "panicked at" not in event.stdout:
                context.tally.add(
                    test, FailureReason("Crash", f"A signal ended it. {event.stdout}")
                )
            else:
                reason = self._reason(event.stdout or event.reason, folder, "")
                context.tally.add(test, reason, event.exec_time)
        self._stuck += running
        is_explained = not exit.status or context.tally.has_failures
        return None if exit.ending == "exited" and is_explained else self._interruption(exit)

    def _id(self, roots: list[str], name: str) -> str:
        """A library and a program may share a name, and then the test's definition decides."""
        index = self._context.index
        ids = [rust_id(index.sources, root, name) for root in roots]
        return max(ids, key=lambda test: test_symbol(index, test) is not None, default="")
