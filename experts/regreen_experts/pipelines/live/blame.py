"""Which lines of the user's edits broke a test. In doubt, it names none."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence

from msgspec import Struct

from regreen_experts.core.patch import Change
from regreen_experts.core.sources import split_lines
from regreen_experts.evidence.cause import Cause
from regreen_experts.evidence.news import Broke
from regreen_experts.evidence.results import Failure, Run, file_of
from regreen_experts.evidence.suspect import Suspect
from regreen_experts.pipelines.report import Location
from regreen_experts.symbols import SymbolIndex, is_test_code, language_of
from regreen_experts.symbols.tokens import tokens

_REMEMBERED_EDITS = 30
_MOST_FILES, _MOST_HUNKS = 20, 12
_SURE = 0.8
_NEAR = 2
"""Changed lines with no more than this between them count as one place."""
_OF_AN_EDIT = ("bug", "changed_behaviour", "unfinished_change", "unknown")


class Span(Struct, frozen=True):
    file: str
    line: int
    end_line: int

    def holds(self, file: str, line: int) -> bool:
        return file == self.file and self.line <= line <= self.end_line


class Blame:
    def __init__(self) -> None:
        self._number = 0
        self._edits: deque[Mapping[str, str]] = deque(maxlen=_REMEMBERED_EDITS)
        self._passed_at: dict[str, int] = {}
        self._spans: dict[int, list[Span] | None] = {}

    def edited(self, changed: Mapping[str, str]) -> None:
        """A new snapshot begins. `changed` has the earlier text of each file."""
        self._number += 1
        self._spans = {}
        if len(changed) > _MOST_FILES:
            self._edits.clear()
        else:
            self._edits.append(changed)

    def forget(self) -> None:
        self._passed_at = {}

    def saw(self, run: Run, *, is_whole: bool) -> None:
        if is_whole:
            self._passed_at = {t: at for t, at in self._passed_at.items() if t in run.outcomes}
        self._passed_at.update(dict.fromkeys(run.passed, self._number))

    def since_green(self, index: SymbolIndex, test: str) -> list[Span] | None:
        """The code that was edited since a test last passed. None if more may have changed."""
        count = self._number - self._passed_at.get(test, self._number)
        if not 0 < count <= len(self._edits):
            return None
        if count not in self._spans:
            before: dict[str, str] = {}
            for changed in list(self._edits)[: -count - 1 : -1]:
                before |= changed
            is_all_code = all(map(language_of, before))
            self._spans[count] = spans_of(index, before) if is_all_code else None
        return self._spans[count]

    def at_once(self, index: SymbolIndex, failures: Iterable[Failure]) -> list[Broke]:
        """For those that passed before an edit to one place."""
        spans = ((own.test, self.since_green(index, own.test)) for own in failures)
        return _gathered((test, own[0]) for test, own in spans if own and len(own) == 1)

    def by_cause(self, index: SymbolIndex, location: Location) -> list[Broke]:
        """For the others, where the cause or the first suspect singles out one edited place."""
        found = []
        suspects = {f.test: group.suspects for group in location.groups for f in group.failures}
        for cause in (own for own in location.causes if own.name in _OF_AN_EDIT):
            change = cause.change
            before = {own.file: own.before or "" for own in change.written.changes}
            uncommitted = [] if change.commit else spans_of(index, before)
            for test in cause.tests:
                spans = self.since_green(index, test)
                spans = spans or (uncommitted if test in change.broken else [])
                if span := _singled_out(spans, cause, suspects.get(test, ())):
                    found.append((test, span))
        return _gathered(found)


def _singled_out(spans: Sequence[Span], cause: Cause, suspects: Sequence[Suspect]) -> Span | None:
    if len(spans) == 1:
        return spans[0]
    for place in cause.places[:1]:
        if cause.name != "unfinished_change" and any(
            s.holds(place.file, place.line) for s in spans
        ):
            return Span(place.file, place.line, place.line)
    for suspect in suspects[:1]:
        file = suspect.symbol.file
        ran = [s for s in spans if any(s.holds(file, own.line) for own in suspect.lines)]
        if len(ran) == 1 and suspect.score >= _SURE:
            return ran[0]
    return None


def _gathered(found: Iterable[tuple[str, Span]]) -> list[Broke]:
    """A test that was broken by an edit to its own file has its mark there already."""
    tests = defaultdict(list)
    for test, span in found:
        if span.file != file_of(test) or not is_test_code(span.file):
            tests[span].append(test)
    return [Broke(tuple(own), span.file, span.line, span.end_line) for span, own in tests.items()]


def spans_of(index: SymbolIndex, before: Mapping[str, str]) -> list[Span]:
    return [span for file, text in before.items() for span in _spans_in(index, file, text)]


def _spans_in(index: SymbolIndex, file: str, before: str) -> Iterator[Span]:
    """Lines that were only deleted are stood for by the line after them."""
    after, language = index.read(file), language_of(file)
    hunks, old, last = Change(file, before, after).hunks(), split_lines(before), None
    shift, length = 0, len(split_lines(after))
    for hunk in hunks:
        line = hunk.start + shift + 1
        shift += len(hunk.lines) - (hunk.end - hunk.start)
        texts = "".join(old[hunk.start : hunk.end]), "".join(hunk.lines)
        if (
            language
            and 1 < len(hunks) <= _MOST_HUNKS
            and not any(tokens(language, t) for t in texts)
        ):
            continue
        end = max(min(line + max(len(hunk.lines) - 1, 0), length), 1)
        if last and line - last.end_line <= _NEAR + 1:
            last = Span(file, last.line, end)
        else:
            yield from filter(None, [last])
            last = Span(file, min(line, end), end)
    yield from filter(None, [last])
