"""A model picks the valuable passages, and then makes lessons of them."""

from msgspec import Struct

from regreen_experts.core.job import Job
from regreen_experts.learning.lessons import Lesson, lessons_in, prompt, quotes
from regreen_experts.learning.transcripts.batching import Batch, Passage
from regreen_experts.models import Model, ask_for_record

Found = list[tuple[Lesson, Passage]]
"""Each lesson with the passage that it quotes."""


class Chosen(Struct, frozen=True):
    keep: list[int]


def lessons_of(job: Job, model: Model, batch: Batch) -> Found | None:
    """None if the model twice gave no answer that fits."""
    numbered = dict(enumerate(batch.passages, 1))
    text = "\n\n".join(f"[{number}] {passage}" for number, passage in numbered.items())
    # It answers with numbers, so what it keeps is word for word.
    chosen = ask_for_record(job, model, prompt("choose", text), Chosen)
    if chosen is None:
        return None
    if not (kept := [passage for number, passage in numbered.items() if number in chosen.keep]):
        return []
    lessons = lessons_in(job, model, "conversation", "\n\n".join(map(str, kept)))
    if lessons is None:
        return None
    found = []
    for lesson in lessons:
        # Every later repair is told a constraint, so only the user can lay one down.
        allowed = (p for p in kept if lesson.kind != "constraint" or p.speaker == "User")
        if passage := next((p for p in allowed if quotes(lesson, str(p))), None):
            found.append((lesson, passage))
    return found
