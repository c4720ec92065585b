"""Runs updated tests again where their new values may have come by chance.

They were steady before the change and have passed twice since, so mostly no more runs are needed.
"""

import re
from collections.abc import Sequence

from regreen_experts.context.context import Context
from regreen_experts.core.job import Job
from regreen_experts.core.patch import Change, Patch
from regreen_experts.core.sources import split_lines
from regreen_experts.verifier.updates.values import written_lines

_REPEATS = 2
_REPEATS_OF_AN_ORDER = 5
"""Two items of a set are in the same order in every second run."""
_CHANCE = re.compile(
    r"(?i)\b(rand\w*|secrets|uuid\w*|thread\w*|sleep|shuffle|concurrent|gather|time|now|getpid"
    r"|hash\w*|id|glob|listdir|iterdir|(frozen)?set|go func)(\(|[.:]+\w)"
)


def failing_by_chance(job: Job, context: Context, patch: Patch, tests: Sequence[str]) -> list[str]:
    repeats = 0
    if any(map(_reorders, patch.changes)):
        repeats = _REPEATS_OF_AN_ORDER
    elif not context.change.written.changes or _CHANCE.search(written_lines(context)):
        repeats = _REPEATS
    for _ in range(repeats if tests else 0):
        if failures := context.session.run(job, tests, patch).failures:
            return [own.test for own in failures]
    return []


def _reorders(change: Change) -> bool:
    """Whether it only puts the same words in another order."""
    lines, hunks = split_lines(change.before or ""), change.hunks()
    pairs = [("".join(lines[hunk.start : hunk.end]), "".join(hunk.lines)) for hunk in hunks]
    words = (
        [re.findall(r"\w+", text) for text in pair]
        for pair in (*pairs, (change.before or "", change.after))
    )
    return any(old != new and sorted(old) == sorted(new) for old, new in words)
