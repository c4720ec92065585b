"""The tests that failed in another run, from its reports."""

from collections.abc import Callable, Sequence
from pathlib import Path

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.words import listed
from regreen_experts.runners.junit.matching import CaseMatcher
from regreen_experts.runners.junit.report import Case, read_report
from regreen_experts.runners.stacks import StackParser
from regreen_experts.symbols import SymbolIndex


def failed_in(
    index: SymbolIndex, reports: Sequence[Path], warn: Callable[[str], None]
) -> list[str]:
    cases = [case for report in reports for case in _cases_in(report)]
    failed = [case for case in cases if case.outcome == "failed"]
    placed = list(CaseMatcher(index, StackParser(index)).placed(failed))
    tests = list(dict.fromkeys(test for test, _ in placed if test))
    if lost := [f"{case.classname} {case.name}".strip() for test, case in placed if not test]:
        message = f"{listed(lost)} failed, but {index.sources.root} has no such test."
        if not tests:
            raise RegreenError(f"{message} Check out the commit that the report is from.")
        warn(message)
    return tests


def _cases_in(report: Path) -> list[Case]:
    files = [report]
    if report.is_dir():
        # Surefire keeps other XML files beside its reports.
        files = sorted(report.rglob("TEST-*.xml")) or sorted(report.rglob("*.xml"))
    if cases := [case for file in files for case in read_report(file)]:
        return cases
    raise RegreenError(f"{report} holds no test results. Did the run get as far as the tests?")
