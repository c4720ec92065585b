"""Adds the log of a repair up to its status and message."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal

from msgspec.structs import replace

from regreen_experts.core.words import counted, listed
from regreen_experts.evidence.attempt import Verdict
from regreen_experts.evidence.cause import Cause, main_cause
from regreen_experts.pipelines.repair_log import RepairLog
from regreen_experts.pipelines.report import FailureGroup, Repair, Status
from regreen_experts.verifier.regressions import evidence_of, now_passing

_ALLOWED_BY = {"reach": "allow_addresses", "write": "allow_writes", "remove": "allow_writes"}
_REJECTED = "{} fix for this was rejected before: {}."
_NO_SEARCH = {
    "environment": "No edit to the source is the answer to that.",
    "conflict": "Nothing can be repaired until the conflicts are resolved.",
    "clock": "The source is left as it is, since only the date has changed.",
    "test_bug": "The source is left as it is, since the fault is in the tests.",
}
_SEARCHED = ("bug", "unknown")
_STRATEGIES = ("memory", "search", "model")


def report_of(log: RepairLog, stopped: Sequence[str] = (), *, has_model: bool = False) -> Repair:
    """`stopped` is what changed code was denied, after "it tries to"."""
    doubts = (each.reason for each in log.taken if each.verdict == "doubtful")
    doubt = " ".join(dict.fromkeys(doubts))
    evidence = evidence_of(log.baseline, log.run, whole=log.whole) if log.taken else ""
    evidence = " ".join(filter(None, [evidence, *(group.remark for group in log.groups)]))
    status = _status(log, doubt)
    causes = _settled(log)
    main = main_cause(causes)
    vetoes = dict.fromkeys(reason for group in log.groups for reason in group.vetoes)
    sentences = [doubt, evidence, *dict.fromkeys(log.flaky.values())]
    # The main cause has a place of its own in the report.
    unfixed = {failure.test for failure in log.unfixed} - log.flaky.keys()
    sentences += [c.explanation for c in causes if c is not main and unfixed.intersection(c.tests)]
    which = "Another" if log.taken else "A"
    sentences += [_REJECTED.format(which, why.rstrip(".")) for why in vetoes if why not in doubt]
    opinions = [own.sentence for own in log.opinions]
    sentences += [own for own in dict.fromkeys(opinions) if not (main and own == main.explanation)]
    if status == "passing" and log.baseline.all_gaps:
        sentences = ["No test that ran failed.", *log.baseline.all_gaps]
    elif status == "passing":
        sentences = ["The tests pass, so there is nothing to fix."]
    elif status == "unfixed" and main and main.name in _NO_SEARCH and not _tried(log):
        sentences.insert(0, _NO_SEARCH[main.name])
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
        causes=causes,
        may_help=tuple(_may_help(log, main, has_model=has_model)) if status == "unfixed" else (),
    )


def _may_help(
    log: RepairLog, main: Cause | None, *, has_model: bool
) -> Iterator[Literal["time", "model"]]:
    if main and main.name not in _SEARCHED:
        return
    if log.cut_short or any(group.left for group in log.groups):
        yield "time"
    if not has_model and any(group.suspects for group in log.groups):
        yield "model"


def _tried(log: RepairLog) -> bool:
    return any(group.attempts for group in log.groups)


def _settled(log: RepairLog) -> tuple[Cause, ...]:
    """The causes, with what the repair has shown where they had left it open."""
    causes = []
    for cause in log.causes:
        own = [g for g in log.groups if any(failure.test in cause.tests for failure in g.failures)]
        fixes = [g.best for g in own if g.best and g.best.verdict == "fixed"]
        is_open = cause.name in ("unknown", "changed_behaviour")
        if is_open and (told := [log.flaky[test] for test in cause.tests if test in log.flaky]):
            cause = Cause("flaky", told[0], cause.tests)
        elif shown := next((group.cause for group in own if group.cause), None):
            cause = replace(shown, tests=cause.tests)
        elif cause.name in ("unknown", "bug") and (blamed := _blames_environment(own)):
            step = "Check what the model says, since no test has shown it."
            cause = Cause("environment", blamed, cause.tests, (step,))
        elif is_open and fixes and not any(failure.test in cause.tests for failure in log.unfixed):
            files = listed([change.file for fix in fixes for change in fix.candidate.patch.changes])
            fault = (
                f"The fault is in {files}: the tests pass with an edit there that undoes nothing."
            )
            cause = Cause("bug", fault, cause.tests, change=cause.change)
        causes.append(cause)
    return tuple(causes)


def _blames_environment(groups: Sequence[FailureGroup]) -> str:
    """A model's sentence, unless an edit has made the tests pass."""
    opinions = (g.opinion for g in groups if g.opinion and not any(own.best for own in groups))
    return next((own.sentence for own in opinions if own.fault == "environment"), "")


def _status(log: RepairLog, doubt: str) -> Status:
    if not log.failures:
        return "passing"
    if log.taken:
        return "partial" if log.unfixed else "doubtful" if doubt else "fixed"
    return "flaky" if all(f.test in log.flaky for f in log.failures) else "unfixed"


def _nothing_found(log: RepairLog) -> str:
    suspects = [s for group in log.groups for s in group.suspects[:3]]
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
    left = {group.left for group in log.groups}
    if "unproved" in left:
        tried += ["the time ran out before an edit that passes the failing tests was verified"]
    elif any(group.passed_over for group in log.groups):
        tried += ["a small edit can make the tests pass, but only one that is very probably wrong"]
    elif not tried and any(group.turned_green for group in log.groups):
        tried = ["some edits made the failing tests pass, but none passed the other checks"]
    if "untried" in left and "unproved" not in left:
        tried += ["the time ran out with likely edits still untried"]
    if not (tried or any(group.screened or group.attempts for group in log.groups)):
        tried = ["no candidate was tried"]
    names = list(dict.fromkeys(suspect.label for suspect in suspects))[:3]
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
