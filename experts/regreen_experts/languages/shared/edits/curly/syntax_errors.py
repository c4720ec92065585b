"""A bracket, comma or semicolon too few or too many."""

import re
from collections.abc import Iterator

from regreen_experts.core.patch import Edit
from regreen_experts.languages.shared.edits import Mutation
from regreen_experts.languages.shared.edits.curly.module import CurlyModule

_SIGNS = {";": 0.3, ")": 0.25, ",": 0.2, "]": 0.2, "}": 0.1, " {": 0.2, "(": 0.05, '"': 0.05}
_MOST_PARSES = 600


def mutations(module: CurlyModule, line: int, message: str) -> Iterator[Mutation]:
    """Those after which the file parses."""
    if not module.outline.has_errors:
        return
    tries = sorted(_tries(module, line), key=lambda own: -own[2])
    found = 0
    for edit, summary, weight in tries[: max(30, min(_MOST_PARSES, 6_000_000 // len(module.data)))]:
        if module.parses_with([edit]):
            yield Mutation((edit,), summary, weight / (1 + found) ** 2)
            found += 1


def _tries(module: CurlyModule, line: int) -> Iterator[tuple[Edit, str, float]]:
    lines, starts, file = module.lines, module.line_starts, module.file
    written = [row for row, own in enumerate(lines) if own.strip()]
    # A compiler may notice only on the next line.
    for row in [row for row in written if row < line][-2:]:
        code = lines[row].partition(" //")[0].rstrip().encode()[:300]
        for token in re.finditer(rb"[\w\x80-\xff]+|\S", code):
            at, rest = starts[row] + token.end(), code[token.end() :].strip()
            for sign, weight in _SIGNS.items():
                is_likely = rest in (b"", b";", b"{", b",") or sign == ","
                summary = f"Add `{sign.strip()}` on line {row + 1}"
                yield Edit(file, at, at, sign), summary, weight * (1 if is_likely else 0.2)
            if token[0] in b"()[]{},;":
                summary = f"Remove a `{token[0].decode()}` from line {row + 1}"
                yield Edit(file, at - 1, at, ""), summary, 0.1
    margins = {row: len(lines[row]) - len(lines[row].lstrip()) for row in written}
    for above, row in zip(written, [*written[1:], len(lines)], strict=True):
        closes = row < len(lines) and lines[row].lstrip()[0] in "})]"
        if margins[above] - margins.get(row, 0) >= len(module.step) * (1 + closes):
            indent = lines[above][: margins[above] - len(module.step)]
            edit = module.inserted(starts[above + 1], indent, "}")
            yield edit, f"Add `}}` after line {above + 1}", 0.22
