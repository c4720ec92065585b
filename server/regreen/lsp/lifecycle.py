"""Folders, projects and documents, as they come and go. Opening one runs nothing."""

from functools import partial
from pathlib import Path

from lsprotocol import types
from pygls.workspace import TextDocument

from regreen.api import Workspace, file_in, language_name
from regreen.lsp import configuration, diagnostics, learning, proposals, terminal, watch, work
from regreen.lsp.project import Project
from regreen.lsp.session import Session
from regreen.lsp.view import View


def initialized(session: Session, params: types.InitializedParams) -> None:
    workspace = session.server.workspace
    uris = [folder.uri for folder in workspace.folders.values()]
    _add_folders(session, uris or ([workspace.root_uri] if workspace.root_uri else []))


def folders_changed(session: Session, params: types.DidChangeWorkspaceFoldersParams) -> None:
    for folder in params.event.removed:
        if (path := session.spellings.path(folder.uri)) in session.folders:
            del session.folders[path]
    _add_folders(session, [folder.uri for folder in params.event.added])
    for project in list(session.projects.values()):
        holds_one = any(folder.is_relative_to(project.root) for folder in session.folders)
        if not holds_one and not session.folder_of(project.root):
            session.start(project.close())
            proposals.close(session, project, "withdrawn")
            del session.projects[project.root]
            session.forget_homes()
            diagnostics.send(session, project)
    session.status.send()


def open_project(session: Session, root: Path) -> Project:
    workspace = Workspace(
        root,
        ask=lambda text: not project.live.is_working and work.ask(session.client, project, text),
        warn=partial(session.client.on_loop, session.client.warn_once),
        stays_open=True,
        lender=session.lent_model.ask if session.lent_model else None,
    )
    session.configure(workspace)
    codec = session.server.workspace.position_codec
    project = Project(workspace, partial(View, spellings=session.spellings, codec=codec))
    for path, document in session.documents.items():
        if file := file_in(root, path):
            project.set_buffer(file, document.source)
    session.projects[root] = project
    background = (terminal.keep_results, watch.disk, watch.typing, learning.begin, watch.parse)
    project.tasks = [session.start(each(session, project)) for each in background]
    return project


def _add_folders(session: Session, uris: list[str]) -> None:
    for uri in uris:
        if path := session.spellings.learn(uri):
            session.folders[path] = uri
    session.forget_homes()
    for uri in (*uris, *(document.uri for document in session.documents.values())):
        session.find(uri)
    configuration.read(session)


def document_changed(
    session: Session, params: types.DidOpenTextDocumentParams | types.DidChangeTextDocumentParams
) -> None:
    uri = params.text_document.uri
    is_edit = isinstance(params, types.DidChangeTextDocumentParams)
    path = session.spellings.path(uri) if is_edit else session.spellings.learn(uri)
    if path:
        _set_document(session, path, session.server.workspace.get_text_document(uri))
        session.find(uri)


def document_closed(session: Session, params: types.DidCloseTextDocumentParams) -> None:
    if path := session.spellings.path(params.text_document.uri):
        still_open = session.server.workspace.text_documents.values()
        twins = (each for each in still_open if session.spellings.path(each.uri) == path)
        _set_document(session, path, next(twins, None))


def _set_document(session: Session, path: Path, document: TextDocument | None) -> None:
    """An open document's text, saved or not, is what every project sees."""
    if document is None:
        session.documents.pop(path, None)
    elif session.documents.get(path) is not document:
        # The file is open under a second spelling, and the one in use wins.
        session.documents[path] = document
        session.spellings.learn(document.uri)
    for project, file in session.holders(path):
        before = project.view.codebase.text(file)
        project.set_buffer(file, document.source if document else None)
        if project.view.codebase.text(file) != before:
            project.live.prepared = None
            project.edits += bool(language_name(file))
            if project.accepted.follow(project.view, file):
                session.start(proposals.follow_undo(session, project))
    session.typed.set()
