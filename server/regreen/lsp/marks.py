"""Failures as diagnostics: on the test, and on the line of the edit that broke it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from lsprotocol import types
from msgspec import Struct

from regreen.api import Note, Recalled, Symbol, file_of, function_id, printable, test_name
from regreen.lsp import values, wording
from regreen.lsp.failing import Failing
from regreen.lsp.view import View

SOURCE = "regreen"
_SUSPECTS, _RELATED_TESTS = 3, 5
_NOT_THE_EDIT = ("flaky", "order", "clock", "environment")

ByFile = dict[str, list[types.Diagnostic]]
_Marked = tuple[list[Failing], types.Diagnostic]


class Marks(Struct, frozen=True):
    diagnostics: ByFile = {}
    """`data` holds `test`, every id as `tests`, and `edit` on the line that broke them."""
    hints: values.Hints = {}
    failing: int = 0
    """The tests that are marked, which leaves out those that are gone."""


def marks_of(
    view: View, failures: list[Failing], seen: Mapping[str, Recalled], masked: Callable[[str], str]
) -> Marks:
    found: ByFile = defaultdict(list)
    marked: list[_Marked] = []
    for group in grouped(failures):
        if placed := [(each, where) for each in group if (where := each.where(view))]:
            group = [each for each, _ in placed]
            marked.append((group, _failure(view, group, placed[0][1], seen.get(group[0].test))))
            found[group[0].file].append(marked[-1][1])
    for (file, line, end_line), broken in _by_edit(view, marked).items():
        found[file].append(_edit(view, view.code(file, line, end_line), broken))
    for diagnostic in (each for own in found.values() for each in own):
        diagnostic.message = printable(masked(str(diagnostic.message)))
    shown = [each for group, _ in marked for each in group]
    return Marks(dict(found), values.hints(view, shown), len(shown))


def grouped(failures: Iterable[Failing]) -> list[list[Failing]]:
    """Cases of a test that fail on one line share a mark, as do files that one error stops."""
    groups = defaultdict(list)
    for each in failures:
        is_elsewhere = each.symbol is None and each.file != file_of(each.test)
        what = each.failure.message if each.failure and is_elsewhere else function_id(each.test)
        groups[what, each.file, each.place and each.place.line].append(each)
    return list(groups.values())


def _failure(
    view: View, group: list[Failing], where: Symbol | int, case: Recalled | None
) -> types.Diagnostic:
    first = group[0]
    at = view.name(where) if isinstance(where, Symbol) else view.code(first.file, where)
    diagnostic = _error(at, wording.failing(group), group)
    diagnostic.related_information = [
        _related(view.uri(at.file), view.code(at.file, line), f"Suspect {wording.suspect(suspect)}")
        for suspect, at in first.suspects[:_SUSPECTS]
        if (line := at.now(view))
    ]
    if case:
        diagnostic.message += f"\n{wording.seen_before(case)}"
        link(view, diagnostic, case.note, "seen before")
    return diagnostic


def _by_edit(view: View, marked: list[_Marked]) -> dict[tuple[str, int, int], list[_Marked]]:
    found = defaultdict(list)
    for group, mark in marked:
        first = next((each for each in group if each.broke), group[0])
        if not first.broke or (first.cause and first.cause.name in _NOT_THE_EDIT):
            continue
        file, lines = first.broke[0].file, [*filter(None, (at.now(view) for at in first.broke))]
        own = mark.range.start.line + 1 if file == first.file else 0
        if lines and not lines[0] <= own <= lines[-1]:
            found[file, lines[0], lines[-1]].append((group, mark))
    return found


def _edit(view: View, at: types.Range, broken: list[_Marked]) -> types.Diagnostic:
    failures = [each for group, _ in broken for each in group]
    diagnostic = _error(at, wording.broke(failures), failures)
    diagnostic.data = {**(diagnostic.data or {}), "edit": True}
    diagnostic.related_information = [
        _related(view.uri(own[0].file), mark.range, f"{test_name(function_id(own[0].test))} fails")
        for own, mark in broken[:_RELATED_TESTS]
    ]
    return diagnostic


def _error(at: types.Range, message: str, group: list[Failing]) -> types.Diagnostic:
    first = group[0]
    data = {"test": function_id(first.test), "tests": [each.test for each in group]}
    return types.Diagnostic(
        range=at,
        message=message,
        severity=types.DiagnosticSeverity.Error,
        source=SOURCE,
        data=data | ({"cause": first.cause.name} if first.cause else {}),
    )


def link(view: View, diagnostic: types.Diagnostic, note: Note, code: str) -> None:
    uri, top = view.spellings.uri(Path(note.path)), types.Position(line=0, character=0)
    diagnostic.code, diagnostic.code_description = code, types.CodeDescription(href=uri)
    diagnostic.data = {**(diagnostic.data or {}), "note": note.id}
    related = _related(uri, types.Range(start=top, end=top), f"Note: {note.title}")
    diagnostic.related_information = [*(diagnostic.related_information or ()), related]


def _related(uri: str, where: types.Range, message: str) -> types.DiagnosticRelatedInformation:
    return types.DiagnosticRelatedInformation(types.Location(uri, where), printable(message))
