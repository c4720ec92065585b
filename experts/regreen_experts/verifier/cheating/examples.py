"""The values that the failing tests give and expect."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from pathlib import PurePosixPath

from msgspec import Struct

from regreen_experts.evidence.results import Failure
from regreen_experts.languages.shared.checks.literals import Value, plain, scalars
from regreen_experts.symbols import Symbol, SymbolIndex, is_test_code, parse
from regreen_experts.symbols.ids import test_symbol
from regreen_experts.symbols.languages import language_for

_IN_MESSAGE = re.compile(r"""'([^'\n]*)'|"([^"\n]*)"|(?<![\w.])(-?\d+(?:\.\d+)?)(?!\w)""")
_PLACE = re.compile(r"\S+\.\w+:\d+(:\d+)?|\bline \d+|\bindex \d+")
_CHECK = re.compile(r"\b(assert\w*|expect|Errorf?|Fatalf?)\b[ (.!]")
_MOST_FAILURES = 40


class Examples(Struct, frozen=True):
    values: frozenset[Value]
    text: str
    """The tests, with the fixtures and tables that they name."""
    gaps: frozenset[float]
    """If one assertion is all that there is, the differences between the numbers in its message."""
    echoes: frozenset[Value]
    """And then also the strings that its test has twice."""
    count: int
    """How many assertions or cases the failing tests have."""

    def has(self, value: Value) -> bool:
        if isinstance(value, float):
            return value in self.values
        return any(_core(value) == _core(own) for own in self.values if isinstance(own, str))

    def share(self, text: str) -> float:
        """How much of one of the tests' strings this prefix, part or pattern spells, at most."""
        runs = [run for run in re.findall(r"\w+", re.sub(r"\\.", " ", text.lower())) if run[2:]]
        strings = (_core(own) for own in self.values if isinstance(own, str))
        shares = (sum(len(run) for run in runs if run in own) / len(own) for own in strings if own)
        return max(shares, default=0.0)


def _core(text: str) -> str:
    return re.sub(r"\\.|\W", "", text.lower())


@lru_cache(maxsize=4)
def examples_of(index: SymbolIndex, failures: tuple[Failure, ...]) -> Examples:
    failures = failures[:_MOST_FAILURES]
    tests = list(dict.fromkeys(filter(None, (test_symbol(index, f.test) for f in failures))))
    symbols = list(dict.fromkeys([*tests, *(s for test in tests for s in named_by(index, test))]))
    said = [value for failure in failures for value in (*in_message(failure), *in_case(failure))]
    written = Counter(
        value
        for symbol in symbols
        for value in scalars(parse(language_for(symbol.file), index.text(symbol)).root_node)
    )
    count = max(len(failures), sum(len(_CHECK.findall(index.text(test))) for test in tests))
    is_one = count == 1
    return Examples(
        frozenset([*said, *written]),
        "\n".join(map(index.text, symbols)),
        _gaps(said) if is_one else frozenset(),
        frozenset(v for v, times in written.items() if is_one and times > 1 and isinstance(v, str)),
        count,
    )


def in_case(failure: Failure) -> Iterator[Value]:
    case = failure.test.partition("[")[2].removesuffix("]")
    return map(plain, filter(None, [case, *re.split(r"(?<=[^- ])-|[\s,]+", case)]))


def in_message(failure: Failure) -> Iterator[Value]:
    for found in _IN_MESSAGE.finditer(_PLACE.sub("", failure.message[:2000])):
        yield plain(found[1] or found[2] or found[3] or "")


def named_by(index: SymbolIndex, test: Symbol) -> Iterator[Symbol]:
    words = {*re.findall(r"\w+", index.text(test)), "setUp", "setup_method"}
    name = language_for(test.file).fixtures_file
    shared = (str(folder / name) for folder in PurePosixPath(test.file).parents if name)
    for file in (test.file, *shared):
        outline = index.outline(file)
        for symbol in outline.symbols:
            is_tests = is_test_code(file) or outline.is_test_line(symbol.line)
            if is_tests and symbol.kind != "class" and symbol.short_name in words:
                yield symbol


def _gaps(values: list[Value]) -> frozenset[float]:
    numbers = list(dict.fromkeys(value for value in values if isinstance(value, float)))[:2]
    return frozenset(round(abs(a - b), 9) for a in numbers for b in numbers if a != b)
