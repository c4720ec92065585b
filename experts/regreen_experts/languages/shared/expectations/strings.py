"""Gives a written string another value, and keeps its pieces, escapes, margin and blanks."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

from msgspec import Struct

from regreen_experts.core.patch import Edit
from regreen_experts.core.sources import line_end
from regreen_experts.languages.shared.code import Code
from regreen_experts.languages.shared.expectations.differences import differences, moved
from regreen_experts.languages.shared.expectations.interface import (
    Assertions,
    Declined,
    Piece,
    Unit,
)

_MOST_BLANKS = 8
Placed = tuple[int, Unit]
"""A unit, with the position of its piece. One with no source is new."""


class Layout(Struct, frozen=True):
    """How a literal holds a value that was dedented, stripped or filled in."""

    filled: tuple[str, ...]
    """What stands in each of its blanks."""
    is_exact: bool = True
    margin: str = ""


def laid_out(pieces: Sequence[Piece], value: str) -> Layout | None:
    """None if the string can't have this value."""
    parts = [""]
    for unit in (unit for piece in pieces for unit in piece.units):
        parts[-1:] = [parts[-1] + unit.char] if unit.char else [parts[-1], ""]
    if len(parts) > _MOST_BLANKS:
        return None
    if (filled := _filled(parts, value)) is not None:
        return Layout(filled)
    text = "\0".join(parts)
    margins = re.findall(r"\n([ \t]*)\S", text)
    first = _ends(text)[0].rpartition("\n")[2]
    for margin in dict.fromkeys(["", min(margins, key=len, default=""), first]):
        filled = _filled(_tidy(text.strip()).split("\0"), _tidy(_indented(value, margin).strip()))
        if filled is not None:
            return Layout(filled, False, margin)
    return None


def _filled(parts: Sequence[str], value: str) -> tuple[str, ...] | None:
    """What stands between the parts. Each is taken at its first place, and the last at the end."""
    if len(parts) == 1 or not (value.startswith(parts[0]) and value.endswith(parts[-1])):
        return () if list(parts) == [value] else None
    at, end, filled = len(parts[0]), len(value) - len(parts[-1]), []
    for part in parts[1:-1]:
        if (found := value.find(part, at, end)) < 0:
            return None
        filled.append(value[at:found])
        at = found + len(part)
    return (*filled, value[at:end]) if at <= end else None


def _tidy(text: str) -> str:
    return re.sub(r"(?m)^[ \t]+$", "", text)


def _indented(text: str, margin: str) -> str:
    return re.sub(r"\n(?=[^\n])", "\n" + margin, text)


def _literal_for(layout: Layout, literal: str, old: str, new: str) -> str:
    """What the literal must hold for the new value."""
    if layout.is_exact:
        return new
    (lead, trail), (old_lead, old_trail), (new_lead, new_trail) = map(_ends, (literal, old, new))
    if old_lead != new_lead:
        lead = lead.removesuffix(_indented(old_lead, layout.margin))
        lead += _indented(new_lead + "x", layout.margin)[:-1]
    if old_trail != new_trail:
        trail = new_trail + trail.removeprefix(old_trail)
    return lead + _indented(new.strip(), layout.margin) + trail


def _ends(text: str) -> tuple[str, str]:
    rest = text.lstrip()
    return text[: len(text) - len(rest)], rest[len(rest.rstrip()) :]


def restrung(
    assertions: Assertions,
    pieces: Sequence[Piece],
    old: str,
    new: str,
    refill: Callable[[Code, str, str], list[Edit]],
) -> list[Edit]:
    """`refill` gives the edits that change what stands in a blank, or none if it can't."""
    if (layout := laid_out(pieces, old)) is None:
        raise Declined("its expected text is computed")
    fillings = iter(layout.filled)
    units = [(at, unit) for at, piece in enumerate(pieces) for unit in piece.units]
    texts = [unit.char or next(fillings) for _, unit in units]
    literal = "".join(texts)
    wanted = _literal_for(layout, literal, old, new)
    found = differences(literal, wanted)
    edits: list[Edit] = []
    result: list[Placed] = []
    stretch: list[Placed] = []
    start = done = owner = 0
    for (at, unit), text in zip(units, texts, strict=True):
        low, high = (0, 0) if unit.char else moved(found, start, start + len(text))
        start += len(text)
        is_kept = not unit.char and low >= done
        if is_kept and wanted[low:high] != text:
            inner = refill(unit.code, text, wanted[low:high]) if unit.code else []
            edits += inner
            is_kept = bool(inner)
        if is_kept:
            result += [*_changed(stretch, wanted[done:low], owner or at), (at, unit)]
            stretch, done, owner = [], high, at
        elif not (unit.char or unit.code):
            raise Declined("a value that is filled into its expected text has changed")
        else:
            stretch += [(at, unit)] if unit.char else [(at, Unit(char, "")) for char in text]
    result += _changed(stretch, wanted[done:], owner)
    return edits + list(_written(assertions, pieces, result))


def _changed(units: Sequence[Placed], new: str, owner: int) -> Iterator[Placed]:
    done = 0
    for own in differences("".join(unit.char for _, unit in units), new):
        yield from units[done : own.start]
        # What is added joins the text before it, unless that has ended its line.
        joins = 0 < own.start == own.end and units[own.start - 1][1].char != "\n"
        near = units[min(own.start - joins, len(units) - 1)][0] if units else owner
        yield from ((near, Unit(char, "")) for char in new[own.low : own.high])
        done = own.end
    yield from units[done:]


def _written(
    assertions: Assertions, pieces: Sequence[Piece], placed: Sequence[Placed]
) -> Iterator[Edit]:
    file = assertions.file_of(pieces[0].code)
    text = assertions.index.read(file)
    data, first, last = text.encode(), pieces[0].code, pieces[-1].code
    gaps = [data[a.code.end : b.code.start].decode() for a, b in pairwise(pieces)]
    is_by_line = bool(gaps) and all(p.units and p.units[-1].char == "\n" for p in pieces[:-1])
    is_by_line = is_by_line and all(
        "\n" in gap and "#" not in gap and "/" not in gap for gap in gaps
    )
    written = []
    for at, piece in enumerate(pieces):
        units = [unit for owner, unit in placed if owner == at]
        if tuple(units) == piece.units:
            written.append((at, piece.code.text))
            continue
        ends = [n + 1 for n, unit in enumerate(units[:-1]) if is_by_line and unit.char == "\n"]
        for start, end in zip([0, *ends], [*ends, len(units)], strict=True) if units else ():
            own = _piece(
                assertions,
                piece if piece.opening else _quoted(pieces),
                units[start:end],
                line_end(text),
            )
            written.append((at, own))
    if not written:
        written = [(0, _quoted(pieces).opening + _quoted(pieces).closing)]
    joined = written[0][1] + "".join(gaps[max(at, 1) - 1] + own for at, own in written[1:])
    if joined.encode() != data[first.start : last.end]:
        yield Edit(file, first.start, last.end, joined)


def _quoted(pieces: Sequence[Piece]) -> Piece:
    return next(piece for piece in pieces if piece.opening)


def _piece(assertions: Assertions, piece: Piece, units: Sequence[Unit], end: str) -> str:
    if all(unit.char for unit in units):
        other = assertions.requoted(piece, "".join(unit.char for unit in units))
        units = units if other is piece else [Unit(unit.char, "") for unit in units]
        piece = other
    body, new = "", ""
    for unit in [*units, None]:
        if unit and not unit.source:
            new += unit.char
            continue
        if unit and not unit.char and unit.source == unit.code.text:
            raise Declined("its expected text is computed")
        if (escaped := assertions.escaped(new, piece)) is None:
            raise Declined("the new text can't be written in that kind of string")
        body, new = body + escaped.replace("\n", end) + (unit.source if unit else ""), ""
    return piece.opening + body + piece.closing
