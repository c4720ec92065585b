"""Which function handles which message."""

from collections.abc import Awaitable, Callable
from typing import Any

from lsprotocol import types

from regreen.lsp import (
    configuration,
    editor_model,
    learning,
    lifecycle,
    notes,
    proposals,
    reports,
    work,
)
from regreen.lsp.actions import actions, lenses
from regreen.lsp.check import Since, check
from regreen.lsp.commands import Command, Nothing, Target, in_background
from regreen.lsp.diagnose import diagnose
from regreen.lsp.fix import Text, fix, show_command, update_tests
from regreen.lsp.hover import hover, inlay_hints
from regreen.lsp.live.choice import Choice, test_on_save
from regreen.lsp.live.saves import saved
from regreen.lsp.next_failure import next_failure
from regreen.lsp.recall import Question, recall
from regreen.lsp.run_tests import run_tests
from regreen.lsp.session import Session

NOTIFICATIONS: dict[str, Callable[[Session, Any], None]] = {
    types.INITIALIZED: lifecycle.initialized,
    types.TEXT_DOCUMENT_DID_OPEN: lifecycle.document_changed,
    types.TEXT_DOCUMENT_DID_CHANGE: lifecycle.document_changed,
    types.TEXT_DOCUMENT_DID_CLOSE: lifecycle.document_closed,
    types.TEXT_DOCUMENT_DID_SAVE: saved,
    types.WORKSPACE_DID_CHANGE_CONFIGURATION: configuration.changed,
    types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS: lifecycle.folders_changed,
    types.WINDOW_WORK_DONE_PROGRESS_CANCEL: work.cancel_progress,
    "regreen/modelPart": editor_model.take_part,
}
"""These change state on the loop, quickly and in the order in which they came."""

REQUESTS: dict[str, Callable[[Session, Any], Awaitable[object]]] = {
    types.TEXT_DOCUMENT_HOVER: hover,
    types.TEXT_DOCUMENT_INLAY_HINT: inlay_hints,
    types.TEXT_DOCUMENT_CODE_LENS: in_background(lenses),
    types.TEXT_DOCUMENT_CODE_ACTION: in_background(actions),
    "regreen/notes": notes.listed,
    "regreen/line": reports.line_now,
    "regreen/health": configuration.health,
}
"""These take a snapshot on the loop and read it in the background."""

COMMANDS = {
    "regreen.runTests": Command(run_tests, Target).execute,
    "regreen.diagnose": Command(diagnose, Target).execute,
    "regreen.fix": Command(fix, Target).execute,
    "regreen.updateTests": Command(update_tests, Target).execute,
    "regreen.check": Command(check, Since).execute,
    "regreen.showCommand": Command(show_command, Text).execute,
    "regreen.recall": Command(recall, Question).execute,
    "regreen.remember": Command(notes.remember, notes.Draft).execute,
    "regreen.accept": Command(proposals.accept, proposals.Named).execute,
    "regreen.reject": Command(proposals.reject, proposals.Rejection).execute,
    "regreen.preview": Command(proposals.preview, proposals.Named).execute,
    "regreen.mark": Command(notes.mark, notes.Mark).execute,
    "regreen.learnHistory": Command(learning.learn_history, learning.Whose).execute,
    "regreen.nextFailure": Command(next_failure, Target).execute,
    "regreen.testOnSave": Command(test_on_save, Choice).execute,
    "regreen.takeGuess": Command(work.take_guess, Nothing).execute,
    "regreen.cancel": Command(work.cancel, Nothing).execute,
}
