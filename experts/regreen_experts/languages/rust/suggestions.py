"""The changes that rustc spells out in its `help:` lines."""

import re
from collections.abc import Iterator
from itertools import pairwise

from regreen_experts.core.patch import Edit
from regreen_experts.languages.shared.edits import Mutation
from regreen_experts.languages.shared.edits.curly.module import CurlyModule
from regreen_experts.languages.shared.edits.curly.weights import factor

_RULE = "errors.as_suggested"
_ROW = re.compile(r" *(\d+) +([|+~-])(?: (.*))?")
_INLINE = re.compile(r"( *\|[ |^-]*?)(?:([\^-]+) )?help: (.*): `(.*)`")
_PLACE = re.compile(r" *--> (.+?):\d+:\d+")


def mutations(module: CurlyModule, line: int, message: str) -> Iterator[Mutation]:
    found = [own for own in _suggestions(module, message.splitlines()) if own[1]]
    for place, (advice, edits) in enumerate(found):
        edits = sorted(edit for edit in edits if edit.text or edit.start < edit.end)
        # That a name is unused is a symptom, and an underscore only hides it.
        if "underscore" not in advice and all(a.end <= b.start for a, b in pairwise(edits)):
            summary = f"Do as the compiler suggests: {advice}"
            yield Mutation(tuple(edits), summary, factor(_RULE) / (1 + place) ** 2, _RULE)


def _has(module: CurlyModule, number: int) -> bool:
    return 0 < number <= len(module.lines)


def _replaced(module: CurlyModule, number: int, text: str) -> Edit:
    """rustc shows tabs as spaces, so the line keeps its own indentation."""
    old, start = module.lines[number - 1].rstrip("\r\n"), module.line_starts[number - 1]
    indent = old[: len(old) - len(old.lstrip())]
    return module.edit(start, start + len(old.encode()), indent + text.strip())


def _spliced(module: CurlyModule, number: int, removed: int, rows: list[str]) -> Edit:
    text = "".join(row + module.line_end for row in rows)
    end = module.line_starts[min(number - 1 + removed, len(module.lines))]
    return Edit(module.file, module.line_starts[number - 1], end, text)


def _suggestions(module: CurlyModule, rows: list[str]) -> Iterator[tuple[str, list[Edit]]]:
    advice, is_here, source = "", True, -1
    block: list[re.Match[str]] = []
    for at, text in enumerate([*rows, ""]):
        row = _ROW.fullmatch(text)
        if row and advice:
            block.append(row)
        elif row:
            source = at
        elif (inline := _INLINE.fullmatch(text)) and source >= 0 and is_here:
            yield inline[3], _inline(module, rows[source], rows[source + 1], inline)
        elif not re.fullmatch(r" *\| +[+~-].*|\.\.\..*", text):
            if block and is_here:
                yield advice, _block(module, block)
            block = []
            if place := _PLACE.match(text):
                is_here = f"/{module.file}".endswith("/" + place[1].replace("\\", "/"))
            elif text[:1].isalpha():
                advice = text.removeprefix("help: ") if text.startswith("help: ") else ""


def _inline(module: CurlyModule, source: str, underline: str, found: re.Match[str]) -> list[Edit]:
    """`^^^ help: try this: `new``, where the marks may stand on an earlier row."""
    row, start = _ROW.fullmatch(source), len(found[1])
    marks = re.match(r"\^+|-+", underline[start:])
    if not (row and marks and row[3] and _has(module, int(row[1]))):
        return []
    text = source[row.start(3) : start] + found[4] + source[start + marks.end() :]
    return [_replaced(module, int(row[1]), text)]


def _block(module: CurlyModule, rows: list[re.Match[str]]) -> list[Edit]:
    """Rows such as `3 - old`, `3 + new` and `4 ~ changed`. New rows have their new numbers."""
    if not _has(module, first := int(rows[0][1])):
        return []
    removed = [row for row in rows if row[2] == "-"]
    added = [row[3] or "" for row in rows if row[2] == "+"]
    if removed:
        if len(removed) == len(added) == 1 and _has(module, int(removed[0][1])):
            return [_replaced(module, int(removed[0][1]), added[0])]
        return [_spliced(module, first, len(removed), added)] * (rows[0] is removed[0])
    edits: dict[tuple[int, bool], Edit] = {}
    inserted: dict[int, list[str]] = {}
    for row in rows:
        number = int(row[1]) - sum(map(len, inserted.values()))
        if not _has(module, number):
            return []
        if row[2] == "+":
            inserted.setdefault(number, []).append(row[3] or "")
            edits[number, False] = _spliced(module, number, 0, inserted[number])
        else:
            edits[number, True] = _replaced(module, number, row[3] or "")
    return list(edits.values())
