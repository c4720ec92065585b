"""Runs the live loop until it is at rest, and again after whatever has cut it short."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from regreen.api import Event, Explained, Job, Location, Progress, RegreenError, Work
from regreen.lsp import causes, diagnostics
from regreen.lsp.known_cause import Moment
from regreen.lsp.live.news import listener
from regreen.lsp.project import Project
from regreen.lsp.session import Session

_BETWEEN_STEPS_SECONDS = 0.2
"""An action may be several pieces of work, and has ended when none has followed for this long."""


def restart(session: Session, project: Project) -> None:
    """The code has changed, so what is running is of no use. Nothing here may wait."""
    project.live.is_due = False
    if project.live.work:
        project.live.work.job.cancel()
    if all(work.yields for work in project.work):
        _submit(session, project)
    else:
        project.live.is_due = True
    _drive(session, project)


def run_again(session: Session, project: Project) -> None:
    """After what is running. If the code turns out to be the same, no test runs."""
    project.live.is_due = True
    _drive(session, project)


def find_values(session: Session, project: Project, moment: Moment, location: Location) -> None:
    """Of the failures that an action has found. With tests on save, the loop finds them."""
    if location.failures and not (project.live.choice or project.work):
        tell, codebase = listener(session, project, moment), moment.view.codebase
        quietly(project, lambda job: project.workspace.live.values(job, codebase, location, tell))


def quietly(project: Project, task: Callable[[Job], None]) -> None:
    """Work that nobody waits for, and that the next save or action can do without."""

    def harmless(job: Job) -> None:
        with suppress(RegreenError):
            task(job)

    _start(project, harmless)


def _start(project: Project, task: Callable[[Job], None], *shown: Callable[[Event], None]) -> None:
    def without_questions(job: Job) -> None:
        project.live.is_working = True
        try:
            task(job)
        finally:
            project.live.is_working = False

    project.live.work = Work(without_questions, *shown, yields=True)
    project.worker.submit(project.live.work)


async def after_the_action(project: Project) -> None:
    while project.work:
        await project.work[-1].ended.wait()
        await asyncio.sleep(_BETWEEN_STEPS_SECONDS)


def _submit(session: Session, project: Project) -> None:
    live, workspace = project.live, project.workspace
    failing = [each.test for each in project.failures]

    def follow(job: Job) -> None:
        if live.is_doubted:
            live.is_doubted = False
            workspace.live.forget()
        # Finding the secrets walks the project, so a save of code does not wait for it.
        knows_secrets, live.knows_secrets = live.knows_secrets, True
        moment = live.moment = project.moment(knows_secrets=knows_secrets)
        with causes.marking(session, project, job, moment) as heard:
            tell = listener(session, project, moment)
            workspace.live.follow(heard, moment.view.codebase, failing, tell)
        workspace.secrets.refresh()

    def show(event: Event) -> None:
        stage = "cause" if isinstance(event, Explained) else live.stage
        live.stage = event.stage if isinstance(event, Progress) else stage
        session.status.send()

    live.stage = "test"
    _start(project, follow, partial(session.client.on_loop, show))


def _drive(session: Session, project: Project) -> None:
    if project.live.driver is None:
        project.live.driver = session.start(_until_at_rest(session, project))
        project.live.driver.add_done_callback(lambda _: session.status.send())
    session.status.send()


async def _until_at_rest(session: Session, project: Project) -> None:
    live, ended = project.live, None
    tested_before = live.moment
    try:
        while live.is_due or live.work is not ended:
            if (work := live.work) and work is not ended:
                await _end_of(session, work)
                with session.client.showing_errors():
                    work.future.result()
                ended = work
                live.is_due |= work.job.cancelled and live.work is work
            elif project.work:
                await after_the_action(project)
            else:
                live.is_due = False
                _submit(session, project)
            if not live.is_due and live.work is ended:
                await diagnostics.publish(session, project)
        if live.moment is not tested_before:
            # What was typed or reloaded during the run gets a second look.
            project.typed_in |= project.workspace.buffers.keys() | live.tested_buffers.keys()
            project.stale.set()
    finally:
        if live.driver is asyncio.current_task():
            live.driver = None
        live.rested_at = time.time()


async def _end_of(session: Session, work: Work[object]) -> None:
    """Unlike waiting for its future, this can be given up with no effect on the work."""
    has_ended = asyncio.Event()
    work.future.add_done_callback(lambda _: session.client.on_loop(has_ended.set))
    await has_ended.wait()
