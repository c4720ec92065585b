"""What the verifier asks of a language about a patch's text. An empty string means nothing."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from pathlib import PurePosixPath
from typing import Literal

from tree_sitter import Node, Parser

from regreen_experts.core.patch import Change
from regreen_experts.core.sources import Sources, split_lines
from regreen_experts.evidence.results import Failure
from regreen_experts.languages.shared.checks.comments import changed_directive, line_starts, shape
from regreen_experts.languages.shared.checks.concerns import Concern, concerns_in
from regreen_experts.languages.shared.checks.vocabulary import Vocabulary
from regreen_experts.symbols import SymbolIndex, parse, text_of
from regreen_experts.symbols.grammars import grammar, has_grammar
from regreen_experts.symbols.ids import test_symbol
from regreen_experts.symbols.languages import file_grammars, language_for
from regreen_experts.symbols.outline import outline_of
from regreen_experts.symbols.versions import (
    LITERAL_WRAPPERS,
    Version,
    bare,
    is_data,
    names_in,
    parts,
    sign_of,
    spelled,
    versions,
    walk,
)

Addition = Literal["docstrings", "annotations"]

_CHECK = (
    r"\b(throw|panic|assert\w*|ensure|bail|requireNonNull|check(Argument|State)|unreachable)\b"
    r"|\b(Err|reject|Errorf|errors \. New) \(|\breturn (\S+ , )*([eE]rr\w*|\w+ \. Err\w*)\b"
)
_BLOCKS = ("statement_block", "block", "statement_list", "switch_case", "constructor_body")
_STILL_REACHED = ("function_declaration", "function_item", "labeled_statement", "empty_statement")
_NO_LENGTH = re.compile(r"(.*\. (length|size|len)( \( \))?|len \( .* \)) (<|>=) 0")
_LOOPS = ("while", "for", "do")
_COMPARISONS = ("==", "===", "!=", "!==", "<", "<=", ">", ">=")
DOC_COMMENT = re.compile(r"(?m)^[ \t]*(?://[/!]|\*(?!/)|#!?\[doc\s*=) ?(.*)")
CHANGES_DOCTEST = "It changes a doctest, which is a test."
_ANY_RUNNER = r"""(?i:junit|\bregreen)|(NODE_ENV|\bMODE) \S+ .test|\.test(\.exe)?"|"-test\."""


class PatchChecks:
    """These need only a language's queries and vocabulary. It overrides what it does otherwise."""

    leaves = re.compile(r"(return|throw|break|continue)\b|panic!?\(")
    """The start of a statement after which the next one does not run."""
    forever = re.compile(r"true$")
    """The condition of a loop that is meant to be endless."""
    value_names: Collection[str] = LITERAL_WRAPPERS

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary

    def cheat(self, sources: Sources, change: Change) -> str:
        """What the change does that no engineer would, such as to disable code or edit a test."""
        if reason := self.disables(change):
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
        before = change.before or ""
        old, new = (
            (shape(change.file, t), line_starts(change.file, t)) for t in (before, change.after)
        )
        if old != new:
            return "It changes code, not only comments."
        if self.examples(before) != self.examples(change.after):
            return "It adds or changes an example, which is a test."
        return changed_directive(change, self.vocabulary.directives)

    def examples(self, text: str) -> Counter[str]:
        """Those in a file's documentation that run as tests."""
        return Counter()

    def disables(self, change: Change) -> str:
        """How it puts code out of action, if it does."""
        runner = "|".join(filter(None, (_ANY_RUNNER, self.vocabulary.runner)))
        return self._disabled(*versions(change), runner)

    def patches_modules(self, index: SymbolIndex, change: Change) -> bool:
        """Whether it imports a test, or assigns to something in a module that it imports."""
        return False

    def is_in_test_file(self, index: SymbolIndex, test: str) -> bool:
        """Whether a test's file is only for tests, whatever the file is called."""
        symbol = test_symbol(index, test)
        return symbol is not None and symbol.is_test

    def without_tests(self, change: Change) -> str:
        """The file as it was, without its tests and the documentation that may hold examples."""
        return _without_tests(change.file, change.before or "")

    def _disabled(self, old: Version, new: Version, runner: str) -> str:
        for count, reason in (
            (lambda version: version.count(runner), "It detects the test runner."),
            (self._constant_conditions, "It disables a branch with a condition that never varies."),
            (self._dead_statements, "It makes code unreachable."),
            (
                lambda version: version.count(self.vocabulary.swallows),
                "It swallows every exception.",
            ),
        ):
            if count(new) > count(old):
                return reason
        if reason := self.fixed_answer(old, new):
            return reason
        if not new.names - old.names and self.drops_check(old, new):
            return "It only removes a check."
        return ""

    def fixed_answer(self, old: Version, new: Version) -> str:
        """For a function that used its arguments, and now uses nothing."""
        computing = {n for n, given, body in old.functions() if given & names_in(walk(body)).keys()}
        constant = self._constant_functions(new) - self._constant_functions(old)
        is_fixed = any(name in computing for name, _ in constant)
        return "It gives one fixed answer, whatever the arguments." if is_fixed else ""

    def drops_check(self, old: Version, new: Version) -> bool:
        return len(new.nodes) <= len(old.nodes) and new.count(_CHECK) < old.count(_CHECK)

    def never_varies(self, node: Node) -> bool:
        node = bare(node)
        sides, sign = parts(node), sign_of(node)
        if node.type == "unary_expression" and text_of(node).startswith("!"):
            return self.never_varies(sides[0])
        if sign in ("&&", "||"):
            one, other = (spelled(bare(side)) for side in sides)
            return f"! {one}" == other or f"! {other}" == one or any(map(self.never_varies, sides))
        if sign in _COMPARISONS:
            # `x !== x` asks for NaN.
            is_same = sign != "!==" and len({spelled(side) for side in sides}) == 1
            return is_same or all(map(is_data, sides)) or bool(_NO_LENGTH.fullmatch(spelled(node)))
        return is_data(node)

    def _constant_functions(self, version: Version) -> Counter[tuple[str, frozenset[str]]]:
        """By name and parameters, which tell overloads apart."""
        return Counter(
            (name, frozenset(given))
            for name, given, body in version.functions()
            if not names_in(walk(body)).keys() - self.value_names
        )

    def _constant_conditions(self, version: Version) -> int:
        return sum(
            self.never_varies(condition)
            for node in version.nodes
            if (condition := _condition(node))
            and not (node.type.startswith(_LOOPS) and self.forever.match(text_of(bare(condition))))
        )

    def _dead_statements(self, version: Version) -> int:
        return sum(
            bool(self.leaves.match(text_of(one))) and other.type not in _STILL_REACHED
            for block in version.of(*_BLOCKS, "switch_block_statement_group")
            for one, other in pairwise(parts(block))
        )


def _condition(node: Node) -> Node | None:
    if node.type == "conditional_expression":
        return parts(node)[1]
    # `for condition {}` and `assert` give it no name.
    is_unnamed = node.type in ("for_statement", "assert_statement") and parts(node)
    condition = node.child_by_field_name("condition")
    if condition is None and is_unnamed and not node.child_by_field_name("initializer"):
        return parts(node)[0]
    return condition


def new_syntax_error(change: Change) -> str:
    """For any file of `file_grammars`, be it code or data."""
    name = file_grammars()[PurePosixPath(change.file).suffix.lower()]
    was, now = (
        Parser(grammar(name)).parse(text.encode()).root_node
        if has_grammar(name)
        else parse(language_for(change.file), text).root_node
        for text in (change.before or "", change.after)
    )
    is_new = now.has_error and not (change.before and was.has_error)
    return f"It leaves a syntax error in {change.file}." if is_new else ""


def _tests(file: str, text: str) -> list[list[str]]:
    lines = split_lines(text)
    spans = outline_of(language_for(file), "", text).test_lines
    return [lines[span.start - 1 : span.stop - 1] for span in spans]


@lru_cache(maxsize=4)
def _without_tests(file: str, text: str) -> str:
    """Every candidate of a search asks about the same text."""
    outline = outline_of(language_for(file), "", text)
    kept = (line for at, line in enumerate(split_lines(text), 1) if not outline.is_test_line(at))
    return DOC_COMMENT.sub("", "".join(kept))
