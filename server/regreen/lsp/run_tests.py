"""Running tests: on a command, or on save once the user has turned that on."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

from lsprotocol import types

from regreen.api import Cancelled, Job, Run, file_of, language_name
from regreen.lsp import diagnostics, wording, work
from regreen.lsp.commands import Reply, Target, aim
from regreen.lsp.failures import Failing, failing_in
from regreen.lsp.project import Project
from regreen.lsp.session import Session


async def run_tests(session: Session, argument: Target) -> Reply:
    project, tests = aim(session, argument)
    run = await run_and_show(session, project, tests, f"Running {wording.tests(tests)}")
    session.client.show(message := wording.outcome(run))
    await _find_suspects(session, project, tests, run)
    return Reply("failing" if run.failures else "passing", message)


async def run_and_show(
    session: Session,
    project: Project,
    tests: list[str],
    title: str,
    *,
    locate: bool = False,
    yields: bool = False,
) -> Run:
    """Locating runs the whole suite, so the outcome of a few tests waits for it only if asked."""
    locate = locate or not tests

    def task(job: Job) -> tuple[Run, list[Failing]]:
        view, repairs = project.snapshot(), project.workspace.repairs
        location = repairs.locate(job, tests) if locate else None
        run = location.run if location else repairs.run_tests(job, tests)
        return run, failing_in(view, run, location.groups if location else ())

    run, found = await work.perform(session, project, title, task, yields=yields)
    await show(session, project, tests, run, found)
    if locate:
        await diagnostics.recall_cases(session, project)
    return run


async def _find_suspects(session: Session, project: Project, tests: list[str], run: Run) -> None:
    if tests and run.failures:
        with suppress(Cancelled):
            title = "Finding the suspects"
            await run_and_show(session, project, tests, title, locate=True, yields=True)


async def show(
    session: Session, project: Project, tests: Sequence[str], run: Run, found: list[Failing]
) -> None:
    before = {each.test: each for each in project.failures}
    project.failures.ran(tests, run, found)
    same = {e.test for e in project.failures if e.test in before and e.is_like(before[e.test])}
    project.seen = {test: case for test, case in project.seen.items() if test in same}
    project.forget_view()
    await diagnostics.publish(session, project)


def saved(session: Session, params: types.DidSaveTextDocumentParams) -> None:
    # What was saved may be the mark of a new project.
    session.forget_homes()
    found = session.find(params.text_document.uri)
    if found and language_name(found[1]):
        found[0].forget_places()
        session.start(_on_save(session, *found))


async def _on_save(session: Session, project: Project, file: str) -> None:
    project.failures.to_run(project.view)
    session.status.send()
    await session.settings.current.wait()
    if not (await asyncio.to_thread(project.workspace.settings)).test_on_save:
        return
    tests = project.failures.to_run(project.view)
    if project.view.codebase.holds_tests(file):
        tests = [file, *(test for test in tests if file_of(test) != file)]
    if tests:
        run = await run_and_show(session, project, tests, "Testing on save", yields=True)
        # A Rust file holds both tests and the code that other tests need.
        if run.failures or not project.view.codebase.is_source(file):
            await _find_suspects(session, project, tests, run)
            return
    await run_and_show(session, project, [], "Testing on save", yields=True)
