"""How a model is shown one language's code, and how its reply becomes edits."""

import re
from collections.abc import Iterator, Sequence
from typing import Protocol

from regreen_experts.evidence.located import Located
from regreen_experts.evidence.results import Failure
from regreen_experts.languages.shared.replies.passage import Passage, Span
from regreen_experts.languages.shared.replies.reply import Block
from regreen_experts.languages.shared.replies.writing import Writing
from regreen_experts.symbols import Language, Outline, Symbol, SymbolIndex


class ReplyReader(Protocol):
    owner_label: str
    """What a heading says before the name of a method's owner, such as `in class`."""
    function_start: re.Pattern[str]
    """Matches a function's first line, in a file that does not parse."""
    code_line: re.Pattern[str]
    """Matches a line that starts code, in a reply without fences."""
    writing: Writing | None
    """None if tasks can't add tests, documentation or types, and new code is a whole file."""

    def is_syntax_error(self, failure: Failure, outline: Outline) -> bool:
        """Whether a failure means that the file of its last frame does not parse."""

    def shortened(self, code: str) -> str:
        """A definition without what a prompt can spare and a fix gets back."""

    def related_code(
        self, index: SymbolIndex, passage: Passage, shown: Sequence[Passage]
    ) -> Iterator[tuple[str, str]]:
        """Files and code that help to read a passage, the most useful first."""

    def find_test(self, index: SymbolIndex, test: str, file: str) -> Symbol | None:
        """The definition of a test that failed in `file`."""

    def test_end(self, code: str, rows: Sequence[int], length: int) -> int | None:
        """Where to cut a test that stopped at `rows` and has `length` characters. None: nowhere."""

    def without_examples(self, code: str) -> str:
        """A block's code up to where the model begins to try it out."""

    def definitions(self, language: Language, code: str) -> dict[str, str]:
        """The code of each definition and member in a block, by its name."""

    def changes(
        self, located: Located, passages: Sequence[Passage], blocks: Sequence[Block], literal: bool
    ) -> dict[Span, str]:
        """The new text for each span that a reply changes. Raises Unusable if there is none.

        Unless `literal`, what models drop by mistake, such as a decorator, comes back.
        """
