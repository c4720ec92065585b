"""What Regreen and a live worker say to each other. Each answer ends with `messages.Done`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Literal, TypedDict, Union

from regreen_probe.messages import Failure, Lines, Outcome

STARTS_PROGRAMS = "*"
"""Stands among a test's files if it starts another program, which may run any of them."""


class Collect(TypedDict):
    """Collect these files, or collect them again. Only pytest can."""

    do: Literal["collect"]
    files: Sequence[str]
    edited: Sequence[str]  # Test files to import anew, by whoever imports them next.


class Replace(TypedDict):
    """The copy has changed."""

    do: Literal["replace"]
    code: Mapping[str, str]  # The text that each module had before.
    data: Sequence[str]


class Expect(TypedDict):
    do: Literal["expect"]
    files: Sequence[str]  # They are likely to be replaced.
    modules: Sequence[str]  # Each fork would have to import them.


class Run(TypedDict):
    do: Literal["run"]
    tests: Sequence[str]
    seconds: float  # No test starts after this,
    after_failure: float  # or so long after one has failed.
    limits: Mapping[str, float]  # For tests that get less than the usual time.
    learns: bool  # Whether to take down what each test runs, at low priority.


class Show(TypedDict):
    do: Literal["show"]
    test: str
    lines: Lines


Order = Union[Collect, Replace, Expect, Run, Show]


class Listed(TypedDict):
    event: Literal["listed"]
    tests: list[str]  # Those that have just been collected.
    uncollected: list[str]  # The suite's other files.


class Settled(TypedDict):
    """It follows each import of tests."""

    event: Literal["settled"]
    forks: bool
    holds_port: bool


class Stale(TypedDict):
    """The change needs a new process."""

    event: Literal["stale"]


class Ran(TypedDict):
    event: Literal["ran"]
    test: str
    outcome: Outcome
    failure: Failure | None
    seconds: float
    lines: Mapping[str, str]  # For each file, a bit for each line, in hexadecimal.
    modules: list[str]


class Values(TypedDict):
    event: Literal["values"]
    outcome: str  # Or the exception of its failure.
    lines: list[tuple[str, int, list[tuple[str, str]]]]


Reply = Union[Listed, Settled, Stale, Ran, Values]
