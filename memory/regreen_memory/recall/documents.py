"""A note or a query, reduced to what recall compares."""

import re

from msgspec import Struct

from regreen_memory.notes.blocks import blocks
from regreen_memory.notes.note import FAILURE, Note
from regreen_memory.notes.symptom import Symptom
from regreen_memory.recall.terms import codes, normalised, terms

_EMBEDDED, _READ = 800, 20_000
"""How many characters of a text are embedded, and how many are matched."""
_TEST_CODE = re.compile(r"(^|/)(tests?/|test_|conftest)|_test\.")


class Trace(Struct, frozen=True, array_like=True):
    """One failure. Terms are joined by spaces, which takes a fifth of a list's memory."""

    gist: str
    """What is embedded."""
    name: str
    calls: str
    message: str
    exception: str
    file: str
    place: str
    """The innermost frame outside the tests."""

    def keys(self) -> list[str]:
        """Its terms, kept apart by the part that they come from."""
        parts = {"n": self.name, "c": self.calls, "m": self.message, "p": self.place}
        return [f"{part}:{term}" for part, own in parts.items() for term in own.split()]


class Document(Struct, frozen=True, array_like=True):
    gist: str
    title: str
    terms: str
    codes: str
    traces: tuple[Trace, ...]

    @property
    def gists(self) -> list[str]:
        return [self.gist, *(trace.gist for trace in self.traces)]


def document_of(note: Note) -> Document:
    symptoms = note.symptoms[:5]
    body = (
        b.text for b in blocks(note.body) if b.heading.lower() != FAILURE.lower() or not b.language
    )
    said = (f"{s.test} {' '.join(s.frames)} {s.exception} {s.message}" for s in symptoms)
    names = " ".join([*note.tags, *(anchor.symbol or anchor.file for anchor in note.anchors)])
    whole = normalised("\n".join([note.title, names, *said, *body])[:_READ])
    return Document(
        gist=normalised(f"{note.title}. {note.prose}"[:_EMBEDDED]),
        title=" ".join(terms(note.title)),
        terms=" ".join(terms(whole)),
        codes=" ".join(codes(whole)),
        traces=tuple(map(trace_of, symptoms)),
    )


def trace_of(symptom: Symptom) -> Trace:
    file, _, test = symptom.test.partition("::")
    name = test.partition("[")[0].rpartition("::")[2].removeprefix("test").strip("_0123456789")
    frames = [frame for frame in symptom.frames if not _TEST_CODE.search(frame)]
    functions = [frame.rpartition("::")[2] for frame in frames]
    called = re.findall(r"\b(?!assert)(\w+)\(", "\n".join(symptom.code))
    message = normalised(symptom.message[:_READ])
    gist = [
        name.replace("_", " "),
        " ".join(functions[-2:]),
        normalised("".join(symptom.code[-1:]).strip()),
        f"{symptom.exception}: {message[:200]}" if symptom.exception else message[:_EMBEDDED],
    ]
    return Trace(
        gist="\n".join(filter(None, gist)),
        name=" ".join(terms(name)),
        calls=" ".join(terms(" ".join(called + functions))),
        message=" ".join(terms(message)),
        exception=symptom.exception,
        file=file,
        place="".join(frames[-1:]).replace(" ", "_"),
    )
