"""A program that runs the tests of one package."""

import os
import posixpath
import shutil
import subprocess
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence

from msgspec import Struct

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.git import inherited_variables
from regreen_experts.core.sources import Sources
from regreen_experts.core.words import first_line
from regreen_experts.evidence.results import Lines, Run
from regreen_experts.runners.environment import variables_of
from regreen_experts.runners.session import RunnerSettings
from regreen_experts.runners.tools.execution import Exit
from regreen_experts.runners.tools.run_context import RunContext
from regreen_experts.symbols import Family

_VERSION_SECONDS = 60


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

    def gaps(self, run: Run) -> tuple[str, ...]:
        """A sentence on each choice among the tests that held in this run of them all."""
        return ()

    def close(self) -> None:  # noqa: B027
        """End the processes that it keeps between runs."""

    def environment(self) -> dict[str, str]:
        if self.settings.prefix:
            raise RegreenError(
                f"`test_prefix` works only for Python's tests, not for {self.title}{self.where}."
                " Set `test_command` to a command that includes the wrapper, and `junit_xml`."
            )
        return inherited_variables() | variables_of(self.settings, self.sources.root)

    def version(self) -> str:
        env = self.environment()
        command = [*self.program(env), self.version_flag]
        try:
            done = subprocess.run(
                command,
                cwd=self.sources.root / self.folder,
                env=env,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                errors="replace",
                timeout=_VERSION_SECONDS,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise RegreenError(f"Can't start {command[0]}: {error}.") from error
        if done.returncode:
            raise RegreenError(f"{self.title} does not work: {first_line(done.stderr, 400)}")
        return first_line(done.stdout)

    def holds(self, path: str) -> bool:
        return not self.folder or f"{path}/".startswith(f"{self.folder}/")

    def own(self, path: str) -> str:
        """A path of the package's, from the project's root."""
        return posixpath.normpath(posixpath.join(self.folder, path))

    def installed(self, name: str, env: Mapping[str, str], remedy: str) -> str:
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
