"""The examples of doctests, in docstrings and in text files."""

import re

from regreen_experts.core.patch import Edit
from regreen_experts.core.sources import line_end, split_lines
from regreen_experts.evidence.comparison import Comparison
from regreen_experts.languages.shared.expectations.interface import Declined, Example

_QUOTES = re.compile("\"\"\"|'''")
_TRACEBACK = "Traceback (most recent call last):"


def examples(text: str) -> list[Example]:
    lines, found = [line.strip() for line in split_lines(text)], []
    for start in (row for row, line in enumerate(lines) if line.startswith(">>> ")):
        end = start + 1
        while end < len(lines) and re.match(r"\.\.\.( |$)", lines[end]):
            end += 1
        code, output = "\n".join(lines[start:end]), []
        while end < len(lines) and lines[end] and not re.match(r">>> |```|\"\"\"|'''", lines[end]):
            output.append(_QUOTES.split(lines[end])[0])
            end += 1
            if output[-1] != lines[end - 1]:
                break
        found.append(Example(code, "\n".join(output), range(start, end)))
    return found


def updated(text: str, comparison: Comparison) -> Edit:
    want, got = comparison.expected.text, comparison.actual.text
    first = comparison.variables["source"].text.partition("\n")[0].strip().replace("\\", "")
    named = [e for e in examples(text) if e.code.replace("\\", "").startswith(f">>> {first}")]
    if not named or not got.strip():
        raise Declined("its example prints nothing now" if named else "its example was not found")
    example = min(named, key=lambda own: abs(own.rows.start + 1 - comparison.site))
    lines, end = split_lines(text), line_end(text)
    margin = lines[example.rows.start].partition(">>>")[0]
    row = example.rows.start + example.code.count("\n") + 1
    old, new = want.splitlines(), got.splitlines()
    if _TRACEBACK in got:
        # The frames are not compared, and hold paths.
        frames = max(at for at, line in enumerate(new) if line.startswith((_TRACEBACK, "  File ")))
        last = next(at for at in range(frames + 1, len(new)) if not new[at].startswith(" "))
        new = [line for line in old if line.startswith((_TRACEBACK, " ", "..."))] + new[last:]
    before = "".join(lines[:row])
    if comparison.file.endswith(".py") and not re.search(r"(?is)r(\"{3}|'{3})(?!.*\1)", before):
        new = [line.replace("\\", "\\\\") for line in new]
    written = "".join(f"{margin}{line or '<BLANKLINE>'}{end}" for line in new)
    replaced = "".join(lines[row : example.rows.stop])
    if closing := _QUOTES.search(replaced):
        written = written.removesuffix(end) + replaced[closing.start() :]
    elif replaced and not replaced.endswith(end):
        written = written.removesuffix(end)
    start = len(before.encode())
    return Edit(comparison.file, start, start + len(replaced.encode()), written)
