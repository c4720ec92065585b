"""A report as a picture. Importing this needs the extra `plots`."""

import io
import warnings

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from regreen_experts.core.words import counted, first_line
from regreen_experts.evaluation.experiments import Ablation, Curve
from regreen_experts.evaluation.outcomes import Outcome, Totals, counting
from regreen_experts.evaluation.report import Report
from regreen_experts.evaluation.search import Scores

_GREEN, _GREY, _BLUE = "#1b7f4b", "#8a8f98", "#3b6fb6"
_MOST_BARS = 30


def png_of(report: Report) -> bytes:
    style = rc_context(
        {"text.parse_math": False, "axes.spines.top": False, "axes.spines.right": False}
    )
    with style, warnings.catch_warnings():
        # A bug's id may be in a script that the font lacks.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure((9, 4.5), layout="constrained")
        outcomes = counting([each for each in report.results if isinstance(each, Outcome)])
        match report.summary:
            case Scores() as scores:
                _search(figure.add_subplot(), scores)
            case Totals() as totals:
                _trajectory(figure, totals, outcomes)
            case Ablation() as ablation:
                _ablation(figure, ablation, outcomes)
            case Curve() as curve:
                _curve(figure.add_subplot(), curve)
        figure.savefig(picture := io.BytesIO(), format="png", dpi=130)
    return picture.getvalue()


def _search(axes: Axes, scores: Scores) -> None:
    shares = {f"hit@{k}": share for k, share in scores.hit_k.items()}
    shares |= {} if scores.empty is None else {"rightly empty": scores.empty}
    colours = [_GREEN] * len(scores.hit_k) + [_BLUE]
    axes.bar_label(axes.bar(list(shares), list(shares.values()), color=colours), fmt="{:.0%}")
    mrr = "" if scores.mrr is None else f", MRR {scores.mrr:.2f}"
    _as_shares(axes, f"Recall on {counted(scores.questions, 'question')}{mrr}")


def _trajectory(figure: Figure, totals: Totals, outcomes: list[Outcome]) -> None:
    kinds, times = figure.add_subplot(1, 2, 1), figure.add_subplot(1, 2, 2)
    counts = {"fixed": totals.fixed, **totals.failures}
    colours = [_GREEN] + [_GREY] * len(totals.failures)
    kinds.bar_label(kinds.barh(list(counts), list(counts.values()), color=colours), padding=3)
    kinds.set(title=f"Outcomes of {counted(totals.runs, 'bug')}", xlabel="Bugs")
    kinds.xaxis.set_major_locator(MaxNLocator(integer=True))
    slowest = sorted(outcomes, key=lambda each: -each.trajectory.seconds)[:_MOST_BARS]
    times.barh(
        range(len(slowest)),
        [each.trajectory.seconds for each in slowest],
        color=[_GREEN if each.is_fixed else _GREY for each in slowest],
    )
    times.set_yticks(range(len(slowest)), [first_line(each.bug, 24) for each in slowest], size=7)
    which = f"the {_MOST_BARS} slowest" if outcomes[_MOST_BARS:] else "each bug"
    times.set(title=f"Time of {which}", xlabel="Seconds")
    kinds.invert_yaxis()
    times.invert_yaxis()


def _ablation(figure: Figure, ablation: Ablation, outcomes: list[Outcome]) -> None:
    rates, times = figure.add_subplot(1, 3, (1, 2)), figure.add_subplot(1, 3, 3)
    sides = {"memory off": (ablation.off, _GREY, -0.2), "memory on": (ablation.on, _GREEN, 0.2)}
    for label, (side, colour, shift) in sides.items():
        places = [k + shift for k in side.pass_k]
        bars = rates.bar(places, list(side.pass_k.values()), 0.4, color=colour, label=label)
        rates.bar_label(bars, fmt="{:.0%}")
        times.bar_label(times.bar(label, side.totals.median_seconds, color=colour), fmt="{:.1f}")
    rates.set_xticks(list(ablation.on.pass_k), [f"pass^{k}" for k in ablation.on.pass_k])
    bugs = counted(len({each.bug for each in outcomes}), "bug")
    _as_shares(rates, f"Fixed in all of k runs, of {bugs}")
    times.set(title="Median time", ylabel="Seconds")
    figure.legend(loc="outside lower center", ncols=2, frameon=False)


def _curve(axes: Axes, curve: Curve) -> None:
    for label, counts, colour, line in (
        ("memory grows", [p.fixed for p in curve.points], _GREEN, "o-"),
        ("of these, from memory", [p.from_memory for p in curve.points], _BLUE, ".:"),
        ("memory off", [p.fixed_without_memory for p in curve.points], _GREY, "x--"),
    ):
        axes.plot([0, *counts], line, color=colour, label=label)
    axes.set(title="Learning curve", xlabel="Bugs seen", ylabel="Bugs fixed")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.yaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.legend(frameon=False)


def _as_shares(axes: Axes, title: str) -> None:
    axes.set(title=title, ylim=(0, 1.08))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
