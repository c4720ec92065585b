"""Adds the log of a repair up to its status and message."""

from collections import Counter
from collections.abc import Sequence

from regreen_experts.core.words import counted, listed
from regreen_experts.evidence.attempt import Verdict
from regreen_experts.pipelines.repair_log import RepairLog
from regreen_experts.pipelines.report import FailureGroup, Repair, Status
from regreen_experts.verifier.regressions import evidence_of, now_passing

_ALLOWED_BY = {"reach": "allow_addresses", "write": "allow_writes", "remove": "allow_writes"}
_STRATEGIES = ("memory", "search", "model")


def report_of(log: RepairLog, stopped: Sequence[str] = ()) -> Repair:
    """`stopped` is what changed code was denied, after "it tries to"."""
    doubts = (each.reason for each in log.taken if each.verdict == "doubtful")
    doubt = " ".join(dict.fromkeys(doubts))
    evidence = evidence_of(log.baseline, log.run, whole=log.whole) if log.taken else ""
    status = _status(log, doubt)
    sentences = [doubt, evidence, *dict.fromkeys(log.flaky.values())]
    if status == "passing" and log.baseline.all_gaps:
        sentences = ["No test that ran failed.", *log.baseline.all_gaps]
    elif status == "passing":
        sentences = ["The tests pass, so there is nothing to fix."]
    elif status == "unfixed":
        sentences += [_nothing_found(log), _stopped(stopped)]
    return Repair(
        status,
        " ".join(filter(None, sentences)),
        log.baseline,
        log.patch,
        max((each.candidate.strategy for each in log.taken), key=_STRATEGIES.index, default=None),
        "; ".join(each.candidate.summary for each in log.taken),
        evidence,
        doubt,
        tuple(log.groups) or ((FailureGroup(log.failures),) if log.failures else ()),
        tuple(dict.fromkeys(log.warnings)),
        tuple(now_passing(log.baseline, log.run)) if log.taken else (),
    )


def _status(log: RepairLog, doubt: str) -> Status:
    if not log.failures:
        return "passing"
    if log.taken:
        return "partial" if log.unfixed else "doubtful" if doubt else "fixed"
    return "flaky" if all(f.test in log.flaky for f in log.failures) else "unfixed"


def _nothing_found(log: RepairLog) -> str:
    suspects = [s.symbol for group in log.groups for s in group.suspects[:3]]
    if missing := [name for group in log.groups for name in group.missing]:
        attempts = [attempt for group in log.groups for attempt in group.attempts]
        why = attempts[-1].reason if attempts else "Only a model can write it."
        return f"No fix found: the tests need {listed(missing)}, which does not exist. {why}"
    if not suspects:
        return (
            "No fix found: the failure reaches none of the project's source code, so look at"
            " the test itself and at what it needs installed."
        )
    verdicts = Counter(a.verdict for group in log.groups for a in group.attempts)
    words: dict[Verdict, str] = {
        "failed": "did not make the test pass",
        "broke": "broke other tests",
        "refused": "cheated",
        "known": "had been rejected before",
    }
    tried = [
        f"{counted(verdicts[verdict], 'candidate')} {what}"
        for verdict, what in words.items()
        if verdicts[verdict]
    ]
    if not tried and any(group.turned_green for group in log.groups):
        tried = ["some edits made the failing tests pass, but none passed the other checks"]
    if log.cut_short and not tried:
        tried = ["no candidate was tried"]
    names = list(dict.fromkeys(symbol.name for symbol in suspects))[:3]
    shadows = sorted(log.baseline.shadowed.items())[:1]
    return " ".join(
        [
            f"No fix found: {listed(tried) or 'no candidate passed the tests'}.",
            *filter(None, [log.cut_short]),
            f"Look at {listed(names)} first.",
            *(f"The tests import {path}, not the project's {file}." for file, path in shadows),
        ]
    )


def _stopped(acts: Sequence[str]) -> str:
    if not acts:
        return ""
    told = f"Some candidates were stopped when they tried to {listed(acts, most=2)}."
    if key := _ALLOWED_BY.get(acts[0].partition(" ")[0]):
        told += f" If the tests are meant to, and it can do no harm, list that place under `{key}`."
    return told
