"""Has the editor apply a patch, as the smallest edits, and confirms that from the text."""

import asyncio
from contextlib import suppress
from itertools import takewhile

from lsprotocol import types

from regreen.api import Change, Patch, RegreenError, split_lines
from regreen.lsp.project import Project
from regreen.lsp.session import Session
from regreen.lsp.view import View

_CONFIRM_SECONDS = 3


async def apply(session: Session, project: Project, patch: Patch) -> None:
    """Nothing is awaited between the caller's look at the text and the sending of the edit."""
    view = project.snapshot()
    steps: list[types.TextDocumentEdit | types.CreateFile] = []
    for change in patch.changes:
        uri, opened = view.uri(change.file), session.documents.get(project.root / change.file)
        if change.before is None:
            steps.append(types.CreateFile(uri=uri))
        version = opened.version if opened else None
        document = types.OptionalVersionedTextDocumentIdentifier(uri=uri, version=version)
        steps.append(types.TextDocumentEdit(text_document=document, edits=text_edits(view, change)))
    # Neovim applies `documentChanges` without declaring it, so the capability is not consulted.
    edit = types.WorkspaceEdit(document_changes=steps)
    result = await session.server.workspace_apply_edit_async(
        types.ApplyWorkspaceEditParams(edit=edit, label="Regreen's fix")
    )
    if not result.applied:
        reason = f" ({result.failure_reason})" if result.failure_reason else ""
        raise RegreenError(f"The editor did not apply the fix{reason}. It is still on offer.")
    # Neovim says `applied` of an edit that it skipped.
    with suppress(TimeoutError):
        async with asyncio.timeout(_CONFIRM_SECONDS):
            while _missing(project, patch):
                session.typed.clear()
                await session.typed.wait()
    # An editor may edit a file that is not open without ever telling us of its text.
    if missing := [file for file in _missing(project, patch) if file in project.workspace.buffers]:
        raise RegreenError(
            f"{', '.join(missing)} changed as the fix was applied, and does not hold it."
            " Undo any edit that you did not type, then accept the fix again."
        )


def _missing(project: Project, patch: Patch) -> list[str]:
    view = project.snapshot()
    return [c.file for c in patch.changes if not has_landed(c, view.codebase.text(c.file))]


def text_edits(view: View, change: Change) -> list[types.TextEdit]:
    lines = split_lines(change.before or "")
    edits = []
    for hunk in change.hunks():
        old, new = "".join(lines[hunk.start : hunk.end]), "".join(hunk.lines)
        head = len(old[: _shared(old, new)].removesuffix("\r"))
        tail = _shared(old[head:][::-1], new[head:][::-1])
        if any(text[len(text) - tail - 1 :].startswith("\r\n") for text in (old, new)) and tail:
            tail -= 1  # No position lies between the two halves of a CRLF.
        start, end = (
            view.position(change.file, *_after(hunk.start + 1, old[:length]))
            for length in (head, len(old) - tail)
        )
        edits.append(types.TextEdit(types.Range(start, end), new[head : len(new) - tail]))
    return edits


def _shared(old: str, new: str) -> int:
    return sum(takewhile(bool, map(str.__eq__, old, new)))


def _after(line: int, text: str) -> tuple[int, int]:
    """The line and column at the end of a text that starts on `line`."""
    lines = split_lines(text + ".")
    return line + len(lines) - 1, len(lines[-1]) - 1


def has_landed(change: Change, text: str) -> bool:
    """Whether `text` holds this change, whatever was typed elsewhere in the same moment."""
    before, after, now = (_as_shown(each) for each in (change.before or "", change.after, text))
    made = Change(change.file, before, now).hunks()
    return now == after or (
        now != before and all(hunk in made for hunk in Change(change.file, before, after).hunks())
    )


def _as_shown(text: str) -> str:
    # An editor that opens a file for our edit may even out its line ends.
    return "".join(line.rstrip("\r\n") + "\n" for line in split_lines(text.removeprefix("\ufeff")))
