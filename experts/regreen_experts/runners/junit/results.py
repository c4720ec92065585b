"""Adds the cases of the reports that a tool has just written to its tally."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.words import first_line
from regreen_experts.evidence.results import file_of
from regreen_experts.runners.junit.matching import CaseMatcher
from regreen_experts.runners.junit.report import Case, read_report
from regreen_experts.runners.tools.run_context import RunContext
from regreen_experts.runners.tools.tally import FailureReason
from regreen_experts.symbols.ids import join_id, test_symbol

_CLASS = re.compile(r"(?:\w+\.)*([\w$]+):?")


def add_reports(context: RunContext, folder: str, reports: Iterable[Path]) -> list[RegreenError]:
    """Returns the trouble with those that can't be read, such as one that a crash cut off."""
    cases: list[Case] = []
    trouble = []
    for report in reports:
        try:
            cases += read_report(report)
        except RegreenError as error:
            trouble.append(error)
    add_cases(context, folder, cases)
    return trouble


def add_cases(context: RunContext, folder: str, cases: Sequence[Case]) -> None:
    for placed, case in CaseMatcher(context.index, context.stacks, folder).placed(cases):
        owner = case.classname or "".join(case.suites[-1:]) or "tests"
        test = placed or join_id(owner, [case.name])
        symbol = test_symbol(context.index, test)
        if test != file_of(test) and not (symbol and symbol.kind == "class"):
            end = _reason(context, folder, case) if case.outcome == "failed" else case.outcome
            context.tally.add(test, end, case.seconds)
        elif case.outcome == "failed":
            context.tally.add_around(test, _reason(context, folder, case))
        else:
            context.tally.add(join_id(file_of(test), [case.name or "main"]), case.outcome)


def _reason(context: RunContext, folder: str, case: Case) -> FailureReason:
    named = _CLASS.fullmatch(case.exception)
    # A wrapping exception says little of where its cause was thrown.
    innermost = case.text.rpartition("\nCaused by: ")[2]
    frames = context.stacks.frames(f"{innermost}\n{case.text}", folder)
    message = case.message or first_line(case.text, 2000)
    return FailureReason(named[1] if named else "TestFailure", message, frames)
