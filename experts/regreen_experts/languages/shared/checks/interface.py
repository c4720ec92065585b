"""What the verifier asks of a language about a patch's text. An empty string means nothing."""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath
from typing import Literal

from tree_sitter_language_pack import get_parser

from regreen_experts.core.patch import Change
from regreen_experts.core.sources import Sources, split_lines
from regreen_experts.evidence.results import Failure
from regreen_experts.languages.shared.checks.concerns import Concern, concerns_in
from regreen_experts.languages.shared.checks.disabling import DisablingChecks
from regreen_experts.languages.shared.checks.vocabulary import Vocabulary
from regreen_experts.symbols import SymbolIndex
from regreen_experts.symbols.ids import test_symbol
from regreen_experts.symbols.languages import file_grammars, language_for
from regreen_experts.symbols.outline import outline_of
from regreen_experts.symbols.versions import versions

Addition = Literal["docstrings", "annotations"]

DOC_COMMENT = re.compile(r"(?m)^[ \t]*(?://[/!]|\*(?!/)|#!?\[doc\s*=) ?(.*)")
CHANGES_DOCTEST = "It changes a doctest, which is a test."
_ANY_RUNNER = r"""(?i:junit|\bregreen)|(NODE_ENV|\bMODE) \S+ .test|\.test(\.exe)?"|"-test\."""


class PatchChecks(DisablingChecks):
    """These need only a language's queries and vocabulary. It overrides what it does otherwise."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary

    def cheat(self, sources: Sources, change: Change) -> str:
        """What the change does that no engineer would, such as to disable code or edit a test."""
        runner = "|".join(filter(None, (_ANY_RUNNER, self.vocabulary.runner)))
        if reason := self.disabled(*versions(change), runner, self.vocabulary.swallows):
            return reason
        if _tests(change.file, change.before or "") != _tests(change.file, change.after):
            return f"It changes what only the tests in {change.file} run, which is read-only."
        return ""

    def concerns(
        self, index: SymbolIndex, failures: Sequence[Failure], change: Change
    ) -> Iterator[Concern]:
        """What makes it less likely to be right, such as a variable that it leaves unused."""
        return concerns_in(failures, change)

    def unsound(self, change: Change) -> str:
        """A fault that shows without running the code, and was not there before."""
        return new_syntax_error(change)

    def beyond(self, sources: Sources, change: Change, allowed: Addition) -> str:
        """What it changes besides the one thing that it may add."""
        return f"Regreen can't tell whether it changes only {allowed} in {change.file}."

    def patches_modules(self, index: SymbolIndex, change: Change) -> bool:
        """Whether it imports a test, or assigns to something in a module that it imports."""
        return False

    def is_in_test_file(self, index: SymbolIndex, test: str) -> bool:
        """Whether a test's file is only for tests, whatever the file is called."""
        symbol = test_symbol(index, test)
        return symbol is not None and symbol.is_test

    def without_tests(self, change: Change) -> str:
        """The file as it was, without its tests and the documentation that may hold examples."""
        text = change.before or ""
        outline = outline_of(language_for(change.file), "", text)
        kept = (
            line for at, line in enumerate(split_lines(text), 1) if not outline.is_test_line(at)
        )
        return DOC_COMMENT.sub("", "".join(kept))


def new_syntax_error(change: Change) -> str:
    """For any file of `file_grammars`, be it code or data."""
    parser = get_parser(file_grammars()[PurePosixPath(change.file).suffix.lower()])
    was, now = (parser.parse(t.encode()).root_node for t in (change.before or "", change.after))
    is_new = now.has_error and not (change.before and was.has_error)
    return f"It leaves a syntax error in {change.file}." if is_new else ""


def _tests(file: str, text: str) -> list[list[str]]:
    lines = split_lines(text)
    spans = outline_of(language_for(file), "", text).test_lines
    return [lines[span.start - 1 : span.stop - 1] for span in spans]
