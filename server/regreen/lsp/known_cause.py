"""Why a test is red, for as long as that is known to be true."""

import os
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from regreen.api import Basis, Cause, Explained, commit_log
from regreen.lsp.view import View

_FILES = 20
_SENTENCE = re.compile(r"[A-Z][a-z]* ")
_QUOTED = re.compile(r"[Rr]un `([^`]+ [^`]+)`")


class Moment(Struct, frozen=True):
    """The project as it was when its tests ran."""

    view: View
    edits: int
    """The project's count of edits."""
    log: Path | None
    log_size: int
    """A commit ends "your uncommitted change", and changes no file."""
    basis: Basis
    masked: Callable[[str], str]

    @classmethod
    def of(cls, view: View, edits: int, masked: Callable[[str], str]) -> "Moment":
        basis, log = Basis.of(view.codebase), commit_log(view.codebase.root)
        return cls(view, edits, log, _size(log), basis, masked)


class KnownCause(Struct, frozen=True):
    name: str
    explanation: str
    next_steps: tuple[str, ...]
    tests: tuple[str, ...]
    moment: Moment
    texts: dict[str, str] = {}
    """The files that it speaks of, which another program may change."""
    has_fix: bool = False
    has_test_edit: bool = False

    @classmethod
    def heard(cls, event: Explained, moment: Moment) -> "KnownCause":
        return cls(
            event.cause,
            event.explanation,
            steps_in_an_editor(event.next_steps),
            event.tests,
            moment,
        )

    @classmethod
    def of(cls, cause: Cause, moment: Moment) -> "KnownCause":
        files = [place.file for place in cause.places]
        files += [change.file for change in cause.change.written.changes]
        return cls(
            *(
                cause.name,
                cause.explanation,
                steps_in_an_editor(cause.next_steps),
                cause.tests,
                moment,
            ),
            {file: moment.view.codebase.text(file) for file in [*dict.fromkeys(files)][:_FILES]},
            has_fix=bool(cause.fixes) or cause.wants_edit,
            has_test_edit=bool(cause.test_edits),
        )

    @property
    def watched(self) -> list[str]:
        return [*self.texts, *map(str, filter(None, [self.moment.log]))]

    @property
    def commands(self) -> list[str]:
        """Those among the next steps. Any other step is a sentence, which may quote one."""
        quoted = (found for step in self.next_steps for found in _QUOTED.findall(step))
        return list(dict.fromkeys([*filter(is_command, self.next_steps), *quoted]))

    def holds(self, view: View, edits: int) -> bool:
        moment = self.moment
        if edits != moment.edits or _size(moment.log) != moment.log_size:
            return False
        return all(view.codebase.text(file) == text for file, text in self.texts.items())


def is_command(step: str) -> bool:
    return not _SENTENCE.match(step)


def steps_in_an_editor(steps: Iterable[str]) -> tuple[str, ...]:
    """An editor has its own way to Regreen's commands."""
    return tuple(step for step in steps if "regreen fix" not in step)


def _size(file: Path | None) -> int:
    with suppress(OSError):
        return os.path.getsize(file) if file else 0
    return 0
