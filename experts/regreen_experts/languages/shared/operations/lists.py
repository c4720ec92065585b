"""Edits to lists with commas, and to whole lines, that keep the layout around them."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from tree_sitter import Node

from regreen_experts.core.patch import Edit

Span = tuple[int, int]


def span_of(node: Node) -> Span:
    return node.start_byte, node.end_byte


def line_break(data: bytes, at: int) -> str:
    """The file's line end, and the indentation of the line at this place."""
    start = data.rfind(b"\n", 0, at) + 1
    indent = re.compile(rb"[ \t]*").match(data, start)
    return ("\r\n" if b"\r\n" in data else "\n") + (indent[0].decode() if indent else "")


def starts_line(data: bytes, at: int) -> bool:
    return not data[data.rfind(b"\n", 0, at) + 1 : at].strip()


def without_lines(file: str, data: bytes, start: int, end: int) -> Edit:
    """Deletes a statement's lines, and the blank ones after it if some stand before it too."""
    low, high = data.rfind(b"\n", 0, start) + 1, data.find(b"\n", end - 1) + 1 or len(data)
    before = re.search(rb"\n((?:[ \t]*\r?\n)*)\Z", data[max(0, low - 200) : low])
    after = re.compile(rb"(?:[ \t]*\r?\n)*").match(data, high)
    above, below = len(before[1]) if before else 1 << 20, len(after[0]) if after else 0
    if high + below == len(data) and before:
        return Edit(file, low - above, len(data), "")
    return (
        Edit(file, low, high + below, "") if below <= above else Edit(file, low - above, high, "")
    )


def relisted(
    file: str, data: bytes, items: Sequence[Span], texts: Sequence[str], opening: int
) -> Iterator[Edit]:
    """Makes the items read as `texts`. `opening` is where the first item of an empty list goes."""
    if not items:
        yield Edit(file, opening, opening, ", ".join(texts))
        return
    last = items[-1][0]
    comma = "," + (line_break(data, last) if all(starts_line(data, s) for s, _ in items) else " ")
    if not texts:
        rest = re.compile(rb"\s*,?\s*").match(data, items[-1][1])
        yield Edit(file, opening, rest.end() if rest else items[-1][1], "")
        return
    old = [data[start:end].decode() for start, end in items]
    if len(old) == len(texts):
        changed = (own for own in zip(items, old, texts, strict=True) if own[1] != own[2])
        yield from (Edit(file, *span, text) for span, _, text in changed)
        return
    for tag, low, high, first, end in SequenceMatcher(None, old, texts, False).get_opcodes():
        new = comma.join(texts[first:end])
        if tag == "replace":
            yield Edit(file, items[low][0], items[high - 1][1], new)
        elif tag == "insert" and low:
            yield Edit(file, items[low - 1][1], items[low - 1][1], comma + new)
        elif tag == "insert":
            yield Edit(file, items[0][0], items[0][0], new + comma)
        elif tag == "delete" and high < len(items):
            yield Edit(file, items[low][0], items[high][0], "")
        elif tag == "delete":
            yield Edit(file, items[low - 1][1], items[-1][1], "")


def without_item(file: str, data: bytes, items: Sequence[Node], item: Node) -> Edit:
    """For a list that has other items."""
    at = items.index(item)
    if starts_line(data, item.start_byte) and re.compile(rb"\s*,[ \t]*(#.*|//.*)?\r?\n").match(
        data, item.end_byte
    ):
        return without_lines(file, data, *span_of(item))
    if at + 1 < len(items):
        return Edit(file, item.start_byte, items[at + 1].start_byte, "")
    return Edit(file, items[at - 1].end_byte, item.end_byte, "")
