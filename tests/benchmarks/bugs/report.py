"""The repair benchmark's results, and the table that is made of them."""

import json
import math
from collections import Counter
from statistics import median

import msgspec

from tests.benchmarks.bugs.cases import HERE

VERDICTS = HERE / "verdicts.jsonl"
_OFFERED = ("fixed", "doubtful", "partial")
_JUDGEMENTS = ("maintainers'", "right", "wrong", "unlabelled")


class Result(msgspec.Struct, frozen=True):
    id: str
    model: str
    budget: float | None
    status: str
    rung: str | None
    seconds: float
    suite_seconds: float
    """A plain run of the whole suite, just before the repair."""
    message: str
    diff: str
    normalised: str
    maintainers: bool
    """Whether the diff is syntactically the maintainers' fix."""
    place: int | None = None
    """The rank of the faulty function among the answer's suspects."""
    beside: "Result | None" = None
    """What another installation made of the same bug, just afterwards."""


class Verdict(msgspec.Struct, frozen=True):
    """A model's label for a diff that is not the maintainers'."""

    id: str
    normalised: str
    right: bool
    why: str


def read_lines(file, kind):
    try:
        return msgspec.json.Decoder(kind).decode_lines(file.read_bytes()) if file.exists() else []
    except msgspec.DecodeError as error:
        raise SystemExit(f"{file} has a line that is not a {kind.__name__}: {error}") from error


def judge(results):
    """How good each offered diff is, by case."""
    labels = {(v.id, v.normalised): v.right for v in read_lines(VERDICTS, Verdict)}
    words = {True: "right", False: "wrong", None: "unlabelled"}
    return {
        result.id: "maintainers'"
        if result.maintainers
        else words[labels.get((result.id, result.normalised))]
        for result in results
        if result.status in _OFFERED
    }


def unlabelled(results):
    """Lines for verdicts.jsonl that lack only their label."""
    judged = judge(results)
    return "\n".join(
        json.dumps({"id": result.id, "right": None, "why": "", "normalised": result.normalised})
        for result in results
        if judged.get(result.id) == "unlabelled"
    )


def table(results):
    judged = judge(results)
    groups = {}
    for result in results:
        groups.setdefault((result.status, result.rung or "-"), []).append(result)
    order = [*_OFFERED, "unfixed", "flaky", "passing", "error"]
    rows = [
        [
            "Status",
            "Rung",
            "Bugs",
            *map(str.capitalize, _JUDGEMENTS),
            "Median s",
            "Longest s",
            "Median suite runs",
        ],
        ["---"] * 10,
    ]
    ordered = sorted(groups.items(), key=lambda item: (order.index(item[0][0]), item[0][1]))
    for (status, rung), group in [*ordered, (("all", ""), results)]:
        counts = Counter(judged.get(result.id) for result in group)
        rows.append(
            [
                status,
                rung,
                len(group),
                *(counts[judgement] for judgement in _JUDGEMENTS),
                f"{median(result.seconds for result in group):.1f}",
                f"{max(result.seconds for result in group):.1f}",
                f"{median(result.seconds / result.suite_seconds for result in group):.1f}",
            ]
        )
    lines = [f"| {' | '.join(map(str, row))} |" for row in rows]
    first, three = (sum((r.place or math.inf) <= most for r in results) for most in (1, 3))
    located = f"The faulty function is first for {first}, and in the top three for {three}."
    return "\n".join([*lines, "", "Right and wrong are model-labelled.", located])


def comparison(results):
    """With the other installation, on the bugs that both ran."""
    if not (both := [result for result in results if result.beside]):
        return ""
    others = [result.beside for result in both]
    ratio = median(r.seconds for r in both) / median(r.seconds for r in others)
    return f"\nThe other installation:\n\n{table(others)}\nOur median time is {ratio:.2f} of its."
