"""The symbols that a patch changes."""

from regreen_experts.core.patch import Patch
from regreen_experts.symbols import Symbol, SymbolIndex


def changed_symbols(index: SymbolIndex, patch: Patch) -> list[Symbol]:
    """As they are before the patch."""
    symbols = []
    for change in patch.changes:
        outline = index.outline(change.file)
        for hunk in change.hunks():
            # Indented lines that are only added belong to the symbol above, unless they decorate.
            first = next((line for line in hunk.lines if line.strip()), "@")
            added_below = (
                hunk.start == hunk.end
                and first[0] in " \t"
                and not first.strip().startswith(("@", "#["))
            )
            lines = [hunk.start] if added_below else range(hunk.start + 1, hunk.end + 1)
            symbols += [outline.at(line) for line in lines or [hunk.start + 1]]
    return list(dict.fromkeys(symbol for symbol in symbols if symbol is not None))
