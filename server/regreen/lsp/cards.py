"""A note in Markdown, as hover and reports show it."""

from pathlib import Path

from regreen.api import CAUSE, FIX, Note, Recalled
from regreen.lsp import markdown, wording
from regreen.lsp.view import View

_KINDS = {
    "rejected_solution": "Rejected",
    "pitfall": "Pitfall",
    "constraint": "Constraint",
    "case": "Seen before",
}
_DIFF_LINES = 14
_FIXES = 3
_CHARACTERS = 1200


_made: dict[str, tuple[Recalled, str]] = {}
"""The latest card of each note's file."""


def card(view: View, recalled: Recalled) -> str:
    made = _made.get(recalled.note.path)
    if made is None or made[0] != recalled:
        made = _made[recalled.note.path] = recalled, _card(view, recalled)
    return made[1]


def fixed_before(view: View, cases: list[Recalled]) -> str:
    """A line each, as these are background and no warning."""
    lines = [
        f"- {markdown.link(markdown.text(note.title), view.spellings.uri(Path(note.path)))}"
        f" · {wording.when(note)}"
        for note in (each.note for each in cases[:_FIXES])
    ]
    return "\n".join(["**Fixed here before:**", "", *lines])


def _card(view: View, recalled: Recalled) -> str:
    note = recalled.note
    kind = "Unresolved" if note.status == "unresolved" else _KINDS[note.kind]
    remarks = (
        wording.when(note),
        "verified" if note.verified else "",
        "stale: the code has changed since" if recalled.stale else "",
        markdown.link("open note", view.spellings.uri(Path(note.path))),
    )
    heading = f"**{kind}:** {markdown.text(note.title)}"
    return "\n\n".join(filter(None, (heading, *_body(note), " · ".join(filter(None, remarks)))))


def _body(note: Note) -> list[str]:
    if note.kind == "rejected_solution" and note.diff:
        return [_diff(note), _labelled("Why", wording.why_rejected(note))]
    if note.kind == "case":
        cause, fix = note.section(CAUSE), note.section(FIX)
        opening = _prose(note.section(""))
        return [opening, _labelled("Cause", cause), _labelled("Fix", fix), _diff(note)]
    return [_prose(note.body)]


def _labelled(label: str, text: str) -> str:
    return f"{label}: {_prose(text)}" if text.strip() else ""


def _prose(text: str) -> str:
    return markdown.prose(text if len(text) <= _CHARACTERS else text[:_CHARACTERS] + "…")


def _diff(note: Note) -> str:
    """Without the headers, unless they tell several places apart."""
    hunks = note.hunks
    text = "\n".join(hunks[0].lines) if len(hunks) == 1 else note.diff
    return markdown.block(text, "diff", at_most=_DIFF_LINES) if text else ""
