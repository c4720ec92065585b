"""An evaluation's report on a terminal."""

from collections.abc import Sequence

from regreen.api import (
    Ablation,
    Answer,
    Curve,
    Outcome,
    Report,
    Scores,
    Totals,
    counted,
    first_line,
)
from regreen.cli.output import Stream, text

_Row = Sequence[object]


def show_report(out: Stream, report: Report) -> None:
    match report.summary:
        case Scores() as scores:
            _search(out, scores, [each for each in report.results if isinstance(each, Answer)])
        case Totals() as totals:
            heading = ("Bug", "Outcome", "Rung", "Seconds", "Steps", "Tokens")
            rows = [_run(each) for each in report.results if isinstance(each, Outcome)]
            _table(out, [heading, *rows])
            _table(out, [("In all", ""), *_totals(totals)])
        case Ablation(on=on, off=off) as ablation:
            shares = [
                (f"pass^{k}", f"{on.pass_k[k]:.0%}", f"{off.pass_k[k]:.0%}") for k in on.pass_k
            ]
            _table(out, [("Memory", "On", "Off"), *shares, *_totals(on.totals, off.totals)])
            out.line(f"Fixed more often with memory: {', '.join(ablation.gained) or 'none'}.")
            out.line(f"Fixed less often with memory: {', '.join(ablation.lost) or 'none'}.")
        case Curve(points=points):
            rows = [
                (p.bug, p.notes, p.fixed, p.from_memory, p.fixed_without_memory) for p in points
            ]
            _table(out, [("Bug", "Notes", "Fixed so far", "From memory", "With memory off"), *rows])
    for bug, why in report.left_out.items():
        out.line(text(f"Left out {bug}: ", "yellow"), why)


def _search(out: Stream, scores: Scores, answers: Sequence[Answer]) -> None:
    rows = [(f"hit@{k}", f"{share:.0%}") for k, share in scores.hit_k.items()]
    rows += [] if scores.mrr is None else [("MRR", f"{scores.mrr:.2f}")]
    rows += [] if scores.empty is None else [("Rightly empty", f"{scores.empty:.0%}")]
    _table(out, [(counted(scores.questions, "question"), ""), *rows])
    for answer in answers:
        if answer.rank != 1 and (answer.expected or answer.recalled):
            wanted, got = (
                ", ".join(ids) or "nothing" for ids in (answer.expected, answer.recalled)
            )
            out.line(f"Question {answer.question}: expected {wanted}, recalled {got}.")


def _run(outcome: Outcome) -> _Row:
    run = outcome.trajectory
    figures = (f"{run.seconds:.1f}", len(run.steps), run.tokens)
    return (outcome.bug, outcome.failure or "fixed", run.rung or "-", *figures)


def _totals(*sides: Totals) -> list[_Row]:
    kinds = dict.fromkeys(kind for side in sides for kind in side.failures)
    return [
        ("Runs", *(side.runs for side in sides)),
        ("Fixed", *(side.fixed for side in sides)),
        ("  from memory", *(side.from_memory for side in sides)),
        ("  with the known fix", *(side.known_fixes for side in sides)),
        *((kind.capitalize(), *(side.failures.get(kind, 0) for side in sides)) for kind in kinds),
        ("Median seconds", *(f"{side.median_seconds:.1f}" for side in sides)),
        ("Mean steps", *(f"{side.mean_steps:.1f}" for side in sides)),
        ("Tokens", *(side.tokens for side in sides)),
        ("Cost", *(f"{side.cost:.4f}" for side in sides)),
    ]


def _table(out: Stream, rows: Sequence[_Row]) -> None:
    """The first row is the heading."""
    cells = [[_cell(value) for value in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for at, (label, *values) in enumerate(cells):
        figures = (value.rjust(width) for value, width in zip(values, widths[1:], strict=True))
        line = "  ".join([label.ljust(widths[0]), *figures]).rstrip()
        out.row(text(line, "" if at else "bold"))
    out.line()


def _cell(value: object) -> str:
    words = str(value)
    return words if len(words) <= 40 and "\n" not in words else first_line(words, 40)
