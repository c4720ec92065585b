"""Looks for a survivor's rivals on its own line, where screening is too slow to get to them."""

from msgspec.structs import replace

from regreen_experts.core.job import Job
from regreen_experts.languages.shared.mutation import Mutation
from regreen_experts.strategies.search.mutation_queue import MutationQueue
from regreen_experts.strategies.search.screener import Screener

_MOST, _MARGIN = 8, 15


def try_same_line(job: Job, queue: MutationQueue, screener: Screener) -> None:
    """A pass shows the line far better than the edit, so another edit there is a strong rival."""
    best = max(screener.survivors, key=lambda mutation: mutation.likelihood, default=None)
    if best is None or screener.context.session.capabilities(best.edits[0].file).warm_up:
        return
    edit = best.edits[0]
    data = screener.context.index.sources.read(edit.file).encode()
    start, end = data.rfind(b"\n", 0, edit.start) + 1, data.find(b"\n", edit.end) + 1 or len(data)

    def is_rival(other: Mutation) -> bool:
        is_there = all(own.file == edit.file and start <= own.start < end for own in other.edits)
        return is_there and other.likelihood * _MARGIN >= best.likelihood

    def raised(other: Mutation) -> Mutation:
        least = best.likelihood / 2 * is_rival(other)
        return replace(other, likelihood=max(other.likelihood, least))

    screener.reweigh(raised)
    rivals = [raised(other) for other in queue.take(is_rival, _MOST)]
    queue.put_back(screener.screen(job, rivals))
