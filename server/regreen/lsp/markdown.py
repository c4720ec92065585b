"""Markdown in which text from notes, tests and models stays text: no link, image or HTML."""

import re
from collections.abc import Iterator
from urllib.parse import quote

from regreen.api import printable, split_lines

_LONGEST = 10_000
_SPAN = re.compile(r"(?<![`\\])(`+)(?!`)(.+?)(?<!`)\1(?!`)")
_MARKUP = re.compile(
    r"[\\`*\[\]~|$]|<(?!\s|=\s)|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|^[#>=]|^-(?=-|$)|#$"
)
_FENCE = re.compile(r"\s*(`{3,}|~{3,})\s*([\w+-]*)[^`]*")


def text(words: str) -> str:
    """One line. What the writer put in backticks stays code."""
    words = printable(" ".join(words.split()))
    words = words if len(words) <= _LONGEST else words[:_LONGEST] + "…"
    pieces, done = [], 0
    for span in _SPAN.finditer(words):
        pieces += [_escaped(words[done : span.start()]), code(span[2])]
        done = span.end()
    return "".join([*pieces, _escaped(words[done:])])


def _escaped(words: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", words)


def code(words: str) -> str:
    words = printable(" ".join(words.split()))
    ticks = _longer_than_any_in(words, 1)
    space = " " if "`" in words or not words else ""
    return f"{ticks}{space}{words}{space}{ticks}"


def block(content: str, language: str = "text", *, at_most: int = 60) -> str:
    content = printable(content)
    lines = [line.rstrip("\r\n") for line in split_lines(content.rstrip())]
    if len(lines) > at_most:
        lines[at_most:] = [f"… and {len(lines) - at_most} more lines"]
    fence = _longer_than_any_in(content, 3)
    return "\n".join([fence + language, *lines, fence])


def _longer_than_any_in(content: str, at_least: int) -> str:
    return "`" * max([at_least, *(len(run) + 1 for run in re.findall("`+", content))])


def link(label: str, uri: str, line: int | None = None) -> str:
    """`label` is Markdown already."""
    return f"[{label}]({quote(uri, safe='%/:')}{f'#L{line}' if line else ''})"


def linked_to_lines(page: str) -> list[str]:
    """The addresses of the links that have a line."""
    return re.findall(r"\]\((file:[^\s()#]+)#L\d+\)", page)


def prose(body: str) -> str:
    """A note's text, with its paragraphs, lists and blocks of code."""
    return re.sub(r"\A\n+|\n+\Z", "", "\n".join(_prose(iter(split_lines(body)))))


def _prose(lines: Iterator[str]) -> Iterator[str]:
    for line in lines:
        if opening := _FENCE.fullmatch(line):
            inside = []
            for each in lines:
                if each.strip().startswith(opening[1]) and not each.strip().strip(opening[1][0]):
                    break
                inside.append(each)
            yield "\n" + block("".join(inside), opening[2] or "text", at_most=30)
        elif heading := re.match(r"#{1,6}\s+(\S.*)", line):
            yield f"**{text(heading[1])}**"
        elif item := re.match(r"\s*[-*+]\s+(\S.*)", line):
            yield f"- {text(item[1])}"
        else:
            yield text(line)
