"""What the engine asks of a test runner."""

from collections.abc import Callable, Collection, Generator, Iterable, Sequence
from contextlib import AbstractContextManager
from typing import Literal, Protocol

from msgspec import Struct

from regreen_experts.core.job import Job
from regreen_experts.core.patch import Edit, Patch
from regreen_experts.core.paths import is_in
from regreen_experts.evidence.comparison import Recording
from regreen_experts.evidence.results import (
    Behaviour,
    Coverage,
    Lines,
    Probed,
    Run,
    Screened,
    Visit,
    Watch,
)
from regreen_experts.runners.watcher import Watcher
from regreen_experts.symbols import Symbol, SymbolIndex

Trial = tuple[Edit, ...]
Recorded = Literal["comparisons", "snapshots"]
RunnerKind = Literal[
    "pytest",
    "unittest",
    "django",
    "vitest",
    "jest",
    "node",
    "mocha",
    "bun",
    "deno",
    "go",
    "cargo",
    "nextest",
    "maven",
    "gradle",
    "command",
]

SLOW_SECONDS = 60.0
"""A suite that takes longer is run only for a fix that has passed the tests near it."""


class RunnerSettings(Struct, frozen=True):
    python: str | None = None
    arguments: tuple[str, ...] = ()
    """Added to every pytest command."""
    kind: RunnerKind | None = None
    """The runner to use. None to take it from the project's files."""
    test_arguments: tuple[str, ...] = ()
    """Added to the command of any runner but pytest."""
    command: tuple[str, ...] = ()
    """Runs the tests of a project that has none of the known runners."""
    junit_xml: str = ""
    """A pattern for the reports that `command` writes."""
    env_file: str = ""
    variables: dict[str, str] = {}
    """For the tests. They win over `env_file`."""
    prefix: tuple[str, ...] = ()
    """A wrapper that runs the rest of its command line where the tests belong."""
    path_mapping: dict[str, str] = {}
    """For a folder here, relative to the root, its path as the wrapper shows it."""
    allow_services: bool = False
    allow_addresses: tuple[str, ...] = ()
    """Servers that changed code may reach, whether or not the unchanged tests do."""
    allow_writes: tuple[str, ...] = ()
    """Real folders in which changed code may write."""
    confinement: Literal["auto", "runtime", "off"] = "auto"
    """`runtime` leaves out what the kernel could do, as on Windows."""
    sandbox: bool = False
    """Whether tests run under bubblewrap, with no network and no writes outside the copy."""
    test_timeout: float = 30.0
    """Seconds after which a single test counts as hung."""
    loop_timeout: float = 0.0
    """If not 0, the same for a test that keeps computing in one call's `while` loop."""
    memory_mb: int = 4096
    """The limit for each test process."""
    workers: int = 0
    """Warm processes that screen candidates; 0 is one for each core, up to 8."""
    fork: bool = True
    """Whether warm processes may fork. They never do on macOS or Windows."""
    member: str = ""
    """The folder of the package that the user works in, if that is not the root."""
    members: "dict[str, RunnerSettings]" = {}
    """By their folders, the settings of the packages that have some of their own."""

    def of(self, folder: str) -> "RunnerSettings":
        """Those of the package in a folder."""
        around = (own for own in self.members if is_in(folder, own))
        return self.members.get(max(around, key=len, default=""), self)

    def did_not_end(self, limit: float | None = None) -> str:
        """The message of a hung test, whose `limit` may have come from the tests' usual times."""
        if limit is not None and limit < self.test_timeout:
            return f"The test did not end within {limit:.1f} s."
        return f"The test did not end within {self.test_timeout:g} s (the `test_timeout` setting)."


class Inspector(Protocol):
    """Looks inside functions while tests run. It ignores the tests of other packages."""

    def visit(
        self, job: Job, symbols: Sequence[Symbol], failing: Sequence[str], passing: Sequence[str]
    ) -> dict[Symbol, list[Visit]]:
        """The values in a few calls of each function."""

    def probe(
        self,
        job: Job,
        tests: Sequence[str],
        patch: Patch,
        watch: Watch | None = None,
        *,
        traces: bool = False,
    ) -> list[Probed]:
        """Run tests with a patch, confined. Empty if they need a fresh process.

        With `traces` it gives their lines too. The patch then moves only those of its functions.
        """

    def trace_passing(self, job: Job, tests: Sequence[str], wanted: Lines) -> dict[str, Lines]:
        """The lines that tests run in the functions that hold a wanted line."""


class Comparer(Protocol):
    """Shows how versions of a function differ. It ignores the tests of other packages."""

    def compare(
        self,
        job: Job,
        symbol: Symbol,
        trials: Sequence[Trial],
        failing: Sequence[str],
        passing: Sequence[str],
    ) -> Behaviour:
        """Call a function, under each trial, as these tests do and with arguments near theirs."""


class StagedRuns(Protocol):
    """Puts off most of a slow suite until a fix has passed the tests near it."""

    def start_from(self, tests: Sequence[str], *, trusting: bool = False) -> None:
        """If the suite is slow, collect only the files of these tests from now on.

        With `trusting`, `trace` also gives what earlier sessions traced on the same code.
        """

    def run_if_quick(self, job: Job) -> Run | None:
        """The whole suite; None, as soon as that is clear, if it is slow."""

    def begin_if_quick(self, job: Job) -> None:
        """Start that run now, if the suite is known to be quick and the tests so far share nothing.

        Only those same tests may run beside it.
        """

    def run_rest(self, job: Job, passed: Collection[str]) -> Run:
        """The whole suite, in which these tests count as passed and do not run."""

    def reaching(self, symbols: Sequence[Symbol]) -> list[str]:
        """The tests that have been seen to run these functions, in earlier sessions too."""


class Recorder(Protocol):
    """Runs tests to learn what they would have to expect. Such a run is confined, and no proof."""

    def record(self, job: Job, tests: Sequence[str], patch: Patch, what: Recorded) -> Recording:
        """For `comparisons`, the patch must wrap the assertions, as a language's `expectations` do.

        For `snapshots`, each snapshot tool is told to write what it sees.
        """


class LineMeter(Protocol):
    """Measures what a whole suite runs. It ignores the tests of other packages."""

    def lines_run(self, job: Job, tests: Sequence[str], wanted: Lines) -> Lines | None:
        """At least those of `wanted` that the tests run. None if it could not measure them all."""


class Capabilities(Struct, frozen=True):
    """What a package's runner can do beyond running tests. None for what it can't."""

    inspector: Inspector | None = None
    staged: StagedRuns | None = None
    warm_up: Callable[[], None] | None = None
    """Begins to start a process for warm screening, for when failures are expected."""
    recorder: Recorder | None = None
    meter: LineMeter | None = None
    ahead: Callable[[Job, Sequence[str], Patch | None], None] | None = None
    """Begins a `run` that is about to be asked for. Only tests that share nothing can do that."""
    comparer: Comparer | None = None


class Session(Protocol):
    """Copies of one snapshot of the project, and the processes that run in them."""

    settings: RunnerSettings

    def run(self, job: Job, tests: Sequence[str] = (), patch: Patch | None = None) -> Run:
        """Run tests (all, if none is named) in a fresh process and a clean copy."""

    def capabilities(self, place: str = ".") -> Capabilities:
        """Those of the package that holds a test or a file; by default, of the whole project."""

    def collected(self, job: Job, failing: Sequence[str]) -> list[str]:
        """The suite's tests, without running them; if it leaves these out, those of their files."""

    def trace(self, job: Job, failing: Sequence[str], passing: Sequence[str]) -> Coverage:
        """The lines that each test runs. Those of `passing` that fail after all are left out."""

    def screen(
        self,
        job: Job,
        trials: Iterable[Trial],
        tests: Sequence[str],
        *,
        isolate: bool = False,
        run_all: bool = False,
    ) -> Generator[tuple[Trial, Screened], None, None]:
        """Try edits quickly, in about the given order, until the job's time is up.

        Edits inside function bodies are swapped into warm processes, hundreds a second; any
        other edit costs a fresh process. Many trials share a process unless `isolate` is set.
        Each stops at its first test that does not pass unless `run_all` is set. Results come
        in rounds, and the caller may use the session, `screen` included, between results.
        """


class Runner(Protocol):
    def open(self, index: SymbolIndex) -> AbstractContextManager[Session]:
        """Start a session. Leaving it ends its processes and removes its copies."""

    def watcher(self) -> Watcher:
        """Start one. It starts no process until it is asked to run tests."""

    def let_ask(self, may_ask: bool) -> None:
        """If it may not, changed code that needs the user's yes raises `PutOff`."""

    def is_self_contained(self) -> bool:
        """Whether no test has been seen to use a service, a port or a file outside its copy."""

    def stopped(self) -> list[str]:
        """What changed code was denied and only the user could allow, after "it tries to"."""
