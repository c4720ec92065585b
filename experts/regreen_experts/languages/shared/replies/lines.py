"""Code as lines and words, for which no grammar has to be known."""

import re
from collections.abc import Callable, Hashable
from difflib import SequenceMatcher
from typing import TypeVar

from tree_sitter import Node

from regreen_experts.core.sources import line_end, split_lines
from regreen_experts.symbols import Language, tokens

T = TypeVar("T")


def with_lf(text: str) -> str:
    return "".join(line.rstrip("\r\n") + "\n" for line in split_lines(text))


def paired(old: list[T], new: list[T], key: Callable[[T], Hashable]) -> list[tuple[T, T | None]]:
    """Each new line, with the old line in whose place it stands."""
    matcher = SequenceMatcher(None, [*map(key, old)], [*map(key, new)], autojunk=False)
    return [
        (line, old[at] if at < end else None)
        for _, start, end, low, high in matcher.get_opcodes()
        for at, line in enumerate(new[low:high], start)
    ]


def in_line_ends_of(old: str, text: str) -> str:
    """Each line keeps its own end, in case the file mixes them."""
    pairs = paired(split_lines(old), text.split("\n")[:-1], lambda line: line.rstrip("\r\n"))
    ends = [(line, was and was[len(was.rstrip("\r\n")) :]) for line, was in pairs]
    text = "".join(line.rstrip("\r") + (end or line_end(old)) for line, end in ends)
    return text if old.endswith(("\n", "\r")) else text.rstrip("\r\n")


def indent_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


def block_at(lines: list[str], row: int) -> tuple[int, int]:
    """The rows of the block that starts at a row, by indentation, for a file that can't parse."""
    depth, end = len(indent_of(lines[row])), row + 1
    for at in range(row + 1, len(lines)):
        if lines[at].strip():
            closes = lines[at].lstrip().startswith((")", "]", "}"))
            if len(indent_of(lines[at])) <= depth and not closes:
                break
            end = at + 1
    return row, end


def statements(node: Node) -> list[Node]:
    return [child for child in node.named_children if not child.is_extra or child.is_error]


def rows_of(node: Node) -> tuple[int, int]:
    """Its first row and the one after its last, counted from 0."""
    return node.start_point[0], node.end_point[0] + (node.end_point[1] > 0)


def rows_around(nodes: list[Node], row: int) -> tuple[int, int] | None:
    """The rows of the first of some nodes that stands on a row."""
    return next((rows for rows in map(rows_of, nodes) if rows[0] <= row < rows[1]), None)


def likeness(one: str, other: str, language: Language) -> float:
    """From 0 to 1, by words and signs, whatever the layout, comments and triple-quoted text."""

    def words(text: str) -> list[str]:
        code = (word for word in tokens(language, text) if not word.endswith(('"""', "'''")))
        return re.findall(r"\w+|[^\w\s]", " ".join(code))

    return SequenceMatcher(None, words(one), words(other), autojunk=False).ratio()
