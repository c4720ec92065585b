"""Runs `cargo test` in each workspace, and in each crate that is in none."""

import posixpath
import time
import tomllib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout
from msgspec import Struct

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.sources import Sources
from regreen_experts.evidence.results import file_of
from regreen_experts.runners.cargo.output import Reader
from regreen_experts.runners.confinement.zones import UserFolders, Zones
from regreen_experts.runners.session import RunnerSettings
from regreen_experts.runners.tools.run_context import ProgressPatterns, RunContext
from regreen_experts.runners.tools.tool import (
    Interruption,
    Tool,
    Toolchain,
    folders_above,
    folders_with,
)
from regreen_experts.symbols.ids import split_id

_PROGRESS = ProgressPatterns(
    opens=rb"^running \d+ test",
    closes=rb"^test result: |error: test failed",
    advances=rb'^test |^\{"reason"',
)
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
    manifest_path: str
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
        self._targets: dict[str, list[tuple[str, _Target]]] | None = None
        self._lock_file: bytes | None = None

    def program(self, env: Mapping[str, str]) -> list[str]:
        return [self.installed("cargo", env, "Install Rust with rustup")]

    def part_of(self, file: str) -> str:
        return self.nearest("Cargo.toml", file)

    def run(self, context: RunContext, tests: Sequence[str]) -> Interruption | None:
        arguments = list(self.settings.test_arguments)
        split = arguments.index("--") if "--" in arguments else len(arguments)
        command = [*self.program(context.env), "test", "--no-fail-fast", "--message-format=json"]
        # With one thread, the last line names the test that hangs or takes the process down.
        harness = ["--", *arguments[split + 1 :], "--test-threads=1"]
        env = {"CARGO_TERM_COLOR": "never", "CARGO_TERM_QUIET": "false", "INSTA_UPDATE": "no"}
        env |= dict.fromkeys(("CARGO_TARGET_DIR", "CARGO_BUILD_BUILD_DIR"), str(self._builds))
        env["RUST_TEST_NOCAPTURE"] = "0"
        if "RUST_BACKTRACE" not in context.env and not context.is_screening:
            env |= {"RUST_BACKTRACE": "1", "RUST_LIB_BACKTRACE": "0"}
        with self._building(context):
            zones: Zones = {self._builds.resolve(): "own"}
            for options, filters in self._selections(context, tests):
                whole = [*command, *arguments[:split], *options, *harness, *filters]
                exit = context.execute(
                    whole, self.folder, _PROGRESS, env, zones=zones, downloads=True
                )
                if interruption := Reader(context, self.folder, tests).read(exit):
                    return interruption
        return None

    @contextmanager
    def _building(self, context: RunContext) -> Iterator[None]:
        """Have the build folder to ourselves, and keep the lock file that cargo makes."""
        self._builds.mkdir(parents=True, exist_ok=True)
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

    def _selections(
        self, context: RunContext, tests: Sequence[str]
    ) -> Iterator[tuple[list[str], list[str]]]:
        """Cargo's options and the harness's filters, for each command that these tests need."""
        groups: dict[tuple[str, bool], dict[str, None]] = defaultdict(dict)
        filters: dict[tuple[str, bool], dict[str, None]] = defaultdict(dict)
        for test in tests:
            file, names, case = split_id(test)
            for manifest, target in self._targets_of(context, file):
                if not case.startswith("doctest"):
                    groups[manifest, False][target.flag] = None
                    filters[manifest, False]["::".join(names)] = None
                if target.doctest and (case.startswith("doctest") or test == file_of(test)):
                    groups[manifest, True]["--doc"] = None
                    is_item = names and names != ("crate",)
                    filters[manifest, True][names[-1] if is_item else Path(file).name] = None
        if not groups:
            yield ["--workspace"], []
        for key, flags in groups.items():
            is_narrow = "" not in filters[key] and len(filters[key]) <= _MOST_FILTERS
            manifest = f"--manifest-path={context.copy.root / key[0]}"
            yield [manifest, *flags], list(filters[key]) if is_narrow else []

    def _targets_of(self, context: RunContext, file: str) -> list[tuple[str, _Target]]:
        """The targets that may hold a file: its own, or those that start nearest above it."""
        if self._targets is None:
            self._targets = self._read_targets(context)
        places = [file, *(folder.as_posix() for folder in Path(file).parents)]
        return next((self._targets[place] for place in places if place in self._targets), [])

    def _read_targets(self, context: RunContext) -> dict[str, list[tuple[str, _Target]]]:
        command = [*self.program(context.env), "metadata", "--no-deps", "--format-version=1"]
        lines = context.execute(command, self.folder, ProgressPatterns()).output.split("\n")
        text = next((line for line in lines if line.startswith("{")), '{"packages": []}')
        targets = defaultdict(list)
        for crate in msgspec.json.decode(text, type=_Metadata).packages:
            manifest = context.stacks.file(crate.manifest_path)
            for target in crate.targets:
                root = context.stacks.file(target.src_path)
                if manifest and root and target.kind != ["custom-build"]:
                    targets[root].append((manifest, target))
                    targets[posixpath.dirname(root) or "."].append((manifest, target))
        return dict(targets)


def _workspaces(sources: Sources, settings: RunnerSettings, builds: Path) -> Iterator[Tool]:
    excluded: dict[str, list[str]] = {}
    for folder in folders_with(sources, "Cargo.toml"):
        # Cargo says better than we could what is wrong with its file.
        with suppress(tomllib.TOMLDecodeError, RegreenError, AttributeError, TypeError):
            manifest = tomllib.loads(sources.read(posixpath.join(folder, "Cargo.toml")))
            if "workspace" in manifest:
                left_out = manifest["workspace"].get("exclude", ())
                excluded[folder] = [posixpath.join(folder, own).rstrip("/") for own in left_out]
        tops = folders_above(folder, excluded)[:1]
        is_apart = not tops or any(f"{folder}/".startswith(f"{own}/") for own in excluded[tops[0]])
        if folder in excluded or is_apart:
            yield CargoTest(sources, folder, settings, builds)


def _zones(user: UserFolders) -> Zones:
    return {
        user.named("CARGO_HOME", user.home / ".cargo"): "quiet",
        user.named("RUSTUP_HOME", user.home / ".rustup"): "quiet",
    }


CARGO = Toolchain(
    family="rust",
    kinds=(CargoTest.kind,),
    find=_workspaces,
    not_found="There is no Cargo.toml above it",
    # Any file may hold a doctest.
    more_tests=r"\.rs$",
    manifest="Cargo.toml",
    workspace_marks={"Cargo.toml": r"(?m)^\s*\[\s*workspace\b"},
    package_name=r"""(?m)^\s*name\s*=\s*["']([^"']+)""",
    started_by=r"""["'`]cargo["'` ]|target/(debug|release)""",
    outputs={"Cargo.toml": ("target",)},
    files_with_paths=("Cargo.toml",),
    zones=_zones,
)
