"""Replies that change a few lines: search and replace, a diff, or the lines of a broken file."""

import re
from collections.abc import Iterator, Sequence

from regreen_experts.core.sources import split_lines
from regreen_experts.languages.shared.replies.lines import (
    block_at,
    in_line_ends_of,
    indent_of,
    likeness,
    with_lf,
)
from regreen_experts.languages.shared.replies.passage import Passage, Replacement, Span
from regreen_experts.languages.shared.replies.reply import Unusable, refuse_elisions
from regreen_experts.symbols import SymbolIndex

_EDIT = re.compile(r"^ *<{5,}[^\n]*\n(.*?)^ *={5,} *\n(.*?)(?:^ *>{5,}|\Z)", re.S | re.M)


def snippets_in(code: str) -> list[tuple[list[str], list[str]]]:
    """The old and new lines of each edit in a block."""
    if edits := _EDIT.findall(code):
        return [(split_lines(old), split_lines(new)) for old, new in edits]
    lines = split_lines(code)
    marks = {line[0] for line in lines}
    is_diff = marks & set("+-") and marks <= set("+-@ \nd")
    if not is_diff or any(line.startswith("def ") for line in lines):
        return []
    hunks = []
    for hunk in re.split(r"(?m)^(?:@@|--- |\+\+\+ |diff ).*\n", code):
        rows = [" \n" if line == "\n" else line for line in split_lines(hunk)]
        old, new = ([row[1:] for row in rows if row[0] in signs] for signs in (" -", " +"))
        if old != new:
            hunks.append((old, new))
    return hunks


def place_snippet(
    index: SymbolIndex, passages: Sequence[Passage], old: list[str], new: list[str]
) -> Replacement:
    """Where the old lines stand, which must be beyond doubt, and what goes there."""
    mark = passages[0].language.comment
    wanted = [_code(line, mark) for line in old if _is_code(line, mark)]
    places = [span for passage in passages for span in _places(index, passage, wanted)]
    if len(places) > 1:
        ran = [(p.span.file, at.line - 1) for p in passages for at in p.suspect.lines]
        places = [s for s in places if any(s.overlaps(Span(f, r, r + 1)) for f, r in ran)] or places
    if len(places) != 1:
        how = "are not in the code" if not places else "stand in several places"
        raise Unusable(f"The lines that your last reply replaces {how}. Copy them exactly.")
    original = places[0].text(index)
    # The new lines may have lost the indentation that the old ones kept.
    margin = min(_margin(old, mark), _margin(new, mark), key=len)
    return places[0], _moved(original, new, margin, mark)


def place_in_broken(index: SymbolIndex, passage: Passage, code: str) -> Replacement | None:
    """The model was asked for the passage, and may give one definition, a line or the file."""
    file, language = passage.span.file, passage.language
    lines = split_lines(index.sources.read(file))
    heading = rf"\A\s*{language.comment} {re.escape(file)}.*\n"
    new = split_lines(re.sub(heading, "", code).strip("\n") + "\n")
    rows = [row for row in range(passage.span.start, passage.span.end) if lines[row].strip()]
    spans = [passage.span, Span(file, 0, len(lines))]
    spans += [Span(file, *block_at(lines, row)) for row in rows]
    spans += [Span(file, row, row + 1) for row in rows]
    near = [span for span in spans if span.end - span.start <= 3 * len(new) + 3]
    scored = [(likeness(span.text(index), code, language), span) for span in near]
    alike, span = max(scored, key=lambda pair: pair[0], default=(0, passage.span))
    if alike < 0.6:
        return None
    mark = language.comment
    return span, _moved(span.text(index), new, _margin(new, mark), mark)


def _code(line: str, mark: str) -> str:
    """Without its indentation and its comment."""
    return re.sub(rf"""\s+{mark}[^'"]*$""", "", line.strip())


def _is_code(line: str, mark: str) -> bool:
    return bool(line.strip()) and not line.lstrip().startswith(mark)


def _margin(lines: Sequence[str], mark: str) -> str:
    return next((indent_of(line) for line in lines if _is_code(line, mark)), "")


def _places(index: SymbolIndex, passage: Passage, wanted: list[str]) -> Iterator[Span]:
    span, mark = passage.span, passage.language.comment
    rows = enumerate(span.lines(index), span.start)
    code = [(row, _code(line, mark)) for row, line in rows if _is_code(line, mark)]
    for at in range(len(code) if wanted else 0):
        run = code[at : at + len(wanted)]
        if [text for _, text in run] == wanted:
            yield Span(span.file, run[0][0], run[-1][0] + 1)


def _moved(original: str, new: list[str], margin: str, mark: str) -> str:
    """The new lines at the original's indentation."""
    refuse_elisions(original, "".join(new))
    indent = _margin(split_lines(original), mark)
    moved = []
    for line in new:
        own = indent_of(line)
        if line.strip() and indent != margin:
            width = len(indent.expandtabs(4)) + len(own.expandtabs(4)) - len(margin.expandtabs(4))
            spaces = " " * width
            line = (spaces.replace("    ", "\t") if "\t" in original else spaces) + line[len(own) :]
        moved.append(line)
    return in_line_ends_of(original, with_lf("".join(moved)))
