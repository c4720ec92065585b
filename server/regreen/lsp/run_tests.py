"""Running tests: on a command, or on save once the user has turned that on."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

from lsprotocol import types

from regreen.api import Cancelled, Job, Run, file_of, language_name
from regreen.lsp import causes, diagnostics, wording, work
from regreen.lsp.commands import Reply, Target, aim
from regreen.lsp.failures import Failing, failing_in
from regreen.lsp.known_cause import Moment
from regreen.lsp.project import Project
from regreen.lsp.session import Session


async def run_tests(session: Session, argument: Target) -> Reply:
    project, tests = aim(session, argument)
    moment, run = await _run(session, project, tests, f"Running {wording.tests(tests)}")
    session.client.show(message := wording.outcome(run))
    await _find_cause(session, project, tests, moment, run)
    return Reply("failing" if run.failures else "passing", message)


async def run_and_explain(session: Session, project: Project, tests: list[str]) -> None:
    moment, run = await _run(session, project, tests, f"Running {wording.tests(tests)}")
    await _find_cause(session, project, tests, moment, run)


async def _run(
    session: Session, project: Project, tests: list[str], title: str, *, yields: bool = False
) -> tuple[Moment, Run]:
    """The marks are published at once, with nothing more than the run shows."""

    def task(job: Job) -> tuple[Moment, Run, list[Failing]]:
        moment = project.moment()
        run = project.workspace.repairs.run_tests(job, tests)
        return moment, run, failing_in(moment, run)

    moment, run, found = await work.perform(session, project, title, task, yields=yields)
    await show(session, project, tests, run, found)
    return moment, run


async def _find_cause(
    session: Session, project: Project, tests: list[str], ran_at: Moment, run: Run
) -> None:
    """Adds the cause and then the suspects to the marks. It gives way to any other work."""

    def task(job: Job) -> tuple[Run, list[Failing]]:
        is_current = ran_at.edits == project.edits
        moment = ran_at if is_current else project.moment()
        with causes.marking(session, project, job, moment) as heard:
            found = project.workspace.repairs.locate(heard, tests, run=run if is_current else None)
        return found.run, failing_in(moment, found.run, found.groups, found.causes)

    # Work that came meanwhile is for newer code, or finds the cause itself.
    if run.failures and not project.work:
        with suppress(Cancelled):
            title = "Finding the cause"
            run, found = await work.perform(session, project, title, task, yields=True, asks=False)
            await show(session, project, tests, run, found)
    await diagnostics.recall_cases(session, project)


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
        moment, run = await _run(session, project, tests, "Testing on save", yields=True)
        # A Rust file holds both tests and the code that other tests need.
        if run.failures or not project.view.codebase.is_source(file):
            await _find_cause(session, project, tests, moment, run)
            return
    moment, run = await _run(session, project, [], "Testing on save", yields=True)
    await _find_cause(session, project, [], moment, run)
