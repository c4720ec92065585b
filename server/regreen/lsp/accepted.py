"""Fixes that the user accepted. An undo brings their failures back, and a redo ends them again."""

from dataclasses import dataclass

from msgspec.structs import replace

from regreen.api import Basis, Patch
from regreen.lsp.failing import Failing
from regreen.lsp.failures import Failures
from regreen.lsp.view import View

_MOST = 10


@dataclass
class AcceptedFix:
    patch: Patch
    ended: list[Failing]
    is_undone: bool = False
    cases: tuple[str, ...] = ()
    """The ids of the notes that accepting it added."""
    is_noted_undone: bool = False


class AcceptedFixes:
    def __init__(self, failures: Failures) -> None:
        self._failures = failures
        self._fixes: list[AcceptedFix] = []

    def add(self, view: View, patch: Patch, tests: tuple[str, ...]) -> AcceptedFix:
        ended = self._failures.passed(tests, Basis.of(view.codebase))
        self._fixes = [*self._fixes, AcceptedFix(patch, ended)][-_MOST:]
        return self._fixes[-1]

    def unnoted(self) -> list[tuple[tuple[str, ...], bool]]:
        """The cases that an undo or a redo has outdated, each time with whether their fix holds."""
        behind = [fix for fix in self._fixes if fix.cases and fix.is_noted_undone != fix.is_undone]
        for fix in behind:
            fix.is_noted_undone = fix.is_undone
        return [(fix.cases, not fix.is_undone) for fix in behind]

    def follow(self, view: View, file: str) -> bool:
        """The text of this file has changed. True if an undo or a redo outdates a case."""
        text = view.codebase.text
        for fix in self._fixes:
            if not (own := next((c for c in fix.patch.changes if c.file == file), None)):
                continue
            if not fix.is_undone and text(file) == (own.before or ""):
                fix.is_undone, basis = True, Basis.of(view.codebase)
                self._failures.add(replace(each, basis=basis) for each in fix.ended)
            elif fix.is_undone and all(text(c.file) == c.after for c in fix.patch.changes):
                fix.is_undone = False
                # A test that now fails in another way is not known to be mended by this fix.
                same = [
                    each.test
                    for each in fix.ended
                    if (now := self._failures.get(each.test))
                    and (now.is_like(each) or not (now.failure and each.failure))
                ]
                self._failures.passed(same, Basis.of(view.codebase))
        return any(fix.is_noted_undone != fix.is_undone for fix in self._fixes if fix.cases)
