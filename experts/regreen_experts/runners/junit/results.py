"""Adds the cases of the reports that a tool has just written to its tally."""

import re
from collections.abc import Iterable
from pathlib import Path

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.words import first_line
from regreen_experts.evidence.results import file_of
from regreen_experts.runners.junit.placing import Placing
from regreen_experts.runners.junit.reading import Case, read_report
from regreen_experts.runners.tools.stage import Stage
from regreen_experts.runners.tools.tally import Problem
from regreen_experts.symbols.ids import join_id, test_symbol

_CLASS = re.compile(r"(?:\w+\.)*([\w$]+):?")


def add_reports(stage: Stage, folder: str, reports: Iterable[Path]) -> list[RegreenError]:
    """Returns the trouble with those that can't be read, such as one that a crash cut off."""
    cases: list[Case] = []
    trouble = []
    for report in reports:
        try:
            cases += read_report(report)
        except RegreenError as error:
            trouble.append(error)
    for placed, case in Placing(stage.index, stage.stacks, folder).placed(cases):
        test = placed or join_id(
            case.classname or "".join(case.suites[-1:]) or "tests", [case.name]
        )
        symbol = test_symbol(stage.index, test)
        if test != file_of(test) and not (symbol and symbol.kind == "class"):
            end = _problem(stage, folder, case) if case.outcome == "failed" else case.outcome
            stage.tally.add(test, end, case.seconds)
        elif case.outcome == "failed":
            stage.tally.add_around(test, _problem(stage, folder, case))
        else:
            stage.tally.add(join_id(file_of(test), [case.name or "main"]), case.outcome)
    return trouble


def _problem(stage: Stage, folder: str, case: Case) -> Problem:
    named = _CLASS.fullmatch(case.exception)
    # A wrapping exception says little of where its cause was thrown.
    innermost = case.text.rpartition("\nCaused by: ")[2]
    frames = stage.stacks.frames(f"{innermost}\n{case.text}", folder)
    message = case.message or first_line(case.text, 2000)
    return Problem(named[1] if named else "TestFailure", message, frames)
