"""A runner's failures as memory knows them."""

import textwrap
from collections.abc import Iterable, Sequence

from regreen_experts.core.sources import split_lines
from regreen_experts.evidence.results import Failure, file_of, function_id
from regreen_experts.evidence.suspect import Suspect
from regreen_experts.notes.anchors import anchor_of
from regreen_experts.symbols import SymbolIndex
from regreen_memory import Query, Symptom

MAX_SYMPTOMS = 5
_CODE_LINES, _MESSAGE_LINES, _FRAMES, _WIDTH = 12, 12, 8, 240


def symptom_of(
    test: str, exception: str, message: str, frames: Iterable[str], code: Iterable[str]
) -> Symptom:
    """Cut to what a reader of the note needs, the same way for every source."""
    written = textwrap.dedent("\n".join([line for line in code if line.strip()][-_CODE_LINES:]))
    said = [line.rstrip() for line in message.strip().splitlines() if line.strip()]
    return Symptom(
        message="\n".join(line[:_WIDTH] for line in said[:_MESSAGE_LINES]),
        test=" ".join(test.split())[:_WIDTH],
        exception=exception.rpartition(".")[2] or "Error",
        frames=tuple(dict.fromkeys(frames))[-_FRAMES:],
        code=tuple(line.rstrip()[:_WIDTH] for line in written.splitlines()),
    )


def distinct(symptoms: Iterable[Symptom]) -> tuple[Symptom, ...]:
    """The first few that are not one test failing the same way with other parameters."""
    found: dict[object, Symptom] = {}
    for symptom in symptoms:
        found.setdefault((function_id(symptom.test), symptom.exception, symptom.frames), symptom)
    return tuple(found.values())[:MAX_SYMPTOMS]


def symptoms_of(index: SymbolIndex, failures: Iterable[Failure]) -> tuple[Symptom, ...]:
    return distinct(_symptom(index, failure) for failure in failures)


def query_of(
    index: SymbolIndex, failures: Iterable[Failure], suspects: Sequence[Suspect] = ()
) -> Query:
    return Query(
        symptoms=symptoms_of(index, failures),
        suspects=tuple(anchor_of(index, suspect.symbol) for suspect in suspects[:3]),
    )


def _symptom(index: SymbolIndex, failure: Failure) -> Symptom:
    frames, code = list(failure.frames), []
    if frames and frames[0].file == file_of(failure.test):
        first = frames.pop(0)
        symbol = index.outline(first.file).at(first.line)
        lines = split_lines(index.read(first.file))
        start = symbol.name_line if symbol and symbol.name_line < first.line else first.line - 1
        code = [line.rstrip() for line in lines[start : first.line]]
    places = (f"{frame.file}::{frame.function.rpartition('.')[2]}" for frame in frames)
    return symptom_of(failure.test, failure.exception, failure.message, places, code)
