"""What the user changed between two versions of the source, without what does not count."""

import re
from collections.abc import Collection
from functools import cached_property

from msgspec.structs import replace

from regreen_experts.core.patch import Change, Patch
from regreen_experts.core.sources import split_lines
from regreen_experts.notes.diffs import hunks_of, version_of
from regreen_experts.symbols import Symbol, SymbolIndex
from regreen_experts.vcs.git import Git
from regreen_experts.vcs.history import shape_of
from regreen_memory import Hunk

_DEBUGGING = re.compile(
    r"\s*(?:(?:print|pprint|breakpoint|(?:import \w+; *)?i?pdb\.set_trace|console\.\w+|e?println!"
    r"|dbg!|fmt\.Print\w*|System\.(?:out|err)\.print\w*|log\w*\.debug)\(.*\)|debugger|import i?pdb)"
    r";?\s*$"
)


class Difference:
    """Without lines for debugging, and files that the tests are known not to have imported."""

    def __init__(self, today: SymbolIndex, patch: Patch, imported: Collection[str]) -> None:
        self.today = today
        self.patch = Patch(
            tuple(
                _quiet(change)
                for change in patch.changes
                if not imported or change.file in imported
            )
        )
        self.before = version_of(today, self.patch, after=False)
        self.after = version_of(today, self.patch, after=True)

    @cached_property
    def hunks(self) -> list[Hunk]:
        """Without those in tests, and in functions whose layout or comments alone have changed."""
        return [
            hunk
            for hunk in hunks_of(self.today, self.patch)
            if _shape(self.before, hunk) != _shape(self.after, hunk)
            and not self.before.outline(hunk.file).is_test_line(hunk.line)
        ]

    @cached_property
    def symbols(self) -> list[Symbol]:
        """Those that it changes, as they are today."""
        found = (self.today.outline(hunk.file).named(hunk.symbol) for hunk in self.hunks)
        return list(dict.fromkeys(filter(None, found)))

    @cached_property
    def added(self) -> list[Symbol]:
        return [
            symbol
            for change in self.patch.changes
            for symbol in self.today.outline(change.file).symbols
            if self.before.outline(change.file).named(symbol.name) is None
        ]


def committed(git: Git, index: SymbolIndex, symbol: Symbol) -> str:
    """A symbol's text in the last commit. Empty if it is not there."""
    text = (git.blob("HEAD", symbol.file) or b"").decode("utf-8-sig", errors="replace")
    then = index.over(index.sources.with_buffers({symbol.file: text}))
    old = then.outline(symbol.file).named(symbol.name)
    return then.text(old) if old else ""


def _shape(index: SymbolIndex, hunk: Hunk) -> object:
    symbol = index.outline(hunk.file).named(hunk.symbol)
    return shape_of(hunk.file, index.text(symbol) if symbol else index.sources.read(hunk.file))


def _quiet(change: Change) -> Change:
    old, new = split_lines(change.before or ""), split_lines(change.after)
    gone, come = (
        {x for x in a if _DEBUGGING.match(x)} - set(b) for a, b in ((old, new), (new, old))
    )
    # A `print` that was changed, not only added or removed, may be the very fix.
    if gone and come:
        return change
    before = change.before and "".join(line for line in old if line not in gone)
    return replace(change, before=before, after="".join(line for line in new if line not in come))
