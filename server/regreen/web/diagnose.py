"""The form to diagnose, the wait, and the diagnosis."""

import secrets
from collections.abc import Mapping
from concurrent.futures import wait

from starlette.exceptions import HTTPException
from starlette.responses import Response

from regreen.api import Cancelled, Complaint, RegreenError, context_of, diagnose, tests_for
from regreen.web.visit import Visit, WebDiagnosis

_KEPT = 20
_FIELDS = ("tests", "symptom", "log", "context")
_PATIENCE_SECONDS = 0.5
"""What ends this soon needs no page to wait on."""


def form(visit: Visit) -> Response:
    earlier = visit.state.diagnoses.get(visit.field("again"))
    return _form(visit, earlier.typed if earlier else dict.fromkeys(_FIELDS, ""))


def start(visit: Visit) -> Response:
    workspace, diagnoses = visit.workspace, visit.state.diagnoses
    typed = {name: visit.field(name) for name in _FIELDS}
    tests = _lines(typed["tests"])
    try:
        complaint = Complaint(typed["symptom"], typed["log"], context_of(_lines(typed["context"])))
        ids = tests_for(complaint, tests, workspace, workspace.root)
    except RegreenError as error:
        return _form(visit, typed, str(error))
    work = visit.state.worker.start(lambda job: diagnose(workspace, job, ids, complaint)[1])
    id = secrets.token_hex(4)
    diagnoses[id] = WebDiagnosis(typed, work)
    for old in list(diagnoses)[:-_KEPT]:
        diagnoses.pop(old).work.job.cancel()
    return visit.redirect(f"/diagnose/{id}")


def show(visit: Visit) -> Response:
    started = _started(visit)
    if not wait([started.work.future], _PATIENCE_SECONDS).done:
        return visit.page("waiting.html", work=started.work, refresh=1)
    try:
        diagnosis = started.work.future.result()
    except Cancelled:
        return _form(visit, started.typed, notice="Cancelled.")
    except RegreenError as error:
        return _form(visit, started.typed, str(error))
    if diagnosis is None:
        notice = "No test fails. Give a symptom or a log to diagnose."
        return _form(visit, started.typed, notice=notice)
    return visit.page("diagnosis.html", diagnosis=diagnosis)


def cancel(visit: Visit) -> Response:
    _started(visit).work.job.cancel()
    return visit.redirect(f"/diagnose/{visit.id}")


def _form(visit: Visit, typed: Mapping[str, str], problem: str = "", notice: str = "") -> Response:
    running = [id for id, own in list(visit.state.diagnoses.items()) if not own.work.future.done()]
    return visit.page(
        "diagnose.html",
        400 if problem else 200,
        typed=typed,
        problem=problem,
        done=notice,
        failing=visit.workspace.testing.last_failed(),
        running=running,
    )


def _started(visit: Visit) -> WebDiagnosis:
    if started := visit.state.diagnoses.get(visit.id):
        return started
    raise HTTPException(404, "This diagnosis is no longer at hand. Its run is under Runs.")


def _lines(text: str) -> list[str]:
    return list(filter(None, map(str.strip, text.split("\n"))))
