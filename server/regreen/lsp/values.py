"""A failing test's values: short at the end of a line, and in full beside a passing test's."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from lsprotocol import types

from regreen.api import LineValues, Named, counted, printable, test_name
from regreen.lsp import markdown, wording
from regreen.lsp.failing import Failing
from regreen.lsp.view import View

_LABEL, _SAID, _CELL, _TESTS, _LINES = 72, 48, 60, 3, 30
_EXPECTED = re.compile(r"(?im)^\s*((?:expected|received|actual|left|right|got|want)\w*):\s+(\S.*)")

Hints = dict[str, list[types.InlayHint]]
_Seen = tuple[Failing, LineValues]


def hints(view: View, failures: Sequence[Failing]) -> Hints:
    """One for each line: that of the first test which has values there."""
    failures = [each for each in failures if each.where(view)]
    labels: dict[tuple[str, int], list[str]] = {}
    shown = {at: seen[0] for at, seen in _by_line(view, failures).items()}
    for each in failures:
        said = each.failure and each.symbol and said_of_values(each.failure.message)
        if said and each.place and (at := each.place.unedited(view)) and at == each.where(view):
            first = shown[each.file, at][0] if (each.file, at) in shown else each
            if first is each:
                labels.setdefault((each.file, at), [said])
    for place, (_, values) in shown.items():
        labels.setdefault(place, []).extend(map(_short, values.failing))
    found = defaultdict(list)
    for (file, line), parts in sorted(labels.items()):
        end = view.position(file, line, len(view.codebase.line(file, line)))
        # The arrow sets it apart from the code, which some themes colour much the same.
        label = "◂ " + printable(wording.short(", ".join(parts), _LABEL))
        found[file].append(types.InlayHint(position=end, label=label, padding_left=True))
    return dict(found)


def _by_line(view: View, failures: Iterable[Failing]) -> dict[tuple[str, int], list[_Seen]]:
    found = defaultdict(list)
    for each in failures:
        for values, place in each.values:
            if values.failing and (line := place.unedited(view)):
                found[place.file, line].append((each, values))
    return found


def _short(value: Named) -> str:
    return f"returns {value.text}" if value.name == "return" else f"{value.name} = {value.text}"


def said_of_values(message: str) -> str:
    """What a message says of the values, if that is short and clear."""
    pairs, first = _EXPECTED.findall(message), message.strip().partition("\n")[0]
    if first.startswith("assert "):
        said = first.removeprefix("assert ")
    elif len(pairs) == 2:
        said = ", ".join(f"{name.lower()} {value.strip()}" for name, value in pairs)
    else:
        said = first.partition(" // ")[0] if re.search(r"(?i)\b(expected|want):? \S", first) else ""
    return said if len(said) <= _SAID and not said.endswith((":", "{", "[")) else ""


def in_full(view: View, failures: Iterable[Failing], file: str, line: int) -> str:
    """Markdown for a hover on that line."""
    here = (each for each in failures if any(place.file == file for _, place in each.values))
    seen = [own for own in _by_line(view, here).get((file, line), ()) if own[0].where(view)]
    parts = [part for own in seen[:_TESTS] for part in _compared(*own)]
    if more := len(seen[_TESTS:]):
        parts.append(f"And {counted(more, 'more failing test')}.")
    return "\n\n".join(parts)


def _compared(failing: Failing, values: LineValues) -> Iterator[str]:
    runs = [(f"**Fails:** {markdown.code(test_name(failing.test))}", values.failing)]
    if values.passing:
        runs.append(
            (f"**Passes:** {markdown.code(test_name(failing.passing_test))}", values.passing)
        )
    texts = [title for title, _ in runs] + [each.full for _, own in runs for each in own]
    # A table's cell can hold neither a line break nor, in every editor, a bar.
    if values.passing and all(len(t) <= _CELL and not set(t) & set("|\r\n") for t in texts):
        columns = [{each.name: markdown.code(each.full) for each in own} for _, own in runs]
        rows = [["", *(title for title, _ in runs)], [":--"] * 3]
        rows += [
            [markdown.text(name), *(column.get(name, "") for column in columns)]
            for name in columns[0] | columns[1]
        ]
        yield "\n".join(f"| {' | '.join(row)} |" for row in rows)
        return
    for title, own in runs:
        yield title
        yield markdown.block("\n".join(f"{v.name} = {v.full}" for v in own), at_most=_LINES)
