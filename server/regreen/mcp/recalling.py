"""`search_similar_bugs`, `recall_pitfalls` and `get_bug_stats`."""

from collections import Counter
from collections.abc import Sequence
from typing import Annotated

from msgspec import Meta, Struct

from regreen.api import (
    CAUSE,
    FIX,
    Assistant,
    Job,
    Kind,
    Recalled,
    RegreenError,
    Usage,
    Workspace,
    clip,
    counted,
    disputed,
    is_about_code,
)
from regreen.mcp.tool import MOST_LOG, MOST_WORDS, Answer, Arguments, Log, Places, Tool

_MOST_CHARACTERS = 2000
_SPARE = 20
"""More notes are recalled than asked for, as some are of another kind or are left out."""

TopK = Annotated[int, Meta(ge=1, le=50, description="At most this many notes in a list.")]


class _Note(Struct):
    id: str
    kind: Kind
    title: str
    text: str
    diff: Annotated[str, Meta(description="For a rejected solution, the change to avoid.")]
    at: list[str]
    stale: Annotated[bool, Meta(description="The code has changed since. Check before you rely.")]
    verified: bool
    disputed: Annotated[bool, Meta(description="An assistant called this person's note wrong.")]
    shared: Annotated[bool, Meta(description="A person wrote or confirmed it, and it is in git.")]
    hit_count: int


class _Case(_Note):
    similarity: Annotated[float, Meta(description="For ranking only; it can be over 1.")]
    root_cause: str
    fix: str


class _Search(Arguments, frozen=True, kw_only=True):
    query: Annotated[
        str, Meta(max_length=MOST_LOG, description="The symptom or the error message.")
    ] = ""
    error_log: Log = ""
    top_k: TopK = 5


class _Found(Answer):
    found: int
    cases: list[_Case]
    pitfalls: list[_Note]
    message: str


def search_similar_bugs(workspace: Workspace, job: Job, given: _Search) -> dict[str, object]:
    """Search this project's memory for past bugs like the one at hand. Call it first when you meet
    an error or a failing test. It returns `cases` (root cause and fix) and the related `pitfalls`,
    among them fixes that were tried and rejected, best first. An empty answer means that nothing
    is relevant.
    """
    if not (given.query.strip() or given.error_log.strip()):
        raise RegreenError("Say what to search for, in `query` or `error_log`.")
    found = workspace.notes.search(given.query, given.error_log, given.top_k + _SPARE)
    found, message = _fitting(workspace, found, "" if given.error_log.strip() else given.query)
    cases = [each for each in found if each.note.kind == "case"][: given.top_k]
    others = [each for each in found if each.note.kind != "case"][: given.top_k]
    records = _records(workspace, [*cases, *others])
    return {
        "found": len(records),
        "cases": records[: len(cases)],
        "pitfalls": records[len(cases) :],
        "message": message,
    }


class _Recall(Arguments, frozen=True, kw_only=True):
    query: Annotated[
        str, Meta(max_length=MOST_WORDS, description="The change that you mean to make.")
    ] = ""
    at: Places = ()
    top_k: TopK = 10


class _Pitfalls(Answer):
    notes: list[_Note]
    message: str


def recall_pitfalls(workspace: Workspace, job: Job, given: _Recall) -> dict[str, object]:
    """Before you change code, learn what not to do there: the solutions that were tried and
    rejected, with the reason, the known pitfalls and the project's constraints. Name the files or
    functions in `at`, describe the change in `query`, or both.
    """
    if not (given.query.strip() or given.at):
        raise RegreenError("Name some code in `at`, or describe the change in `query`.")
    assistant = Assistant(workspace)
    found = [each for place in given.at for each in assistant.notes_at(place)]
    if given.query.strip():
        found += workspace.notes.search(given.query, limit=given.top_k + _SPARE)
    if not workspace.settings().memory.recalls:
        return {"notes": [], "message": "Recall is turned off in the `memory` settings."}
    if given.at:
        found += assistant.general_constraints()
    found = list({each.note.id: each for each in found if each.note.kind != "case"}.values())
    found, message = _fitting(workspace, found, "" if given.at else given.query)
    if more := len(found[given.top_k :]):
        message = f"Raise `top_k` to see {more} more. {message}".strip()
    return {"notes": _records(workspace, found[: given.top_k]), "message": message}


class _Stats(Answer):
    total_cases: int
    total_notes: int
    by_kind: dict[str, int]
    by_severity: Annotated[dict[str, int], Meta(description="Of the cases.")]
    by_status: Annotated[dict[str, int], Meta(description="Of the cases.")]
    top_tags: dict[str, int]
    verified: int
    stale: int
    not_shared: int
    retired: Annotated[int, Meta(description="Wrong or superseded, and in no other count.")]
    hits: int


def get_bug_stats(workspace: Workspace, job: Job, given: Arguments) -> dict[str, object]:
    """Count what this project's memory holds: cases by severity and status, notes by kind, the
    commonest tags, and how many notes are verified or stale.
    """
    everything, usage = workspace.notes.all(), workspace.upkeep.usage()
    notes = [each.note for each in everything if each.note.in_force]
    cases = [note for note in notes if note.kind == "case"]
    return {
        "total_cases": len(cases),
        "total_notes": len(notes),
        "by_kind": Counter(note.kind for note in notes),
        "by_severity": Counter(case.severity for case in cases),
        "by_status": Counter(case.status for case in cases),
        "top_tags": dict(Counter(tag for note in notes for tag in note.tags).most_common(10)),
        "verified": sum(bool(note.verified) for note in notes),
        "stale": sum(each.stale for each in everything if each.note.in_force),
        "not_shared": sum(not note.shared for note in notes),
        "retired": len(everything) - len(notes),
        "hits": sum(usage[note.id].hits for note in notes if note.id in usage),
    }


def _fitting(
    workspace: Workspace, found: Sequence[Recalled], words: str
) -> tuple[list[Recalled], str]:
    """The notes to give, and a remark. `words` is empty where the query is surely about code."""
    rejected = sum(each.note.kind == "rejected_solution" for each in found)
    if rejected and words and not is_about_code(words[:MOST_WORDS], workspace.codebase()):
        return [each for each in found if each.note.kind != "rejected_solution"], (
            f"Left out {counted(rejected, 'note')} on code, as the query does not seem to be about"
            " code. If it is, name a file, a function or the error."
        )
    return list(found), "" if found else "No note is relevant."


def _records(workspace: Workspace, found: Sequence[Recalled]) -> list[dict[str, object]]:
    usage, doubted = workspace.upkeep.usage(), disputed(workspace.upkeep.events())
    return [
        _record(each)
        | {"disputed": each.note.id in doubted, "hit_count": usage.get(each.note.id, Usage()).hits}
        for each in found
    ]


def _record(found: Recalled) -> dict[str, object]:
    note = found.note
    record: dict[str, object] = {
        "id": note.id,
        "kind": note.kind,
        "title": note.title,
        "text": clip(note.prose, _MOST_CHARACTERS),
        "diff": clip(note.diff, _MOST_CHARACTERS),
        "at": list(dict.fromkeys(map(str, note.anchors))),
        "tags": note.tags,
        "status": note.status,
        "stale": found.stale,
        "verified": bool(note.verified),
        "shared": note.shared,
        "source": note.source,
    }
    if note.kind != "case":
        return record
    cause, fix = note.section(CAUSE), note.section(FIX)
    rest = note.prose.replace(cause, "", 1).replace(fix, "", 1)
    texts = {"text": rest.strip(), "root_cause": cause, "fix": fix}
    record |= {key: clip(text, _MOST_CHARACTERS) for key, text in texts.items()}
    return record | {"similarity": found.score}


TOOLS = (
    Tool("Search similar bugs", search_similar_bugs, _Search, _Found, "reads"),
    Tool("Recall pitfalls", recall_pitfalls, _Recall, _Pitfalls, "reads"),
    Tool("Count the notes", get_bug_stats, Arguments, _Stats, "reads"),
)
