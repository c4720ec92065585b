"""Remember this: a note of the user's own, on the symbol under the cursor."""

import asyncio
import textwrap
from pathlib import Path
from typing import Literal

from regreen.api import Anchor, Cancelled, Note, language_name
from regreen.lsp import markdown, watch, wording
from regreen.lsp.commands import Reply
from regreen.lsp.session import Session
from regreen.lsp.targets import Target


class Draft(Target, frozen=True):
    title: str | None = None
    body: str | None = None
    kind: Literal["pitfall", "constraint"] | None = None


async def remember(session: Session, argument: Draft) -> Reply:
    project, file = session.choose(argument.uri)
    view, at, kind = project.view, argument.place, argument.kind or "pitfall"
    symbol = view.codebase.outline(file).at(at.line + 1) if at else None
    language = language_name(file)
    subject = symbol.name if symbol else file if language else "this project"
    selected = view.selected(file, argument.range.lsp()).strip("\n") if argument.range else ""
    title = (argument.title or "").strip()
    if not title and session.client.is_plugin:
        title = await session.client.input(f"What should be remembered about {subject}?")
        if not title:
            raise Cancelled
    if at and selected.strip():
        indent = " " * view.column(file, at)
        selected = markdown.block(textwrap.dedent(indent + selected), language or "text")
    note = Note(
        kind=kind,
        title=" ".join(title.split()) or f"{kind.capitalize()} in {subject}",
        body="\n\n".join(filter(None, ((argument.body or "").strip(), selected.strip()))),
        anchors=(Anchor(file),) if language and not symbol else (),
    )
    note = await asyncio.to_thread(project.workspace.notes.add, note, [symbol] if symbol else [])
    watch.notes_changed(session, project)
    message = f"Remembered for {subject}: {wording.sentence(note.title)}"
    if not title:
        # LSP has no way to ask for text, so the user writes it in the note itself.
        is_open = await session.client.open(view.spellings.uri(Path(note.path)), focus=True)
        message = f"Write what to remember in {'the note' if is_open else note.path}, and save it."
    session.client.show(message)
    return Reply("done", message, note.id)
