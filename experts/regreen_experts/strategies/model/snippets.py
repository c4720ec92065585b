"""Replies that change a few lines: search and replace, a diff, or the lines of a broken file."""

import re
from collections.abc import Iterator, Sequence

from regreen_experts.context.context import Context
from regreen_experts.core.sources import split_lines
from regreen_experts.strategies.model import syntax
from regreen_experts.strategies.model.blocks import Unusable
from regreen_experts.strategies.model.passage import Passage, Span, block_at, with_lf
from regreen_experts.strategies.model.rewrite import in_line_ends_of, refuse_elisions, rewrite

_EDIT = re.compile(r"^ *<{5,}[^\n]*\n(.*?)^ *={5,} *\n(.*?)(?:^ *>{5,}|\Z)", re.S | re.M)


def snippets_in(code: str) -> list[tuple[list[str], list[str]]]:
    """The old and new lines of each edit in a block."""
    if edits := _EDIT.findall(code):
        return [(split_lines(old), split_lines(new)) for old, new in edits]
    lines = split_lines(code)
    if not any(line[0] in "+-" for line in lines) or any(
        line[0] not in "+-@ \nd" for line in lines
    ):
        return []
    if any(line.startswith("def ") for line in lines):
        return []
    hunks = []
    for hunk in re.split(r"(?m)^(?:@@|--- |\+\+\+ |diff ).*\n", code):
        rows = [" \n" if line == "\n" else line for line in split_lines(hunk)]
        old, new = ([row[1:] for row in rows if row[0] in signs] for signs in (" -", " +"))
        if old != new:
            hunks.append((old, new))
    return hunks


def place_snippet(
    context: Context, passages: Sequence[Passage], old: list[str], new: list[str]
) -> tuple[Span, str]:
    """Where the old lines stand, which must be beyond doubt, and what goes there."""
    mark = syntax.language_in(passages[0].span.file).comment
    wanted = [_code(line, mark) for line in old if _is_code(line, mark)]
    places = [span for passage in passages for span in _places(context, passage.span, wanted)]
    if len(places) > 1:
        ran = [(p.span.file, at.line - 1) for p in passages for at in p.suspect.lines]
        places = [s for s in places if any(s.overlaps(Span(f, r, r + 1)) for f, r in ran)] or places
    if len(places) != 1:
        how = "are not in the code" if not places else "stand in several places"
        raise Unusable(f"The lines that your last reply replaces {how}. Copy them exactly.")
    original = places[0].text(context)
    # The new lines may have lost the indentation that the old ones kept.
    margin = min(_margin(old, mark), _margin(new, mark), key=len)
    return places[0], _moved(original, new, margin, mark)


def place_in_broken(context: Context, passage: Passage, code: str) -> tuple[Span, str] | None:
    """The model was asked for the passage, and may give one definition, a line or the file."""
    file = passage.span.file
    lines = split_lines(context.index.sources.read(file))
    language = syntax.language_in(file)
    heading = rf"\A\s*{language.comment} {re.escape(file)}.*\n"
    new = split_lines(re.sub(heading, "", code).strip("\n") + "\n")
    rows = [row for row in range(passage.span.start, passage.span.end) if lines[row].strip()]
    spans = [passage.span, Span(file, 0, len(lines))]
    spans += [Span(file, *block_at(lines, row)) for row in rows]
    spans += [Span(file, row, row + 1) for row in rows]
    near = [span for span in spans if span.end - span.start <= 3 * len(new) + 3]
    scored = [(syntax.likeness(span.text(context), code, language), span) for span in near]
    likeness, span = max(scored, key=lambda pair: pair[0], default=(0, passage.span))
    if likeness < 0.6:
        return None
    mark = language.comment
    return span, _moved(span.text(context), new, _margin(new, mark), mark)


def restored(context: Context, passage: Passage, changes: dict[Span, str]) -> dict[Span, str]:
    """The changes inside a definition as one, with the comments that they dropped put back."""
    span, lines = passage.span, passage.span.lines(context)
    inside = sorted((one for one in changes if one.overlaps(span)), reverse=True)
    if passage.kind != "definition" or not inside or span in changes:
        return changes
    for one in inside:
        lines[one.start - span.start : one.end - span.start] = [changes[one]]
    new = with_lf("".join(lines))
    if syntax.tree(new).has_error:
        return changes
    rest = {one: text for one, text in changes.items() if one not in inside}
    return rest | {span: rewrite(span.text(context), new, literal=True)}


def _code(line: str, mark: str) -> str:
    """Without its indentation and its comment."""
    return re.sub(rf"""\s+{mark}[^'"]*$""", "", line.strip())


def _is_code(line: str, mark: str) -> bool:
    return bool(line.strip()) and not line.lstrip().startswith(mark)


def _margin(lines: Sequence[str], mark: str) -> str:
    return next((syntax.indent_of(line) for line in lines if _is_code(line, mark)), "")


def _places(context: Context, span: Span, wanted: list[str]) -> Iterator[Span]:
    mark, rows = syntax.language_in(span.file).comment, enumerate(span.lines(context), span.start)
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
        own = syntax.indent_of(line)
        if line.strip() and indent != margin:
            width = len(indent.expandtabs(4)) + len(own.expandtabs(4)) - len(margin.expandtabs(4))
            spaces = " " * width
            line = (spaces.replace("    ", "\t") if "\t" in original else spaces) + line[len(own) :]
        moved.append(line)
    return in_line_ends_of(original, with_lf("".join(moved)))
