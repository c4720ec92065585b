"""On hover, a failing test's values on a line, and what was tried and rejected on a function."""

import asyncio
import re
from functools import partial

from lsprotocol import types

from regreen.api import Recalled, counted
from regreen.lsp import values
from regreen.lsp.cards import card, fixed_before
from regreen.lsp.project import Project
from regreen.lsp.session import Session
from regreen.lsp.view import View

_CARDS = 5


async def hover(session: Session, params: types.HoverParams) -> types.Hover | None:
    if not (found := session.find(params.text_document.uri)):
        return None
    project, file = found
    view, at = project.view, params.position
    if (place := (file, at.line, at.character)) not in view.hovers:
        look_up = partial(_hover, project, view, file, at)
        # Once the file and its notes are read, the way to a thread costs more than the answer.
        is_read = file in project.prepared
        view.hovers[place] = look_up() if is_read else await asyncio.to_thread(look_up)
    notes = view.hovers[place]
    if not (shown := values.in_full(view, project.failures, file, at.line + 1)):
        return notes
    if notes and isinstance(notes.contents, types.MarkupContent):
        shown += f"\n\n---\n\n{notes.contents.value}"
    contents = types.MarkupContent(kind=types.MarkupKind.Markdown, value=shown)
    return types.Hover(contents=contents, range=notes.range if notes else None)


async def inlay_hints(session: Session, params: types.InlayHintParams) -> list[types.InlayHint]:
    if not (found := session.find(params.text_document.uri)):
        return []
    (project, file), start, end = found, params.range.start.line, params.range.end.line
    view, marked = project.view, list(project.failures)
    hints = await asyncio.to_thread(values.hints, view, marked) if marked else {}
    return [hint for hint in hints.get(file, ()) if start <= hint.position.line <= end]


def prepare(project: Project, view: View, file: str) -> None:
    """Do in a pause what the first hover in this file would have to wait for."""
    prepared = project.prepared
    for each in project.workspace.notes.noted_uses(view.codebase, file):
        _markdown(view, notes_named_at(project, view, file, each.line, each.column))
    prepared.add(file)


def _hover(project: Project, view: View, file: str, position: types.Position) -> types.Hover | None:
    line, column = position.line + 1, view.column(file, position)
    words = re.finditer(r"\w+", view.codebase.line(file, line))
    word = next((word for word in words if word.start() <= column <= word.end()), None)
    notes = notes_named_at(project, view, file, line, word.start()) if word else []
    text = _markdown(view, notes)
    if not word or not text:
        return None
    return types.Hover(
        contents=types.MarkupContent(kind=types.MarkupKind.Markdown, value=text),
        range=view.word(file, line, word.start(), word[0]),
    )


def notes_named_at(
    project: Project, view: View, file: str, line: int, column: int
) -> list[Recalled]:
    if not (symbol := view.codebase.named_at(file, line, column)):
        return []
    notes = project.notes_at(view, symbol)
    # Calling a class runs its `__init__`.
    if symbol.kind == "class" and (
        constructor := view.codebase.outline(symbol.file).named(f"{symbol.name}.__init__")
    ):
        notes = [*project.notes_at(view, constructor), *notes]
    return notes


def _is_past_fix(recalled: Recalled) -> bool:
    """Other cases are shown when their failure comes back. One from git has no failure."""
    note = recalled.note
    return note.kind == "case" and note.source.startswith("git ") and not recalled.stale


def _markdown(view: View, notes: list[Recalled]) -> str:
    dead_ends = sum(each.note.status == "dead_end" for each in notes)
    shown = [each for each in notes if each.note.status != "dead_end" and each.note.kind != "case"]
    parts = [card(view, each) for each in shown[:_CARDS]]
    if more := len(shown[_CARDS:]):
        parts.append(f"Recall pitfalls shows {counted(more, 'more note')}.")
    if fixes := [each for each in notes if _is_past_fix(each)]:
        parts.append(fixed_before(view, fixes))
    if dead_ends:
        guesses = "1 guess" if dead_ends == 1 else f"{dead_ends} guesses"
        parts.append(f"{guesses} by a model failed the tests here.")
    return "\n\n---\n\n".join(parts)
