"""Fits the signals' weights to the tuning bugs, and checks them on libraries left out."""

from statistics import fmean

import msgspec
import numpy as np

from regreen_experts.locator.signals import FITTED, JUDGED, SIGNALS
from regreen_experts.locator.sites import sites_of
from tests.benchmarks.bugs.cases import load_cases
from tests.benchmarks.locating.accuracy import bugs, lines_at_fault

_PENALTY, _LINE_PENALTY = 0.15, 0.5
_STEPS, _LONGEST_STEP = 12, 4
_BANDS = {"under 0.6": (0, 0.6), "0.6 to 0.9": (0.6, 0.9), "from 0.9": (0.9, 2)}


class Choice(msgspec.Struct):
    """Among the places of one bug, or among the lines of one faulty function."""

    library: str
    clues: np.ndarray
    """A row for each option, and a column for each fitted signal."""
    judged: np.ndarray
    """For each option, what the other signals add."""
    right: np.ndarray
    is_fitted: np.ndarray
    """The bugs were chosen to be in functions, so a constant would only teach that it is none."""

    def for_fit(self):
        rows = self.is_fitted
        return Choice(
            self.library, self.clues[rows], self.judged[rows], self.right[rows], rows[rows]
        )

    def chances(self, weights):
        odds = np.exp(self.clues @ weights + self.judged)
        return odds / odds.sum()


def choice_of(library, rows, judged_weights, right, is_fitted):
    rows, fitted = np.array(rows, float).reshape(len(right), len(SIGNALS)), len(FITTED)
    marks = np.array(right, bool), np.array(is_fitted, bool)
    return Choice(library, rows[:, :fitted], rows[:, fitted:] @ judged_weights, *marks)


def fit(choices, penalty):
    """A softmax over each choice's options, by Newton's method with an L2 penalty."""
    weights, choices = np.zeros(len(FITTED)), [own.for_fit() for own in choices]
    for _ in range(_STEPS):
        slope, curve = -penalty * weights, penalty * np.eye(len(FITTED))
        for own in (each for each in choices if each.right.any()):
            chances = own.chances(weights)
            mean = chances @ own.clues
            slope += (chances * own.right) @ own.clues / (chances @ own.right) - mean
            curve += (own.clues.T * chances) @ own.clues - np.outer(mean, mean)
        step = np.linalg.solve(curve, slope)
        weights += step / max(1, abs(step).max() / _LONGEST_STEP)
    return weights


def held_out(choices, penalty):
    """For each choice: whether a right option is first, or in the top three, and the top score."""
    results = []
    for library in sorted({own.library for own in choices}):
        weights = fit([own for own in choices if own.library != library], penalty)
        for own in (own for own in choices if own.library == library):
            chances = own.chances(weights)
            right = own.right[np.argsort(-chances, kind="stable")]
            results.append((right[:1].any(), right[:3].any(), chances.max(initial=0)))
    return results


def choices_of(cases):
    places, lines = [], []
    weights = np.array([(signal.weight, signal.line_weight) for signal in JUDGED]).T
    libraries = {case.id: case.package for case in cases}
    for name, evidence, faulty, fixed in bugs(cases, lambda make: make):
        sites, library = sites_of(evidence), libraries[name]
        rows = list(zip(*(own.read(evidence, sites) for own in SIGNALS if sites), strict=True))
        right = [(site.symbol.file, site.symbol.name) in faulty for site in sites]
        strengths = [[clue.strength for clue in row] for row in rows]
        places.append(
            choice_of(library, strengths, weights[0], right, [site.direct for site in sites])
        )
        for site, row, is_right in zip(sites, rows, right, strict=True):
            ran = sorted(site.failing)
            if is_right and ran[1:] and (at_fault := lines_at_fault(site.symbol, ran, fixed)):
                strengths = [[clue.lines.get(line, 0) for clue in row] for line in ran]
                lines.append(
                    choice_of(
                        library,
                        strengths,
                        weights[1],
                        [n in at_fault for n in ran],
                        [True] * len(ran),
                    )
                )
    return places, lines


def main():
    places, lines = choices_of(load_cases())
    fitted = zip(FITTED, fit(places, _PENALTY), fit(lines, _LINE_PENALTY), strict=True)
    for signal, weight, line_weight in fitted:
        now = f"now {signal.weight}, {signal.line_weight}"
        print(f"{signal.read.__name__:20} {weight:5.1f} {line_weight:5.1f}   {now}")
    results = held_out(places, _PENALTY)
    rows = {"functions": results}
    for name, (low, high) in _BANDS.items():
        rows[f"top score {name}"] = [own for own in results if low <= own[2] < high]
    rows["lines of the faulty function"] = held_out(lines, _LINE_PENALTY)
    print("\n| With its own library left out | Cases | First | Top 3 | Mean top score |")
    print("| --- " * 5 + "|")
    for name, own in rows.items():
        means = " | ".join(f"{fmean(column):.0%}" for column in zip(*own, strict=True))
        print(f"| {name} | {len(own)} | {means} |")


if __name__ == "__main__":
    main()
