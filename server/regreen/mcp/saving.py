"""`save_bug_case` and `verify_bug_case`. Their arguments have the names that DebugMind's have."""

from typing import Annotated, Literal

import msgspec
from msgspec import Meta, field

from regreen.api import Assistant, Job, RegreenError, Severity, Workspace
from regreen.mcp.tool import MOST_WORDS, Answer, Arguments, Environment, Line, Log, Places, Tool

_Prose = Annotated[str, Meta(max_length=MOST_WORDS)]
_Lines = Annotated[tuple[Line, ...], Meta(max_length=50)]


class _Save(Arguments, frozen=True, kw_only=True):
    title: Annotated[str, Meta(max_length=300, description="The bug in one line.")]
    symptoms: Annotated[_Prose, Meta(description="What was seen to go wrong.")] = ""
    root_cause: Annotated[_Prose, Meta(description="Why it went wrong.")]
    fix_suggestion: Annotated[
        _Prose, Meta(description="What mends it. Leave it out if that is not known yet.")
    ] = ""
    error_log: Log = ""
    severity: Severity = "medium"
    tags: Annotated[_Lines, Meta(description="A few words to file it under.")] = ()
    environment: Environment = field(default_factory=dict)
    diagnosis_steps: Annotated[_Lines, Meta(description="How the cause was found.")] = ()
    similar_case_ids: Annotated[_Lines, Meta(description="Notes that it is a variant of.")] = ()
    at: Places = ()


class _Saved(Answer):
    saved: bool
    case_id: str
    outcome: Literal["added", "updated", "known"]
    message: str


def save_bug_case(workspace: Workspace, job: Job, given: _Save) -> dict[str, object]:
    """Remember a bug whose cause you have established, so that it is recalled when the failure or
    the code comes up again. Give the real `error_log` and the function in `at`: recall goes by
    them. Secrets are redacted. The case stays out of the repository until a person confirms it.
    """
    for name in ("title", "root_cause"):
        if not getattr(given, name).strip():
            raise RegreenError(f"`{name}` is empty. A case needs a title and a root cause.")
    case = msgspec.json.decode(msgspec.json.encode(given))
    note, outcome = Assistant(workspace).save(case, given.at, case.pop("similar_case_ids"))
    messages = {
        "added": f"Kept in the user's folder. `regreen memory verify {note.id} --correct`, run by"
        " the user, moves it into the repository.",
        "updated": "An earlier case said the same, and was updated.",
        "known": "An earlier case says the same, and was left as it is.",
    }
    return {"saved": True, "case_id": note.id, "outcome": outcome, "message": messages[outcome]}


class _Verify(Arguments, frozen=True, kw_only=True):
    case_id: Annotated[Line, Meta(description="The id of a note of any kind.")]
    correct: Annotated[bool, Meta(description="True if it holds, false if it is wrong.")]
    notes: Annotated[str, Meta(max_length=2000, description="How you know.")] = ""


class _Verified(Answer):
    case_id: str
    verified: bool
    rejected: bool
    marked: Annotated[bool, Meta(description="False for a person's note, which is left as it is.")]
    message: str


def verify_bug_case(workspace: Workspace, job: Job, given: _Verify) -> dict[str, object]:
    """Say whether a note proved right or wrong, once you have checked it against the code or the
    tests. A right one ranks higher. A wrong one is kept, but searches no longer return it. A note
    that a person wrote or confirmed is never changed or hidden: if you call it wrong, it is shown
    as `disputed` until they settle it.
    """
    note, marked = Assistant(workspace).verify(given.case_id, given.correct, given.notes)
    word = "correct" if given.correct else "wrong"
    message = f"Marked {word}."
    if not marked:
        message = (
            "A person wrote or confirmed this note, so it was left as it is and your mark was"
            f" logged. The user can run `regreen memory verify {note.id} --{word}`."
        )
    return {
        "case_id": note.id,
        "verified": given.correct,
        "rejected": not given.correct,
        "marked": marked,
        "message": message,
    }


TOOLS = (
    Tool("Save a bug case", save_bug_case, _Save, _Saved, "adds"),
    Tool("Verify a bug case", verify_bug_case, _Verify, _Verified, "changes"),
)
