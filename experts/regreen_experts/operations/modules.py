"""Modules that were moved or renamed."""

import re
from collections import defaultdict
from collections.abc import Iterator

from regreen_experts.evidence.operation import Leftover, Operation
from regreen_experts.languages.shared.operations.difference import Difference


def moved_modules(difference: Difference) -> Iterator[Operation]:
    old, code, moves = difference.old, difference.new, difference.moves
    found: dict[tuple[str, str], list[Leftover]] = defaultdict(list)
    for file in filter(code.index.is_written, code.index.files) if moves else ():
        for place, leftover in code.moved_modules(old, file, moves):
            found[old.module_title(place), code.module_title(moves[place])].append(leftover)
    for (was, now), leftovers in found.items():
        yield Operation(
            f"moved `{was}` to `{now}`",
            "still use the old place",
            (
                was,
                was.rpartition("/")[2].partition(".")[0]
                if "/" in was
                else re.split(r"\.|::", was)[-1],
            ),
            tuple(dict.fromkeys(leftovers)),
            f"Follow `{was}` to `{now}`",
        )
