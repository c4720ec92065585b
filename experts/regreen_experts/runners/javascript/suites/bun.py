"""`bun test`. Before Bun 1.4, errors are only in what it prints."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from regreen_experts.runners.javascript.events import Event, Thrown
from regreen_experts.runners.javascript.options import Dialect
from regreen_experts.runners.javascript.shell import Word
from regreen_experts.runners.javascript.suites.reported import ReportedSuite
from regreen_experts.runners.javascript.suites.suite import full_names, words_of
from regreen_experts.runners.junit.report import Case
from regreen_experts.runners.tools.run_context import ProgressPatterns, RunContext

_FILE = re.compile(r"(?m)^(?:::group::)?(\S.*\.[cm]?[jt]sx?):$")
_RESULT = re.compile(r"(?m)^\((pass|fail|skip|todo)\) .*")
_UNHANDLED = re.compile(r"(?s)# Unhandled error between tests\n-+\n(.*?)\n-{20,}")
_THROWN = re.compile(r"(?ms)^(?:error|(\w*Error)): (.*?)(?=\n\s+at |\Z)")
_NO_TEST = ("(unnamed)", "(unhandled error)")


class Bun(ReportedSuite):
    kind = runtime = "bun"
    title = "`bun test`"
    dialect = Dialect(
        {"-t": "--test-name-pattern", "-u": "--update", "-r": "--preload", "-c": "--config"},
        has_bare_values=False,
    )
    writing = ("--update-snapshots",)
    progress = ProgressPatterns(rb"^bun test v", advances=rb"^\(\w{4}\) |:$", is_host=True)

    def words(
        self, context: RunContext, tests: Sequence[str], coverage: Path | None = None
    ) -> list[Word]:
        files, names = self.files(tests), full_names(context, tests)
        options = ["--reporter=junit", f"--reporter-outfile={self.report(context)}"]
        options += [f"--test-name-pattern={names}"] * bool(names)
        own = self.own_words(context, paths=not files, names=not names)
        return [*own, *words_of(*options, *(f"./{file}" for file in files))]

    def variables(self, context: RunContext, coverage: Path | None = None) -> dict[str, str]:
        # With CI, a snapshot that is missing is not written.
        own = {"CI": str(context.recorded != "snapshots").lower(), "NO_COLOR": "1", "AGENT": "0"}
        own["BUN_RUNTIME_TRANSPILER_CACHE_PATH"] = "0"
        return super().variables(context, coverage) | own

    def _is_chosen_by(self, path: str, file: str) -> bool:
        return path.removeprefix("./") in file or super()._is_chosen_by(path, file)

    def _events(self, cases: list[Case], output: str) -> Iterator[Event]:
        _, *parts = _FILE.split(output)
        printed = dict(zip(parts[::2], parts[1::2], strict=True))
        errors = {file: _errors_in(text) for file, text in printed.items()}
        for case in (case for case in cases if case.name != _NO_TEST[1]):
            titles = [*case.suites[1:], case.name]
            thrown = None
            if case.outcome == "failed":
                thrown = _thrown(case.text or next(errors.get(case.file, iter(())), ""), case)
            if case.name not in _NO_TEST:
                yield Event("result", case.file, titles, case.outcome, case.seconds * 1000, thrown)
            elif thrown:
                yield Event("around", case.file, titles[:-1], problem=thrown)
        for file, text in printed.items():
            for own in _UNHANDLED.findall(text):
                yield Event("around", file, problem=_thrown(own, Case("")))


def _errors_in(output: str) -> Iterator[str]:
    """Each stands before the line with its test's result."""
    parts = _RESULT.split(output)
    return (text for text, end in zip(parts[::2], parts[1::2], strict=False) if end == "fail")


def _thrown(text: str, case: Case) -> Thrown:
    if not (found := _THROWN.search(text)):
        is_late = "Timeout" in case.exception
        return Thrown("Error", case.message or "Test timed out" * is_late or text.strip(), text)
    # A parser's error has a place, but no function and no name.
    is_syntax = not case.name and not found[1] and re.match(r"(Une|E)xpected |Syntax", found[2])
    name = "SyntaxError" if is_syntax else found[1] or "Error"
    return Thrown(name, found[2].strip(), text[found.end() :])
