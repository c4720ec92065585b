"""A `Tool` runs the tests of one package, and its `Toolchain` finds the packages."""

import os
import posixpath
import re
import shutil
import subprocess
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Container, Iterable, Iterator, Mapping, Sequence
from pathlib import Path, PurePosixPath

from msgspec import Struct

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.git import inherited_variables
from regreen_experts.core.paths import is_in
from regreen_experts.core.sources import Sources
from regreen_experts.core.words import first_line
from regreen_experts.evidence.results import Lines, Run
from regreen_experts.runners.confinement.zones import UserFolders, Zones
from regreen_experts.runners.environment import variables_of
from regreen_experts.runners.session import RunnerSettings
from regreen_experts.runners.tools.comparing import Versioner
from regreen_experts.runners.tools.run_context import Exit, RunContext
from regreen_experts.runners.tools.wrapper import Wrapper, wrapper_for
from regreen_experts.symbols import Family, Symbol, SymbolIndex, family_of, language_of

_VERSION_SECONDS = 60
NOT_A_PACKAGE = re.compile(
    r"(^|/)(testdata|(__)?fixtures?(__)?|vendor|third[_-]?party|templates?|src/(it|test|main)"
    r"|target|\.[^/]+)/"
)
"""The folders in which a manifest is an example or somebody else's."""


class Interruption(Struct, frozen=True):
    """A run that a hang or a crash ended before every test had its turn."""

    exit: Exit
    stuck: tuple[str, ...] = ()
    """The tests, or else the files, that had started and have no result."""
    unfinished: tuple[str, ...] = ()
    """Tests with cases left, which the tool can run without those that have a result."""


class Tool(ABC):
    kind: str
    """As the `runner` setting spells it."""
    title: str
    family: Family | None
    is_parallel = False
    """Whether several candidates can be tried at once, with no build to share."""
    has_runtime_guard = False
    """Whether a guard inside its runtime holds changed code, where the kernel can't."""
    measures_files = False
    """Whether `covered` takes a whole file of tests, as well as a single one."""
    runs_for_others = False
    """Whether its runs hold steps of a whole workspace, so that its gaps concern any patch."""
    version_flag = "--version"

    def __init__(self, sources: Sources, folder: str, settings: RunnerSettings) -> None:
        """`folder` is the package's, and is empty at the root."""
        self.sources = sources
        self.folder = folder
        self.settings = settings

    @abstractmethod
    def program(self, env: Mapping[str, str]) -> list[str]:
        """The start of its command line. If it is not installed, the error says how to get it."""

    @abstractmethod
    def run(self, context: RunContext, tests: Sequence[str]) -> Interruption | None:
        """Add to the context's tally the results of at least these tests and files, or of all."""

    def covered(self, context: RunContext, tests: Sequence[str]) -> Iterator[tuple[str, Lines]]:
        """The lines that each test runs, one test after another, if the tool can measure them."""
        return iter(())

    def may_run_unseen(self, file: str) -> bool:
        """Whether `covered` may miss a file that the tests run."""
        return False

    def versioner(self) -> Versioner | None:
        """With one, the versions of a function can be called side by side."""
        return None

    def affected(
        self, index: SymbolIndex, files: Collection[str], tests: Sequence[str]
    ) -> list[str]:
        """Those of its test files that an edit of these files most likely breaks."""
        parts = {self.part_of(file) for file in files if family_of(file) and not is_test_file(file)}
        return [test for test in tests if test in files or self.part_of(test) in parts]

    def left_out(self, index: SymbolIndex, file: str) -> list[Symbol]:
        """The tests of a file that run only when named, such as those behind a build tag."""
        return []

    def may_use(self, index: SymbolIndex, test_file: str, files: Collection[str]) -> bool:
        """False only if none of these files is built into a file's tests."""
        return True

    def part_of(self, file: str) -> str:
        """The folder of the smallest unit around a file that the tool builds and tests alone."""
        return self.folder

    def installed_state(self) -> object:
        """It changes when dependencies that no manifest pins are installed or removed."""
        return None

    def gaps(self, run: Run) -> tuple[str, ...]:
        """A sentence on each choice among the tests that held in this run of them all."""
        return ()

    def close(self) -> None:  # noqa: B027
        """End the processes that it keeps between runs."""

    def environment(self) -> dict[str, str]:
        inherited = wrapper.variables if (wrapper := self.wrapper()) else inherited_variables()
        return inherited | variables_of(self.settings, self.sources.root)

    def wrapper(self) -> Wrapper | None:
        return wrapper_for(self.sources.root, self.settings)

    def version(self) -> str:
        env, cwd = self.environment(), self.sources.root / self.folder
        command = [*self.program(env), self.version_flag]
        done = (
            wrapper.run(command, cwd, env)
            if (wrapper := self.wrapper())
            else _run(command, cwd, env)
        )
        if done.returncode:
            raise RegreenError(f"{self.title} does not work: {first_line(done.stderr, 400)}")
        return first_line(re.sub(r"(?m)^-+$", "", done.stdout))

    def holds(self, path: str) -> bool:
        return is_in(path, self.folder)

    def nearest(self, manifest: str, file: str) -> str:
        """The folder above a file that has such a manifest, or else the package's."""
        folders = (folder.as_posix() for folder in PurePosixPath(file).parents[:-1])
        return next((f for f in folders if self.sources.exists(f"{f}/{manifest}")), self.folder)

    def own(self, path: str) -> str:
        """A path of the package's, from the project's root."""
        return posixpath.normpath(posixpath.join(self.folder, path))

    def installed(self, name: str, env: Mapping[str, str], remedy: str) -> str:
        if wrapper := self.wrapper():
            if wrapper.has(name, env.get("PATH", "")):
                return name
            raise RegreenError(
                f"The tests{self.where} need `{name}`, which is not on PATH behind {wrapper.title}."
                f" {remedy} there, or check `test_prefix`."
            )
        if found := shutil.which(name, path=env.get("PATH", os.defpath)):
            # A snap's launcher needs rights that confined code can't gain.
            inner = f"/snap/{name}/current/bin/{name}"
            return inner if found.startswith("/snap/bin/") and os.path.exists(inner) else found
        raise RegreenError(
            f"The tests{self.where} need `{name}`, which is not on PATH. {remedy}, or start"
            " Regreen or your editor from a shell that has it."
        )

    @property
    def where(self) -> str:
        return f" in {self.folder}" if self.folder else ""


class Linker(Struct, frozen=True):
    """One package uses another if it asks for a name that the other offers."""

    offered: Callable[[str, Mapping[str, str]], set[str]]
    """From a package's folder, and the text of each of its files."""
    asked: Callable[[str, Mapping[str, str]], set[str]]


class Toolchain(Struct, frozen=True, kw_only=True):
    """What a runner's folder tells of its packages: how to find them, and what they depend on."""

    family: Family | None
    """None if it takes the files of any language."""
    kinds: tuple[str, ...]
    """The values of the `runner` setting that choose it."""
    find: Callable[[Sources, RunnerSettings, Path], Iterable[Tool]] | None
    """A tool for each package. The path is a folder for builds that outlast a session.

    None for the default toolchain, whose packages have a `Runner` of their own.
    """
    not_found: str = ""
    """Tells the user why a test file belongs to no package."""
    suffixes: tuple[str, ...] = ()
    """Of files that it builds too, in languages that the index does not know."""
    more_tests: str = "(?!)"
    """A pattern for files that may hold tests, although their language does not say so."""
    reports_classes: bool = False
    """Whether a test's id may start with a class that has no file in the project."""
    manifest: str = ""
    """The name of the file that makes a folder a package."""
    more_manifests: tuple[str, ...] = ()
    """Other files that do the same."""
    workspace_marks: Mapping[str, str] = {}
    """By a file's name, a pattern for the text that makes its folder the top of a workspace."""
    has_member: Callable[[Path, str], bool] = lambda top, folder: True
    """Whether such a top counts the package in a folder below it among its members."""
    linker: Linker | None = None
    """For a language whose code uses another package without spelling that package's name."""
    package_name: str = ""
    """A pattern for the name in a manifest, by which other packages depend on that one."""
    settings_files: tuple[str, ...] = ()
    """How the names of a package's other settings files start."""
    started_by: str = ""
    """A pattern for code in another language that starts a program in this one."""
    outputs: Mapping[str, tuple[str, ...]] = {}
    """By the name of a build file, the folders beside it that builds write into."""
    more_outputs: Callable[[Sources], Iterable[str]] = lambda sources: ()
    """Those that have no build file beside them."""
    files_with_paths: tuple[str, ...] = ()
    """These files and variables may name the project's root, so a copy gets its own in them."""
    variables_with_paths: tuple[str, ...] = ()
    beyond: Callable[[Sources], Iterable[Path]] = lambda sources: ()
    """What its builds read through relative paths, which may lead out of the repository."""
    zones: Callable[[UserFolders], Zones] = lambda user: {}
    """Its caches and settings outside the project."""


def _run(command: list[str], cwd: Path, env: Mapping[str, str]) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(
            command,
            cwd=cwd,
            env=env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=_VERSION_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise RegreenError(f"Can't start {command[0]}: {error}.") from error


def is_test_file(file: str) -> bool:
    language = language_of(file)
    return language is not None and re.search(language.test_file, file) is not None


def folders_with(sources: Sources, manifest: str) -> list[str]:
    """Each comes after the ones above it."""
    files = (file for file in sources.files if posixpath.basename(file) == manifest)
    return sorted(posixpath.dirname(file) for file in files if not NOT_A_PACKAGE.search(file))


def folders_above(path: str, folders: Container[str]) -> list[str]:
    """Those of these folders that hold the path, the nearest first."""
    parents = ("" if own == PurePosixPath() else str(own) for own in PurePosixPath(path).parents)
    return [parent for parent in parents if parent in folders]
