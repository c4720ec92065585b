"""The faults of a test that its error shows, and that no change to the source could mend."""

import re
from collections.abc import Iterator, Sequence

from regreen_experts.causes.authorship import word_pattern
from regreen_experts.causes.test_bug.edits import (
    Fault,
    TestEdit,
    files_of_tests,
    respelt,
    where,
)
from regreen_experts.context.context import Context
from regreen_experts.core.patch import Change, Patch
from regreen_experts.core.sources import split_lines
from regreen_experts.core.spelling import is_typo
from regreen_experts.core.words import first_line
from regreen_experts.evidence.results import Failure, Frame, file_of
from regreen_experts.languages.shared.causes.rules import Absence, absences, cause_rules, said_by
from regreen_experts.locator.missing import is_in_tests, missing_code
from regreen_experts.symbols import SymbolIndex, is_test_code, language_of

_NOT_PARSED = re.compile(r"SyntaxError|IndentationError|TabError|CompileError")
_UNDEFINED = re.compile(r"NameError|ReferenceError|CompileError")
_CLOSERS = (":", ")", "]", "}", ";", '"', "'", "):", ");", '")', "')")


def fault_in(context: Context, edits: Sequence[TestEdit], failure: Failure) -> Fault | None:
    index = context.index
    absence = next(iter(absences(failure)), None)
    edited = (edit.place for edit in edits if edit.file == file_of(failure.test))
    own = failure.place or next(edited, Frame(file_of(failure.test), 1))
    if absence and absence.kind == "fixture":
        return _no_fixture(index, edits, failure, absence.name, own)
    last = failure.frames[-1] if failure.frames else own
    if not (language_of(last.file) and is_in_tests(index, last)):
        return None
    if _NOT_PARSED.fullmatch(failure.exception) and failure.phase == "collect" and not absence:
        return _not_parsed(index, edits, failure, last)
    if re.match(cause_rules(last.file).misuses, said_by(failure)):
        said = first_line(failure.message, 200).rstrip(".")
        return Fault(f"{last.file} is at fault: {said}.", f"Mend the test in {last.file}", last)
    if absence and absence.kind == "name" and _UNDEFINED.fullmatch(failure.exception):
        return _undefined(index, edits, failure, absence.name, last)
    return _helper_misused(index, failure, absence, last) if absence else None


def _not_parsed(
    index: SymbolIndex, edits: Sequence[TestEdit], failure: Failure, place: Frame
) -> Fault | None:
    has_errors = index.outline(place.file).has_errors
    if not has_errors and failure.exception == "CompileError":
        return None
    parsing = (
        patch
        for patch in (_closings(index, edits, place) if has_errors else ())
        if not index.patched(patch).outline(place.file).has_errors
    )
    said = re.sub(r"^\S*:\d+(:\d+)?: ", "", first_line(failure.message))
    said = said.partition(". ")[0].rstrip(".")
    explanation = f"{where(place)} has a syntax error: {said}."
    return Fault(explanation, f"Mend the syntax in {where(place)}", place, next(parsing, Patch()))


def _closings(index: SymbolIndex, edits: Sequence[TestEdit], place: Frame) -> Iterator[Patch]:
    """Edits that keep all that the user wrote, but for a sign or two."""
    own = [edit for edit in edits if edit.file == place.file]
    for edit in own:
        if re.findall(r"\w+", edit.was) == re.findall(r"\w+", edit.now):
            yield edit.undone()
    text = index.read(place.file)
    lines = split_lines(text)
    for at in (at for at in (place.line - 1, place.line - 2) if 0 <= at < len(lines)):
        code = lines[at].rstrip()
        for closer in _CLOSERS:
            after = [*lines[:at], code + closer + lines[at][len(code) :], *lines[at + 1 :]]
            yield Patch((Change(place.file, text, "".join(after)),))


def _no_fixture(
    index: SymbolIndex, edits: Sequence[TestEdit], failure: Failure, name: str, place: Frame
) -> Fault | None:
    texts = (index.read(file) for file in index.files if not is_test_code(file))
    if any("pytest.fixture" in text for text in texts):
        return None  # The project is itself a plug-in, and the fixture may be its new feature.
    files = files_of_tests(index, [failure])
    explanation = f"{where(place)} asks for the fixture `{name}`, which does not exist."
    for edit in (edit for edit in edits if _lost_definition(index, edit, name)):
        explanation += f" It went from {where(edit.place)} in {edit.when}."
        renamed = next((now for was, now in edit.swaps() if was == name), "")
        if renamed and not is_typo(renamed, name):
            step = f"Use `{renamed}` in place of `{name}`"
            return Fault(explanation, step, edit.place, respelt(index, files, name, renamed))
        return Fault(explanation, f"Put `{name}` back in {edit.file}", edit.place, edit.undone())
    defined = [s for file in files for s in index.outline(file).symbols if not s.is_test]
    if near := next((s.short_name for s in defined if is_typo(s.short_name, name)), ""):
        explanation += f" There is one called `{near}`."
        return Fault(
            explanation,
            f"Use `{near}` in place of `{name}`",
            place,
            respelt(index, files, name, near),
        )
    is_new = any(
        word_pattern(name).search(edit.now) and "uncommitted" in edit.when for edit in edits
    )
    if is_new or any(s.short_name == name for s in defined):
        return Fault(explanation, f"Define the fixture `{name}`, or install its plug-in", place)
    return None


def _lost_definition(index: SymbolIndex, edit: TestEdit, name: str) -> bool:
    symbol = index.outline(edit.file).named(name)
    is_above = symbol is not None and abs(symbol.line - edit.place.line) <= 1
    is_unmarked = is_above and "fixture" in edit.was and "fixture" not in edit.now
    return is_unmarked or (edit.took_away(name) and f"def {name}(" in edit.was)


def _undefined(
    index: SymbolIndex, edits: Sequence[TestEdit], failure: Failure, name: str, place: Frame
) -> Fault | None:
    file = place.file
    explanation = f"{where(place)} uses `{name}`, which it neither defines nor imports."
    words = set(re.findall(r"\w+", index.read(file)))
    is_wanted = bool(missing_code(index, [failure]))
    for edit in (edit for edit in edits if edit.file == file and edit.took_away(name)):
        explanation += f" It went from line {edit.place.line} in {edit.when}."
        slip = next((now for was, now in edit.swaps() if was == name and is_typo(was, now)), "")
        mend = Patch.of(index.sources, cause_rules(file).import_of(index, file, name))
        mend = respelt(index, [file], slip, name) if slip else mend
        mend = mend if mend.changes or edit.now.strip() else edit.undone()
        return Fault(explanation, f"Put `{name}` back in {file}", place, mend)
    if is_wanted:
        return None
    if imported := cause_rules(file).import_of(index, file, name):
        return Fault(
            explanation, f"Import `{name}` in {file}", place, Patch.of(index.sources, imported)
        )
    if len(near := [word for word in words if is_typo(word, name)]) == 1:
        step = f"Use `{near[0]}` in place of `{name}`"
        return Fault(explanation, step, place, respelt(index, [file], name, near[0]))
    uses = [use for use in index.references(file) if use.name == name]
    if any(use.receiver for use in uses):
        return None
    # A call of a name that nothing defines may be the first use of code that is yet to come.
    is_plain = not any(use.is_call for use in uses) and name.islower()
    is_new = any(edit.file == file and word_pattern(name).search(edit.now) for edit in edits)
    if index.definitions(name) or (is_plain and is_new and failure.exception == "NameError"):
        return Fault(explanation, f"Define or import `{name}` in {file}", place)
    return None


def _helper_misused(
    index: SymbolIndex, failure: Failure, absence: Absence, place: Frame
) -> Fault | None:
    """The test asks one of the tests' own modules or functions for what it does not have."""
    if absence.kind == "export":
        homes = cause_rules(place.file).module_files(index.sources, place.file, absence.owner)
    elif absence.kind in ("keyword", "argument"):
        homes = [symbol.file for symbol in index.definitions(absence.owner)]
    else:
        return None
    if not homes or not all(map(is_test_code, homes)):
        return None
    mend, files = Patch(), files_of_tests(index, [failure])
    words = set(re.findall(r"\w+", index.read(homes[0]))) if absence.name else ()
    if len(near := [word for word in words if is_typo(word, absence.name)]) == 1:
        mend = respelt(index, files, absence.name, near[0])
    what = f"asks for `{absence.name}`" if absence.name else "passes one more argument"
    explanation = f"{where(place)} {what}, which the tests' own `{absence.owner}` does not have."
    return Fault(explanation, f"Mend {where(place)}, or {homes[0]}", place, mend)
