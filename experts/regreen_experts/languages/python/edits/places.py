"""The facts that hold of every edit to a statement, for the table of weights to price."""

import math
from collections import Counter
from functools import cache

from regreen_experts.evidence.results import Coverage
from regreen_experts.languages.python.edits import grammar
from regreen_experts.languages.python.edits.clues import PythonClues
from regreen_experts.languages.shared.edits import Code
from regreen_experts.languages.shared.edits.weights import Facts


class Places:
    def __init__(self, clues: PythonClues, coverage: Coverage) -> None:
        self._clues, self._coverage = clues, coverage
        self._passing = cache(self._passing_in)

    def facts(self, file: str, statement: Code, *, raised: bool, statements: int) -> Facts:
        """`statements` counts those of the function that ran."""
        holder = statement.parent.parent
        opens = grammar.opens(statement)
        opening = opens and holder.type == "function_definition"
        passing = self._passing(file)[statement.line] / max(1, len(self._coverage.failing))
        return (
            ("always", 1),
            ("raised", raised),
            ("raised_elsewhere", bool(self._clues.escaped) and not raised),
            ("raise_wanted", bool(self._clues.wanted_exceptions)),
            # Code that is always wrong seldom gets past many tests.
            ("passing", min(2, math.log2(1 + passing) / 2)),
            ("statements", math.log2(statements or 1)),
            ("opening", opening),
            # Most guards stand first, whichever line would have gone wrong without them.
            ("statements_below", opening and math.log2(statements or 1)),
            ("opens_loop", opens and holder.type in grammar.LOOPS),
            ("in_loop", bool(statement.inside(*grammar.LOOPS))),
            ("in_condition", bool(statement["condition"])),
            ("in_return", statement.type == "return_statement"),
            ("in_assert", statement.type == "assert_statement"),
            ("in_raise", statement.type == "raise_statement"),
        )

    def _passing_in(self, file: str) -> Counter[int]:
        runs = (lines.get(file, ()) for lines in self._coverage.passing.values())
        return Counter(line for lines in runs for line in lines)
