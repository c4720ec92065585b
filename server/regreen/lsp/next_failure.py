"""Goes to the next failing test's mark, in the order of files and lines."""

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from regreen.lsp import wording
from regreen.lsp.commands import Reply, Target
from regreen.lsp.session import Session


async def next_failure(session: Session, argument: Target) -> Reply:
    marks = {
        (project.root / file, mark.range.start.line): (file, mark)
        for project in session.projects.values()
        for file, own in project.marks.diagnostics.items()
        for mark in own
        if mark.data and "edit" not in mark.data
    }
    if not marks:
        session.client.show(message := "No test is known to fail.")
        return Reply("passing", message)
    path = session.spellings.path(argument.uri) if argument.uri else None
    line = argument.place.line if argument.place else -1
    chosen = min([at for at in marks if path and at > (path, line)] or marks)
    (file, mark), uri = marks[chosen], session.spellings.uri(chosen[0])
    message = f"{file}:{chosen[1] + 1}: {wording.short(str(mark.message))}"
    cursor = types.Range(mark.range.start, mark.range.start)
    try:
        # Not every client that has this request declares it.
        asked = types.ShowDocumentParams(uri=uri, take_focus=True, selection=cursor)
        shown = await session.server.window_show_document_async(asked)
    except JsonRpcException:
        shown = None
    if not (shown and shown.success):
        session.client.show(message)
    return Reply("failing", message)
