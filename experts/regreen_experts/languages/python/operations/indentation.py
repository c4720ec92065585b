"""Lines that kept their indentation while the block around them was shifted."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import accumulate, groupby

from regreen_experts.core.patch import Edit
from regreen_experts.core.sources import split_lines
from regreen_experts.evidence.operation import Guess, Leftover, Operation
from regreen_experts.languages.shared.operations.difference import ChangedFile, Difference
from regreen_experts.symbols.variables import around

_MOST_LINES, _MOST_WRITTEN = 8, 400


def unshifted_lines(difference: Difference) -> Iterator[Operation]:
    for file, changed in difference.files.items():
        if not changed.written or not changed.removed or len(changed.written) > _MOST_WRITTEN:
            continue
        lines = split_lines(difference.new.index.read(file))
        for shifts in _shifts(difference, changed, lines):
            runs = [(shift, list(rows)) for shift, rows in groupby(shifts, shifts.__getitem__)]
            for (before, _), (own, rows), (after, _) in zip(runs, runs[1:], runs[2:], strict=False):
                if own == 0 and before == after and len(rows) <= _MOST_LINES:
                    yield from _operation(difference, file, lines, rows, before)


def _shifts(
    difference: Difference, changed: ChangedFile, lines: list[str]
) -> Iterator[dict[int, int]]:
    """For each stretch of code that is otherwise unchanged, how far each line has moved right."""
    old = [own for own in split_lines(difference.old.index.read(changed.old_file)) if _is_code(own)]
    rows = [at for at, own in enumerate(lines) if _is_code(own)]
    texts = [own.strip() for own in old], [lines[at].strip() for at in rows]
    for was, now, size in SequenceMatcher(None, *texts).get_matching_blocks():
        pairs = zip(old[was : was + size], rows[now : now + size], strict=True)
        yield {row: _indent(lines[row]) - _indent(line) for line, row in pairs}


def _operation(
    difference: Difference, file: str, lines: list[str], rows: list[int], shift: int
) -> Iterator[Operation]:
    """Only the indentation of a statement has a meaning."""
    point = rows[0], _indent(lines[rows[0]])
    first = difference.new.root(file).descendant_for_point_range(point, point)
    if first is None or around(first, ("string", "argument_list", "list", "dictionary", "tuple")):
        return
    if any(_indent(lines[row]) + shift < 0 for row in rows):
        return
    starts = [0, *accumulate(len(line.encode()) for line in lines)]
    blank = "\t" if lines[rows[0]].startswith("\t") else " "
    edits = (Edit(file, starts[at], starts[at] + max(0, -shift), blank * shift) for at in rows)
    summary = f"{'Indent' if shift > 0 else 'Dedent'} {file}:{rows[0] + 1} like the lines around it"
    yield Operation(
        f"shifted the lines around {file}:{rows[0] + 1}, but not that one",
        "",
        (),
        (Leftover(file, rows[0] + 1, range(rows[0] + 1, rows[-1] + 2)),),
        guesses=(Guess(summary, tuple(edits), True),),
        is_breaking=False,
        is_loose_end=True,
    )


def _is_code(line: str) -> bool:
    return bool(line.strip()) and not line.lstrip().startswith("#")


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
