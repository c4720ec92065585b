"""Lays out linked notes: one note at the left, and those around it by their distance from it."""

import unicodedata
from collections.abc import Iterator, Mapping, Sequence

from msgspec import Struct

from regreen.api import Link

WIDTH, HEIGHT = 204, 60
_COLUMN, _ROW, _MARGIN = WIDTH + 120, HEIGHT + 14, 4
_DEEPEST, _MOST_NOTES = 3, 24
_LINE = 27
"""A title's line, in narrow characters."""
_SIDE_BY_SIDE = 16

Links = Mapping[str, Sequence[Link]]


class Box(Struct, frozen=True):
    id: str
    x: float
    y: float
    hidden: int
    """How many of its neighbours are not drawn."""


class Arrow(Struct, frozen=True):
    link: Link
    path: str
    x: float
    y: float
    """Where its label goes."""


class Drawing(Struct, frozen=True):
    boxes: list[Box]
    arrows: list[Arrow]
    width: float
    height: float


def groups(links: Links) -> list[list[str]]:
    """The notes that hang together, largest group first. Each starts with its most linked note."""
    seen: set[str] = set()
    found = []
    for first in sorted(links, key=lambda id: (-len(links[id]), id)):
        if first not in seen:
            group = [first]
            seen.add(first)
            for id in group:
                new = [other for other in _neighbours(links, id) if other not in seen]
                seen.update(new)
                group += new
            found.append(group)
    return sorted(found, key=len, reverse=True)


def draw(links: Links, centre: str) -> Drawing:
    depths, children = {centre: 0}, dict[str, list[str]]()
    queue = [centre]
    for id in queue:
        room = _MOST_NOTES - len(queue) if depths[id] < _DEEPEST else 0
        children[id] = [other for other in _neighbours(links, id) if other not in depths][:room]
        depths |= dict.fromkeys(children[id], depths[id] + 1)
        queue += children[id]
    boxes: dict[str, Box] = {}

    def place(id: str, top: int) -> int:
        """Put a note midway beside its children, and give the first row that is still free."""
        free = top
        for child in children[id]:
            free = place(child, free)
        free = max(free, top + 1)
        hidden = sum(other not in depths for other in _neighbours(links, id))
        x, y = depths[id] * _COLUMN, (top + free - 1) / 2 * _ROW
        boxes[id] = Box(id, x + _MARGIN, y + _MARGIN, hidden)
        return free

    rows = place(centre, 0)
    arrows = list(_arrows(links, boxes))
    right = max([box.x + WIDTH for box in boxes.values()] + [arrow.x + 50 for arrow in arrows])
    height = (rows - 1) * _ROW + HEIGHT + 2 * _MARGIN
    return Drawing([boxes[id] for id in queue], arrows, right + _MARGIN, height)


def lines_of(title: str) -> list[str]:
    """A title in the two lines that a box has, as SVG wraps no text."""
    first = _fitting(title)
    if first != title and " " in first[_LINE // 2 :] + title[len(first)]:
        first = title[: title.rindex(" ", 0, len(first) + 1)]
    rest = title[len(first) :].strip()
    second = _fitting(rest)
    return [first, second if second == rest else f"{second[:-1].rstrip()}…"]


def _fitting(text: str) -> str:
    used = 0.0
    for at, character in enumerate(text):
        is_wide = unicodedata.east_asian_width(character) in "WF"
        used += 2 if is_wide else 1.3 if character.isupper() else 1
        if used > _LINE:
            return text[:at]
    return text


def _neighbours(links: Links, id: str) -> list[str]:
    others = (link.target if link.source == id else link.source for link in links.get(id, ()))
    return list(dict.fromkeys(others))


def _arrows(links: Links, boxes: Mapping[str, Box]) -> Iterator[Arrow]:
    between: dict[frozenset[str], list[Link]] = {}
    for id in boxes:
        for link in links.get(id, ()):
            if link.source == id and link.target in boxes:
                between.setdefault(frozenset((id, link.target)), []).append(link)
    for own in between.values():
        for at, link in enumerate(own):
            shift = (at - (len(own) - 1) / 2) * min(_SIDE_BY_SIDE, HEIGHT / len(own))
            yield _arrow(link, boxes[link.source], boxes[link.target], HEIGHT / 2 + shift)


def _arrow(link: Link, source: Box, target: Box, down: float) -> Arrow:
    left, right = sorted((source, target), key=lambda box: box.x)
    x, y, end = left.x + WIDTH, left.y + down, right.y + down
    if left.x == right.x:
        path = f"M{x} {y} C{x + 44} {y} {x + 44} {end} {x} {end}"
        return Arrow(link, path, x + 44, (y + end) / 2 + 4)
    # It bends at once and then runs level, so that the labels of a fan don't meet.
    bend = f"M{x} {y} C{x + 22} {y} {x + 6} {end} {x + 28} {end}"
    # A fan's links meet at its note, where a tip would seem to belong to all of them.
    level = f"M{right.x} {end} H{x + 24}" if left is target else f"H{right.x}"
    return Arrow(link, f"{bend} {level}", right.x - 45, end - 6)
