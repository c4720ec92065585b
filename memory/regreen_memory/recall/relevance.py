"""How relevant one note is to one query, from 0 to 1.

The constants come from the recall benchmark. Two unrelated failures share much of their wording,
so a failure is compared part by part, and its cosine counts only above that of unrelated ones.
"""

from collections.abc import Callable

from msgspec import Struct

from regreen_memory.notes.note import Query
from regreen_memory.recall.documents import Document, Trace, trace_of
from regreen_memory.recall.lexical_index import LexicalIndex
from regreen_memory.recall.terms import codes, is_identifier, latin, normalised, terms

Closeness = Callable[[str, str, bool], float]
"""Of a query's text to a note's; the flag says that both tell of failures."""

_NAME, _CALLS, _MESSAGE, _FILE, _PLACE = 0.4, 0.25, 0.35, 0.1, 0.35
_OTHER_EXCEPTION, _NEIGHBOURS = 0.85, 0.25
_TELLING_MESSAGE = 3.0
"""`list index out of range` weighs less than this, and is no proof of one cause."""
_FULL_ANSWER = 0.7
"""The cosine of a question and the note that answers it is seldom higher."""
_EXACT, _CODE, _OTHER_CODE = 0.7, 0.8, 0.4
_AT_SUSPECT = (0.7, 0.55, 0.5)
_CASE_AT_SUSPECT = 0.15


class Blend(Struct, frozen=True):
    """Joins a lexical score with the cosine of the closest of some texts, if there are vectors."""

    share: float
    close: Closeness | None

    def __call__(
        self, lexical: float, asked: str, texts: list[str], failures: bool = False, full: float = 1
    ) -> float:
        if self.close is None:
            return lexical
        cosine = min(1, max(self.close(asked, text, failures) for text in texts) / full)
        return self.share * cosine + (1 - self.share) * lexical


class Question:
    """A query, ready to be held against many notes."""

    def __init__(self, query: Query, lexical: LexicalIndex) -> None:
        self._lexical_index = lexical
        self._text = normalised(query.text[:20_000]).strip()
        self._terms = terms(self._text)
        words = self._text.split()
        named = [terms(word.rpartition(".")[2])[:1] for word in words if is_identifier(word)]
        self._required = (
            {term for own in named for term in own} if len(named) == len(words) else None
        )
        self._traces = [trace_of(symptom) for symptom in query.symptoms]
        self._codes = set(codes(" ".join([self._text, *(s.message for s in query.symptoms)])))
        self._suspects = query.suspects
        self.texts = list(filter(None, [self._text[:800], *(t.gist for t in self._traces)]))
        """What to embed."""
        self.keys = [
            *self._terms,
            *self._codes,
            *(key for t in self._traces for key in [*t.keys(), *_words(t)]),
        ]
        """What to look up."""

    def anchored(self) -> dict[int, float]:
        """The notes on the suspects, and how relevant that alone makes them."""
        found: dict[int, float] = {}
        for suspect, worth in zip(self._suspects, _AT_SUSPECT, strict=False):
            keys = filter(None, (suspect.symbol, suspect.digest))
            for at in {at for key in keys for at in self._lexical_index.holding(f"a:{key}")}:
                if any(
                    str(anchor) == str(suspect)
                    or (anchor.fingerprint == suspect.fingerprint and "-" in anchor.fingerprint)
                    for anchor in self._lexical_index.notes[at].anchors
                ):
                    found.setdefault(at, worth)
        return found

    def relevance(self, at: int, anchored: float, blend: Blend) -> float:
        document = self._lexical_index.documents[at]
        scores = [self._by_text(document, blend)] if self._terms else []
        for trace in self._traces:
            scores += [self._by_parts(trace, own, blend) for own in document.traces]
            if not trace.exception or not any(own.exception for own in document.traces):
                lexical = self._by_mention(trace, document)
                scores += [blend(lexical, trace.gist, [document.gist]), _EXACT * lexical**2]
        score = max(scores, default=0)
        if shared := self._codes.intersection(document.codes.split()):
            score = max(score, _CODE * max(map(self._lexical_index.weight, shared)) ** 0.3)
        elif self._codes and document.codes:
            score *= _OTHER_CODE
        # One function has many bugs: its old case is this one only if the failure is alike too.
        if self._traces and self._lexical_index.notes[at].kind == "case":
            return min(1, score + _CASE_AT_SUSPECT * anchored)
        return max(score, anchored)

    def _by_text(self, document: Document, blend: Blend) -> float:
        held = set(document.terms.split())
        if self._required and not self._required & held:
            return 0
        covered = self._lexical_index.coverage(self._terms, held)
        lexical = max(covered, self._titled(document, self._terms))
        blended = blend(lexical**1.5, self.texts[0], document.gists, full=_FULL_ANSWER)
        if len(latin(self._text)) < 0.6 * len(self._text):
            # Pairs of characters that straddle two words match nothing, so less counts for more.
            blended = max(blended, min(1, 1.2 * lexical))
        return max(blended, _EXACT * lexical**2)

    def _by_parts(self, asked: Trace, own: Trace, blend: Blend) -> float:
        overlap = self._lexical_index.overlap
        message = overlap("m:", asked.message, own.message, _TELLING_MESSAGE)
        if not asked.exception or not own.exception:
            return blend(message, asked.gist, [own.gist], failures=True)
        same = asked.exception == own.exception
        same_place = same and asked.place == own.place != ""
        # Where the test is unknown, as in a bare traceback, the message has to stand for it.
        name = overlap("n:", asked.name, own.name) if asked.name and own.name else message**2
        lexical = (
            _NAME * name
            + _CALLS * overlap("c:", asked.calls, own.calls)
            + _MESSAGE * message
            + _FILE * (asked.file == own.file != "")
            + _PLACE * same_place * (0.5 + message)
        )
        lexical = min(1, lexical) * (1 if same else _OTHER_EXCEPTION)
        # Neighbouring tests embed alike whatever their bugs, so the place or message must agree.
        if blend.close is None or same_place or asked.name == own.name:
            doubt = 0.0
        else:
            doubt = _NEIGHBOURS * (1 if asked.place and own.place else max(0, 1 - 2 * message))
        return blend(lexical, asked.gist, [own.gist], failures=True) * (1 - doubt)

    def _by_mention(self, trace: Trace, document: Document) -> float:
        """For a note that tells of a failure in its own words."""
        words = _words(trace)
        held = set(document.terms.split())
        quoted = self._lexical_index.coverage(words, held) * min(1, len(words) / 4)
        return max(quoted, self._titled(document, [*words, *trace.calls.split()]))

    def _titled(self, document: Document, asked: list[str]) -> float:
        """A long query is about a note if it holds all of the note's title."""
        title = document.title.split()
        return self._lexical_index.coverage(title, set(asked)) * min(0.9, len(title) / 4)


def _words(trace: Trace) -> list[str]:
    named = terms(trace.exception)[:1] if trace.exception != "AssertionError" else []
    return [*named, *(term for term in trace.message.split() if not term.isdigit())]
