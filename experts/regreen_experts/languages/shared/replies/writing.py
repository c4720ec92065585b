"""What the writing tasks need of a language. Each part raises Unusable for a useless reply."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Protocol

from msgspec import Struct

from regreen_experts.core.patch import Patch
from regreen_experts.languages.shared.replies.reply import Block
from regreen_experts.symbols import Symbol, SymbolIndex


class Addition(Struct, frozen=True):
    """Something that a definition can gain without a change to what it does."""

    is_missing: Callable[[str], bool]
    """Given the definition's code."""
    reply_start: Callable[[str], str]
    """From the definition's code, the words with which to begin a small model's code."""
    is_whole: Callable[[str], bool]
    """Given the reply so far."""
    patch: Callable[[SymbolIndex, Symbol, str, Sequence[Block]], Patch]
    """Given the reply and its blocks."""


class CodeFile(Protocol):
    """A file that is to get new code."""

    def code_in(self, block: str) -> str | None:
        """Without any demonstration of its use. None if the block is no code for this file."""

    def merged(self, code: str) -> Patch:
        """Each definition takes the place of its namesake, or else is added."""


class TestFile(Protocol):
    """A new file of tests for some definitions."""

    file: str
    opening: str
    """The code with which it starts."""

    def patch(self, blocks: Sequence[Block]) -> Patch: ...

    def without(self, patch: Patch, tests: Collection[str]) -> Patch:
        """`tests` are qualified names."""


class Writing(Struct, frozen=True):
    additions: Mapping[str, Addition]
    """By the name of their pipeline: `doc` and `typehint`."""
    code_file: Callable[[SymbolIndex, str, Sequence[Symbol], bool], CodeFile]
    """Given the file, the code that the task names, and whether the model saw the whole file."""
    test_file: Callable[[SymbolIndex, Sequence[Symbol]], TestFile]
