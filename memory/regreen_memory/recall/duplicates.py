"""Whether a new note only says again what an old one says. In doubt, it doesn't."""

import difflib
import re
from collections.abc import Callable, Iterable

from msgspec.structs import replace

from regreen_memory.notes.blocks import blocks, fenced
from regreen_memory.notes.note import FAILURE, FIX, Note, body_of
from regreen_memory.recall.terms import codes, normalised, terms
from regreen_memory.store.ledger import now

Similarity = Callable[[str, str], float | None]

_NEGATION = re.compile(
    r"(?i)\b(?:not|no|never|cannot|avoid\w*|without|stop|forbid\w*|ban(?:ned)?|dont"
    r"|wrong|bad|unsafe|unnecessary|harmful|useless|deprecated|obsolete|mistake)\b|n['’]t\b"
    r"|不|别|勿|禁止|避免|无|没"
)
_TURNS = re.compile(
    r"(?i)\b(?:before|after|only|except|unless|instead|rather|over|more|less|fewer|above|below|on"
    r"|off|up|down|true|false|first|last|(?:en|dis)abl|(?:in|de)creas|(?:in|ex)clud|remov|rais|lower"
    r"|min|max)(?:e|es|ed|ing)?\b|[<>=!]=?|\d+(?:\.\d+)?"
)
_FILLERS = frozenset(terms("always must please make sure ever need needs just never avoid not"))
_MOST_SYMPTOMS = 5


def duplicate_of(
    note: Note, others: Iterable[Note], threshold: float, similarity: Similarity
) -> Note | None:
    """Embeddings are asked last, so that most notes are added without them."""
    place = _place(note)
    rivals = [other for other in others if _place(other) == place and other.in_force]
    wording = _wording(note)
    words = set(terms(wording)) - _FILLERS
    title = set(terms(note.title))
    for other in rivals:
        if (title and title.isdisjoint(terms(other.title))) and not note.diff:
            continue
        if _change(other) != _change(note) or not _same_failure(note, other):
            continue
        theirs = _wording(other)
        # One change to one symbol is one note, however it is worded.
        if wording == theirs or (note.diff and note.kind in ("case", "rejected_solution")):
            return other
        own = set(terms(theirs)) - _FILLERS
        lexical = len(words & own) / max(1, len(words) * len(own)) ** 0.5
        if lexical < 0.5 or not _agree(note, other):
            continue
        if lexical >= threshold or (similarity(wording, theirs) or 0) >= threshold:
            return other
    return None


def merged(old: Note, new: Note) -> Note:
    """The old note with what the new one adds. Nothing that either says is lost."""
    said = " ".join(f"{old.title} {old.body}".lower().split())
    known = {(s.test.partition("[")[0], s.exception) for s in old.symptoms}
    fresh = [s for s in new.symptoms if (s.test.partition("[")[0], s.exception) not in known]
    prose = [
        block.text if block.language is None else fenced(block.text, block.language)
        for block in blocks(new.body)
        if block.language != "diff" and (block.heading != FAILURE or block.language is None)
        if " ".join(block.text.lower().split()) not in said
    ]
    if set(terms(new.title)) - _FILLERS - set(terms(said)):
        prose.insert(0, new.title)
    # A later run's own account of the same change is no news.
    again = "" if new.diff and new.source != "user" else "\n\n".join(prose)
    more = body_of("", {"Seen again": again}, symptoms=fresh[: max(0, _MOST_SYMPTOMS - len(known))])
    places = {str(anchor) for anchor in new.anchors}
    note = replace(
        old,
        body=f"{old.body}\n\n{more}".strip(),
        tags=tuple(dict.fromkeys(old.tags + new.tags)),
        environment=new.environment if new.diff else old.environment | new.environment,
        verified=old.verified or new.verified,
        severity=old.severity if new.severity == "medium" else new.severity,
        anchors=(*(a for a in old.anchors if str(a) not in places), *new.anchors),
        confidence=max(old.confidence, new.confidence),
        status=new.status if old.status == "dead_end" else old.status,
        shared=old.shared or (new.shared and old.layer != "pattern"),
    )
    return old if note == old else replace(note, updated=now())


def contradicts(one: Note, other: Note) -> bool:
    """Whether two titles have the same words, but for a negation or a number."""
    mine, theirs = (
        [t for t in terms(re.sub(r"\b\d+\b", " ", _without_negation(n.title))) if t not in _FILLERS]
        for n in (one, other)
    )
    marks = {(bool(_NEGATION.search(n.title)), *re.findall(r"\d+", n.title)) for n in (one, other)}
    return len(mine) > 1 and mine == theirs and len(marks) == 2


def _without_negation(text: str) -> str:
    return _NEGATION.sub(" ", re.sub(r"(?i)\bdo(?:n['’]t| not)\b", " ", text))


def _place(note: Note) -> object:
    places = {str(anchor) for anchor in note.anchors}
    return note.kind, note.layer, note.expert, note.status == "unresolved", places


def _change(note: Note) -> object:
    hunks = [(hunk.symbol, hunk.removed, hunk.added) for hunk in note.hunks]
    return hunks or note.diff


def _wording(note: Note) -> str:
    return " ".join(f"{note.title}. {note.prose}".split())


def _same_failure(one: Note, other: Note) -> bool:
    def marks(note: Note) -> set[tuple[str, ...]]:
        return {
            (s.test.partition("[")[0], s.exception, "" if s.test else normalised(s.message))
            for s in note.symptoms
        }

    mine, theirs = marks(one), marks(other)
    return bool(one.diff or mine & theirs or not (mine or theirs))


def _agree(one: Note, other: Note) -> bool:
    """Embeddings put opposite advice side by side, so the words must show that it isn't."""
    first, second = _wording(one), _wording(other)
    if codes(first) != codes(second) or _stance(first) != _stance(second):
        return False
    # A case may tell its story in other words, but not its remedy.
    if one.kind == "case" and one.section(FIX) and other.section(FIX):
        first, second = one.section(FIX), other.section(FIX)
    mine, theirs = ([t for t in terms(text) if t not in _FILLERS] for text in (first, second))
    edits = difflib.SequenceMatcher(None, mine, theirs, autojunk=False).get_opcodes()
    # One may say more than the other. A word put in another's place, or moved, may reverse it.
    return {tag for tag, *_ in edits} - {"equal"} in (set(), {"insert"}, {"delete"})


def _stance(text: str) -> object:
    """What each negation is about, and the words on which a meaning turns."""
    denied = [
        [term for term in terms(text[found.end() : found.end() + 80]) if term not in _FILLERS][:1]
        for found in _NEGATION.finditer(text)
    ]
    return denied, [word.lower() for word in _TURNS.findall(text)]
