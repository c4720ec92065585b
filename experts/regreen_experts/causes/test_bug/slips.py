"""Guesses at the slip in a test or a fixture. Each comes with the edit that would show it."""

import re
from collections.abc import Iterator, Sequence

from regreen_experts.causes.authorship import line_at, word_pattern
from regreen_experts.causes.misspellings import (
    is_english,
    is_misspelling,
    may_be_meant,
    source_knows,
)
from regreen_experts.causes.nearby import files_near
from regreen_experts.causes.test_bug.edits import (
    Fault,
    TestEdit,
    files_of_tests,
    place_of,
    respelt,
    where,
)
from regreen_experts.context.context import Context
from regreen_experts.core.spelling import is_typo
from regreen_experts.core.words import first_line
from regreen_experts.evidence.results import Failure, Frame
from regreen_experts.languages.shared.causes.rules import absences
from regreen_experts.symbols import SymbolIndex, is_test_code

_HINT = re.compile(r"Did you mean:? '(\w+)'")
_LITERAL = re.compile(r"""(==|!=|Equal\w*\(|toBe\w*\()\s*[-\d"'\[{]|, *-?[\d.]+\);?\s*$""")
_GIVES = re.compile(r"\b(return|yield)\b")
_NOTHING = re.compile(r"\b(None|NoneType|undefined)\b")


def guesses(context: Context, edits: Sequence[TestEdit], failure: Failure) -> Iterator[Fault]:
    yield from _respellings(context.index, edits, failure)
    yield from _misspelt(context.index, failure)
    is_alone = not context.change.written.changes or context.change.commit
    if is_alone and not any(_is_in_a_test(context.index, edit) for edit in edits):
        yield from filter(None, (_spoilt_fixture(context, edit, failure) for edit in edits))


def _respellings(
    index: SymbolIndex, edits: Sequence[TestEdit], failure: Failure
) -> Iterator[Fault]:
    """An edit changed a word by a letter or two, to one that the source does not know."""
    for edit in edits:
        for was, now in edit.swaps():
            is_slip = is_typo(was, now) and not re.search(r"\d", was + now)
            if not is_slip or may_be_meant(now, was) or source_knows(index, now):
                continue
            # A word that is only data may have been changed on purpose, to show a bug.
            if not (source_knows(index, was) or word_pattern(was).search(failure.message)):
                continue
            line = edit.now[: edit.now.index(now)].count("\n") + edit.place.line
            place = Frame(edit.file, line)
            explanation = (
                f"`{was}` became `{now}` in {where(place)}, in {edit.when}. With `{was}` the test"
                " passes, so that looks like a typo."
            )
            mend = respelt(index, [own.file for own in edits], now, was)
            yield Fault(explanation, f"Write `{was}` for `{now}` in {where(place)}", place, mend)


def _misspelt(index: SymbolIndex, failure: Failure) -> Iterator[Fault]:
    """The error is about a word, and the tests have a misspelling of a word of the source."""
    for absence in (each for each in absences(failure) if each.name):
        files, name = files_of_tests(index, [failure]), re.split(r"[./]", absence.name)[-1]
        near = [file for file in files_near(index, [failure]) if not is_test_code(file)]
        known = {*_words(index, near), *_HINT.findall(failure.message)}
        known |= {part for file in index.files for part in re.split(r"[./]", file)}
        written = _words(index, files)
        pairs = [(name, own) for own in known | written if name in written and _is_slip(name, own)]
        if absence.kind == "key" and (name in written or is_english(name)):
            pairs += [(own, name) for own in written if _is_slip(own, name)]
        for word, right in sorted(pairs):
            if not source_knows(index, word) and (place := place_of(index, files, word)):
                explanation = (
                    f"{where(place)} has `{word}`, which looks like a typo: with `{right}` the test"
                    " passes."
                )
                step = f"Write `{right}` for `{word}` in {where(place)}"
                yield Fault(explanation, step, place, respelt(index, files, word, right))


def _words(index: SymbolIndex, files: Sequence[str]) -> set[str]:
    return {word for file in files for word in re.findall(r"\w+", index.read(file))}


def _is_slip(word: str, known: str) -> bool:
    is_swap = sorted(word) == sorted(known) and is_typo(word, known)
    return (is_swap or is_misspelling(word, known)) and not may_be_meant(word, known)


def _is_in_a_test(index: SymbolIndex, edit: TestEdit) -> bool:
    lines = range(edit.undoing.start + 1, max(edit.undoing.end, edit.undoing.start + 1) + 1)
    tests = index.outline(edit.file).tests
    return any(symbol.line <= lines[-1] and lines[0] <= symbol.end_line for symbol in tests)


def _spoilt_fixture(context: Context, edit: TestEdit, failure: Failure) -> Fault | None:
    """No test was edited, and what the tests are given no longer fits them."""
    place, swaps = edit.place, list(edit.swaps())
    lost = [each.name for each in absences(failure) if each.name and edit.took_away(each.name)]
    asserted = line_at(context, failure.frames[0]) if failure.frames else ""
    if lost:
        what = f"{where(place)} lost `{lost[0]}`"
    elif (
        _NOTHING.search(failure.message) and _GIVES.search(edit.was) and not _GIVES.search(edit.now)
    ):
        what = f"{where(place)} lost `{first_line(edit.was, 60)}`"
    elif (
        len(swaps) == 1
        and "".join(swaps[0]).isdigit()
        and "Assert" in failure.exception
        and _LITERAL.search(asserted)
    ):
        what = f"`{swaps[0][0]}` became `{swaps[0][1]}` in {where(place)}"
    else:
        return None
    explanation = (
        f"{what}, in {edit.when}. No test was edited, and without this edit the test passes."
    )
    return Fault(explanation, f"Undo the edit in {where(place)}", place, edit.undone())
