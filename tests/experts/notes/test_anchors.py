import random

import pytest

from regreen.api import Workspace
from regreen_experts.core.patch import Change, Patch
from regreen_experts.notes.diffs import anchors_of, hunks_of
from regreen_experts.notes.placing import constraints_for
from regreen_memory import Note, body_of

TOTAL = """\
def total(lines, rate):
    net = sum(line.price * line.count for line in lines)
    if net > 100:
        net -= discount(net, 'bulk')
    shipping = max(5, len(lines) * 2)
    total = net * (1 + rate) + shipping
    return round(total, 2)
"""
OTHER = "def count(lines):\n    return len([line for line in lines if line.count > 0])\n"
CHANGED = TOTAL.replace("> 100", ">= 100")


def renamed(code):
    return code.replace("def total", "def gross")


@pytest.fixture
def workspace(project):
    project.write({"cart.py": TOTAL + OTHER})
    return Workspace(project.root)


def places(workspace):
    index = workspace.snapshot()
    return [
        (f"{symbol.file}::{symbol.name}", each.stale)
        for file in index.files
        for symbol in index.outline(file).symbols
        for each in workspace.notes.at(index, symbol)
    ]


@pytest.mark.parametrize(
    ("files", "place", "stale"),
    [
        ({"cart.py": "import os\n\n\n" + OTHER + TOTAL}, "cart.py::total", False),
        ({"cart.py": TOTAL.replace("\n", "  # why\r\n").encode()}, "cart.py::total", False),
        ({"cart.py": TOTAL.replace("'bulk'", '\n"bulk",\n')}, "cart.py::total", False),
        ({"cart.py": TOTAL.replace("rate):", 'rate):\n    """Gross."""')}, "cart.py::total", False),
        ({"cart.py": TOTAL, "copy.py": TOTAL}, "cart.py::total", False),
        ({"cart.py": renamed(TOTAL) + OTHER}, "cart.py::gross", False),
        ({"shop/basket.py": TOTAL}, "shop/basket.py::total", False),
        ({"shop/basket.py": renamed(TOTAL)}, "shop/basket.py::gross", False),
        ({"cart.py": CHANGED}, "cart.py::total", True),
        (
            {"cart.py": TOTAL.replace("    shipping =", "        shipping =")},
            "cart.py::total",
            True,
        ),
        ({"cart.py": renamed(CHANGED) + OTHER}, "cart.py::gross", True),
        ({"cart.py": OTHER, "sums.py": CHANGED}, "sums.py::total", True),
        ({"cart.py": OTHER}, None, True),
        ({"cart.py": OTHER, "votes.py": OTHER.replace("def count", "def total")}, None, True),
    ],
)
def test_a_note_follows_its_symbol(project, workspace, files, place, stale):
    note = workspace.notes.add(Note(kind="pitfall", title="Mind"), ["cart.py::total"])
    (project.root / "cart.py").unlink()
    project.write(files)
    assert places(workspace) == ([(place, stale)] if place else [])
    assert workspace.notes.get(note.id).stale == stale

    workspace.upkeep.doctor(fix=True)
    mended = workspace.notes.get(note.id)
    assert (str(mended.note.anchors[0]), mended.stale) == (place or "cart.py::total", stale)
    assert len(workspace.upkeep.doctor(fix=False)) == (place is None)


def test_unsaved_text_counts_and_confirming_renews(workspace):
    note = workspace.notes.add(Note(kind="pitfall", title="Mind"), ["cart.py::total"])
    workspace.buffers["cart.py"] = CHANGED
    assert places(workspace) == [("cart.py::total", True)]
    workspace.notes.verify(note.id, True)
    assert places(workspace) == [("cart.py::total", False)]
    workspace.notes.verify(note.id, False)
    assert places(workspace) == []


def test_a_case_is_fresh_before_and_after_its_fix(workspace):
    patch = Patch((Change("cart.py", TOTAL + OTHER, CHANGED + OTHER),))
    anchors = anchors_of(workspace.snapshot(), patch, applied=True)
    workspace.notes.add(Note(kind="case", title="Boundary", anchors=anchors))
    for text, stale in ((TOTAL, False), (CHANGED, False), (TOTAL.replace("5", "6"), True)):
        workspace.buffers["cart.py"] = text
        assert places(workspace) == [("cart.py::total", stale)]


def test_the_constraints_that_apply(project, workspace):
    project.write({"shop/a.py": "class A:\n    def f(self): ...\n    def g(self): ...\n"})
    for place in ("shop/a.py::g", "cart.py", "shop", "shop/a.py", "shop/a.py::A", "shop/a.py::f"):
        workspace.notes.add(Note(kind="constraint", title=place), [place])
    workspace.notes.add(Note(kind="constraint", title="everywhere"))
    index = workspace.snapshot()
    symbols = [index.outline("shop/a.py").named("A.f")]
    found = constraints_for(workspace.notes.memory.catalog, index, symbols)
    titles = ["shop/a.py::f", "shop/a.py::A", "shop/a.py", "shop", "everywhere"]
    assert [each.note.title for each in found] == titles


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_a_notes_diff_replays_any_patch(workspace, end):
    chance = random.Random(5)
    old = f"import os\n\n{TOTAL}\n\n{OTHER}".split("\n")[:-1]
    for _ in range(150):
        new = list(old)
        for number in range(chance.randint(1, 3)):
            at = chance.randrange(len(new) + 1)
            new[at : at + chance.randrange(2)] = [f"    x = {number}"] * chance.randrange(3)
        patch = Patch((Change("cart.py", end.join([*old, ""]), end.join([*new, ""])),))
        body = body_of(hunks=hunks_of(workspace.snapshot(), patch))
        replayed = list(old)
        for hunk in reversed(Note(kind="case", title="A", body=body).hunks):
            span = slice(hunk.line - 1, hunk.line - 1 + len(hunk.before))
            assert tuple(replayed[span]) == hunk.before
            replayed[span] = hunk.after
        assert replayed == new
