"""The places that the cause of the failures names, as suspects. They may be in the tests."""

from collections.abc import Sequence

from msgspec.structs import replace

from regreen_experts.context.context import Context
from regreen_experts.evidence.suspect import Suspect, SuspectLine
from regreen_experts.symbols import Symbol
from regreen_experts.symbols.statements import statement_at

_SHARE = 0.8
_REASONS = {
    "unfinished_change": "the change has not reached it",
    "bug": "one edit here makes the failing tests pass",
    "test_bug": "the tests passed before it was edited",
    "missing_code": "the test asks for more here",
}


def led_by_cause(context: Context, ranked: Sequence[Suspect] = ()) -> tuple[Suspect, ...]:
    index, cause = context.index, context.cause
    lines: dict[Symbol, list[SuspectLine]] = {}
    for place in cause.places if cause else ():
        if index.sources.exists(place.file):
            symbol = statement_at(index, place.file, place.line)
            lines.setdefault(symbol, []).append(SuspectLine(place.line, 1.0))
    if cause is None or not lines:
        return tuple(ranked)
    others = {
        suspect.symbol: replace(suspect, score=suspect.score * (1 - _SHARE)) for suspect in ranked
    }
    reason = _REASONS.get(cause.name, "the cause names it")
    named = []
    for symbol, own in lines.items():
        known = others.pop(symbol, Suspect(symbol, 0.0, (), ()))
        rest = [each for each in known.lines if all(each.line != first.line for first in own)]
        score = known.score + (_SHARE if ranked else 1) / len(lines)
        named.append(Suspect(symbol, score, (*own, *rest), (reason, *known.reasons)))
    return (*named, *others.values())
