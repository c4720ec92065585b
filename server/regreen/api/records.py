"""Results as plain data, as `--json` prints them and MCP returns them. These keys are public."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from regreen.api.codebase import Codebase
from regreen_experts.evidence.cause import Cause
from regreen_experts.evidence.results import Failure
from regreen_experts.evidence.suspect import Suspect
from regreen_experts.pipelines.diagnosis.findings import Conclusion, Values
from regreen_experts.pipelines.report import Location, Repair
from regreen_memory import Recalled

if TYPE_CHECKING:
    from regreen_experts.pipelines.diagnose import Diagnosis

_MOST_SUSPECTS = 20


def repair_record(repair: Repair, codebase: Codebase) -> dict[str, object]:
    return {
        "status": repair.status,
        "message": repair.message,
        "diff": repair.patch.diff(codebase.index.sources),
        "rung": repair.rung,
        "pipeline": repair.task.pipeline if repair.task else "repair",
        "expert": repair.expert or None,
        "summary": repair.summary,
        "evidence": repair.evidence,
        "doubt": repair.doubt,
        "failures": failure_records(repair.failures),
        "suspects": suspect_records(repair.first_suspects(5)),
        **cause_record(repair.cause),
        "alternatives": [alternative_record(each, codebase) for each in repair.alternatives],
    }


def alternative_record(repair: Repair, codebase: Codebase) -> dict[str, object]:
    return {
        "side": repair.side,
        "summary": repair.summary,
        "diff": repair.patch.diff(codebase.index.sources),
        "status": repair.status,
        "evidence": repair.evidence,
        "doubt": repair.doubt,
    }


def cause_record(cause: Cause | None) -> dict[str, object]:
    return {
        "cause": cause.name if cause else None,
        "explanation": cause.explanation if cause else "",
        "next_steps": list(cause.next_steps) if cause else [],
    }


def failure_records(failures: Iterable[Failure]) -> list[dict[str, object]]:
    return [
        {"test": failure.test, "exception": failure.exception, "message": failure.message}
        for failure in failures
    ]


def suspect_records(suspects: Iterable[Suspect]) -> list[dict[str, object]]:
    return [
        {
            "file": suspect.symbol.file,
            "symbol": suspect.symbol.name,
            "line": suspect.line,
            "score": round(suspect.score, 4),
            "reasons": list(suspect.reasons),
        }
        for suspect in suspects
    ]


def location_record(location: Location) -> dict[str, object]:
    return {
        "status": "failing" if location.failures else "passing",
        "suspects": suspect_records(location.suspects[:_MOST_SUSPECTS]),
        "failures": failure_records(location.failures),
        **cause_record(location.cause),
    }


def recalled_records(found: Iterable[Recalled]) -> list[dict[str, object]]:
    kept = ("id", "kind", "title", "status", "verified", "source", "path")
    return [
        {key: getattr(each.note, key) for key in kept}
        | {"stale": each.stale, "score": each.score, "text": each.text}
        for each in found
    ]


def diagnosis_record(diagnosis: "Diagnosis | None") -> dict[str, object]:
    """The same keys when there was nothing to diagnose."""
    found = diagnosis.conclusion if diagnosis else Conclusion("nothing", "", "", 0)
    record: dict[str, object] = {
        "status": "diagnosed" if diagnosis else "passing",
        **cause_record(diagnosis.facts.cause if diagnosis else None),
        "root_cause": found.root_cause,
        "suggestion": found.suggestion,
        "confidence": round(found.confidence, 2),
        "basis": found.basis,
        "doubt": found.doubt,
        "evidence": [
            {"file": each.file or None, "line": each.line, "text": each.text, "remark": each.remark}
            for each in found.evidence
        ],
    }
    if diagnosis is None:
        lists = ("failures", "other_failures", "suspects", "notes")
        return record | {key: [] for key in lists} | {"expert": None, "case": None}
    facts = diagnosis.facts
    values = (facts.values.get(suspect.symbol, Values()) for suspect in facts.suspects)
    return record | {
        "failures": failure_records(facts.failures),
        "other_failures": failure_records(diagnosis.others),
        "suspects": [
            suspect | {"values": {"failing": own.failing, "passing": own.passing}}
            for suspect, own in zip(suspect_records(facts.suspects), values, strict=True)
        ],
        "notes": [
            {key: getattr(each.note, key) for key in ("id", "kind", "title", "status")}
            | {"score": each.score, "stale": each.stale, "used": each.note.id in found.notes}
            for each in facts.notes
        ],
        "expert": diagnosis.expert or None,
        "case": diagnosis.case.id if diagnosis.case else None,
    }
