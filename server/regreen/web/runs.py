"""The pages on past work: the runs, each as a timeline, and the experts' records."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from msgspec.structs import replace
from starlette.responses import Response

from regreen.api import Browsing, Step
from regreen.web.visit import Visit

_LATEST = 10


def listing(visit: Visit) -> Response:
    expert = visit.field("expert")
    runs = [run for run in visit.workspace.runs.list() if expert in ("", run.expert)]
    return visit.page("runs.html", paged=visit.paged(runs))


def show(visit: Visit) -> Response:
    run = visit.subject(visit.workspace.runs.get)
    notes = Browsing(visit.workspace).notes
    return visit.page(
        "run.html",
        run=run,
        steps=list(_joined(run.steps)),
        span=max([run.seconds, 0.001, *(step.at + step.seconds for step in run.steps)]),
        recalled=[notes[id] for id in run.notes if id in notes],
    )


def _joined(steps: Iterable[Step]) -> Iterator[Step]:
    """A search reports its count many times over, and is one step for a reader."""

    def key(step: Step) -> object:
        return re.sub(r"\d[\d,]*", "", step.message) if step.stage == "search" else step

    for _, group in groupby(steps, key):
        own = list(group)
        yield replace(own[-1], at=own[0].at, seconds=sum(step.seconds for step in own))


def experts(visit: Visit) -> Response:
    standings = visit.workspace.experts.standings()
    return visit.page(
        "experts.html", standings=sorted(standings, key=lambda s: (not s.draft, -s.record.tasks))
    )


def expert(visit: Visit) -> Response:
    standing = visit.subject(visit.workspace.experts.standing)
    runs = [run for run in visit.workspace.runs.list() if run.expert == standing.expert.name]
    return visit.page("expert.html", standing=standing, runs=runs[:_LATEST], total=len(runs))
