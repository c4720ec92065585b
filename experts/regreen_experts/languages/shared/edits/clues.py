"""What the failures say about the fix."""

import re
from collections.abc import Container, Sequence

from regreen_experts.evidence.results import Failure


class FailureClues:
    def __init__(self, failures: Sequence[Failure]) -> None:
        self._failures = failures

    def raised_at(self, file: str, lines: Container[int]) -> bool:
        """Whether a failure came through these lines."""
        return any(f.file == file and f.line in lines for own in self._failures for f in own.frames)


def names_matching(pattern: str, message: str) -> list[str]:
    """What the pattern's groups find, each name once. A match fills only one of its groups."""
    return list(dict.fromkeys(each[each.lastindex or 0] for each in re.finditer(pattern, message)))
