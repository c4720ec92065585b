"""Seeded one-line slips in the libraries' fixed releases, among harmless uncommitted edits."""

import ast
import random
import re
from pathlib import Path

import msgspec

from regreen_experts.core.job import Job
from regreen_experts.core.patch import Edit
from regreen_experts.core.sources import split_lines
from regreen_experts.symbols import is_test_code
from tests.benchmarks.locating.traces import session_in
from tests.projects import Project

_SLIPS = [
    *((" == ", " != "), (" != ", " == "), (" < ", " <= "), (" <= ", " < "), (" > ", " >= ")),
    *((" >= ", " > "), (" + ", " - "), (" - ", " + "), (r" \* ", " + "), (" += ", " = ")),
    *((" and ", " or "), (" or ", " and "), (r"\bnot ", ""), (" is None", " is not None")),
    *((r"\bTrue\b", "False"), (r"\bFalse\b", "True"), (r"\b0\b", "1"), (r"\b1\b", "2")),
    *((r"\bmin\(", "max("), (r"\bmax\(", "min("), (r"\.(strip|lower|upper|copy)\(\)", "")),
    (r"(?<=\w\()(\w+), (\w+)(?=[,)])", r"\2, \1"),
]
_TESTS_SAMPLED = 25
_HARMLESS = 3


class Rewrite(msgspec.Struct, frozen=True):
    file: str
    symbol: str
    line: int
    text: str


class Slip(msgspec.Struct, frozen=True):
    test: str
    """One of the tests that it fails."""
    fault: Rewrite
    harmless: tuple[Rewrite, ...]

    def lay_out(self, case, folder):
        """The fixed release as a repository, with these edits not committed."""
        project = Project(case.copy(folder, fixed=True)).commit()
        for rewrite in (self.fault, *self.harmless):
            lines = split_lines(project.read(rewrite.file))
            lines[rewrite.line - 1] = rewrite.text
            project.write({rewrite.file: "".join(lines).encode()})
        return Path(folder)


def make_slips(case, count):
    """Slips in different functions, each of which fails a test."""
    chance, job = random.Random(case.package), Job()
    with session_in(case.folder(fixed=True)) as (session, index):
        tests = sorted(session.collected(job, ()))
        sample = chance.sample(tests, min(len(tests), _TESTS_SAMPLED))
        sample = sorted(session.trace(job, (), sample).passing)
        ran = {
            test: _in_functions(index, lines)
            for test, lines in session.trace(job, sample, ()).failing.items()
        }
        everywhere = sorted({place for places in ran.values() for place in places})
        slips = {}
        for _ in range(count * 100):
            test = chance.choice(sample)
            fault = ran[test] and _slipped(index, chance, *chance.choice(ran[test]))
            if fault and fault.symbol not in slips and _fails(job, session, index, fault, test):
                slips[fault.symbol] = Slip(
                    test, fault, _beside(index, chance, fault, ran[test], everywhere)
                )
            if len(slips) == count:
                break
    return list(slips.values())


def _in_functions(index, lines):
    return sorted(
        (file, symbol.name, line)
        for file, own in lines.items()
        for line in own
        if not is_test_code(file)
        and (symbol := index.outline(file).at(line))
        and symbol.kind == "function"
        and line > symbol.name_line
    )


def _text(index, file, line):
    return split_lines(index.sources.read(file))[line - 1]


def _slipped(index, chance, file, symbol, line):
    text = _text(index, file, line)
    options = sorted({re.sub(old, new, text, count=1) for old, new in _SLIPS} - {text})
    return options and Rewrite(file, symbol, line, chance.choice(options))


def _fails(job, session, index, rewrite, test):
    lines = split_lines(index.sources.read(rewrite.file))
    above, old = "".join(lines[: rewrite.line - 1]), lines[rewrite.line - 1]
    try:
        ast.parse(above + rewrite.text + "".join(lines[rewrite.line :]))
    except SyntaxError:
        return False
    # A slip near a `while` may hang hundreds of tests.
    if "while " in index.text(index.outline(rewrite.file).at(rewrite.line)):
        return False
    start = len(above.encode())
    trial = (Edit(rewrite.file, start, start + len(old.encode()), rewrite.text),)
    return any(result.failed for _, result in session.screen(job, [trial], [test], isolate=True))


def _beside(index, chance, fault, on_the_way, everywhere):
    """Harmless edits to other functions. One is to a line that the failing test runs, if it can."""
    edits = {}
    for places, most in ((on_the_way, 1), (everywhere, _HARMLESS)):
        for file, symbol, line in chance.sample(places, len(places)):
            found = re.fullmatch(r"(\s*)return ([^#]+?)(\r?\n)", _text(index, file, line))
            if len(edits) < most and found and symbol != fault.symbol and _is_whole(found[2]):
                text = f"{found[1]}outcome_ = {found[2]}; return outcome_{found[3]}"
                edits.setdefault(symbol, Rewrite(file, symbol, line, text))
    return tuple(edits.values())


def _is_whole(expression):
    try:
        return bool(ast.parse(expression, mode="eval"))
    except SyntaxError:
        return False
