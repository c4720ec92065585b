"""Today's date decides: the test passes when the clock is set back."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date, timedelta

from regreen_experts.causes.nearby import files_near
from regreen_experts.context.context import Context
from regreen_experts.core.errors import RegreenError
from regreen_experts.core.job import Job
from regreen_experts.core.patch import Change, Patch
from regreen_experts.core.words import listed
from regreen_experts.evidence.cause import Cause
from regreen_experts.evidence.results import Failure, Frame, file_of
from regreen_experts.languages.shared.causes.rules import cause_rules
from regreen_experts.symbols import SymbolIndex, is_test_code
from regreen_experts.symbols.ids import test_symbol

_DATE = re.compile(r"\b(20\d\d)(?:-|/|, *(?:\w+=)?)(\d\d?)(?:-|/|, *(?:\w+=)?)(\d\d?)(?!\d)")
_YEAR = re.compile(r"(?<![\d.])(?:19|20)\d\d(?![\d.])")
_TIMESTAMP = re.compile(r"(?<![\d.])(1[4-9]\d{8})(?:\d{3})?(?!\d)")
_CALENDAR = re.compile(
    r"(?i)weekday|weekend|getDay\b|DayOfWeek|\.month\b|getMonth|\.year\b|FullYear"
)
_MOST_RUNS = 4
_MOST_TESTS = 10


def find(job: Job, context: Context) -> Cause | None:
    index = context.index
    failures = [f for f in context.failures if f.test not in context.change.broken]
    failures = [f for f in failures if f.phase != "collect" and not f.hung]
    files = files_near(index, failures[:_MOST_TESTS])
    readers = [file for file in files if re.search(cause_rules(file).reads_clock, index.read(file))]
    if not readers:
        return None
    today, tests = date.today(), [failure.test for failure in failures]
    written = _written_dates(index, failures[:_MOST_TESTS], files, today)
    # The day before each, since a date that has just come may already be too late.
    days = [day - timedelta(1) for day in written][: _MOST_RUNS - 1]
    born = (
        _day_of_commit(context, file_of(tests[0]))
        if written or _tells_days(index, readers)
        else None
    )
    for day in list(dict.fromkeys(filter(None, [*days[:1], born, *days[1:]])))[:_MOST_RUNS]:
        passing = _passing(job, context, tests, readers, (today - day).days) if day < today else []
        # The changed files themselves must not be what made them pass.
        anyway = _passing(job, context, passing, readers, 0) if passing else []
        if passing := [test for test in passing if test not in anyway]:
            return _cause(index, passing, day, written, readers)
    return None


def _passing(
    job: Job, context: Context, tests: Sequence[str], readers: Sequence[str], days: int
) -> list[str]:
    texts = {file: context.index.read(file) for file in (*readers, *map(file_of, tests))}
    changes = (Change(f, text, cause_rules(f).days_back(text, days)) for f, text in texts.items())
    patch = Patch(tuple(change for change in changes if change.after != change.before))
    job.report("test", "Running the tests with another date")
    return list(filter(context.session.run(job, tests, patch).proves, tests))


def _written_dates(
    index: SymbolIndex, failures: Sequence[Failure], files: Sequence[str], today: date
) -> dict[date, Frame | None]:
    """The past dates in the failing tests, the latest first, and then in the code near them."""
    symbols = filter(None, (test_symbol(index, failure.test) for failure in failures))
    own = [(s.file, s.line, index.text(s)) for s in dict.fromkeys(symbols)]
    found: dict[date, Frame | None] = {}
    for texts in (own, [(file, 1, index.read(file)) for file in files[:6]]):
        dated = {
            day: Frame(file, first + at)
            for file, first, text in texts
            for at, line in enumerate(text.splitlines())
            for day in _dates_in(line)
            if day <= today
        }
        found |= {day: dated[day] for day in sorted(dated, reverse=True) if day not in found}
    years = {int(year) for *_, text in own for year in _YEAR.findall(text)}
    years -= {day.year for day in found}
    ends = (
        date(year + 1, 1, 1) for year in sorted(years, reverse=True) if 2000 < year < today.year
    )
    return found | dict.fromkeys(ends)


def _dates_in(line: str) -> Iterator[date]:
    for year, month, day in _DATE.findall(line):
        with suppress(ValueError):
            # `new Date` counts months from 0.
            yield date(int(year), int(month) + (f"new Date({year}" in line), int(day))
    yield from (date.fromtimestamp(int(seconds)) for seconds in _TIMESTAMP.findall(line))


def _tells_days(index: SymbolIndex, readers: Sequence[str]) -> bool:
    return any(_CALENDAR.search(index.read(file)) for file in readers)


def _day_of_commit(context: Context, file: str) -> date | None:
    """That of the last commit to a test, on which it probably passed."""
    git = context.history.git
    with suppress(RegreenError, ValueError):
        options = ("-1", "--format=%at", "--no-show-signature", "--", f":(literal){file}")
        return date.fromtimestamp(int(git.ask("log", *options))) if git.exists else None
    return None


def _cause(
    index: SymbolIndex,
    tests: list[str],
    day: date,
    written: dict[date, Frame | None],
    readers: Sequence[str],
) -> Cause:
    who = listed(tests, most=2)
    verbs = ("depends", "it passes") if len(tests) == 1 else ("depend", "they pass")
    explanation = f"{who} {verbs[0]} on today's date: {verbs[1]} with the clock set to {day}."
    steps = ["Freeze the clock in the test, or pass the time in"]
    passed = day + timedelta(1)
    if place := written.get(passed):
        explanation += (
            f" The date {passed} in {place.file}:{place.line} is no longer in the future."
        )
        if is_test_code(place.file):
            steps.insert(0, f"Work out the date in {place.file}:{place.line} from today's")
    reads = (
        Frame(file, index.read(file).count("\n", 0, found.start()) + 1)
        for file in readers[:2]
        if (found := re.search(cause_rules(file).reads_clock, index.read(file)))
    )
    return Cause("clock", explanation, tuple(tests), tuple(steps), (*filter(None, [place]), *reads))
