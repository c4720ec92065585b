"""Puts what the live loop finds on the marks, as it comes."""

from collections.abc import Callable
from functools import partial

from msgspec.structs import replace

from regreen.api import Broke, Located, News, Prepared, Repair, Run, Shown, Tested
from regreen.lsp import diagnostics
from regreen.lsp.failing import Failing, failing_in
from regreen.lsp.known_cause import Moment
from regreen.lsp.places import Place
from regreen.lsp.project import Project
from regreen.lsp.session import Session


def listener(session: Session, project: Project, moment: Moment) -> Callable[[News], None]:
    """For the worker's thread, where the news are tied to the text of that moment."""
    on_loop, place = session.client.on_loop, partial(Place.of, moment.view)
    has_failed = False

    def hear(news: News) -> None:
        match news:
            case Tested(run, whole):
                on_loop(tested, run, whole, failing_in(moment, run))
            case Shown(test, lines, passing_test):
                values = tuple((each, place(each.file, each.line)) for each in lines)
                on_loop(amend, {test: {"values": values, "passing_test": passing_test}})
            case Broke(tests, file, line, end_line):
                lines_of_edit = place(file, line), place(file, end_line)
                on_loop(amend, {test: {"broke": lines_of_edit} for test in tests})
            case Located(at):
                run = replace(at.run, failures=at.failures)
                found = failing_in(moment, run, at.groups, at.causes)
                on_loop(amend, {e.test: {"suspects": e.suspects, "cause": e.cause} for e in found})
                on_loop(lambda: session.start(diagnostics.recall_cases(session, project)))
            case Prepared(repair):
                on_loop(prepared, repair)

    def tested(run: Run, whole: tuple[str, ...], found: list[Failing]) -> None:
        nonlocal has_failed
        if project.ran(moment, run, whole, found):
            diagnostics.publish_soon(session, project, at_once=bool(found) and not has_failed)
        has_failed |= bool(found)

    def amend(fields: dict[str, dict[str, object]]) -> None:
        project.failures.amend(fields, moment.basis, lambda own: replace(own, **fields[own.test]))
        diagnostics.publish_soon(session, project)

    def prepared(repair: Repair) -> None:
        if moment.edits == project.edits:
            project.live.prepared = repair
            diagnostics.publish_soon(session, project)

    return hear
