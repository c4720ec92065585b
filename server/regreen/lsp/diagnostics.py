"""Sends the marks, and the warnings on rejected solutions that were typed again."""

import asyncio
import itertools
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import suppress

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from regreen.api import Recalled, language_name, printable
from regreen.lsp import wording
from regreen.lsp.failing import Failing, without_stale_causes
from regreen.lsp.marks import SOURCE, ByFile, Marks, grouped, link, marks_of
from regreen.lsp.project import Project
from regreen.lsp.session import Session
from regreen.lsp.view import View

_RECALLS = 20
"""Recall is asked about this many failing test functions."""
_FEW = 10
"""The marks of so many tests take less time than the way to a thread."""
_GATHER_SECONDS = 0.05
_turns = itertools.count(1)


async def publish(session: Session, project: Project) -> None:
    await _publish_marks(session, project)
    async with project.publishing:
        project.typed_again = await asyncio.to_thread(_warnings, project, project.view)
    send(session, project)


def publish_soon(session: Session, project: Project, *, at_once: bool = False) -> None:
    """For results that stream in: the first goes out at once, and the next few together."""

    async def stream() -> None:
        try:
            while project.has_news:
                project.has_news = False
                await _publish_marks(session, project)
                await asyncio.sleep(_GATHER_SECONDS)
        finally:
            project.is_streaming = False

    project.has_news = True
    if not project.is_streaming:
        project.is_streaming = True
        session.start(stream())
    elif at_once:
        session.start(_publish_marks(session, project))


async def _publish_marks(session: Session, project: Project) -> None:
    view, failures, seen, turn = project.view, list(project.failures), project.seen, next(_turns)
    project.watched = frozenset([*project.deleted, *(f for each in failures for f in each.files)])

    def find() -> Marks:
        current = without_stale_causes(failures, view, project.edits)
        return marks_of(view, current, seen, project.workspace.secrets.masked)

    found = find() if len(failures) <= _FEW else await asyncio.to_thread(find)
    if turn > project.marked_at:
        project.marked_at, before, project.marks = turn, project.marks, found
        # An editor moves a hint by its own guess, or drops it, when the user types.
        if before.hints != found.hints or project.shifted & found.hints.keys():
            _refresh(session, "inlay_hint", session.server.workspace_inlay_hint_refresh_async)
        send(session, project)
    project.unkept.set()


def send(session: Session, project: Project) -> None:
    """A project that has been closed takes its diagnostics along."""
    is_open = session.projects.get(project.root) is project
    parts = (project.marks.diagnostics, project.typed_again) if is_open else ()
    found = {file: [d for part in parts for d in part.get(file, ())] for p in parts for file in p}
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
    if _tests(before) != _tests(found):
        _refresh(session, "code_lens", session.server.workspace_code_lens_refresh_async)


def _tests(found: ByFile) -> set[tuple[str | None, str | None]]:
    data = (each.data for own in found.values() for each in own if each.data)
    return {(each.get("test"), each.get("cause")) for each in data}


def _refresh(session: Session, what: str, ask: Callable[[None], Awaitable[None]]) -> None:
    async def refresh() -> None:
        with suppress(JsonRpcException):
            await ask(None)

    if session.client.supports(f"workspace.{what}.refresh_support"):
        session.start(refresh())


async def recall_cases(session: Session, project: Project) -> None:
    """Ask memory about the failures. It may take seconds, so they were shown without it first."""
    groups = grouped(project.failures)[:_RECALLS]
    if groups or project.seen:
        found = await asyncio.to_thread(lambda: {g[0].test: _case(project, g) for g in groups})
        still = {each.test: each.failure for each in project.failures}
        current = {g[0].test for g in groups if still.get(g[0].test, ()) == g[0].failure}
        kept = {test: case for test, case in project.seen.items() if test not in current}
        project.seen = kept | {test: case for test in current if (case := found[test])}
        await publish(session, project)


def _case(project: Project, group: Sequence[Failing]) -> Recalled | None:
    notes, failures = project.workspace.notes, [each.failure for each in group if each.failure]
    if not failures:
        return notes.last_case_of(group[0].test)
    suspects = [suspect for suspect, _ in group[0].suspects]
    cases = notes.recall(failures=failures, suspects=suspects, kinds=["case"])
    return next((case for case in cases if case.note.status == "active"), None)


def _warnings(project: Project, view: View) -> ByFile:
    known = project.warnings
    for file, text in view.codebase.buffers.items():
        if language_name(file) and (file not in known or known[file][0] != text):
            known[file] = text, list(_typed_again(project, view, file))
    for file in known.keys() - view.codebase.buffers.keys():
        del known[file]
    return {file: own for file, (_, own) in known.items() if own}


def _typed_again(project: Project, view: View, file: str) -> Iterator[types.Diagnostic]:
    for each in project.workspace.notes.retyped(view.codebase, file, project.notes_in(view, file)):
        warning = types.Diagnostic(
            range=view.code(file, each.line, each.end_line),
            message=printable(wording.rejected_before(each.note)),
            severity=types.DiagnosticSeverity.Warning,
            source=SOURCE,
            data={},
        )
        link(view, warning, each.note, "rejected")
        yield warning
