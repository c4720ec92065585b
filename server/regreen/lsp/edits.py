"""A patch as the smallest edits that make it, each tied to the version of its document."""

from collections.abc import Mapping
from itertools import takewhile

from lsprotocol import types

from regreen.api import Change, Patch, split_lines
from regreen.lsp.view import View


def workspace_edit(
    view: View, patch: Patch, versions: Mapping[str, int | None]
) -> types.WorkspaceEdit:
    steps: list[types.TextDocumentEdit | types.CreateFile] = []
    for change in patch.changes:
        uri = view.uri(change.file)
        if change.before is None:
            steps.append(types.CreateFile(uri=uri))
        document = types.OptionalVersionedTextDocumentIdentifier(
            uri=uri, version=versions.get(change.file)
        )
        steps.append(types.TextDocumentEdit(text_document=document, edits=text_edits(view, change)))
    # Neovim applies `documentChanges` without declaring it, so the capability is not consulted.
    return types.WorkspaceEdit(document_changes=steps)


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
        edits.append(
            types.TextEdit(
                range=types.Range(start=start, end=end), new_text=new[head : len(new) - tail]
            )
        )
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
