"""The first prompt of a task, for a model that can go on to read more with tools."""

from collections.abc import Iterator, Sequence
from itertools import islice

from regreen_experts.context.context import Context
from regreen_experts.models import count_tokens
from regreen_experts.strategies.loop.failures import failures_text
from regreen_experts.strategies.loop.files import Files
from regreen_experts.strategies.model.excerpts import Excerpts
from regreen_experts.strategies.writing.brief import Brief
from regreen_experts.symbols import Symbol, SymbolIndex, family_of
from regreen_experts.symbols.comments_above import with_comments
from regreen_experts.symbols.ids import test_symbol
from regreen_experts.symbols.neighbouring_tests import test_files_near
from regreen_experts.symbols.resolution import symbol_named_at

_SHORT_FILE, _SHORT_DEFINITION = 200, 30
"""In lines."""
_MOST_USES, _MOST_NAMES, _MOST_EXAMPLES = 40, 60, 2
_FAILURES = 3000


def opening(context: Context, brief: Brief, tokens: int) -> str:
    """The code comes first and the task last, where a model heeds it best."""
    index, advice = context.index, ""
    for point in context.advice:
        advice += f"- {point}\n" * (count_tokens(advice + point) < tokens // 5)
    failures = failures_text(Files(index), context.failures, min(_FAILURES, tokens // 2))
    words = [advice.strip(), failures and f"These tests must pass:\n{failures}", *brief.remarks]
    rest = "\n\n".join(filter(None, [*words, f"Task: {brief.words}"]))
    excerpts = Excerpts(index, tokens - count_tokens(rest))
    _add_targets(excerpts, index, brief)
    if "read" not in context.withheld:
        for test in filter(None, (test_symbol(index, each) for each in context.failing_tests)):
            _add_with_imports(excerpts, test)
        if brief.writes_tests:
            _add_example(excerpts, index, brief.file)
        for symbol in _used_by(index, brief.targets):
            _add_short(excerpts, symbol, symbol.name_line)
        _add_users(excerpts, index, brief.targets)
    return f"{excerpts.text()}\n\n{rest}".lstrip()


def _add_targets(excerpts: Excerpts, index: SymbolIndex, brief: Brief) -> None:
    for target in brief.targets:
        if not excerpts.add_symbol(target):
            excerpts.add_lines(target.file, [target.name_line])
    for target in brief.targets:
        excerpts.add_lines(target.file, range(with_comments(index, target).start, target.line))
    for file in dict.fromkeys([*(target.file for target in brief.targets), brief.file]):
        if text := index.read(file):
            excerpts.add_imports(file)
            is_short = text.count("\n") <= _SHORT_FILE or brief.shows_file
            if not (is_short and excerpts.add_file(file)):
                excerpts.add_outline(file)


def _add_with_imports(excerpts: Excerpts, symbol: Symbol) -> None:
    if excerpts.add_symbol(symbol):
        excerpts.add_imports(symbol.file)


def _add_short(excerpts: Excerpts, symbol: Symbol, line: int) -> None:
    """The definition if it is short, and else only that line of it."""
    if len(symbol.lines) > _SHORT_DEFINITION or not excerpts.add_symbol(symbol):
        excerpts.add_lines(symbol.file, [line])


def _add_example(excerpts: Excerpts, index: SymbolIndex, source: str) -> None:
    """How this project writes its tests, and which it has."""
    for file in islice(test_files_near(index, source), 1):
        tests = index.outline(file).tests
        short = [test for test in tests if len(test.lines) <= _SHORT_DEFINITION]
        for test in (short or tests)[-_MOST_EXAMPLES:]:
            _add_with_imports(excerpts, test)
        if excerpts.cost(file, (test.name_line for test in tests)) < excerpts.left / 4:
            excerpts.add_outline(file)


def _used_by(index: SymbolIndex, targets: Sequence[Symbol]) -> Iterator[Symbol]:
    uses = {(t.file, use.name): use for t in targets for use in index.references_from(t)[::-1]}
    for (file, _), use in islice(uses.items(), _MOST_NAMES):
        if symbol := symbol_named_at(index, file, *use.place):
            yield symbol


def _add_users(excerpts: Excerpts, index: SymbolIndex, targets: Sequence[Symbol]) -> None:
    """First each line that may name a target, so that none is crowded out by the code around."""
    uses = (
        (file, use.line)
        for target in targets
        for file, use in index.only(family_of(target.file)).references_to(target.short_name)
        if use.line not in excerpts.shown.get(file, ())
        if symbol_named_at(index, file, *use.place) in (target, *[None] * bool(target.owner))
    )
    places = [
        place for place in islice(uses, _MOST_USES) if excerpts.add_lines(place[0], place[1:])
    ]
    for file, line in places:
        excerpts.add_imports(file)
        if around := index.outline(file).at(line):
            _add_short(excerpts, around, line)
