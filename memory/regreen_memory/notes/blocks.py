"""The sections and fenced blocks of Markdown."""

import re
from collections.abc import Iterator

from msgspec import Struct

_FENCE = re.compile(r"( {0,3})(`{3,}(?=[^`]*$)|~{3,})\s*(\S*)")
_HEADING = re.compile(r"(#{1,6})\s+(\S.*)")


class Block(Struct, frozen=True):
    """A run of prose, or the inside of one fence."""

    heading: str
    text: str
    language: str | None = None
    """None for prose."""
    outline: tuple[str, ...] = ()
    """The headings that it stands under, outermost first."""


def blocks(markdown: str) -> Iterator[Block]:
    headings: dict[int, str] = {}
    prose: list[str] = []

    def block(text: str, language: str | None = None) -> Block:
        outline = tuple(headings.values())
        return Block("".join(outline[-1:]), text, language, outline)

    lines = iter(markdown.split("\n"))
    for line in lines:
        fence, title = _FENCE.match(line), _HEADING.match(line)
        if not fence and not title:
            prose.append(line)
            continue
        if text := "\n".join(prose).strip():
            yield block(text)
        prose = []
        if title:
            headings = {level: own for level, own in headings.items() if level < len(title[1])}
            headings[len(title[1])] = " ".join(title[2].split()).rstrip(" #:：")
        elif fence:
            yield block(_until_closed(lines, len(fence[1]), fence[2]), fence[3].lower())
    if text := "\n".join(prose).strip():
        yield block(text)


def fenced(text: str, language: str) -> str:
    """A block that nothing in `text` can close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall(r"`{3,}", text))])
    return f"{fence}{language}\n{text}\n{fence}"


def _until_closed(lines: Iterator[str], indent: int, fence: str) -> str:
    inside = []
    for line in lines:
        # A diff's line of context is indented, and may be a fence of the file that it changes.
        mark = line.removeprefix(" " * indent).rstrip()
        if mark.startswith(fence) and not mark.strip(fence[0]):
            break
        inside.append(line.removeprefix(" " * indent))
    return "\n".join(inside)
