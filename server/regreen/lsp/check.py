"""Check: the verdict on the uncommitted change, with a link to each finding."""

import asyncio

from msgspec import Struct

from regreen import api
from regreen.api import Job, counted
from regreen.lsp import markdown, reports, work
from regreen.lsp.commands import Reply
from regreen.lsp.places import Place
from regreen.lsp.reports import Report
from regreen.lsp.session import Session
from regreen.lsp.view import View

_TITLES = {
    "ok": "The change is OK",
    "doubtful": "The change is doubtful",
    "failing": "The change breaks tests",
}


class Since(Struct, frozen=True):
    uri: str | None = None
    base: str | None = None


async def check(session: Session, argument: Since) -> Reply:
    project = session.choose(argument.uri)[0]

    def task(job: Job) -> tuple[View, "api.Review"]:
        return project.moment().view, api.check_change(project.workspace, job, argument.base)

    then, review = await work.perform(session, project, "Checking the change", task)
    if not review.findings:
        summary = f"{_TITLES['ok']}. {review.message}" if review.files else review.message
        session.client.show(summary)
        return Reply("ok", summary)
    report = await asyncio.to_thread(_report, then, project.view, review)
    await reports.deliver(session, report)
    return Reply(review.status, report.summary)


def _report(then: View, view: View, review: "api.Review") -> Report:
    """`then` holds the text that was checked. The user may have typed since."""
    rows: list[str] = []
    locations: list[object] = []
    for each in review.findings:
        file, kind = each.file, each.kind.replace("_", " ")
        line = Place(file, each.line, then.codebase.text(file)).now(view) or each.line
        place = markdown.text(f"{file}:{line}")
        if view.codebase.exists(file):
            place = markdown.link(place, view.uri(file), line)
            message = api.printable(f"{kind}: {each.message}")
            where = {"uri": view.uri(file), "range": view.code(file, line)}
            locations.append(where | {"message": message})
        rows.append(f"- {place} **{kind}:** {markdown.text(each.message)}")
    title = _TITLES[review.status]
    summary = f"{title}, with {counted(len(rows), 'finding')}. {review.message}"
    parts = [markdown.text(review.message), "\n".join(rows)]
    return Report("check", title, parts, summary, locations)
