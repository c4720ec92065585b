"""Running tests on a command, and putting the results of any action on the marks."""

from collections.abc import Sequence
from contextlib import suppress

from regreen.api import Cancelled, Job, Location, Run
from regreen.lsp import causes, diagnostics, wording, work
from regreen.lsp.commands import Reply, Target, aim, meant
from regreen.lsp.failing import Failing, failing_in
from regreen.lsp.known_cause import Moment
from regreen.lsp.live import choice, following
from regreen.lsp.project import Project
from regreen.lsp.session import Session


async def run_tests(session: Session, argument: Target) -> Reply:
    project, tests = aim(session, argument)
    tests = tests or await meant(project)
    moment, run = await _run(session, project, tests)
    session.client.show(message := wording.outcome(run))
    await _find_cause(session, project, tests, moment, run)
    return Reply("failing" if run.failures else "passing", message)


async def run_and_explain(session: Session, project: Project, tests: list[str]) -> None:
    await _find_cause(session, project, tests, *await _run(session, project, tests))


async def _run(session: Session, project: Project, tests: list[str]) -> tuple[Moment, Run]:
    """The marks are published at once, with nothing more than the run shows."""

    def task(job: Job) -> tuple[Moment, Run, list[Failing]]:
        project.workspace.live.forget()
        moment = project.moment()
        run = project.workspace.repairs.run_tests(job, tests)
        return moment, run, failing_in(moment, run)

    title = f"Running {wording.tests(tests)}"
    moment, run, found = await work.perform(session, project, title, task, about=tests)
    await _mark(session, project, tests, moment, run, found)
    return moment, run


async def _find_cause(
    session: Session, project: Project, tests: list[str], moment: Moment, run: Run
) -> None:
    """Adds the cause and then the suspects to the marks. It gives way to any other work."""

    def task(job: Job) -> tuple[Moment, Location, list[Failing]]:
        is_current = moment.edits == project.edits
        now = moment if is_current else project.moment()
        with causes.marking(session, project, job, now) as heard:
            at = project.workspace.repairs.locate(heard, tests, run=run if is_current else None)
        return now, at, failing_in(now, at.run, at.groups, at.causes)

    # Work that came meanwhile is for newer code, or finds the cause itself.
    done = None
    if run.failures and not project.work:
        with suppress(Cancelled):
            title = "Finding the cause"
            done = await work.perform(session, project, title, task, yields=True, asks=False)
    if done:
        await show(session, project, tests, *done)
    else:
        await choice.acted(session, project)
    await diagnostics.recall_cases(session, project)


async def show(
    session: Session,
    project: Project,
    tests: Sequence[str],
    moment: Moment,
    location: Location,
    found: list[Failing],
) -> None:
    """The end of an action. Its marks go out now, and the values follow."""
    await _mark(session, project, tests, moment, location.run, found)
    following.find_values(session, project, moment, location)
    await choice.acted(session, project)


async def _mark(
    session: Session,
    project: Project,
    tests: Sequence[str],
    moment: Moment,
    run: Run,
    found: list[Failing],
) -> None:
    whole = (tests or ["."]) if run.complete and run.outcomes else ()
    project.ran(moment, run, whole, found)
    project.forget_view()
    await diagnostics.publish(session, project)
