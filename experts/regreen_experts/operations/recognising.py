"""Tells a patch that consists of nothing but what the user's change has left to do."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import pairwise

from regreen_experts.core.patch import Edit, Patch, apply_edits
from regreen_experts.evidence.cause import RecentChange
from regreen_experts.evidence.operation import Operation
from regreen_experts.operations.carrying import Carried, clash
from regreen_experts.operations.reading import read
from regreen_experts.symbols import SymbolIndex

_ROUNDS = 6
_TOKEN = re.compile(r"(?m)^[ \t]*(?=\S)|\w+|\S")


def finished_by(
    index: SymbolIndex, change: RecentChange, patch: Patch, with_unsure: bool = False
) -> list[Operation]:
    """The operations that a patch carries on. Empty if it does anything else as well.

    `with_unsure` counts an edit too that is repeated at a place which only looks the same.
    """
    if not (change.written.changes or change.written.removed):
        return []
    goals = {own.file: own.after for own in patch.changes}
    done = Carried()
    operations: list[Operation] = []
    for _ in range(_ROUNDS):
        now = index.patched(done.patch)
        if all(_TOKEN.findall(now.read(f)) == _TOKEN.findall(goal) for f, goal in goals.items()):
            return list(dict.fromkeys(operations))
        options = [
            (gain, operation, edits)
            for operation in read(index, change, done.patch)
            for edits in _options(operation, with_unsure)
            if all(edit.file in goals for edit in edits)
            if (gain := _gain(now, edits, goals)) > 0
        ]
        taken: list[Edit] = []
        for _, operation, edits in sorted(options, key=lambda own: -own[0]):
            if not clash(edits, taken) and _gain(now, {*taken, *edits}, goals) > _gain(
                now, {*taken}, goals
            ):
                taken += edits
                operations.append(operation)
        if not taken:
            break
        done = done.then(index, taken)
    return []


def _options(operation: Operation, with_unsure: bool) -> Iterator[set[Edit]]:
    is_trusted = with_unsure or operation.is_breaking
    known = (each for each in operation.leftovers if each.edits and not each.is_guess)
    yield from (set(each.edits) for each in known if is_trusted or each.is_sure)
    yield from (set(each.edits) for each in operation.guesses if each.is_shown)


def _gain(index: SymbolIndex, edits: set[Edit], goals: Mapping[str, str]) -> int:
    """By how much the edits bring their files nearer to the goal."""
    gain = 0
    for file in {edit.file for edit in edits}:
        text = index.read(file)
        edited = apply_edits(text.encode(), (e for e in edits if e.file == file)).decode()
        gain += _distance(text, goals[file]) - _distance(edited, goals[file])
    return gain


def _distance(text: str, goal: str) -> int:
    """How many pairs of neighbouring tokens only one of them has."""
    a, b = Counter(text.splitlines()), Counter(goal.splitlines())
    one, other = (
        Counter(
            pair for line in own.elements() for pair in pairwise(["", *_TOKEN.findall(line), ""])
        )
        for own in (a - b, b - a)
    )
    return (one - other).total() + (other - one).total()
