"""Asks a model for the lessons in a text, and keeps only those that rest on it."""

import re
from collections.abc import Sequence
from datetime import datetime
from typing import Literal

from msgspec import Struct

from regreen_experts.core.job import Job
from regreen_experts.core.words import first_line
from regreen_experts.models import Message, Model, ask_for_record, prompt_text
from regreen_experts.notes.anchors import anchor_of
from regreen_experts.symbols import Symbol, SymbolIndex, is_test_code
from regreen_memory import REASON, Note, body_of
from regreen_memory.recall.terms import codes, terms

_MOST_LESSONS = 5
_SHORTEST_QUOTE = 16
"""In bytes, as a Chinese character says as much as three letters."""
_LONGEST_QUOTE = 400
_SHARE = 0.5
_NAME = re.compile(
    r"`([^`\n]+)`|([A-Za-z_][\w.]*)\(|(\b[A-Za-z]\w*(?:_|[a-z][A-Z]|\.[a-z_]{3})\w*)"
)
_MARKS = re.compile(r"[\s`*\"'“”‘’\\]+")


class Lesson(Struct, frozen=True):
    # The quote comes first, so that a model writes the rest with it in view.
    quote: str
    kind: Literal["rejected_solution", "pitfall", "constraint"]
    title: str
    why: str


class Lessons(Struct, frozen=True):
    lessons: list[Lesson]


def prompt(name: str, text: str) -> list[Message]:
    return [Message("user", prompt_text(__package__, name).replace("$text", text))]


def lessons_in(job: Job, model: Model, kind: str, text: str) -> list[Lesson] | None:
    """None if the model twice gave no answer that fits. `kind` names the prompt."""
    reply = ask_for_record(job, model, prompt(kind, text), Lessons, reply_tokens=768)
    if reply is None:
        return None
    return [lesson for lesson in reply.lessons if _rests_on(lesson, text)][:_MOST_LESSONS]


def quotes(lesson: Lesson, text: str) -> bool:
    """Whether the text has the lesson's quote, whatever its case, spacing and quotation marks."""
    quote = _plain(lesson.quote).strip(".…。")
    return len(quote.encode()) >= _SHORTEST_QUOTE and quote in _plain(text)


def note_of(
    index: SymbolIndex,
    lesson: Lesson,
    source: str,
    created: datetime | None,
    likely: Sequence[Symbol] = (),
) -> Note:
    """Anchored to the functions that it names. `likely` ones win over their namesakes."""
    why, quote = (" ".join(text.split()).lstrip("#~") for text in (lesson.why, lesson.quote))
    heading = REASON if lesson.kind == "rejected_solution" else ""
    prose = f"{why.replace('```', '`')}\n\nFrom the {source}: “{first_line(quote, _LONGEST_QUOTE)}”"
    return Note(
        kind=lesson.kind,
        title=first_line(" ".join(lesson.title.split()), 140),
        body=body_of("", {heading: prose}) if heading else prose.strip(),
        source=source,
        created=created,
        confidence=0.6,
        anchors=tuple(anchor_of(index, symbol) for symbol in _symbols(index, lesson, likely)[:2]),
    )


def _rests_on(lesson: Lesson, text: str) -> bool:
    """The quote is real, the title is about it, and no name, number or code is made up."""
    said, plain, known = f"{lesson.title}\n{lesson.why}", _plain(text), set(terms(text))
    facts = [*_names(said), *codes(said), *re.findall(r"(?<![\w.])\d+(?:\.\d+)?", said)]
    title, why = set(terms(lesson.title)), set(terms(lesson.why))
    return (
        quotes(lesson, text)
        and all(_plain(fact).removesuffix("()") in plain for fact in facts)
        and not (title | why).isdisjoint(terms(lesson.quote))
        and len(title & known) >= _SHARE * len(title) > 0
        and len((title | why) & known) >= _SHARE * len(title | why)
    )


def _symbols(index: SymbolIndex, lesson: Lesson, likely: Sequence[Symbol]) -> list[Symbol]:
    said = f"{lesson.title}\n{lesson.why}\n{lesson.quote}"
    found = [s for s in likely if re.search(rf"(?<!\w){re.escape(s.short_name)}(?!\w)", said)]
    for name in () if found else list(dict.fromkeys(_names(said)))[:8]:
        named = [
            symbol
            for symbol in index.definitions(name.partition("(")[0])
            if not is_test_code(symbol.file) and not symbol.is_test
        ]
        found += named if len(named) == 1 else []
    return list(dict.fromkeys(found))


def _names(text: str) -> list[str]:
    return ["".join(groups) for groups in _NAME.findall(text)]


def _plain(text: str) -> str:
    return _MARKS.sub("", text).casefold()
