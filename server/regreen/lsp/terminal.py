"""Results that this server did not see: those of a terminal, and those of its last life."""

import asyncio
from collections.abc import Iterator

from regreen.api import KnownResults
from regreen.lsp import diagnostics
from regreen.lsp.failing import Failing, failing_of
from regreen.lsp.live import following
from regreen.lsp.project import Project
from regreen.lsp.session import Session

_KEEP_SECONDS = 0.5


async def keep_results(session: Session, project: Project) -> None:
    """Bring back the results of the last life, and keep the new ones for the next."""
    store = project.workspace.testing.results
    try:
        await session.settings.current.wait()
        await _take(project, kept := await asyncio.to_thread(store.kept))
    finally:
        project.is_restored.set()
    try:
        while await project.unkept.wait():
            await asyncio.sleep(_KEEP_SECONDS)
            project.unkept.clear()
            if (known := project.failures.results()) != kept:
                await asyncio.to_thread(store.keep, kept := known)
    finally:
        if (known := project.failures.results()) != kept:
            store.keep(known)


async def take_run(session: Session, project: Project) -> None:
    await project.is_restored.wait()
    store, known = project.workspace.testing.results, project.failures.results()
    before = {each.test for each in project.failures}
    if news := await asyncio.to_thread(store.from_terminal, known):
        if news.listed or news.tests:
            await asyncio.to_thread(project.workspace.secrets.refresh)
        await _take(project, news)
    if project.live.is_active and before != {each.test for each in project.failures}:
        # The terminal gives only names, and its run may have begun before the last edit.
        project.live.is_doubted = True
        following.run_again(session, project)
    if before or project.failures:
        await diagnostics.publish(session, project)
        session.start(diagnostics.recall_cases(session, project))
    project.unkept.set()


async def _take(project: Project, results: KnownResults) -> None:
    view = project.snapshot()

    def failing() -> Iterator[Failing]:
        for test, own in results.tests.items():
            if own.failure:
                yield failing_of(view, own.failure, own.basis)
            elif own.failed and ((symbol := view.codebase.test_symbol(test)) or "::" not in test):
                yield Failing(test, symbol=symbol, basis=own.basis)

    project.failures.take(results, await asyncio.to_thread(list, failing()))
