"""The last step of a repair: what it leaves in memory."""

from collections.abc import Iterable, Sequence
from functools import partial

from msgspec.structs import replace

from regreen_experts.core.words import first_line, listed
from regreen_experts.evidence.attempt import Attempt
from regreen_experts.evidence.results import function_id
from regreen_experts.notes import diagnosed
from regreen_experts.notes.anchors import anchor_of
from regreen_experts.notes.diffs import anchors_of, hunks_of
from regreen_experts.notes.failures import symptoms_of
from regreen_experts.notes.recollection import WITNESS, WITNESS_CODE, code_involved
from regreen_experts.pipelines.report import FailureGroup, Repair
from regreen_experts.symbols import SymbolIndex
from regreen_memory import CAUSE, FIX, REASON, TRIED, Hunk, Memory, Note, NoteError, body_of

_UNRESOLVED_CONFIDENCE = 0.3


def remember_run(memory: Memory, index: SymbolIndex, repair: Repair) -> None:
    """What the run found out by itself, which stays in the user's folder until confirmed."""
    for group in repair.groups:
        for attempt in group.attempts:
            # A time-out may have been the machine's fault.
            if (
                attempt.candidate.strategy != "search"
                and attempt.verdict in ("broke", "failed")
                and attempt.failures
                and not any(failure.hung for failure in attempt.failures)
                and (attempt.verdict == "broke" or attempt.candidate.strategy == "model")
            ):
                memory.capture(_rejection(index, group, attempt, attempt.reason, by_user=False))
    # What is known to be no fault of the source is no open case of the source.
    if repair.status == "unfixed" and repair.cause and repair.cause.name in ("bug", "unknown"):
        for group in repair.groups[:1]:
            if group.suspects:
                memory.capture(_unresolved(index, group))


def remember_accepted(memory: Memory, index: SymbolIndex, repair: Repair) -> tuple[str, ...]:
    """Gives the ids of the new cases. An update of the tests mends no fault, so it is no case."""
    known, added = set(memory.catalog.notes), []
    for group in repair.groups if repair.side == "source" else ():
        best = group.best
        if best is None or best.reverts or not group.failures:
            continue
        memory.hit(group.notes if best.candidate.strategy == "model" else best.candidate.notes)
        if case := memory.capture(_case(index, group, best)):
            _close_unresolved(memory, case)
            added += [case.id] * (case.id not in known)
    return tuple(added)


def set_standing(memory: Memory, cases: Iterable[str], *, holds: bool) -> None:
    """Mark cases right or wrong. They stay on disk, since a person may have added to them."""
    for case in filter(memory.catalog.notes.__contains__, cases):
        try:
            memory.change(case, "redo" if holds else "undo", partial(replace, verified=holds))
        except NoteError as error:
            memory.warn_once(str(error))


def remember_rejected(memory: Memory, index: SymbolIndex, repair: Repair, reason: str) -> None:
    for group in repair.groups:
        if group.best is not None:
            rejection = _rejection(index, group, group.best, reason, by_user=True)
            if memory.capture(rejection):
                # The user's newer word on the same change counts.
                notes, change = memory.catalog.notes.values(), _change(rejection)
                cases = (note for note in notes if note.kind == "case" and note.in_force)
                same = [case.id for case in cases if change and _change(case) == change]
                set_standing(memory, same, holds=False)


def _change(note: Note) -> list[object]:
    return [(hunk.file, hunk.symbol, hunk.removed, hunk.added) for hunk in note.hunks]


def _case(index: SymbolIndex, group: FailureGroup, attempt: Attempt) -> Note:
    candidate = attempt.candidate
    hunks = hunks_of(index, candidate.patch)
    sections = {CAUSE: cause_of(hunks), FIX: f"{candidate.summary.rstrip('.')}. {attempt.evidence}"}
    return Note(
        kind="case",
        layer="expert" if group.expert else "project",
        expert=group.expert,
        title=candidate.summary,
        body=body_of("", sections, hunks=hunks, symptoms=symptoms_of(index, group.failures)),
        source=f"repair ({candidate.strategy})",
        verified=True,
        anchors=anchors_of(index, candidate.patch, applied=True),
    )


def cause_of(hunks: Sequence[Hunk]) -> str:
    """What a fix shows of the fault, when nobody has put it in words."""
    hunk = next((hunk for hunk in hunks if hunk.symbol), hunks[0])
    place = f"`{hunk.symbol or hunk.file}`"
    if removed := first_line("\n".join(hunk.removed), 100):
        return f"{place} had `{removed}`."
    return f"{place} lacked `{first_line(chr(10).join(hunk.added), 100)}`."


def _rejection(
    index: SymbolIndex, group: FailureGroup, attempt: Attempt, reason: str, *, by_user: bool
) -> Note:
    candidate = attempt.candidate
    witness = "" if by_user else attempt.failures[0].test
    code = code_involved(index, witness, group.suspects) if witness else ""
    return Note(
        kind="rejected_solution",
        layer="expert" if group.expert else "project",
        expert=group.expert,
        title=candidate.summary,
        body=body_of(
            "",
            {TRIED: "", REASON: reason or "No reason was given."},
            hunks=hunks_of(index, candidate.patch),
            diff_under=TRIED,
            symptoms=symptoms_of(index, group.failures),
        ),
        status="dead_end" if attempt.verdict == "failed" else "active",
        environment={WITNESS: witness, WITNESS_CODE: code} if witness else {},
        source="user" if by_user else f"repair ({candidate.strategy})",
        anchors=anchors_of(index, candidate.patch, applied=False),
        shared=by_user,
    )


def _unresolved(index: SymbolIndex, group: FailureGroup) -> Note:
    names = [f"`{suspect.label}`" for suspect in group.suspects[:3]]
    return Note(
        kind="case",
        layer="expert" if group.expert else "project",
        expert=group.expert,
        title=f"No fix found for {function_id(group.failures[0].test)}",
        body=body_of(
            "",
            {CAUSE: f"Unknown. Most suspect: {listed(names)}."},
            symptoms=symptoms_of(index, group.failures),
        ),
        status="unresolved",
        confidence=_UNRESOLVED_CONFIDENCE,
        source="repair",
        anchors=(anchor_of(index, group.suspects[0].symbol),),
        shared=False,
    )


def _close_unresolved(memory: Memory, case: Note) -> None:
    tests = {symptom.test for symptom in case.symptoms}
    for note in list(memory.catalog.notes.values()):
        is_open = note.status == "unresolved" and note.in_force
        is_open = is_open and note.source in ("repair", diagnosed.SOURCE)
        if is_open and {symptom.test for symptom in note.symptoms} <= tests:
            try:
                memory.link(note.id, "superseded_by", case.id)
            except NoteError as error:
                memory.warn_once(str(error))
