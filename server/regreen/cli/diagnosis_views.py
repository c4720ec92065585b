"""A diagnosis for a person to read."""

from __future__ import annotations

from regreen import api
from regreen.cli.note_views import show_heading
from regreen.cli.output import Stream, text
from regreen.cli.views import show_failures, show_suspects

_SUSPECTS = 3


def show_diagnosis(out: Stream, diagnosis: api.Diagnosis, codebase: api.Codebase) -> None:
    facts, found = diagnosis.facts, diagnosis.conclusion
    show_failures(out, facts.failures)
    show_suspects(out, facts.suspects[:_SUSPECTS], codebase)
    for symbol in (s.symbol for s in facts.suspects[:_SUSPECTS] if s.symbol in facts.values):
        out.line(text(f"Values in {symbol.name}", "bold"))
        for call in facts.values[symbol].failing:
            out.line(call, label=text("  failing  ", "red"))
        for call in facts.values[symbol].passing:
            out.line(call, label=text("  passing  ", "green"))
        out.line()
    if facts.notes:
        out.line(text("Remembered", "bold"))
        for each in facts.notes:
            show_heading(out, each, "used" if each.note.id in found.notes else "")
        out.line()
    out.line(text("Root cause", "bold"), text(f"  ({found.standing})", "dim"))
    out.line(found.root_cause, indent=2)
    if found.doubt:
        out.line(text(found.doubt, "yellow"), indent=2)
    # Without a model, the evidence is the top suspect over again.
    if found.basis == "model" and found.evidence:
        out.line(text("\nEvidence", "bold"))
        for cited in found.evidence:
            out.line(text(cited.place, "cyan"), "  ", text(cited.text, exact=True), indent=2)
            out.line(text(cited.remark, "dim"), indent=4)
    if found.suggestion:
        out.line(text("\nSuggestion", "bold"))
        out.line(found.suggestion, indent=2)
    for sentence in diagnosis.next_steps:
        out.line(text(f"\n{sentence}", "dim"))
