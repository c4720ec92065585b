"""What a runner reports. A test's id is `file::Class::name[parameters]`, relative to the root."""

from collections.abc import Container, Iterable
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from regreen_experts.symbols import Symbol

Outcome = Literal["passed", "failed", "skipped"]
"""An error in set-up or teardown is `failed`; an expected failure is `skipped`."""

TIMEOUT = "Timeout"
"""The exception of a failure whose test did not end."""

USUAL = 8
"""A trait says nothing once this many passing tests have it for each failing one."""

Lines = dict[str, set[int]]
"""Line numbers by file."""


class Frame(Struct, frozen=True):
    """A place in one of the project's files."""

    file: str
    line: int
    function: str = ""


class Failure(Struct, frozen=True):
    test: str
    """The id of the test, or the file that could not be collected."""
    exception: str
    message: str
    """The assertion's or exception's whole message, without the exception's name."""
    frames: tuple[Frame, ...] = ()
    """Outermost first."""
    phase: Literal["collect", "setup", "call", "teardown"] = "call"
    place: Frame | None = None
    """Where the test is defined."""

    @property
    def hung(self) -> bool:
        return self.exception == TIMEOUT


class Run(Struct, frozen=True):
    outcomes: dict[str, Outcome]
    failures: tuple[Failure, ...] = ()
    durations: dict[str, float] = {}
    seconds: float = 0.0
    complete: bool = True
    """False if some collected test has no result."""
    imported: frozenset[str] = frozenset()
    """The project's files that were imported from the copy."""
    shadowed: dict[str, str] = {}
    """For a project file that the tests import from somewhere else, that other path."""
    unreachable: dict[str, str] = {}
    """For a test that failed only because a service is down, that service. It counts as skipped."""
    gaps: tuple[str, ...] = ()
    """For a run of the whole suite, a sentence on each part of it that proves nothing."""
    denied: tuple[str, ...] = ()
    """What the patched code may not do outside its copy, in words that follow "it tries to"."""
    unbuilt: tuple[str, ...] = ()
    """The compiler's errors in packages that have no test to fail."""
    cut_off: tuple[Failure, ...] = ()
    """How the tests failed that could not reach a service."""

    @property
    def passed(self) -> list[str]:
        return [test for test, outcome in self.outcomes.items() if outcome == "passed"]

    @property
    def all_gaps(self) -> list[str]:
        return [
            *self.gaps,
            *["The run ended before every test had its turn."] * (not self.complete),
        ]

    def joined(self, other: "Run") -> "Run":
        """This run, and the other's results for the test functions that this one lacks."""
        known = set(map(function_id, self.outcomes))
        more = {test: end for test, end in other.outcomes.items() if function_id(test) not in known}
        return replace(
            self,
            outcomes=self.outcomes | more,
            failures=self.failures + tuple(f for f in other.failures if f.test in more),
            unreachable=other.unreachable | self.unreachable,
            cut_off=self.cut_off + other.cut_off,
            denied=self.denied + other.denied,
            complete=self.complete or (not self.outcomes and other.complete),
        )

    def without(self, tests: Container[str]) -> "Run":
        return replace(
            self,
            outcomes={test: end for test, end in self.outcomes.items() if test not in tests},
            failures=tuple(failure for failure in self.failures if failure.test not in tests),
        )

    def outcomes_of(self, test: str) -> list[Outcome]:
        """Those within an id. If its parameters are gone, those of its whole function."""
        if self.outcomes.get(test):
            return [self.outcomes[test]]
        return [end for own, end in self.outcomes.items() if is_within(own, function_id(test))]

    def proves(self, test: str) -> bool:
        """Whether the test ran and passed; for a file or folder, some did and none failed."""
        outcomes = self.outcomes_of(test)
        is_clean = self.complete and not self.denied
        return is_clean and "passed" in outcomes and "failed" not in outcomes


class Value(Struct, frozen=True):
    type: str
    text: str
    """Its repr, shortened."""
    attributes: tuple[str, ...] = ()
    """The names that it has. Filled for failing tests only."""


class Visit(Struct, frozen=True):
    """One call of a function during a test."""

    test: str
    failing: bool
    arguments: dict[str, Value]
    variables: dict[str, Value]
    """Its locals when it ended, and `self.name` for the receiver's fields."""
    result: Value | None
    """None if it raised."""
    raised: str = ""


class Step(Struct, frozen=True, array_like=True):
    """What one statement of a test ran."""

    line: int
    """In the test; 0 for its set-up, and for an example of a doctest."""
    lines: Lines


class Trait(Struct, frozen=True, array_like=True):
    """What a value in a call was like."""

    file: str
    line: int
    """The first of the function."""
    name: str
    """That of an argument or a local variable; empty for the result."""
    text: str
    """Words that follow the name, as "is None". They show no more of a text than one sign."""


class Calling(Struct, frozen=True, array_like=True):
    """A line that called the function that starts at another."""

    from_file: str
    from_line: int
    file: str
    line: int


class Coverage(Struct, frozen=True):
    failing: dict[str, Lines] = {}
    passing: dict[str, Lines] = {}
    """Only within the functions that a failing test ran."""
    at_import: Lines = {}
    """Lines that ran while the tests were collected."""
    elsewhere: Lines = {}
    """Lines that failing tests ran in another process. They are in `failing` too."""
    steps: dict[str, list[Step]] = {}
    """For a failing test, its statements that ran the project's code, up to the failure."""
    once: dict[str, Lines] = {}
    """For a failing test, the lines that it did not run again, though it failed again."""
    calls: dict[str, set[Calling]] = {}
    traits: dict[str, set[Trait]] = {}
    """These two are of the first few failing tests."""
    passing_traits: dict[str, set[Trait]] = {}
    """Only those of the failing tests, and each only until it has proved `USUAL`."""
    unmeasured: set[str] = set()
    """The files whose lines may have run unseen, as those of another package do."""

    def reaching(self, symbol: Symbol) -> list[str]:
        """The passing tests that ran a function."""
        span = symbol.lines
        return [
            test
            for test, lines in self.passing.items()
            if symbol.file in lines and not lines[symbol.file].isdisjoint(span)
        ]


class Screened(Struct, frozen=True):
    """How one trial fared in a warm process: a hint, never proof."""

    passed: tuple[str, ...]
    """The tests that passed, up to the first that did not unless all were asked for."""
    failed: str = ""
    """The first test that did not pass."""
    line: int = 0
    """The line of that test at which it failed, if known."""
    hung: bool = False
    """Whether it ran past its limit, which is tight and comes from the unchanged code."""


class Watch(Struct, frozen=True):
    """An expression to evaluate before each run of a line."""

    file: str
    line: int
    expression: str


class Probed(Struct, frozen=True):
    """One run of a test in a warm process: a hint, never proof."""

    test: str
    outcome: Outcome
    failure: Failure | None
    times: int
    """How often it got to the watched line."""
    values: tuple[tuple[int, str], ...]
    """For the first and the last few of those times: its number, and the value's repr."""
    lines: Lines = {}
    """Those that it ran, if they were asked for."""
    steps: tuple[Step, ...] = ()


class Call(Struct, frozen=True):
    origin: Literal["failing", "passing", "near failing", "near passing"]
    """The kind of test that made this call, or one with slightly different arguments."""
    text: str


class Result(Struct, frozen=True):
    kind: str
    """The type that was returned, `raises`, or `unknown` if the call could not be made."""
    text: str
    digest: int
    """Equal for equal results that leave the arguments in the same state."""
    path: tuple[int, ...] = ()
    """The function's lines that the call ran, counted from its first. Empty if not measured."""


class Version(Struct, frozen=True):
    results: tuple[Result, ...]
    """One for each call."""
    reached: list[int]
    """The function's lines that the calls ran, counted from its first as 0."""
    tested: list[int]
    """Those that the tests' own calls ran."""


class Behaviour(Struct, frozen=True):
    """What versions of one function do on the same calls."""

    calls: tuple[Call, ...] = ()
    versions: dict[int, Version] = {}
    """By the position of the trial. A trial that could not run is missing."""


def merged(parts: Iterable[Lines]) -> Lines:
    lines: Lines = {}
    for part in parts:
        for file, own in part.items():
            lines.setdefault(file, set()).update(own)
    return lines


def function_id(test: str) -> str:
    """A test's id without its parameters."""
    file, separator, name = test.partition("::")
    return file + separator + name.partition("[")[0]


def file_of(test: str) -> str:
    return test.partition("::")[0]


def is_within(test: str, selector: str) -> bool:
    """Whether `selector` names this test, or the function, class, file or folder that holds it."""
    return selector in (test, ".") or test.startswith(
        (selector + "::", selector + "[", selector + "/")
    )
