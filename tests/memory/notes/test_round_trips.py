"""Properties of a note's way to Markdown and back."""

from datetime import UTC
from typing import get_args

from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from regreen_memory import Anchor, Hunk, Kind, Note, Symptom, body_of
from regreen_memory.notes.markdown import parse, render, revise
from regreen_memory.notes.note import Relation, Severity, Status
from tests.properties import quick

# What YAML or Markdown could take for something else. `null` is meant to read as no value.
PIECES = [
    "a",
    "no",
    "0012e3",
    "é漢😀",
    "---",
    "```",
    "#",
    ": ",
    "- ",
    "'",
    '"',
    "[",
    "*",
    "&",
]
words = st.lists(st.sampled_from(PIECES), min_size=1, max_size=4).map(lambda w: "".join(w).strip())
ids = st.sampled_from(["0012e345", "1234567890", "abc", "true"])
moments = st.datetimes(timezones=st.just(UTC)).map(lambda at: at.replace(microsecond=0))


def several(items, least=0):
    return st.lists(items, min_size=least, max_size=3, unique=True).map(tuple)


notes = st.builds(
    Note,
    id=ids,
    kind=st.sampled_from(get_args(Kind)),
    title=words,
    body=several(words).map("\n\n".join),
    status=st.sampled_from(get_args(Status)),
    severity=st.sampled_from(get_args(Severity)),
    confidence=st.floats(0, 1),
    tags=several(words),
    environment=st.dictionaries(st.sampled_from(["python", "os"]), words),
    source=words,
    created=st.none() | moments,
    verified=st.none() | st.booleans(),
    links=st.dictionaries(st.sampled_from(get_args(Relation)), several(ids, 1)),
    anchors=several(st.builds(Anchor, st.just("a b/é.py"), st.sampled_from(["", "A.f"]), ids)),
)
lines = st.tuples(st.sampled_from(" +-"), words).map("".join)
hunks = st.builds(
    Hunk,
    st.sampled_from(["a b/é.py", "c.py"]),
    st.sampled_from(["", "A.f"]),
    several(lines).map(lambda own: (*own, "+new")),
    st.integers(0, 999),
)
symptoms = st.builds(
    Symptom, words, st.just("t.py::t[a b]"), st.just("E"), several(words), several(words)
)


@quick
@given(notes)
def test_a_note_is_read_as_it_was_written(note):
    assert parse(render(note), "") == note


@quick
@given(notes, notes)
def test_a_revised_file_holds_the_new_note_and_its_authors_comment(old, new):
    text = render(old).replace("---\n", "---\n# Mine\n", 1)
    revised = revise(text, old, new := replace(new, id=old.id))
    assert parse(revised, "") == new
    assert "# Mine\n" in revised


@quick
@given(several(hunks), several(symptoms))
def test_hunks_and_symptoms_come_back_from_the_body(hunks, symptoms):
    note = Note(id="a", kind="case", title="A", body=body_of(hunks=hunks, symptoms=symptoms))
    read = parse(render(note), "")
    assert (read.hunks, read.symptoms) == (hunks, symptoms)
