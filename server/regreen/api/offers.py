"""A repair's sides, as every front door puts them before the user."""

from collections.abc import Iterator
from itertools import islice

from msgspec import Struct

from regreen.api.workspace import Workspace
from regreen_experts.core.patch import Change, Hunk, Patch
from regreen_experts.core.sources import split_lines
from regreen_experts.evidence.cause import Cause
from regreen_experts.pipelines.report import Repair

UPDATE = "Update the tests"
FINISH = "Finish the change"
PUT_BACK = "Put the code back"
_REPAIR = "Repair the code"
_HUNKS, _LINES = 3, 24
"""The most that is shown of the user's own change."""


class Offer(Struct, frozen=True):
    action: str
    """What accepting it does, in the words of a button."""
    repair: Repair


class ShownChange(Struct, frozen=True):
    """The user's change after which the tests fail. Its secrets are masked."""

    title: str = ""
    diff: str = ""
    """The hunks that bear on the failure. Empty if an offer shows them, by taking them back."""


def offers_of(repair: Repair) -> list[Offer]:
    """The repair itself if it has a patch, and then its alternatives."""
    sides = (each for each in (repair, *repair.alternatives) if each.patch.changes)
    return [Offer(_action(each, repair.causes), each) for each in sides]


def proved_first(offers: list[Offer]) -> list[Offer]:
    return sorted(offers, key=lambda offer: not offer.repair.is_proved)


def is_open_choice(repair: Repair) -> bool:
    """Whether only the user can say which side is right."""
    return bool(repair.alternatives) and not repair.is_proved


def beyond_the_causes(repair: Repair) -> str:
    """The repair's message, for a reader who has seen its causes."""
    message = repair.message
    for cause in (each for each in repair.causes if each.name != "unknown"):
        message = " ".join(filter(None, map(str.strip, message.split(cause.explanation))))
    return message


def change_behind(workspace: Workspace, repair: Repair) -> ShownChange:
    """For a result that turns on whether the change was meant. Otherwise it is empty."""
    offers, cause = offers_of(repair), repair.cause
    if not (cause and cause.name == "changed_behaviour" and is_open_choice(repair)):
        return ShownChange()
    change, gate = cause.change, workspace.secrets.gate()
    title = gate.masked(f"What {change.name} did")
    if any(offer.action == PUT_BACK for offer in offers):
        return ShownChange(title)
    line_at = workspace.codebase().line
    places = [(place.file, place.line) for place in cause.places]
    places += [(suspect.symbol.file, suspect.line) for suspect in repair.suspects[:1]]
    lines = {(file, text) for file, line in places if (text := line_at(file, line).strip())}
    return ShownChange(title, gate.masked(_excerpt(change.written, lines).diff(context=2)))


def _action(repair: Repair, causes: tuple[Cause, ...]) -> str:
    if repair.side == "tests":
        return UPDATE
    unfinished = (cause for cause in causes if cause.name == "unfinished_change")
    if any(fix.summary == repair.summary for cause in unfinished for fix in cause.fixes):
        return FINISH
    if any(_takes_back(repair.patch, cause.change.written) for cause in causes):
        return PUT_BACK
    return _REPAIR


def _takes_back(patch: Patch, written: Patch) -> bool:
    """Whether it only removes lines that were written, and adds lines that they replaced."""
    (removed, added), (replaced, new) = _lines(patch), _lines(written)
    return bool(removed or added) and removed <= new and added <= replaced


def _lines(patch: Patch) -> tuple[set[tuple[str, str]], set[tuple[str, str]]]:
    """Those that it removes and those that it adds, each with its file."""
    removed: set[tuple[str, str]] = set()
    added: set[tuple[str, str]] = set()
    for change in patch.changes:
        before = split_lines(change.before or "")
        for hunk in change.hunks():
            for found, lines in ((removed, before[hunk.start : hunk.end]), (added, hunk.lines)):
                found.update((change.file, line.strip()) for line in lines if line.strip())
    return removed, added


def _excerpt(written: Patch, lines: set[tuple[str, str]]) -> Patch:
    """All of a small change. Of a large one, the small hunks that wrote any of these lines."""
    hunks = [(change, hunk) for change in written.changes for hunk in change.hunks()]
    if len(hunks) <= _HUNKS and sum(_size(hunk) for _, hunk in hunks) <= _LINES:
        return Patch(written.changes)
    kept: dict[Change, list[Hunk]] = {}
    for change, hunk in islice(_writing(hunks, lines), _HUNKS):
        kept.setdefault(change, []).append(hunk)
    return Patch(tuple(Change.of(each.file, each.before, own) for each, own in kept.items()))


def _writing(
    hunks: list[tuple[Change, Hunk]], lines: set[tuple[str, str]]
) -> Iterator[tuple[Change, Hunk]]:
    for change, hunk in hunks:
        if _size(hunk) <= _LINES and any((change.file, new.strip()) in lines for new in hunk.lines):
            yield change, hunk


def _size(hunk: Hunk) -> int:
    return hunk.end - hunk.start + len(hunk.lines)
