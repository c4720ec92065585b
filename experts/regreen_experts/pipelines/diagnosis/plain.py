"""What can be said with no model: the cause, the values seen, a past case, the top suspect."""

from collections.abc import Iterable, Mapping, Sequence

from msgspec.structs import replace

from regreen_experts.core.words import first_line
from regreen_experts.evidence.cause import Cause
from regreen_experts.evidence.results import Failure, Visit
from regreen_experts.pipelines.diagnosis.findings import Citation, Conclusion, Facts, Values
from regreen_experts.strategies.loop.files import Files
from regreen_experts.strategies.model.describe import describe_call
from regreen_experts.symbols import Symbol
from regreen_memory import CAUSE, FIX

_CALLS = 2
_SAME_CASE = 0.6
_MOST_SURE = 0.8
_SHOWN = 0.9
"""The confidence in a cause that says all there is to say."""
_SUGGESTIONS = {
    "unfinished_change": "Finish the change. A repair can carry it to the remaining uses.",
    "changed_behaviour": "If the change is meant, update the tests. If not, put the code back.",
    "missing_code": "Write it, or have a model do so in a repair.",
    "test_bug": "Correct the test. The source needs no change.",
}


def is_whole_answer(cause: Cause) -> bool:
    """Whether it leaves no fault to look for in the source."""
    return cause.name not in ("bug", "unknown")


def values_of(
    visits: Mapping[Symbol, Sequence[Visit]], failures: Sequence[Failure]
) -> dict[Symbol, Values]:
    tests = {failure.test for failure in failures}
    values = {}
    for symbol, own in visits.items():
        # A test stopped at its last call, so that one is the likeliest to be wrong.
        failing = {visit.test: visit for visit in own if visit.test in tests}.values()
        passing = (visit for visit in own if not visit.failing)
        if failing:
            values[symbol] = Values(_calls(symbol, failing), _calls(symbol, passing))
    return values


def _calls(symbol: Symbol, visits: Iterable[Visit]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(describe_call(symbol, visit) for visit in visits))[:_CALLS]


def plain_conclusion(facts: Facts, files: Files) -> Conclusion:
    """The cause leads it. Where that leaves the place open, the notes or the suspects follow."""
    if not (facts.cause and facts.explanation):
        return _from_notes_or_suspects(facts, files)
    if is_whole_answer(facts.cause):
        evidence = tuple(
            Citation(place.file, place.line, text, "the cause points here")
            for place in facts.cause.places[:3]
            if (text := files.line(place.file, place.line).strip())
        )
        suggestion = _SUGGESTIONS.get(facts.cause.name, "")
        return Conclusion("cause", facts.explanation, suggestion, _SHOWN, evidence)
    found = _from_notes_or_suspects(facts, files)
    if found.basis == "nothing":
        return Conclusion("cause", facts.explanation, "A repair can look for a fix.", _SHOWN)
    return replace(found, root_cause=f"{facts.explanation} {found.root_cause}")


def _from_notes_or_suspects(facts: Facts, files: Files) -> Conclusion:
    evidence = tuple(
        Citation(suspect.symbol.file, suspect.line, text, "; ".join(suspect.reasons[:3]))
        for suspect in facts.suspects[:1]
        if (text := files.line(suspect.symbol.file, suspect.line).strip())
    )
    for each in facts.notes:
        note = each.note
        if (note.kind, note.status) == ("case", "active") and each.score >= _SAME_CASE:
            return Conclusion(
                "memory",
                first_line(" ".join((note.section(CAUSE) or note.title).split()), 800),
                first_line(" ".join(note.section(FIX).split()), 800) or f"See the note {note.id}.",
                min(each.score, _MOST_SURE) * (0.6 if each.stale else 1),
                evidence,
                "The code has changed since that case." if each.stale else "",
                (note.id,),
            )
    if not facts.suspects:
        cause = "Unknown: nothing here points to the project's code."
        return Conclusion("nothing", cause, "Give a failing test, or a log with a traceback.", 0)
    top = facts.suspects[0]
    name, values = f"`{top.label}`", facts.values.get(top.symbol, Values())
    if values.passing:
        suggestion = f"Compare the values of {name} in the failing and the passing tests."
    else:
        suggestion = f"Start with {name}."
    then = " A repair can look for a fix." if facts.failures else " A failing test would show more."
    place = f"{top.symbol.file}:{top.line}"
    cause = f"The likeliest place is {place if top.label == place else f'{name}, at {place}'}."
    return Conclusion("suspects", cause, suggestion + then, min(top.score, _MOST_SURE), evidence)
