"""What changed, and what earlier repairs found, as clues."""

import pytest

from regreen.api import Workspace
from regreen_experts.core.job import Job
from regreen_experts.core.patch import Edit
from regreen_experts.core.sources import Sources
from regreen_experts.evidence.suspect import Suspect, SuspectLine
from regreen_experts.locator.rerank import reranked
from regreen_experts.symbols import SymbolIndex
from regreen_experts.vcs.history import History
from regreen_memory import Note

SHOP = """\
RATE = 2
RATE += 0


def tax(price):
    return price // 10


def total(price):
    net = price * RATE
    if net:
        net += 1
        net -= 1
    return net + tax(net)
"""
TEST = "from shop import total\n\n\ndef test_total():\n    assert total(10) == 22\n"
SLIP = SHOP.replace("//", "%")


def locate(project):
    return Workspace(project.root).repairs.locate(Job()).suspects


def changes(root, since="", **buffers):
    index = SymbolIndex(Sources(root, {f"{name}.py": text for name, text in buffers.items()}))
    found = History(index).changes(list(index.symbols()), since)
    return {symbol.name: (found[symbol].commit[9:-1], found[symbol].age) for symbol in found}


def test_the_commit_since_the_last_pass_is_named_however_far_back(project):
    project.write({"shop.py": SHOP.replace("net += 1", "net += 5"), "test_shop.py": TEST}).commit()
    project.write({"shop.py": SHOP}).commit("Mend the total")
    assert not locate(project)
    project.write({"shop.py": SLIP}).commit("Round the tax")
    for number in range(10):
        project.git("commit", "--quiet", "--allow-empty", "--message", "Nothing")
        project.write({"notes.txt": str(number)}).commit()
    suspects = locate(project)
    assert suspects[0].symbol.name == "tax"
    assert suspects[0].reasons[0].endswith("(Round the tax), since the test last passed")
    assert not any("Mend" in reason for suspect in suspects for reason in suspect.reasons)


@pytest.mark.parametrize(
    ("old", "new", "place"), [("//", "%", ("tax", 6)), ("+= 0", "+= 1", ("<module>", 2))]
)
def test_an_uncommitted_slip_comes_first(project, old, new, place):
    project.write({"shop.py": SHOP, "test_shop.py": TEST}).commit()
    best = locate(project.write({"shop.py": SHOP.replace(old, new)}))[0]
    assert (best.symbol.name, best.line) == place
    assert best.reasons[0].endswith("by your uncommitted change")


@pytest.mark.parametrize(
    ("text", "changed"),
    [
        (SHOP.replace("\n", "\r\n"), []),
        ("\ufeff" + SHOP.rstrip(), []),
        ("import os\n" + SHOP.replace("// 10", "//10  # a tenth"), []),
        (SHOP.replace("(price):\n    return", '(price):\n    """Tax."""\n    return'), []),
        (SHOP.replace("        net -= 1", "    net -= 1"), ["total"]),
        (SHOP.replace("    return net + tax(net)\n", ""), ["total"]),
        (SHOP + "\n\ndef new():\n    pass\n", ["new"]),
    ],
)
def test_only_a_change_of_code_counts(project, text, changed):
    project.write({"shop.py": SHOP}).commit()
    assert list(changes(project.root, shop=text)) == changed


def test_with_no_record_commits_fade_and_the_first_says_nothing(project):
    file = "in a/店/shop.py"
    project.write({file: SHOP}).commit()
    project.write({file: SLIP}).commit("Tax")
    project.write({file: SLIP.replace("= 2", "= 3")}).commit("Rate")
    project.write({"neighbour.py": "x = 1"}).commit("Elsewhere")
    expected = {"RATE": ("Rate", 1), "tax": ("Tax", 2)}
    assert changes(project.root / "in a") == expected
    assert changes(project.root / "in a", since="f" * 40) == expected


def test_an_ignored_file_and_an_empty_repository_have_no_changes(project):
    project.write({"shop.py": SHOP}).git("init", "--quiet")
    assert changes(project.root) == {}
    project.write({".gitignore": "made.py", "made.py": "def made():\n    pass\n"}).commit()
    index = SymbolIndex(Sources(project.root))
    assert History(index).changes(index.outline("made.py").symbols) == {}


def test_a_past_case_raises_its_symbol(project):
    project.write({"shop.py": SLIP, "test_shop.py": TEST})
    before = next(s for s in locate(project) if s.symbol.name == "tax")
    note = Note(kind="case", title="Tax was rounded wrongly", body="It used round().")
    Workspace(project.root).notes.add(note, at=[before.symbol])
    after = next(s for s in locate(project) if s.symbol.name == "tax")
    assert after.score > before.score
    assert "at fault in 1 past case: Tax was rounded wrongly" in after.reasons


def test_an_edit_that_turns_the_tests_green_raises_its_line(project):
    sources = Sources(project.write({"shop.py": SHOP}).root)
    _, tax, total = SymbolIndex(sources).outline("shop.py").symbols
    suspects = [
        Suspect(tax, 0.7, (SuspectLine(6, 1),), ()),
        Suspect(total, 0.3, (SuspectLine(10, 1), SuspectLine(14, 0.5)), ()),
    ]
    at = SHOP.index("    return net")
    best, other = reranked(sources, suspects, [Edit("shop.py", at, at, "    net += 1\n")])
    assert (best.symbol, best.line) == (total, 14)
    assert best.reasons == ("an edit at line 14 turns the failing tests green",)
    assert best.score + other.score == pytest.approx(1)


def test_of_two_uncommitted_changes_the_one_whose_undoing_helps_comes_first(project):
    project.write({"shop.py": SHOP, "test_shop.py": TEST}).commit()
    best, other, *_ = locate(project.write({"shop.py": SLIP.replace("if net:", "if net != 0:")}))
    assert (best.symbol.name, other.symbol.name) == ("tax", "total")
    assert "undoing its latest change makes 1 failing test pass" in best.reasons
    assert "touched by your uncommitted change" in other.reasons
