"""The prompt of a diagnosis: the facts, then each call with its result, fitted to the window."""

from collections.abc import Iterator, Sequence

from regreen_experts.core.words import clip
from regreen_experts.models import Message, Traits, count_tokens, prompt_text
from regreen_experts.pipelines.diagnosis.findings import Facts, Values
from regreen_experts.pipelines.diagnosis.tools import Tools, note_line
from regreen_memory.masking.masks import without_homes

_MOST_TOKENS = 4000
"""About 12 KB: some gateways refuse a message much longer."""
_RESERVE = 1500
"""Tokens for the question, its schema, the reply, and a second try at it."""


class DiagnosisPrompt:
    """It grows at its end only, because servers cache a prompt's start."""

    def __init__(self, facts: Facts, tools: Tools, advice: Sequence[str]) -> None:
        self._facts, self._tools, self._advice = facts, tools, advice
        self._calls: list[tuple[str, str]] = []
        self.shown = ""
        """What the model read last."""

    def add(self, call: str, result: str) -> None:
        self._calls.append((call, result))

    def messages(self, traits: Traits, question: str) -> list[Message]:
        room = min(_MOST_TOKENS, max(traits.window // 4, traits.window - _RESERVE))
        facts = _within("\n\n".join(filter(None, self._opening(traits.small))), room * 3 // 5)
        room -= count_tokens(facts) + sum(count_tokens(call) + 8 for call, _ in self._calls)
        calls = []
        for call, result in reversed(self._calls):
            result = _within(result, min(room, 400 if traits.small else 900))
            room -= count_tokens(result)
            calls.append(f"> {call}\n{result or '(no longer shown)'}")
        self.shown = "\n\n".join([facts, *reversed(calls)])
        user = f"{self.shown}\n\n{question}"
        return [Message("system", prompt_text(__package__, "system")), Message("user", user)]

    def _opening(self, frugal: bool) -> Iterator[str]:
        """The most needed first, as a small window cuts the end off."""
        facts, length = self._facts, 600 if frugal else 1500
        words, context = facts.complaint.words, facts.complaint.context
        yield words and f"The user reports: {clip(without_homes(words), length)}"
        yield facts.explanation and f"This is established: {clip(facts.explanation, length)}"
        # A secret shows what it is only beside its key, in capitals.
        pairs = (f"{key.upper()}={value}" for key, value in context.items())
        yield clip(f"Environment: {' '.join(pairs)}", length) if context else ""
        for symptom in [s for s in facts.symptoms if s.text() != words][: 1 if frugal else 3]:
            yield clip(without_homes(symptom.text()), length)
        yield "\n".join(
            f"This is known NOT to be the cause: {clip(c, 300)}" for c in facts.ruled_out
        )
        yield from self._suspect(0, 30 if frugal else 50)
        yield "\n".join(map(note_line, facts.notes[: 2 if frugal else 3]))
        if not frugal:
            yield from (part for at in (1, 2) for part in self._suspect(at, 20))
        others = [
            f"{s.symbol.name} ({s.symbol.file})" for s in facts.suspects[1 if frugal else 3 : 6]
        ]
        yield f"Also suspect: {', '.join(others)}" if others else ""
        yield "\n".join(f"- {clip(point, 300)}" for point in self._advice[: 1 if frugal else 4])

    def _suspect(self, rank: int, lines: int) -> Iterator[str]:
        for suspect in self._facts.suspects[rank : rank + 1]:
            symbol = suspect.symbol
            may_read, values = "read" in self._tools.uses, self._facts.values.get(symbol, Values())
            code = self._tools.code(symbol, lines, suspect.line) if may_read else []
            calls = [f"In a failing test, {call}" for call in values.failing]
            calls += (f"In a passing test, {call}" for call in values.passing)
            yield "Suspect: " + "\n".join((code or [f"{symbol.file}, {symbol.name}"]) + calls)


def _within(text: str, tokens: int) -> str:
    """Its first lines."""
    kept = []
    for line in text.split("\n"):
        if (tokens := tokens - count_tokens(line) - 1) < 0:
            break
        kept.append(line)
    return "\n".join(kept)
