"""Marks failures, causes and suspects as soon as long work finds them: it may be cancelled."""

from collections.abc import Iterator
from contextlib import contextmanager

from msgspec.structs import replace

from regreen.api import Event, Explained, Job, Run, Suspect, SuspectsFound, Tested
from regreen.lsp import diagnostics
from regreen.lsp.failing import Failing, failing_in, placed
from regreen.lsp.known_cause import KnownCause, Moment
from regreen.lsp.places import Place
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
        elif isinstance(event, Tested) and event.run.failures:
            session.client.on_loop(mark_run, event.run, failing_in(moment, event.run))
        elif isinstance(event, SuspectsFound):
            session.client.on_loop(mark_suspects, event.tests, placed(moment.view, event.suspects))

    def mark_suspects(tests: tuple[str, ...], suspects: tuple[tuple[Suspect, Place], ...]) -> None:
        project.failures.amend(tests, moment.basis, lambda own: replace(own, suspects=suspects))
        diagnostics.publish_soon(session, project)

    def mark_run(run: Run, found: list[Failing]) -> None:
        project.ran(moment, run, (), found)
        diagnostics.publish_soon(session, project)

    def mark(found: list[Failing]) -> None:
        if moment.edits == project.edits:
            project.failures.explained(found)
            diagnostics.publish_soon(session, project)

    with job.part(heard_by=[hear, job.emit]) as part:
        yield part
