"""What a repair remembers, and what the next one makes of it."""

import pytest
from msgspec.structs import replace

from regreen.api import Workspace
from regreen_experts.context.limits import Limits
from regreen_experts.core.job import Job
from regreen_experts.models import find_model
from regreen_memory import Note
from tests.model_server import ModelServer
from tests.server.workspaces.rows import fix, repairs

BUGGY = """
def total(prices, shipping):
    return sum(prices) - shipping
"""
TESTS = """
from shop import total

def test_total():
    assert total([10, 20], 7) == 37

def test_free_shipping():
    assert total([3, 4], 0) == 7
"""
# No small edit repairs this one.
HARD = """
def initials(name):
    return name[:1]
"""
HARD_TESTS = """
from names import initials

def test_two_words():
    assert initials("ada king") == "A.K."

def test_empty():
    assert initials("") == ""
"""
RIGHT = 'return "".join(word[0].upper() + "." for word in name.split())'
BREAKS = 'return ".".join(word[0].upper() for word in name.split()) + "."'


def reply(statement):
    return f"```python\ndef initials(name):\n    {statement}\n```"


def notes(project):
    return [each.note for each in Workspace(project.root).notes.all()]


def fix_with(project, *replies, budget=240):
    """A repair by the model alone: the search would race it, and mend its near misses."""
    with ModelServer(*replies) as server:
        flags = {"model": server.env["REGREEN_MODEL"], "model_url": server.env["REGREEN_MODEL_URL"]}
        workspace = Workspace(project.root, flags=flags)
        workspace.repairs.limits = Limits(near_miss_seconds=0)
        model = find_model(workspace.settings().models, "repair", pytest.fail)
        repairer = replace(workspace.repairs.repairer(model), search=lambda job, context, log: None)
        return repairer.repair(Job(), workspace.snapshot(), (), budget), server.prompts


def verdicts(repair):
    return [a.verdict for a in repair.groups[0].attempts if a.candidate.strategy == "model"]


@pytest.fixture(autouse=True)
def lexical(private_home, monkeypatch):
    monkeypatch.setenv("REGREEN_EMBEDDER", "none")


@pytest.fixture
def shop(project):
    return project.write({"shop.py": BUGGY, "test_shop.py": TESTS})


@pytest.fixture
def names(project):
    return project.write({"names.py": HARD, "test_names.py": HARD_TESTS})


def test_a_bug_that_comes_back_is_repaired_from_memory_with_no_model(names):
    repairs(names).apply(fix_with(names, reply(RIGHT))[0])
    [case] = notes(names)
    assert (case.kind, case.shared) == ("case", True)
    names.commit()
    # It comes back as an uncommitted edit, further down and with other line ends.
    names.write({"names.py": ("import os\n\n" + HARD).replace("\n", "\r\n").encode()})

    again = names.json("fix", "--apply")

    assert (again["status"], again["rung"]) == ("fixed", "memory")
    assert names.read("names.py").endswith(f"def initials(name):\r\n    {RIGHT}\r\n")
    assert [note.id for note in notes(names)] == [case.id]
    assert Workspace(names.root).notes.memory.ledger.usage()[case.id].hits == 1


def test_a_rejected_fix_is_not_offered_again_until_the_code_changes(shop):
    first = fix(shop)
    assert (first.status, notes(shop)) == ("fixed", []), "a fix that is only shown leaves no note"
    repairs(shop).rejected(first, "Shipping is a discount here.")
    [note] = notes(shop)
    assert (note.kind, note.shared) == ("rejected_solution", True)
    assert "Shipping is a discount here." in note.body
    assert "+    return sum(prices) + shipping" in note.diff

    twin = "```python\ndef total(prices, shipping):\n    return shipping + sum(prices)\n```"
    second, _ = fix_with(shop, twin)
    assert second.status == "doubtful"
    assert "Shipping is a discount here." in second.doubt

    shop.write({"shop.py": BUGGY.replace("    return", "    prices = list(prices)\n    return")})
    assert "+    return sum(prices) + shipping" in fix(shop).patch.diff()


def test_the_search_offers_no_twin_of_a_rejected_fix_and_takes_neither_for_a_rival(project):
    source = "def is_adult(age):\n    return age > 18\n"
    test = "from law import is_adult\ndef test_it():\n    assert is_adult(18) and not is_adult(17)"
    first = fix(project.write({"law.py": source, "test_law.py": test}))
    assert "age >= 18" in first.patch.diff()
    repairs(project).rejected(first, "Only on the day itself.")

    second = fix(project)

    assert "age == 18" in second.patch.diff()
    assert ">=" not in second.doubt and "17" not in second.doubt


def test_a_models_misses_are_kept_privately_and_told_to_the_next_repair(names):
    repair, _ = fix_with(names, reply(BREAKS), reply("return name.upper()"), "I give up.")
    assert repair.status == "unfixed"
    kept = {(note.kind, note.status): note for note in notes(names)}
    assert set(kept) == {
        ("rejected_solution", "active"),
        ("rejected_solution", "dead_end"),
        ("case", "unresolved"),
    }
    assert "test_empty" in kept["rejected_solution", "active"].body
    assert kept["case", "unresolved"].confidence < 0.5
    assert not (names.root / ".regreen").exists()

    repair, prompts = fix_with(names, reply(BREAKS + "  # again"), reply(RIGHT))
    assert "return name.upper()" in prompts[0]
    assert verdicts(repair) == ["known", "fixed"]

    repairs(names).apply(repair)
    assert not any(note.status == "unresolved" and note.in_force for note in notes(names))


def test_a_dead_end_lapses_when_the_other_half_of_the_fix_is_made(names):
    source = "def initials(name):\n    return name[:1] + dot()\n\ndef dot():\n    return '!'\n"
    half = reply('return "".join(word[0].upper() + dot() for word in name.split())')
    assert verdicts(fix_with(names.write({"names.py": source}), half)[0]) == ["failed"]

    names.write({"names.py": source.replace("!", ".")})

    assert verdicts(fix_with(names, half)[0]) == ["fixed"]


def test_the_model_is_given_the_constraints_that_apply(names):
    memory = Workspace(names.root).notes
    names.write({"other.py": "def other():\n    return 1\n"})
    memory.add(
        Note(kind="constraint", title="Never use regular expressions"), ["names.py::initials"]
    )
    memory.add(Note(kind="constraint", title="Keep the answer at one"), ["other.py::other"])

    _, prompts = fix_with(names, "I give up.")

    assert "Never use regular expressions" in prompts[0]
    assert "Keep the answer at one" not in prompts[0]


def test_a_budget_that_ends_before_the_model_is_asked_is_reported(names):
    repair, prompts = fix_with(names, reply(RIGHT), budget=1e-9)
    assert (repair.status, prompts) == ("unfixed", [])
    assert "ran out before the model was asked" in repair.warnings[0]


def test_an_accepted_revert_stores_no_case(shop):
    shop.write({"shop.py": BUGGY.replace("-", "+")}).commit().write({"shop.py": BUGGY})
    repair = fix(shop)
    assert repair.status == "doubtful"
    repairs(shop).apply(repair)
    assert notes(shop) == []


def test_capture_and_recall_each_have_an_off_switch(shop):
    def switched(switch):
        return repairs(shop.write({".regreen/config.yaml": f"memory: {{{switch}}}"}))

    repair = fix(shop)
    switched("capture: false").accepted(repair)
    assert notes(shop) == []
    switched("capture: true").accepted(repair)
    assert len(notes(shop)) == 1
    assert switched("recall: false").fix(Job()).rung == "search"
