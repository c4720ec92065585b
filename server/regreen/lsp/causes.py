"""Puts a cause on its tests' marks as soon as long work has found it."""

from collections.abc import Iterator
from contextlib import contextmanager

from regreen.api import Event, Explained, Job
from regreen.lsp import diagnostics
from regreen.lsp.failing import Failing
from regreen.lsp.known_cause import KnownCause, Moment
from regreen.lsp.project import Project
from regreen.lsp.session import Session


@contextmanager
def marking(session: Session, project: Project, job: Job, moment: Moment) -> Iterator[Job]:
    """For the worker's thread. The work goes on under the job that this gives."""

    def hear(event: Event) -> None:
        if isinstance(event, Explained) and event.cause != "unknown":
            cause, symbol_of = KnownCause.heard(event, moment), moment.view.codebase.test_symbol
            found = [
                Failing(test, symbol=symbol_of(test), cause=cause, basis=moment.basis)
                for test in event.tests
            ]
            session.client.on_loop(mark, found)

    def mark(found: list[Failing]) -> None:
        if moment.edits == project.edits:
            project.failures.explained(found)
            diagnostics.publish_soon(session, project)

    with job.part(heard_by=[hear, job.emit]) as part:
        yield part
