"""Failures, and rejected solutions that were typed again, as diagnostics."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from regreen.api import Note, Recalled, Symbol, function_id, language_name, printable
from regreen.lsp import wording
from regreen.lsp.failures import Failing, without_stale_causes
from regreen.lsp.project import Project
from regreen.lsp.session import Session
from regreen.lsp.view import View

SOURCE = "regreen"
_SUSPECTS = 3
_RECALLS = 20
"""Recall is asked about this many failing test functions."""

ByFile = dict[str, list[types.Diagnostic]]


async def publish(session: Session, project: Project) -> None:
    async with project.publishing:
        view, failures, seen = project.view, list(project.failures), project.seen
        project.watched = frozenset(file for each in failures for file in each.files)
        found = await asyncio.to_thread(_diagnostics, project, view, failures, seen)
        if session.projects.get(project.root) is project:
            send(session, project, found)


def send(session: Session, project: Project, found: ByFile) -> None:
    before, project.diagnostics = project.diagnostics, found
    shifted, project.shifted = project.shifted, set()
    for file in before.keys() | found.keys():
        if before.get(file) != found.get(file) or file in shifted:
            path = project.root / file
            # An outer project may run an inner one's tests too.
            every = [d for p, own in session.holders(path) for d in p.diagnostics.get(own, ())]
            session.server.text_document_publish_diagnostics(
                types.PublishDiagnosticsParams(uri=session.spellings.uri(path), diagnostics=every)
            )
    session.status.send()
    has_new_lenses = _tests(before) != _tests(found)
    if has_new_lenses and session.client.supports("workspace.code_lens.refresh_support"):
        session.start(_refresh_lenses(session))


def _tests(found: ByFile) -> set[tuple[str | None, str | None]]:
    data = (each.data for own in found.values() for each in own if each.data)
    return {(each.get("test"), each.get("cause")) for each in data}


async def _refresh_lenses(session: Session) -> None:
    with suppress(JsonRpcException):
        await session.server.workspace_code_lens_refresh_async(None)


async def recall_cases(session: Session, project: Project) -> None:
    """Ask memory about the failures. It may take seconds, so they were shown without it first."""
    groups = _by_function(each for each in project.failures if each.failure)[:_RECALLS]
    if groups or project.seen:
        found = await asyncio.to_thread(lambda: {g[0].test: _case(project, g) for g in groups})
        still = {each.test: each.failure for each in project.failures}
        current = {g[0].test for g in groups if still.get(g[0].test) == g[0].failure}
        kept = {test: case for test, case in project.seen.items() if test not in current}
        project.seen = kept | {test: case for test in current if (case := found[test])}
        await publish(session, project)


def _case(project: Project, group: Sequence[Failing]) -> Recalled | None:
    cases = project.workspace.notes.recall(
        failures=[each.failure for each in group if each.failure],
        suspects=[suspect for suspect, _ in group[0].suspects],
        kinds=["case"],
    )
    return next((case for case in cases if case.note.status == "active"), None)


def _by_function(failures: Iterable[Failing]) -> list[list[Failing]]:
    """The cases of a parametrised test that fail on one line share a diagnostic."""
    groups = defaultdict(list)
    for each in failures:
        groups[function_id(each.test), each.place and each.place.line].append(each)
    return list(groups.values())


def _diagnostics(
    project: Project, view: View, failures: list[Failing], seen: Mapping[str, Recalled]
) -> ByFile:
    found = defaultdict(list)
    for group in _by_function(without_stale_causes(failures, view, project.edits)):
        if (where := group[0].where(view)) is not None:
            found[group[0].file].append(_failure(view, group, where, seen.get(group[0].test)))
    known = project.warnings
    for file, text in view.codebase.buffers.items():
        if language_name(file) and (file not in known or known[file][0] != text):
            known[file] = text, list(_typed_again(project, view, file))
        for warning in known.get(file, ("", []))[1]:
            found[file].append(warning)
    for file in known.keys() - view.codebase.buffers.keys():
        del known[file]
    for diagnostic in (each for own in found.values() for each in own):
        diagnostic.message = printable(str(diagnostic.message))
    return dict(found)


def _failure(
    view: View, group: list[Failing], where: Symbol | int, case: Recalled | None
) -> types.Diagnostic:
    first = group[0]
    is_red = first.failure or first.cause
    diagnostic = types.Diagnostic(
        range=view.name(where) if isinstance(where, Symbol) else view.code(first.file, where),
        message=wording.failing(group),
        severity=types.DiagnosticSeverity.Error if is_red else types.DiagnosticSeverity.Hint,
        source=SOURCE,
        data={"test": function_id(first.test)}
        | ({"cause": first.cause.name} if first.cause else {}),
    )
    diagnostic.related_information = [
        _related(view.uri(at.file), view.code(at.file, line), f"Suspect {wording.suspect(suspect)}")
        for suspect, at in first.suspects[:_SUSPECTS]
        if (line := at.now(view))
    ]
    if case and first.failure:
        diagnostic.message += f"\n{wording.seen_before(case)}"
        _link(view, diagnostic, case.note, "seen before")
    return diagnostic


def _typed_again(project: Project, view: View, file: str) -> Iterator[types.Diagnostic]:
    for each in project.workspace.notes.retyped(view.codebase, file, project.notes_in(view, file)):
        warning = types.Diagnostic(
            range=view.code(file, each.line, each.end_line),
            message=wording.rejected_before(each.note),
            severity=types.DiagnosticSeverity.Warning,
            source=SOURCE,
            data={},
        )
        _link(view, warning, each.note, "rejected")
        yield warning


def _link(view: View, diagnostic: types.Diagnostic, note: Note, code: str) -> None:
    uri, top = view.spellings.uri(Path(note.path)), types.Position(line=0, character=0)
    diagnostic.code, diagnostic.code_description = code, types.CodeDescription(href=uri)
    diagnostic.data = {**(diagnostic.data or {}), "note": note.id}
    related = _related(uri, types.Range(start=top, end=top), f"Note: {note.title}")
    diagnostic.related_information = [*(diagnostic.related_information or ()), related]


def _related(uri: str, where: types.Range, message: str) -> types.DiagnosticRelatedInformation:
    return types.DiagnosticRelatedInformation(types.Location(uri, where), printable(message))
