"""Code lenses: run any test, and act on one that fails."""

import asyncio

from lsprotocol import types

from regreen.lsp.actions import ON_A_TEST
from regreen.lsp.session import Session
from regreen.lsp.view import View


async def lenses(session: Session, params: types.CodeLensParams) -> list[types.CodeLens]:
    if not (found := session.find(params.text_document.uri)):
        return []
    project, file = found
    failing = {each.symbol.name for each in project.failures if each.symbol and each.file == file}
    return await asyncio.to_thread(_lenses, project.view, file, params.text_document.uri, failing)


def _lenses(view: View, file: str, uri: str, failing: set[str]) -> list[types.CodeLens]:
    return [
        types.CodeLens(
            range=view.name(symbol),
            command=types.Command(
                title=title,
                command=command,
                arguments=[{"uri": uri, "position": view.name(symbol).start}],
            ),
        )
        for symbol in view.codebase.outline(file).symbols
        if symbol.is_test
        for title, command in (
            ("Run test", "regreen.runTests"),
            *(ON_A_TEST if symbol.name in failing else ()),
        )
    ]
