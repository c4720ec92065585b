"""A made-up project with very many notes, the same on every run."""

import random
from datetime import UTC, datetime, timedelta

from regreen_experts.core.sources import Sources
from regreen_experts.notes.anchors import anchor_of
from regreen_experts.symbols import SymbolIndex
from regreen_memory import CAUSE, FIX, REASON, TRIED, Hunk, Note, Symptom, body_of
from regreen_memory.notes import markdown

THINGS = """account address batch cache cart channel coupon customer export invoice job ledger
    order parcel payment price profile queue receipt refund report route schedule session shipment
    stock tariff ticket token upload user vendor voucher wallet""".split()  # noqa: SIM905
VERBS = "load parse merge render check round split send sync price".split()  # noqa: SIM905
FAULTS = (
    *(
        "is off by one at the end of the month",
        "loses its time zone",
        "is counted twice on a retry",
    ),
    *("comes back empty for a new customer", "is rounded before tax", "times out under load"),
    *("keeps a stale copy after an update", "is sorted as text", "ignores the currency"),
)
ERRORS = ("AssertionError", "KeyError", "TypeError", "ValueError", "IndexError")
KINDS = ("case", "case", "rejected_solution", "pitfall", "constraint")


def make_project(root, notes=10_000):
    """Write a function for every four notes. Returns the symbols; each has notes on it."""
    chance = random.Random(3)
    (root / "shop").mkdir(parents=True, exist_ok=True)
    (root / "pytest.ini").write_text("")
    for module in range(max(1, notes // 100)):
        names = [f"{v}_{t}" for v in VERBS for t in THINGS]
        functions = [_function(name, chance) for name in chance.sample(names, 25)]
        (root / "shop" / f"part_{module}.py").write_text("\n\n".join(functions))
    index = SymbolIndex(Sources(root))
    symbols = list(index.symbols())
    folder = root / ".regreen" / "notes"
    folder.mkdir(parents=True, exist_ok=True)
    for number in range(notes):
        symbol = symbols[number % len(symbols)]
        kind = KINDS[(number + number // len(symbols)) % len(KINDS)]
        note = _note(number, kind, index, symbol, chance)
        (folder / f"{note.id}.md").write_text(markdown.render(note), "utf-8")
    return symbols


def _function(name, chance):
    one, other = chance.sample(THINGS, 2)
    return (
        f"def {name}({one}, {other}):\n"
        f"    total = sum(item.{chance.choice(THINGS)} for item in {one})\n"
        f"    if total > {chance.randrange(1000)}:\n"
        f"        total -= {other}.{chance.choice(THINGS)}\n"
        "    return total\n"
    )


def _note(number, kind, index, symbol, chance):
    def sentence():
        one, other = chance.sample(THINGS, 2)
        return f"The {one} of each {other} {chance.choice(FAULTS)}."

    line = index.text(symbol).splitlines()[2]
    hunks = [
        Hunk(symbol.file, symbol.name, (f"-{line}", f"+{line.replace('>', '>=')}"), symbol.line)
    ]
    got, wanted = chance.sample(range(10_000), 2)
    failure = Symptom(
        f"{chance.choice(THINGS)} {got} != {wanted}",
        f"tests/test_{chance.choice(THINGS)}.py::test_{symbol.name}_{chance.choice(THINGS)}",
        chance.choice(ERRORS),
        (f"{symbol.file}::{symbol.name}",),
        (f"assert {symbol.name}(given, other) == {wanted}",),
    )
    if kind == "case":
        body = body_of("", {CAUSE: sentence(), FIX: sentence()}, hunks=hunks, symptoms=[failure])
    elif kind == "rejected_solution":
        body = body_of("", {TRIED: "", REASON: sentence()}, hunks=hunks, diff_under=TRIED)
    else:
        body = f"{sentence()} {sentence()}"
    return Note(
        id=f"{chance.getrandbits(40):010x}",
        kind=kind,
        title=f"In {symbol.name}, the {chance.choice(THINGS)} {chance.choice(FAULTS)}",
        body=body,
        created=datetime(2026, 1, 1, tzinfo=UTC) + timedelta(minutes=number),
        anchors=(anchor_of(index, symbol),),
    )
