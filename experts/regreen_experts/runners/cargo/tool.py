"""Runs `cargo test` in each workspace, and in each crate that is in none."""

import posixpath
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import product
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout
from msgspec import Struct

from regreen_experts.core.sources import Sources
from regreen_experts.evidence.results import file_of, function_id
from regreen_experts.runners.cargo.arguments import Arguments, Selection
from regreen_experts.runners.cargo.output import Reader
from regreen_experts.runners.cargo.suite import Suite
from regreen_experts.runners.confinement.zones import Zones
from regreen_experts.runners.session import RunnerSettings
from regreen_experts.runners.tools.run_context import Exit, ProgressPatterns, RunContext
from regreen_experts.runners.tools.tool import Interruption, Tool
from regreen_experts.symbols import Symbol, SymbolIndex
from regreen_experts.symbols.ids import split_id, test_symbol

_PROGRESS = ProgressPatterns(
    opens=rb"^running \d+ test",
    closes=rb"^test result: |error: test failed",
    advances=rb'^test |^\{"reason"',
)
_VARIABLES = {
    "CARGO_TERM_COLOR": "never",
    "CARGO_TERM_QUIET": "false",
    "CARGO_TERM_VERBOSE": "false",
    "INSTA_UPDATE": "no",
    "NEXTEST_EXPERIMENTAL_LIBTEST_JSON": "1",
    "RUST_TEST_NOCAPTURE": "0",
}
_BUILD_FOLDERS = ("CARGO_TARGET_DIR", "CARGO_BUILD_BUILD_DIR")
_MOST_FILTERS = 200


class _Target(Struct, frozen=True):
    kind: list[str]
    name: str
    src_path: str
    doctest: bool = False

    @property
    def flag(self) -> str:
        kind = self.kind[0]
        return f"--{kind}={self.name}" if kind in ("bin", "test", "example", "bench") else "--lib"


class _Crate(Struct, frozen=True):
    targets: list[_Target]


class _Metadata(Struct, frozen=True):
    packages: list[_Crate]


class CargoTest(Tool):
    kind = "cargo"
    title = "`cargo test`"
    family = "rust"

    def __init__(self, sources: Sources, folder: str, settings: RunnerSettings, builds: Path):
        """Cargo would take a candidate's build for the user's own, so ours go into `builds`."""
        super().__init__(sources, folder, settings)
        self._builds = builds / ("-".join(["cargo", *folder.split("/")]).rstrip("-"))
        self._targets: dict[str, list[_Target]] | None = None
        self._arguments = Arguments.of(settings.test_arguments)
        self._suite = Suite(sources, folder, self._arguments)
        self._left_out: dict[tuple[str, int], list[Symbol]] = {}
        self._unbuilt_with: dict[str, tuple[str, ...]] = {}
        """The files whose id stands for a named test that does not compile with its features."""
        self._lock_file: bytes | None = None

    def program(self, env: Mapping[str, str]) -> list[str]:
        return [self.installed("cargo", env, "Install Rust with rustup")]

    def part_of(self, file: str) -> str:
        return self.nearest("Cargo.toml", file)

    def left_out(self, index: SymbolIndex, file: str) -> list[Symbol]:
        if (key := (file, hash(index.read(file)))) not in self._left_out:
            tests = index.outline(file).tests
            self._left_out[key] = [own for own in tests if self._suite.needs(index, file, own)]
        return self._left_out[key]

    def run(self, context: RunContext, tests: Sequence[str]) -> Interruption | None:
        with self._building(context):
            for selection in self._selections(context, tests):
                if interruption := self._run_selection(context, selection):
                    return interruption
                if selection.needs and context.tally.has_unbuilt(selection.tests):
                    self._unbuilt_with |= dict.fromkeys(selection.files, selection.needs)
        return None

    def _run_selection(self, context: RunContext, selection: Selection) -> Interruption | None:
        return self._run_harnesses(context, selection, self._arguments)

    def _run_harnesses(
        self, context: RunContext, selection: Selection, arguments: Arguments
    ) -> Interruption | None:
        command = ["test", "--no-fail-fast", "--message-format=json"]
        command += self._options(selection, arguments)
        # With one thread, the last line names the test that hangs or takes the process down.
        dropped = (
            "--test-threads",
            "--nocapture",
            "--no-capture",
            "--exact" * bool(selection.filters),
        )
        own = (
            word for each in arguments.harness if each.name not in dropped for word in each.words
        )
        command += ["--", *own, "--test-threads=1", *selection.filters]
        exit = self._execute(context, command, _PROGRESS)
        return Reader(context, self.folder, selection).read(exit)

    def _options(self, selection: Selection, arguments: Arguments) -> list[str]:
        """All members stay in the build, because each may turn on features of the others."""
        is_apart = any(word.startswith("--package") for word in selection.needs)
        kept = (
            word
            for own in arguments.options
            if not (own.chooses_packages or (own.chooses_targets and selection.targets))
            if own.name != "--no-fail-fast"
            for word in own.words
        )
        members = [] if is_apart else self._suite.options
        return [*members, *selection.needs, *selection.targets, *kept]

    def _execute(self, context: RunContext, words: list[str], progress: ProgressPatterns) -> Exit:
        env = _VARIABLES | dict.fromkeys(_BUILD_FOLDERS, str(self._builds))
        if "RUST_BACKTRACE" not in context.env and not context.is_screening:
            env |= {"RUST_BACKTRACE": "1", "RUST_LIB_BACKTRACE": "0"}
        zones: Zones = {self._builds.resolve(): "own"}
        command = [*self.program(context.env), *words]
        return context.execute(command, self.folder, progress, env, zones=zones, downloads=True)

    @contextmanager
    def _building(self, context: RunContext) -> Iterator[None]:
        """Have the build folder to ourselves, and keep the lock file that cargo makes."""
        self._builds.mkdir(parents=True, exist_ok=True)
        (self._builds.parent / ".gitignore").write_text("*\n")
        lock, last = FileLock(self._builds / "regreen.lock"), self._builds / "regreen-copy"
        while not lock.is_locked:
            context.job.check()
            with suppress(Timeout):
                lock.acquire(timeout=0.2)
        made, copy = context.copy.root / self.own("Cargo.lock"), bytes(context.copy.root)
        try:
            is_foreign = last.exists() and last.read_bytes() != copy
            if is_foreign and last.stat().st_mtime_ns >= context.copy.made - 10**9:
                time.sleep(0.02)
                context.copy.outdate(".rs")
            last.write_bytes(copy)
            if self._lock_file and not made.exists():
                made.write_bytes(self._lock_file)
            yield
            self._lock_file = made.read_bytes() if made.exists() else None
        finally:
            last.touch()
            lock.release()

    def _selections(self, context: RunContext, tests: Sequence[str]) -> list[Selection]:
        """One for each command that these tests need."""
        groups = defaultdict(list)
        for test in tests:
            file, names, case = split_id(test)
            for needs, target in product(
                self._needs(context, test), self._targets_of(context, file)
            ):
                if not case.startswith("doctest"):
                    groups[needs, False].append((test, target.flag, "::".join(names)))
                if target.doctest and (case.startswith("doctest") or test == file):
                    is_item = names and names != ("crate",)
                    wanted = names[-1] if is_item else Path(file).name
                    groups[needs, True].append((test, "--doc", wanted))
        selections = []
        for (needs, _), rows in groups.items():
            own, targets, filters = (tuple(dict.fromkeys(each)) for each in zip(*rows, strict=True))
            # A harness of the project's own may give a test any name.
            is_plain = all(name.isprintable() and name[:1] not in "-" for name in filters)
            is_narrow = is_plain and len(filters) <= _MOST_FILTERS
            selections.append(Selection(own, needs, targets, filters if is_narrow else ()))
        return selections or [Selection(tuple(tests))]

    def _needs(self, context: RunContext, test: str) -> list[tuple[str, ...]]:
        """A file stands for those of its tests that the suite has, if it has any."""
        index, file = context.index, file_of(test)
        if test != file:
            symbol = test_symbol(index, function_id(test))
            return [self._suite.needs(index, file, symbol)]
        if file in self._unbuilt_with:
            return [self._unbuilt_with[file]]
        symbols = index.outline(file).tests
        needs = [self._suite.needs(index, file, symbol) for symbol in symbols]
        needs = needs or [self._suite.needs(index, file, None)]
        return [()] if () in needs else list(dict.fromkeys(needs))

    def _targets_of(self, context: RunContext, file: str) -> list[_Target]:
        """The targets that may hold a file: its own, or those that start nearest above it."""
        if self._targets is None:
            self._targets = self._read_targets(context)
        places = [file, *(folder.as_posix() for folder in Path(file).parents)]
        return next((self._targets[place] for place in places if place in self._targets), [])

    def _read_targets(self, context: RunContext) -> dict[str, list[_Target]]:
        command = [*self.program(context.env), "metadata", "--no-deps", "--format-version=1"]
        lines = context.execute(command, self.folder, ProgressPatterns()).output.split("\n")
        text = next((line for line in lines if line.startswith("{")), '{"packages": []}')
        targets = defaultdict(list)
        for crate in msgspec.json.decode(text, type=_Metadata).packages:
            for target in crate.targets:
                root = context.stacks.file(target.src_path)
                if root and target.kind != ["custom-build"]:
                    targets[root].append(target)
                    targets[posixpath.dirname(root) or "."].append(target)
        return dict(targets)
