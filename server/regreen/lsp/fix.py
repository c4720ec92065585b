"""A repair or a test update, which ends in a proposal or in an account of what was tried."""

import asyncio
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from regreen.api import Job, Location, Repair, beyond_the_causes, counted, offers_of
from regreen.lsp import (
    causes,
    diagnostics,
    editor_model,
    experts,
    markdown,
    proposals,
    reports,
    run_tests,
    wording,
    work,
)
from regreen.lsp.client import Level
from regreen.lsp.commands import Reply, Target, aim, meant
from regreen.lsp.failing import Failing, failing_in
from regreen.lsp.known_cause import Moment
from regreen.lsp.reports import Report
from regreen.lsp.session import Session

_ATTEMPTS = 8


class Text(Struct, frozen=True):
    text: str


async def fix(session: Session, argument: Target) -> Reply:
    project, tests = aim(session, argument)
    if argument.expert:
        expert = await asyncio.to_thread(project.workspace.experts.get, argument.expert)
        if experts.does_tasks(expert):
            return await experts.perform(session, argument, expert)
    is_named, tests = bool(tests), tests or project.failures.to_run(project.view)
    tests = tests or await meant(project)
    is_meant, so_far = argument.update_tests, bool(project.live.driver and not is_named)

    def task(job: Job) -> tuple[Moment, Repair, list[Failing]]:
        moment, repairs = project.moment(), project.workspace.repairs
        with causes.marking(session, project, job, moment) as heard:
            repair = repairs.fix(
                heard, tests, expert=argument.expert, update_tests=is_meant, so_far=so_far
            )
            if repair.status == "passing" and repair.run.failures and not is_named:
                # Those that were known to fail pass now, and others have taken their place.
                repair = repairs.fix(heard, expert=argument.expert, update_tests=is_meant)
        return moment, repair, failing_in(moment, repair.run, repair.groups, repair.causes)

    title = f"{'Updating' if is_meant else 'Fixing'} {wording.tests(tests)}"
    moment, repair, found = await work.perform(session, project, title, task, about=tests)
    location = Location(repair.run, repair.failures, groups=repair.groups)
    await run_tests.show(session, project, tests, moment, location, found)
    session.start(diagnostics.recall_cases(session, project))
    for warning in repair.warnings:
        session.client.show(warning, Level.Warning)
    worked_on = {failure.test for failure in repair.failures}
    found = [each for each in found if each.test in worked_on]
    reply = Reply(repair.status, repair.message)
    rest = beyond_the_causes(repair)
    told = f"{wording.explanation(repair.causes)} {rest}".strip()
    if offers_of(repair):
        if is_meant and not repair.patch.changes:
            session.client.show(repair.message, Level.Warning)
        reply = await proposals.propose(session, project, repair, found, moment.edits)
    elif repair.status == "unfixed":
        view, title = project.view, "No update found" if is_meant else "No fix found"
        parts = [*reports.causes_part(repair.causes), markdown.prose(rest)]
        parts += ["## Failures", *reports.failures_part(view, found)]
        parts += [*reports.suspects_part(view, found), *_tried(repair)]
        report = Report("unfixed", title, parts, told, reports.locations(view, found))
        await reports.deliver(session, report)
        session.start(editor_model.offer(session, project, repair, is_meant))
    else:
        session.client.show(told, Level.Warning if found else Level.Info)
    cause = repair.cause
    return replace(reply, cause=cause.name, explanation=cause.explanation) if cause else reply


async def update_tests(session: Session, argument: Target) -> Reply:
    return await fix(session, replace(argument, update_tests=True))


async def show_command(session: Session, argument: Text) -> Reply:
    """A plugin copies the command instead. Regreen never runs it."""
    session.client.show(message := f"Run this in a terminal: {argument.text}")
    return Reply("done", message)


def _tried(repair: Repair) -> Iterator[str]:
    attempts = [attempt for group in repair.groups for attempt in group.attempts]
    if attempts:
        yield "## Tried"
        yield "\n".join(
            f"- {markdown.text(f'{wording.sentence(each.candidate.summary)} {each.reason}')}"
            for each in attempts[:_ATTEMPTS]
        )
    if more := len(attempts[_ATTEMPTS:]):
        yield f"And {counted(more, 'more candidate')}."
