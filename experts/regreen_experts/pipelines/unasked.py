"""Which results may be written with no question."""

import re

from regreen_experts.core.patch import Change
from regreen_experts.core.sources import split_lines
from regreen_experts.pipelines.report import Repair
from regreen_experts.symbols import SymbolIndex

_IMPORT_OR_BLANK = re.compile(r"(import|from)\s|\s*$")


def question_before_writing(index: SymbolIndex, repair: Repair) -> str:
    """Empty for a proved result, and for one that leaves all of the user's code as it is."""
    if repair.doubt or repair.status == "doubtful":
        return "Apply it despite the doubt?"
    if repair.status == "partial":
        return "Apply it, although it does only a part?"
    pipeline = repair.task.pipeline if repair.task else "repair"
    if repair.is_proved or pipeline in ("doc", "typehint"):
        return ""
    patched = index.over(repair.patch.laid_over(index.sources))
    if pipeline == "codegen" and all(_only_adds(index, patched, c) for c in repair.patch.changes):
        return ""
    return "Apply it, although no test proves it?"


def _only_adds(index: SymbolIndex, patched: SymbolIndex, change: Change) -> bool:
    lines = split_lines(change.before or "")
    for hunk in change.hunks():
        kept = {line.rstrip() for line in hunk.lines}
        removed = (line for line in lines[hunk.start : hunk.end] if line.rstrip() not in kept)
        if not all(map(_IMPORT_OR_BLANK.match, removed)):
            return False
    old, new = _functions(index, change.file), _functions(patched, change.file)
    return all(new.get(name) == texts for name, texts in old.items())


def _functions(index: SymbolIndex, file: str) -> dict[str, list[str]]:
    functions: dict[str, list[str]] = {}
    for symbol in index.outline(file).symbols:
        if symbol.kind == "function":
            functions.setdefault(symbol.name, []).append(index.text(symbol).rstrip())
    return functions
