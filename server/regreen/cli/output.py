"""The two streams. Results go to stdout, progress and trouble to stderr."""

import io
import json
import sys
from collections.abc import Mapping
from typing import TextIO

from rich.console import Console, RenderableType
from rich.text import Text

from regreen.api import printable, spelled_out

_ASCII = str.maketrans({"✓": "+", "✗": "x", "·": "-", "…": "...", "→": "->", "│": "|"})


def text(words: str, style: str = "", *, exact: bool = False) -> Text:
    """Text that stays text. Colour codes are dropped, unless `exact` has them spelled out."""
    return Text(spelled_out(words) if exact else printable(words), style)


class Stream:
    def __init__(self, file: TextIO) -> None:
        if isinstance(file, io.TextIOWrapper):
            file.reconfigure(errors="backslashreplace")
        # FORCE_COLOR is for the user's other tools; a pipe gets no codes from us.
        self.is_terminal = file.isatty()
        self.console = Console(
            file=file, force_terminal=self.is_terminal, markup=False, emoji=False, highlight=False
        )

    def mark(self, sign: str) -> str:
        """A sign, or its stand-in on a console that lacks it."""
        return sign if self.console.encoding.startswith("utf") else sign.translate(_ASCII)

    def line(self, *parts: Text | str, indent: int = 0, label: Text | None = None) -> None:
        """A paragraph. Only a terminal wraps it, so that a pipe can be searched."""
        whole = Text.assemble(*(text(part) if isinstance(part, str) else part for part in parts))
        indent += len(label or "")
        if self.is_terminal:
            width = max(20, min(self.console.width, 100) - indent)
            rows = whole.wrap(self.console, width, overflow="fold")
        else:
            rows = whole.split()
        for row in list(rows) or [whole]:
            row.rstrip()
            self.row(Text.assemble(label or (" " * indent if row else ""), row))
            label = None

    def facts(self, width: int, facts: Mapping[str, str | None]) -> None:
        """A line for each that has a value, behind its label."""
        for label, value in facts.items():
            if value:
                self.line(value, label=text(label.ljust(width), "bold"))

    def row(self, content: RenderableType) -> None:
        self.console.print(content, soft_wrap=True)


def stdout() -> Stream:
    return Stream(sys.stdout)


def stderr() -> Stream:
    return Stream(sys.stderr)


def print_json(content: object) -> None:
    from msgspec import to_builtins

    # ASCII reads the same in every encoding that a console or a caller may assume.
    print(json.dumps(content, indent=2, ensure_ascii=True, default=to_builtins))


def answer(as_json: bool, message: str, content: object) -> None:
    """The end of a command whose outcome is one line for a person."""
    if as_json:
        print_json(content)
    else:
        stdout().line(message)
