"""A library's warning that a name is retired, which the tests take for an error."""

import re
from difflib import get_close_matches

from regreen_experts.causes.authorship import line_at
from regreen_experts.causes.environment.finding import Finding, Renaming, Surroundings
from regreen_experts.causes.environment.hints import RETIRED, retired_names, successor_in
from regreen_experts.core.words import first_line
from regreen_experts.evidence.results import Failure, Frame
from regreen_experts.languages.shared.causes.rules import cause_rules
from regreen_experts.locator.missing import is_in_tests
from regreen_experts.symbols import SymbolIndex

_WARNING = re.compile(r"\w*(Warning|Deprecated\w*|AttributeError|ImportError)")
_NEAR = 0.7
_LONGEST_CALL = 12
"""In lines."""


def deprecated(around: Surroundings, failure: Failure) -> Finding | None:
    index, message = around.index, failure.message
    if not (_WARNING.fullmatch(failure.exception) and failure.frames):
        return None
    if not RETIRED.search(said := f"{failure.exception}: {message}"):
        return None
    names = retired_names(message)
    frames = list(failure.frames)
    # "Please use assertEqual instead" leaves the old name to be guessed.
    offered = successor_in(said, "").rpartition(".")[2]
    members = re.findall(r"\.(\w+)", line_at(around.context, frames[-1]))
    names += get_close_matches(offered, set(members) - {offered}, 1, _NEAR)
    is_own = _is_written_in(index, frames[-1].file, message)
    if is_own:
        # The project's own warning is its change of behaviour, unless its source lags behind.
        if any(around.authorship.is_new(frames[-1].file, name) for name in names[:1]):
            return None
        frames = [frame for frame in frames[:-1] if not is_in_tests(index, frame)]
    uses = (
        (frame, name)
        for frame in frames[::-1][: 1 + is_own]
        for name in names
        if _uses(index, frame, name)
    )
    place, old = next(uses, (None, ""))
    if place is None or cause_rules(place.file).libraries is None:
        return None
    where, new = f"{place.file}:{place.line}", successor_in(said, old)
    state = "no longer there" if failure.exception.endswith("Error") else "deprecated"
    explanation = f"{where} uses `{old}`, which is {state}"
    explanation += (
        ", and the tests take that warning for an error." if state == "deprecated" else "."
    )
    if not new:
        explanation += f' The library says: "{first_line(message, 240)}"'
        return Finding(old, explanation, (f"Replace `{old}` in {where}",), place, wants_edit=True)
    explanation += f" The message names `{new}` as its successor."
    steps = (f"Use `{new}` in {where}",)
    return Finding(old, explanation, steps, place, Renaming(old, new), wants_edit=True)


def _is_written_in(index: SymbolIndex, file: str, message: str) -> bool:
    """Whether the file has the warning's own words, or gives warnings like it."""
    text = index.read(file)
    return message[:30] in text or bool(re.search(r"\bwarn\(\s*f?[\"'][^)]*(?i:deprecat)", text))


def _uses(index: SymbolIndex, frame: Frame, name: str) -> bool:
    """Whether the statement at a frame has the name as a member, an import or a keyword."""
    lines = index.read(frame.file).splitlines()[frame.line - 1 :][:_LONGEST_CALL]
    text = ""
    for line in lines:
        text += line + "\n"
        if text.count("(") <= text.count(")"):
            break
    word = re.escape(name)
    is_imported = any(one.name == name for one in index.outline(frame.file).imports)
    pattern = rf"(?<![\w$]){word}\b" if is_imported else rf"\.{word}\b|[(,]\s*{word}\s*=(?!=)"
    return bool(re.search(pattern, text))
