"""What Regreen and the probe say to each other. mypy checks both sides against these types.

The probe receives a `Start`. A fresh run then only reports; a warm worker goes on to answer each
`Request` with replies, and ends each answer with `Done`.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import Literal, TypedDict, Union

Lines = Mapping[str, Collection[int]]
Outcome = Literal["passed", "failed", "skipped"]


class Frame(TypedDict):
    file: str
    line: int
    function: str


class Failure(TypedDict):
    test: str
    phase: str
    exception: str
    message: str
    frames: list[Frame]
    place: Frame | None
    down: str  # The service that caused it.
    missed: str  # A service that also failed to answer.


Trait = tuple[str, int, str, str]
"""A function's file and first line, a variable, and what its value is like."""
Calling = tuple[str, int, str, int]
"""The file and line of a call, and the file and first line of the function that it calls."""


class Unit(TypedDict):
    """Names a function."""

    file: str
    line: int
    name: str
    owner: str  # Its class, if any.


class NewUnit(Unit):
    source: str
    imports: str


class Value(TypedDict):
    type: str
    text: str
    attributes: list[str]


class Visit(TypedDict):
    test: str
    failing: bool
    arguments: dict[str, Value]
    variables: dict[str, Value]
    result: Value | None
    raised: str


class Call(TypedDict):
    origin: str
    text: str


class CallResult(TypedDict):
    kind: str
    text: str
    digest: int
    path: list[int]


# From Regreen to the probe.


class Surroundings(TypedDict):
    """Behind a wrapper, `supervise.py` takes this first and passes on the rest."""

    folder: str
    variables: dict[str, str]


class Warm(TypedDict):
    fork: bool
    trace: bool  # Whether to take down the lines that run at import.
    live: bool  # Whether it follows the user's edits. `live_messages` then has the rest.


class Start(TypedDict):
    argv: dict[str, list[str]]  # By framework. The first that is installed is started.
    files: list[str]
    memory_mb: int
    timeout: float
    loop_timeout: float
    warm: Warm | None  # The rest is for a fresh run.
    tests: Sequence[str]
    limits: Mapping[str, float]
    done: Sequence[str]  # Tests that need not run again.
    comparisons: str  # The file in which to record what assertions compare, if any.
    snapshots: bool  # Whether snapshot plugins are to write what they see.


class TraceFailing(TypedDict):
    do: Literal["trace_failing"]
    calls: bool


class TracePassing(TypedDict):
    do: Literal["trace_passing"]
    wanted: Lines | None  # None for every line.
    seconds: float
    near: int  # The tests after this many share `far_seconds`.
    far_seconds: float
    traits: list[Trait]
    usual: int  # A trait is no longer looked for once this many tests have had it.


class Watch(TypedDict):
    do: Literal["visit"]
    units: list[Unit]
    failing: Sequence[str]


class Screen(TypedDict):
    do: Literal["screen"]
    trials: list[list[NewUnit]]
    run_all: bool
    on_disk: bool  # Whether the copy's files hold the one trial too.


class Compare(TypedDict):
    do: Literal["compare"]
    unit: Unit
    trials: list[list[NewUnit]]
    failing: Sequence[str]


class Watched(TypedDict):
    file: str
    line: int
    expression: str


class Probe(TypedDict):
    do: Literal["probe"]
    units: list[NewUnit]
    watched: Watched | None
    traces: bool


Task = Union[TraceFailing, TracePassing, Watch, Screen, Compare, Probe]


class FailedAt(TypedDict):
    phase: str
    frame: Frame | None
    patience: float  # Seconds more, once a test has got past that frame.


class Request(TypedDict):
    task: Task
    tests: Sequence[str]
    limits: dict[str, tuple[float, float]]  # On wall-clock time and on CPU time.
    failed_at: dict[str, FailedAt]
    head_start: float  # Seconds more for the first test.
    modules: list[str]  # To import first.
    log: str  # Where child processes write the lines that they run.


Order = Union[Surroundings, Start, Request, None]
"""None is the answer to `waiting`."""

# From the probe to Regreen.


class Signal(TypedDict):
    event: Literal["finished", "waiting", "busy", "resumed", "unswappable"]


class Unusable(TypedDict):
    event: Literal["unusable"]
    problem: str


class Began(TypedDict):
    event: Literal["collecting", "started"]
    test: str


class Uncollected(TypedDict):
    event: Literal["uncollected"]
    failure: Failure


class Collected(TypedDict):
    event: Literal["collected"]
    tests: list[str]
    done: list[str]


class LeftOut(TypedDict):
    event: Literal["left out"]
    tests: list[str]
    by: str
    is_own: bool  # Whether a hook of the project's did it, and not a plugin.
    consulted: list[str]


class Result(TypedDict):
    event: Literal["result"]
    test: str
    outcome: Outcome
    failure: Failure | None
    seconds: float
    cpu_seconds: float
    shared_seconds: float


class Modules(TypedDict):
    event: Literal["modules"]
    paths: dict[str, str]


class Ready(TypedDict):
    event: Literal["ready"]
    tests: list[str]
    at_import: Lines
    forks: bool
    holds_port: bool


class Forked(TypedDict):
    event: Literal["forked"]
    pid: int


class TracedFailing(TypedDict):
    event: Literal["traced failing"]
    lines: Lines
    steps: list[tuple[int, Lines]]
    elsewhere: Lines
    compiled: Lines  # Those of `lines` that are only inferred, since they ran as compiled code.
    traits: list[Trait]
    calls: list[Calling]
    modules: list[str]
    hung: bool


class Repeated(TypedDict):
    event: Literal["repeated"]
    lines: Lines
    same: bool
    cold_seconds: float


class TracedPassing(TypedDict):
    event: Literal["traced passing"]
    test: str
    lines: Lines
    traits: list[Trait]
    passed: bool
    seconds: float


class Visited(TypedDict):
    event: Literal["visited"]
    unit: int
    visits: list[Visit]


class Screened(TypedDict):
    event: Literal["screened"]
    passed: list[str]
    failed: str
    line: int
    hung: bool
    stalled: bool  # Whether it hung without using the CPU.
    unused: list[int]  # The places of the decorated units whose new code never ran.
    seconds: float


class Probed(TypedDict):
    event: Literal["probed"]
    test: str
    outcome: Outcome
    failure: Failure | None
    times: int
    values: list[tuple[int, str]]
    lines: Lines
    steps: list[tuple[int, Lines]]


class Inputs(TypedDict):
    event: Literal["inputs"]
    calls: list[Call]


class Behaved(TypedDict):
    event: Literal["behaved"]
    trial: int
    results: list[CallResult]
    reached: list[int]
    tested: list[int]


class Done(TypedDict):
    event: Literal["done"]
    forks: bool
    status: int | None


Report = Union[Signal, Unusable, Began, Uncollected, Collected, LeftOut, Result, Modules]
Answer = Union[TracedFailing, Repeated, TracedPassing, Visited, Screened, Probed, Inputs, Behaved]
Reply = Union[Report, Ready, Forked, Answer, Done]
