"""How old a failing assertion is: the commit that first held it, with the case that fails."""

import re
from collections.abc import Iterable, Iterator

from regreen_experts.evidence.results import Failure, file_of, is_within
from regreen_experts.languages.shared.checks.literals import Value, bindings, data_in, scalars
from regreen_experts.symbols import Symbol, SymbolIndex, is_test_code, parse
from regreen_experts.symbols.ids import test_symbol
from regreen_experts.symbols.languages import language_for
from regreen_experts.symbols.rows import Words
from regreen_experts.symbols.versions import parts, walk
from regreen_experts.vcs.git import FileCommit
from regreen_experts.vcs.timeline import Code, Step, Timeline
from regreen_experts.verifier.cheating.examples import in_case, in_message, named_by

_TABLES = (
    "list",
    "tuple",
    "array",
    "array_expression",
    "literal_value",
    "array_initializer",
    "element_value_array_initializer",
)
_REPORTS = re.compile(r"(Error|Fatal|Fail)(f|Now)?|fail|panic|throw|raise")
Row = tuple[Value, ...]


def written_in(index: SymbolIndex, timeline: Timeline, failure: Failure) -> FileCommit | None:
    """None if no test can be named, as when the source does not compile."""
    test, file = test_symbol(index, failure.test), file_of(failure.test)
    if test is None and failure.phase != "collect" and index.sources.exists(file):
        # The test is made at run time, or is written in a way that the index does not know.
        whole = Code(index, file)
        return birth(index, timeline.steps(whole), assertion_in(whole, failure), set())
    if (test := test or _first_test(index, failure)) is None:
        return None
    code = Code(index, test.file, test)
    births = [birth(index, timeline.steps(code), assertion_in(code, failure), _rows(code, failure))]
    for symbol in named_by(index, test):
        table = Code(index, symbol.file, symbol)
        if symbol.kind == "constant" and (rows := _rows(table, failure)):
            births.append(birth(index, timeline.steps(table), [], rows))
    return min(filter(None, births), key=lambda commit: commit.age, default=None)


def _first_test(index: SymbolIndex, failure: Failure) -> Symbol | None:
    """A file that can't be loaded fails all its tests, and the first is often the oldest."""
    files = [frame.file for frame in failure.frames]
    files += [file for file in index.files if is_within(file, file_of(failure.test))]
    files += filter(is_test_code, index.files)
    return next((s for file in files for s in index.outline(file).symbols if s.is_test), None)


def assertion_in(test: Code, failure: Failure) -> list[Words]:
    """The statement that failed, and the `if` before it where that makes the check."""
    own = test.statements
    lines = [frame.line for frame in failure.frames if frame.file == test.file]
    hits = [at for line in lines for at, s in enumerate(own) if s.line <= line <= s.end_line]
    on_line = [at for at in hits if own[at].line == own[hits[0]].line and len(own[at].words) > 1]
    if not on_line:
        return []
    # A test that stands on one line starts with its name.
    first = on_line[0] + (on_line[0] == 0 and len(on_line) > 1)
    is_report = first > 0 and any(map(_REPORTS.fullmatch, own[first].words[:3]))
    return [each.words for each in own[first - is_report : on_line[-1] + 1]]


def _all_rows(code: Code) -> Iterator[Row]:
    """The cases of its tables, and the values that it sets variables to."""
    nodes = list(walk(parse(language_for(code.file), code.text).root_node))
    cases = [row for node in nodes if node.type in _TABLES for row in parts(node)]
    values = [value for _, value in bindings(nodes) if data_in(value, {})]
    return filter(None, (tuple(scalars(node)) for node in (*cases, *values)))


def _rows(code: Code, failure: Failure) -> set[Row]:
    """Those that the failure names. A lone value may be the wrong result, unless it is the case."""
    case = set(in_case(failure))
    said = case | set(in_message(failure))
    return {row for row in _all_rows(code) if set(row) <= (said if len(set(row)) > 1 else case)}


def birth(
    index: SymbolIndex, steps: Iterable[Step], wanted: list[Words], rows: set[Row]
) -> FileCommit | None:
    """The newest of the steps before which these statements and cases were not all there."""
    commit = None
    for step in steps:
        commit = step.commit
        if step.before is None or (rows and not rows <= set(_all_rows(step.before))):
            break
        earlier = step.before.rows
        found = [next(_same(index, words, earlier), None) for words in wanted]
        if None in found:
            break
        wanted = list(filter(None, found))
    return commit


def _same(index: SymbolIndex, words: Words, earlier: list[Words]) -> Iterator[Words]:
    """An assertion is no newer for a rename that it followed."""
    if words in earlier:
        yield words
    for old in (old for old in earlier if len(old) == len(words)):
        pairs = [(was, now) for was, now in zip(old, words, strict=True) if was != now]
        if all(_is_renamed(index, was, now) for was, now in pairs):
            yield old


def _is_renamed(index: SymbolIndex, was: str, now: str) -> bool:
    if not (was.isidentifier() and now.isidentifier()):
        return False
    is_ours = any(not is_test_code(each.file) for each in index.definitions(now))
    return is_ours and not index.definitions(was)
