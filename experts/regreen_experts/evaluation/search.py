"""How well recall answers questions whose right notes are known."""

from collections.abc import Iterable, Sequence
from statistics import fmean

from msgspec import Struct


class Answer(Struct, frozen=True):
    question: str
    expected: tuple[str, ...]
    """Any of these notes is right. With none, the right answer is empty."""
    recalled: tuple[str, ...]
    """Best first."""

    @property
    def rank(self) -> int | None:
        return next((at for at, id in enumerate(self.recalled, 1) if id in self.expected), None)


class Scores(Struct, frozen=True):
    """A share is None, or left out, if no question counts towards it."""

    questions: int
    hit_k: dict[int, float]
    """The share of the questions with a right note that have one among their first k."""
    mrr: float | None
    empty: float | None
    """The share of the questions with no right note for which nothing was recalled."""


def scores_of(answers: Sequence[Answer], top_k: int) -> Scores:
    ranks = [answer.rank for answer in answers if answer.expected]
    hits = {k: _mean(bool(rank and rank <= k) for rank in ranks) for k in range(1, top_k + 1)}
    return Scores(
        len(answers),
        {k: share for k, share in hits.items() if share is not None},
        _mean(1 / rank if rank and rank <= top_k else 0 for rank in ranks),
        _mean(not answer.recalled for answer in answers if not answer.expected),
    )


def _mean(values: Iterable[float]) -> float | None:
    return round(fmean(found), 4) if (found := list(values)) else None
