"""From a change to its operations."""

from collections.abc import Iterator
from functools import lru_cache

from regreen_experts.core.patch import Patch
from regreen_experts.evidence.cause import RecentChange
from regreen_experts.evidence.operation import Operation
from regreen_experts.languages.adapter import Adapter
from regreen_experts.languages.shared.operations.difference import Difference
from regreen_experts.languages.shared.operations.interface import Reader
from regreen_experts.operations.keys import renamed_keys
from regreen_experts.operations.modules import moved_modules
from regreen_experts.operations.removals import removals
from regreen_experts.operations.renames import renames, unrenamed_definitions
from regreen_experts.operations.repeated import repeated_edits
from regreen_experts.operations.signatures import signatures
from regreen_experts.symbols import SymbolIndex, family_of

_NAMED: tuple[Reader, ...] = (moved_modules, renames, signatures, renamed_keys)
_LESS_SURE: tuple[Reader, ...] = (unrenamed_definitions, removals, repeated_edits)


@lru_cache(maxsize=8)
def read(index: SymbolIndex, change: RecentChange, patch: Patch) -> tuple[Operation, ...]:
    """Those that have left something behind. The edits are for the text with `patch` applied."""
    found = (
        operation
        for difference, readers in _differences(index, change, patch)
        for reader in readers
        for operation in reader(difference)
        if operation.leftovers or operation.guesses
    )
    return tuple(own for own in dict.fromkeys(found) if _is_part_of(change, own))


def _differences(
    index: SymbolIndex, change: RecentChange, patch: Patch
) -> Iterator[tuple[Difference, tuple[Reader, ...]]]:
    written = change.written
    files = sorted({*(each.file for each in written.changes), *written.removed})
    old = index.patched(change.old_source).patched(change.old_tests)
    new = index.patched(patch) if patch.changes else index
    for family in sorted({own for file in files if (own := family_of(file))}):
        if language := Adapter(family).operations:
            changed = [file for file in files if family_of(file) == family]
            was, now = (language.codebase(each.only(family)) for each in (old, new))
            yield Difference(was, now, changed), (*_NAMED, *language.readers, *_LESS_SURE)


def _is_part_of(change: RecentChange, operation: Operation) -> bool:
    """Later commits may have changed the same files."""
    if not change.commit or not operation.words or change.written.removed:
        return True
    diff = change.written.diff()
    return any(word in diff for word in operation.words)
