"""Failures, suspects, fixes and their diffs, for a person to read."""

from __future__ import annotations

import difflib
import re
from collections.abc import Sequence

from rich.text import Text

from regreen import api
from regreen.cli.cause_views import ShownCauses
from regreen.cli.output import Stream, text

_OUTCOMES = {
    "fixed": ("✓", "Fixed", "green"),
    "updated": ("✓", "Tests updated", "green"),
    "passing": ("✓", "Passing", "green"),
    "ok": ("✓", "OK", "green"),
    "failing": ("✗", "Failing", "red"),
    "doubtful": ("?", "Doubtful", "yellow"),
    "partial": ("!", "Partly fixed", "yellow"),
    "flaky": ("!", "Flaky", "yellow"),
    "unverified": ("·", "Unverified", "yellow"),
    "unfixed": ("✗", "Not fixed", "red"),
    "choice": ("?", "Your choice", "yellow"),
}
_TASK_OUTCOMES = {
    "fixed": "Verified",
    "passing": "Nothing to do",
    "partial": "Partly done",
    "unfixed": "Not done",
}
_SHOWN_FAILURES = 3
_MESSAGE_LINES = 3
_MESSAGE_WIDTH = 240
# The marks under a line of pytest's diff would crowd out the line that it is compared with.
_FILLER = re.compile(r"\s*(\? [\s^+-]*)?")
_COLOURS = {"+": "green", "-": "red", "@": "dim", "\\": "dim"}
_NEXT_FILE = re.compile(r"^(?=--- (?:a/.*|/dev/null)\n\+\+\+ b/.*\n@@ )", re.MULTILINE)


def show_repair(
    out: Stream, workspace: api.Workspace, repair: api.Repair, causes: ShownCauses
) -> None:
    pipeline = repair.task.pipeline if repair.task else "repair"
    if pipeline in ("chat", "office"):
        out.line(repair.message)
        return
    causes.show_rest(out, repair.causes)
    show_failures(out, repair.failures)
    change, offers = api.change_behind(workspace, repair), api.proved_first(api.offers_of(repair))
    # The rest of a change needs no suspects: its diff shows every place.
    is_explained = any(
        offer.repair.is_proved and offer.action in (api.FINISH, api.UPDATE) for offer in offers
    )
    if change.diff:
        out.line(text(change.title, "bold"))
        show_diff(out, change.diff)
        out.line()
    elif not (change.title or is_explained):
        suspects = repair.first_suspects(3 if len(repair.groups) == 1 else 1)
        show_suspects(out, suspects, workspace.codebase())
    is_choice = api.is_open_choice(repair)
    for offer in offers:
        _show_offer(out, offer, repair)
        if is_choice or offer.repair is not repair:
            colour = "green" if offer.repair.is_proved else "yellow"
            out.line(text(offer.repair.message, colour), indent=2)
        out.line()
    if not is_choice or all(offer.repair.side == "source" for offer in offers):
        message = api.beyond_the_causes(repair)
        show_outcome(out, repair.status, message, is_repair=pipeline == "repair")
    elif change.title:
        show_outcome(out, "choice", "Only you know whether the change was meant.")
    else:
        show_outcome(out, "choice", "Regreen edits a test only when you say so.")


def _show_offer(out: Stream, offer: api.Offer, whole: api.Repair) -> None:
    repair = offer.repair
    if whole.task and whole.task.pipeline != "repair":
        title = "Change"
    elif whole.alternatives or repair.side == "tests" or offer.action == api.FINISH:
        title = offer.action
    else:
        title = "Guess" if repair.doubt else "Fix"
    has_expert = repair.rung == "model" and repair.expert
    source = f"{repair.rung}, expert {repair.expert}" if has_expert else repair.rung
    # An edit that follows from the cause took no search.
    is_derived = title == offer.action and repair.rung == "search"
    out.line(
        text(title, "bold"),
        "  ",
        repair.summary,
        text("" if is_derived else f"  ({source})", "dim"),
    )
    show_diff(out, repair.patch.diff())


def show_outcome(out: Stream, status: str, message: str, *, is_repair: bool = True) -> None:
    sign, word, colour = _OUTCOMES[status]
    word = word if is_repair else _TASK_OUTCOMES.get(status, word)
    out.line(text(f"{out.mark(sign)} {word}", f"bold {colour}"))
    if message:
        out.line(message, indent=2)


def show_failures(out: Stream, failures: Sequence[api.Failure]) -> None:
    if not failures:
        return
    out.line(text("Failure" if len(failures) == 1 else f"{len(failures)} failures", "bold"))
    for failure in failures[:_SHOWN_FAILURES]:
        out.row(Text.assemble("  ", text(out.mark("✗"), "red"), " ", text(failure.test)))
        for line in message_lines(out, failure.exception, failure.message):
            out.line(text(line, "red"), indent=4)
        if failure.phase == "collect" and failure.frames:
            out.line(text(f"{failure.frames[-1].file}:{failure.frames[-1].line}", "cyan"), indent=4)
    if len(failures) > _SHOWN_FAILURES:
        out.line(text(f"and {len(failures) - _SHOWN_FAILURES} more", "dim"), indent=2)
    out.line()


def message_lines(out: Stream, exception: str, message: str) -> list[str]:
    """The first few of a failure."""
    is_plain = exception == "AssertionError" and message.startswith("assert")
    message = ": ".join(filter(None, ("" if is_plain else exception, message.strip())))
    lines = [line for line in message.splitlines() if not _FILLER.fullmatch(line)]
    more = out.mark("…")
    if len(lines) > _MESSAGE_LINES:
        lines[_MESSAGE_LINES - 1 :] = [f"{lines[_MESSAGE_LINES - 1]} {more}"]
    return [line if len(line) <= _MESSAGE_WIDTH else line[:_MESSAGE_WIDTH] + more for line in lines]


def show_suspects(out: Stream, suspects: Sequence[api.Suspect], codebase: api.Codebase) -> None:
    if not suspects:
        return
    out.line(text("Suspects", "bold"))
    for suspect in suspects:
        place = text(f"{suspect.symbol.file}:{suspect.line}", "cyan")
        name = text(suspect.symbol.name, "bold")
        out.row(Text.assemble(f"  {suspect.score:4.0%}  ", place, "  ", name))
        if code := codebase.line(suspect.symbol.file, suspect.line).strip():
            out.line(text(code[:_MESSAGE_WIDTH], exact=True), indent=8)
        if suspect.reasons:
            reasons = "; ".join(reason.rstrip(".") for reason in suspect.reasons[:3])
            out.line(text(reasons, "dim"), indent=8)
    out.line()


def show_diff(out: Stream, diff: str) -> None:
    for part in filter(None, _NEXT_FILE.split(diff)):
        lines = part.replace("\r\n", "\n").removesuffix("\n").split("\n")
        rows = [text(line, _COLOURS.get(line[:1], ""), exact=True) for line in lines[2:]]
        signs = "".join(line[:1] for line in lines[2:])
        for pair in re.finditer(r"(?<!-)-\+(?!\+)", signs):
            _stress_difference(rows[pair.start()], rows[pair.start() + 1])
        if out.is_terminal:
            out.line(text(lines[1].removeprefix("+++ b/").removesuffix("\t"), "cyan"), indent=2)
        else:
            rows[:0] = [text(line, exact=True) for line in lines[:2]]
        for row in rows:
            out.row(Text.assemble("  " if out.is_terminal else "", row))


def _stress_difference(old: Text, new: Text) -> None:
    sides = [re.findall(r"\w+|\s+|[<>=!*/]+|.", row.plain[1:]) for row in (old, new)]
    matcher = difflib.SequenceMatcher(None, sides[0], sides[1], autojunk=False)
    for tag, *ends in matcher.get_opcodes() if matcher.ratio() > 0.5 else ():
        for row, words, span in zip((old, new), sides, (ends[:2], ends[2:]), strict=True):
            if tag != "equal":
                start, end = (1 + len("".join(words[: int(at)])) for at in span)
                row.stylize("bold reverse", start, end)
