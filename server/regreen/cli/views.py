"""Failures, suspects and fixes, for a person to read."""

from __future__ import annotations

import re
from collections.abc import Sequence

from rich.text import Text

from regreen import api
from regreen.cli.diffs import show_diff
from regreen.cli.output import Stream, text

_OUTCOMES = {
    "fixed": ("✓", "Fixed", "green"),
    "passing": ("✓", "Passing", "green"),
    "doubtful": ("?", "Doubtful", "yellow"),
    "partial": ("!", "Partly fixed", "yellow"),
    "flaky": ("!", "Flaky", "yellow"),
    "unverified": ("·", "Unverified", "yellow"),
    "unfixed": ("✗", "Not fixed", "red"),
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


def show_repair(out: Stream, repair: api.Repair, codebase: api.Codebase) -> None:
    pipeline = repair.task.pipeline if repair.task else "repair"
    if pipeline in ("chat", "office"):
        out.line(repair.message)
        return
    show_failures(out, repair.failures)
    best = [group.suspects[:3] for group in repair.groups]
    show_suspects(out, best[0] if len(best) == 1 else [s[0] for s in best if s], codebase)
    if repair.patch.changes:
        title = "Guess" if repair.doubt else "Fix"
        title = title if pipeline == "repair" else "Change"
        has_expert = repair.rung == "model" and repair.expert
        source = f"{repair.rung}, expert {repair.expert}" if has_expert else repair.rung
        out.line(text(title, "bold"), "  ", repair.summary, text(f"  ({source})", "dim"))
        show_diff(out, repair.patch.diff())
        out.line()
    show_outcome(out, repair.status, repair.message, is_repair=pipeline == "repair")


def show_outcome(out: Stream, status: str, message: str, *, is_repair: bool = True) -> None:
    sign, word, colour = _OUTCOMES[status]
    word = word if is_repair else _TASK_OUTCOMES.get(status, word)
    out.line(text(f"{out.mark(sign)} {word}", f"bold {colour}"))
    out.line(message, indent=2)


def show_failures(out: Stream, failures: Sequence[api.Failure]) -> None:
    if not failures:
        return
    out.line(text("Failure" if len(failures) == 1 else f"{len(failures)} failures", "bold"))
    for failure in failures[:_SHOWN_FAILURES]:
        out.row(Text.assemble("  ", text(out.mark("✗"), "red"), " ", text(failure.test)))
        is_plain = failure.exception == "AssertionError" and failure.message.startswith("assert")
        name = "" if is_plain else failure.exception
        message = ": ".join(filter(None, (name, failure.message.strip())))
        lines = [line for line in message.splitlines() if not _FILLER.fullmatch(line)]
        if len(lines) > _MESSAGE_LINES:
            lines[_MESSAGE_LINES - 1 :] = [f"{lines[_MESSAGE_LINES - 1]} {out.mark('…')}"]
        for line in lines:
            short = line if len(line) <= _MESSAGE_WIDTH else line[:_MESSAGE_WIDTH] + out.mark("…")
            out.line(text(short, "red"), indent=4)
        if failure.phase == "collect" and failure.frames:
            out.line(text(f"{failure.frames[-1].file}:{failure.frames[-1].line}", "cyan"), indent=4)
    if len(failures) > _SHOWN_FAILURES:
        out.line(text(f"and {len(failures) - _SHOWN_FAILURES} more", "dim"), indent=2)
    out.line()


def show_suspects(out: Stream, suspects: Sequence[api.Suspect], codebase: api.Codebase) -> None:
    if not suspects:
        return
    out.line(text("Suspects", "bold"))
    for suspect in suspects:
        place = text(f"{suspect.symbol.file}:{suspect.line}", "cyan")
        out.row(
            Text.assemble(
                f"  {suspect.score:4.0%}  ", place, "  ", text(suspect.symbol.name, "bold")
            )
        )
        if code := codebase.line(suspect.symbol.file, suspect.line).strip():
            out.line(text(code[:_MESSAGE_WIDTH], exact=True), indent=8)
        if suspect.reasons:
            reasons = "; ".join(reason.rstrip(".") for reason in suspect.reasons[:3])
            out.line(text(reasons, "dim"), indent=8)
    out.line()
