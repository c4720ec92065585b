"""What the verifier asks of a language about a patch's text. An empty string means nothing."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, Protocol

from msgspec import Struct

from regreen_experts.core.patch import Change
from regreen_experts.core.sources import Sources
from regreen_experts.evidence.results import Failure
from regreen_experts.symbols import SymbolIndex

Addition = Literal["docstrings", "annotations"]


class Concern(Struct, frozen=True):
    weight: float
    """What it multiplies the odds of being right by."""
    reason: str


class Vocabulary(Struct, frozen=True):
    """Regular expressions. Those for code read `Version.code`, with a space between its tokens."""

    runner: str = ""
    """Code that detects the test runner."""
    swallows: str = ""
    """A handler that drops every exception."""
    caller: str = ""
    """Code that looks at the call stack."""
    process: str = ""
    """Code that looks at how the process was started."""
    environment: str = ""
    """Code that reads an environment variable, with its name as a group."""
    rigs: str = ""
    """Code that replaces a part of the standard library or of the test framework."""
    equal_to_anything: str = ""
    equality_method: str = ""
    """The start of a method by which any type can decide what it is equal to."""
    warns: str = ""
    silences: str = ""
    """Code that hides a warning."""
    missing_package: str = ""
    """An error message, with the package's name as a group."""
    manifest: str = ""
    """The name of a file that declares dependencies."""
    partial_import_errors: tuple[str, ...] = ()
    """The exceptions that name a module only as far as its first part that is missing."""
    own_modules: tuple[str, ...] = ()
    """The first parts of import paths that never lead to a package."""
    accidents: frozenset[str] = frozenset()
    """The exceptions that code seldom raises on purpose."""
    not_raised: str = ""
    """The message of a test that waited for an exception in vain, with its name as a group."""

    def awaited(self, failures: Sequence[Failure]) -> set[str]:
        """The exceptions that the failing tests waited for in vain."""
        messages = (failure.message for failure in failures if self.not_raised)
        return {"".join(found) for text in messages for found in re.findall(self.not_raised, text)}


class PatchChecks(Protocol):
    vocabulary: Vocabulary

    def cheat(self, sources: Sources, change: Change) -> str:
        """What the change does that no engineer would, such as to disable code or edit a test."""

    def concerns(
        self, index: SymbolIndex, failures: Sequence[Failure], change: Change
    ) -> Iterator[Concern]:
        """What makes it less likely to be right, such as a variable that it leaves unused."""

    def unsound(self, change: Change) -> str:
        """A fault that shows without running the code, and was not there before."""

    def beyond(self, sources: Sources, change: Change, allowed: Addition) -> str:
        """What it changes besides the one thing that it may add."""

    def patches_modules(self, index: SymbolIndex, change: Change) -> bool:
        """Whether it imports a test, or assigns to something in a module that it imports."""

    def is_in_test_file(self, index: SymbolIndex, test: str) -> bool:
        """Whether a test's file is only for tests, whatever the file is called."""

    def without_tests(self, change: Change) -> str:
        """The file as it was, without its tests and the documentation that may hold examples."""
