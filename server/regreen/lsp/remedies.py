"""What the light bulb and the lenses offer on a failing test, by its cause."""

from collections.abc import Iterator

from msgspec import Struct

from regreen.api import FINISH, function_id
from regreen.lsp import wording
from regreen.lsp.known_cause import KnownCause

UPDATE_TESTS = "Update the tests to match"
_NOT_THE_CODE = ("environment", "conflict", "order", "clock", "flaky", "test_bug")
_COMMANDS = 2


class Remedy(Struct, frozen=True):
    title: str
    command: str
    argument: dict[str, object] = {}
    """What it adds to the place."""
    is_preferred: bool = False


DIAGNOSE = Remedy("Diagnose", "regreen.diagnose")
FIX = Remedy("Fix with expert", "regreen.fix")
RECALL = Remedy("Recall pitfalls", "regreen.recall")


def remedies(cause: KnownCause | None, *, can_copy: bool) -> Iterator[Remedy]:
    """The best first. No repair is offered for what no edit of the source can mend."""
    if cause is None:
        yield from (DIAGNOSE, FIX, RECALL)
        return
    tests: dict[str, object] = {"tests": list(dict.fromkeys(map(function_id, cause.tests)))}
    is_unfinished = cause.name == "unfinished_change"
    # Until the locating ends, it is not known which side the rest of the change is on.
    only_tests = cause.has_test_edit and not cause.has_fix
    if is_unfinished and not only_tests:
        yield Remedy(FINISH, FIX.command, tests, is_preferred=True)
    if cause.name == "test_bug" and cause.has_test_edit:
        yield Remedy("Correct the test", "regreen.updateTests", tests, is_preferred=True)
    elif cause.name == "changed_behaviour" or cause.has_test_edit:
        yield Remedy(UPDATE_TESTS, "regreen.updateTests", tests, is_unfinished and only_tests)
    for command in cause.commands[:_COMMANDS]:
        title = f"{'Copy' if can_copy else 'Show'}: {wording.short(command, 70)}"
        yield Remedy(title, "regreen.showCommand", {"text": command})
    yield DIAGNOSE
    if not is_unfinished and (cause.has_fix or cause.name not in _NOT_THE_CODE):
        yield FIX
    yield RECALL
