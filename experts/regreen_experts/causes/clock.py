"""Today's date decides: the test passes when the clock is set back."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import date, timedelta

from regreen_experts.causes.nearby import files_near, symbols_near
from regreen_experts.context.context import Context
from regreen_experts.core.errors import RegreenError
from regreen_experts.core.job import Job
from regreen_experts.core.patch import Change, Patch
from regreen_experts.core.words import listed
from regreen_experts.evidence.cause import Cause
from regreen_experts.evidence.results import Frame, file_of
from regreen_experts.languages.shared.causes.rules import absences, cause_rules
from regreen_experts.symbols import Symbol, SymbolIndex, is_test_code
from regreen_experts.symbols.ids import test_symbol
from regreen_experts.vcs.timeline import Code, Timeline

_DATE = re.compile(r"\b(20\d\d)(?:-|/|, *(?:\w+=)?)(\d\d?)(?:-|/|, *(?:\w+=)?)(\d\d?)(?!\d)")
_YEAR = re.compile(r"(?<![\d.])(?:19|20)\d\d(?![\d.])")
_TIMESTAMP = re.compile(r"(?<![\d.])(1[4-9]\d{8})(?:\d{3})?(?!\d)")
_CALENDAR = re.compile(r"(?i)\.month\b|getMonth|\.year\b|FullYear")
_WEEK = re.compile(r"(?i)weekday|weekend|getDay\b|DayOfWeek")
_ABOUT_THE_PAST = re.compile(r"(?i)^(?!.*(not|un|non).?(yet.)?expired).*(expired|past|overdue)")
_DATA = (".json", ".yaml", ".yml", ".toml", ".csv")
_DAY = timedelta(1)
_MOST_READ = 50_000
_MOST_RUNS = 3
_MOST_TESTS = 10


def find(job: Job, context: Context) -> Cause | None:
    index, change = context.index, context.change
    # Old source may pass merely because it did not look at the date yet.
    failures = [f for f in context.failures if change.commit or f.test not in change.broken]
    failures = [f for f in failures if f.phase != "collect" and not (f.hung or absences(f))]
    sample = failures[:_MOST_TESTS]
    files = files_near(index, sample)
    readers = [file for file in files if re.search(cause_rules(file).reads_clock, index.read(file))]
    symbols = symbols_near(index, sample) if readers else []
    if not (reads := list(_reads(index, readers, symbols))):
        return None
    today, tests = date.today(), [failure.test for failure in sample]
    written = _written_dates(index, symbols, today)
    for day in _days(context, tests[0], written, symbols, today)[:_MOST_RUNS]:
        back = (today - day).days
        if passing := _passing(job, context, tests, readers, back):
            if rest := [failure.test for failure in failures[_MOST_TESTS:]]:
                passing += _passing(job, context, rest, readers, back)
            # The changed files themselves must not be what made them pass.
            anyway = _passing(job, context, passing, readers, 0)
            passing = [test for test in passing if test not in anyway]
            return _cause(passing, day, written.get(day + _DAY), reads) if passing else None
    return None


def _reads(
    index: SymbolIndex, readers: Sequence[str], symbols: Sequence[Symbol]
) -> Iterator[Frame]:
    """The lines that read the clock, in these symbols or outside any."""
    for file in readers:
        text = index.read(file)
        for found in re.finditer(cause_rules(file).reads_clock, text):
            line = text.count("\n", 0, found.start()) + 1
            around = (s for s in symbols if s.file == file and s.line <= line <= s.end_line)
            if index.outline(file).at(line) is None or any(around):
                yield Frame(file, line)


def _days(
    context: Context, test: str, written: Iterable[date], symbols: Sequence[Symbol], today: date
) -> list[date]:
    """Those on which the test may pass, the likeliest first."""
    # The day before each, since a date that has just come may already be too late.
    days = [day - _DAY for day in written]
    code = " ".join(map(context.index.text, symbols))
    if test in context.change.broken:
        committed = _day_of(context, context.change.commit)
        return [committed] if committed and days and committed <= max(days) else []
    if days or _CALENDAR.search(code):
        born, is_exact = _birth(context, test, today)
        # A comparison that is the wrong way round also passes before a date that was always past.
        if is_exact:
            days = [day for day in days if day >= born]
        elif _ABOUT_THE_PAST.search(test.partition("::")[2]):
            days = []
        days.insert(1, born)
    days += [today - 2 * _DAY, today - 5 * _DAY] if _WEEK.search(code) else []
    return [day for day in dict.fromkeys(days) if day < today]


def _birth(context: Context, test: str, today: date) -> tuple[date, bool]:
    """The day on which the test was last edited. It is not exact if the history starts with it."""
    index = context.index
    if not context.history.git.head():
        return today, False
    symbol = test_symbol(index, test)
    code = Code(index, symbol.file, symbol) if symbol else Code(index, file_of(test))
    if (step := next(Timeline(context.history).steps(code), None)) is None:
        return today, False
    if not step.commit.id:
        return today, True
    return _day_of(context, step.commit.id) or today, bool(step.commit.parent)


def _passing(
    job: Job, context: Context, tests: Sequence[str], readers: Sequence[str], days: int
) -> list[str]:
    texts = {file: context.index.read(file) for file in (*readers, *map(file_of, tests))}
    changes = (Change(f, text, cause_rules(f).days_back(text, days)) for f, text in texts.items())
    patch = Patch(tuple(change for change in changes if change.after != change.before))
    job.report("test", "Running the tests with another date")
    return list(filter(context.session.run(job, tests, patch).proves, tests))


def _written_dates(
    index: SymbolIndex, symbols: Sequence[Symbol], today: date
) -> dict[date, Frame | None]:
    """The past dates in the tests, the latest first, and then those in the code that they use."""
    tests = [symbol for symbol in symbols if symbol.is_test]
    texts = [(s.file, s.line, index.text(s)) for s in symbols]
    said = " ".join(text for *_, text in texts)
    others = (file for file in index.sources.files if file.endswith(_DATA))
    texts += [(f, 1, index.read(f)[:_MOST_READ]) for f in others if f.rpartition("/")[2] in said]
    found: dict[date, Frame | None] = {}
    for own in ([(s.file, s.line, index.text(s)) for s in tests], texts):
        dated = {
            day: Frame(file, first + at)
            for file, first, text in own
            for at, line in enumerate(text.splitlines())
            for day in _dates_in(line)
            if day <= today
        }
        found |= {day: dated[day] for day in sorted(dated, reverse=True) if day not in found}
    years = {int(year) for test in tests for year in _YEAR.findall(index.text(test))}
    years = {year for year in years - {day.year for day in found} if 2000 < year < today.year}
    return found | dict.fromkeys(date(year + 1, 1, 1) for year in sorted(years, reverse=True))


def _dates_in(line: str) -> Iterator[date]:
    for year, month, day in _DATE.findall(line):
        with suppress(ValueError):
            # `new Date` counts months from 0.
            yield date(int(year), int(month) + (f"new Date({year}" in line), int(day))
    yield from (date.fromtimestamp(int(seconds)) for seconds in _TIMESTAMP.findall(line))


def _day_of(context: Context, commit: str) -> date | None:
    git = context.history.git
    with suppress(RegreenError, ValueError):
        options = ("-1", "--format=%at", "--no-show-signature", commit, "--")
        return date.fromtimestamp(int(git.ask("log", *options))) if git.exists else None
    return None


def _cause(tests: list[str], day: date, place: Frame | None, reads: Sequence[Frame]) -> Cause:
    """`place` is where the day after is written."""
    verb, passes = ("depends", "it passes") if len(tests) == 1 else ("depend", "they pass")
    explanation = (
        f"{listed(tests, 2)} {verb} on today's date: {passes} with the clock set to {day}."
    )
    steps = ["Freeze the clock in the test, or pass the time in"]
    if place:
        where = f"{place.file}:{place.line}"
        explanation += f" The date {day + _DAY} in {where} is no longer in the future."
        if is_test_code(place.file):
            steps.insert(0, f"Work out the date in {where} from today's")
    places = (*filter(None, [place]), *reads[:2])
    return Cause("clock", explanation, tuple(tests), tuple(steps), places)
