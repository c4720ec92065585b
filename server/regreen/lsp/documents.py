"""Open documents. Their text, saved or not, is what every project sees."""

from pathlib import Path

from lsprotocol import types
from pygls.workspace import TextDocument

from regreen.api import language_name
from regreen.lsp.session import Session


def changed(
    session: Session, params: types.DidOpenTextDocumentParams | types.DidChangeTextDocumentParams
) -> None:
    uri = params.text_document.uri
    is_edit = isinstance(params, types.DidChangeTextDocumentParams)
    path = session.spellings.path(uri) if is_edit else session.spellings.learn(uri)
    if path:
        _set(session, path, session.server.workspace.get_text_document(uri))
        session.find(uri)


def closed(session: Session, params: types.DidCloseTextDocumentParams) -> None:
    if path := session.spellings.path(params.text_document.uri):
        still_open = session.server.workspace.text_documents.values()
        twins = (each for each in still_open if session.spellings.path(each.uri) == path)
        _set(session, path, next(twins, None))


def _set(session: Session, path: Path, document: TextDocument | None) -> None:
    if document is None:
        session.documents.pop(path, None)
    elif session.documents.get(path) is not document:
        # The file is open under a second spelling, and the one in use wins.
        session.documents[path] = document
        session.spellings.learn(document.uri)
    for project, file in session.holders(path):
        before = project.view.codebase.text(file)
        project.set_buffer(file, document.source if document else None)
        now = project.view.codebase.text(file)
        if now != before and language_name(file):
            project.edits += 1
        if project.accepted:
            patch, failures = project.accepted
            if any(c.file == file and (c.before or "") == now != before for c in patch.changes):
                project.failures.add(failures)
                project.accepted = None
    session.typed.set()
