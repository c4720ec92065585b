"""The one path into memory."""

import subprocess
import sys
from pathlib import Path

import pytest

from regreen.api import Workspace
from regreen_experts.learning.note_importer import NoteImporter
from regreen_memory import Anchor, Note, NoteError
from tests.server.api.learning.shop import CASE, REJECTED, SHOP, fix_shipping, try_rounding

KILLED = """
import os, pathlib, sys
from regreen.cli.app import run

def replace(self, target, real=pathlib.Path.replace):
    real(self, target)
    if target.parent.name == "cursors":
        os._exit(9)

pathlib.Path.replace = replace
run(["learn", "history"])
"""


@pytest.fixture
def history(project):
    fix_shipping(try_rounding(project.write(SHOP).commit("Start")))


@pytest.fixture
def take(project):
    workspace = Workspace(project.write(SHOP).root)

    def taken(*notes):
        importer = NoteImporter(workspace.notes.memory, workspace.snapshot())
        importer.take("a test", notes)
        return [step.action for step in importer.learned(1).steps]

    return taken


def pitfall(title, **fields):
    return Note(kind="pitfall", title=title, source="transcript", **fields)


def stored(home):
    return [path for path in home.rglob("*") if path.suffix in (".md", ".json", ".staged")]


def test_a_dry_run_shows_the_batch_and_stores_nothing(history, regreen, notes, private_home):
    shown = regreen("learn", "history", "--dry-run")
    assert "would learn" in shown
    assert "Long orders drift by a cent" in shown
    assert not stored(private_home)
    regreen("learn", "history")
    assert notes() == [CASE, REJECTED]


def test_undo_takes_back_all_but_what_a_person_confirmed(history, regreen, notes):
    learned = regreen("learn", "history", "--json")["notes"]
    assert "Would take back 2 notes from git history" in regreen("learn", "undo", "--dry-run")
    case = next(note for note in learned if note["kind"] == "case")
    regreen("memory", "verify", case["id"], "--correct")

    assert regreen("learn", "undo", "--json")["kept"] == 1
    assert notes() == [CASE]
    assert "no learned batch" in regreen("learn", "undo")
    regreen("learn", "history")
    assert notes() == [CASE, REJECTED]


def test_a_full_disk_leaves_nothing(history, regreen, notes, monkeypatch, private_home):
    def replace(self, target, real=Path.replace):
        if target.parent.name == "batches":
            raise OSError(28, "No space left on device", str(target))
        return real(self, target)

    with monkeypatch.context() as patched:
        patched.setattr(Path, "replace", replace)
        assert "No space left" in regreen("learn", "history", status=2)
    assert not stored(private_home)
    regreen("learn", "history")
    assert notes() == [CASE, REJECTED]


def test_a_kill_leaves_nothing(history, project, regreen, notes, private_home):
    assert subprocess.run([sys.executable, "-c", KILLED], cwd=project.root).returncode == 9
    assert list(private_home.rglob("*.md"))
    assert notes() == []
    assert not stored(private_home)
    regreen("learn", "history")
    assert notes() == [CASE, REJECTED]


def test_one_invalid_note_fails_its_batch(take, notes):
    with pytest.raises(NoteError, match="confidence"):
        take(pitfall("Totals are in cents"), pitfall("Rates are percentages", confidence=7))
    assert notes() == []


def test_what_has_no_value_is_dropped_and_secrets_are_redacted(take, notes):
    take(
        pitfall("Always run the tests first"),
        pitfall("Careful"),
        pitfall("Rates are percentages", anchors=(Anchor("cart.py", "gone"),)),
        Note(kind="rejected_solution", title="Caching the rates, for no reason"),
        pitfall("Staging needs API_KEY=abc123def456"),
    )
    assert notes() == ["pitfall: Staging needs API_KEY=[redacted]"]


def test_notes_are_added_updated_or_superseded_and_undone_in_turn(take, notes, regreen):
    title = "Retry the payment gateway 3 times"
    assert take(pitfall(title), pitfall(title)) == ["add"]
    assert take(pitfall(title)) == []
    assert take(pitfall(title, tags=("payment",))) == ["update"]
    assert take(pitfall(title.replace("3", "5"))) == ["add", "supersede"]
    assert notes() == ["pitfall: Retry the payment gateway 5 times"]

    regreen("learn", "undo")
    assert notes() == [f"pitfall: {title}"]
    regreen("learn", "undo")
    assert [note["tags"] for note in regreen("memory", "list", "--json")["notes"]] == [[]]


def test_a_persons_word_stands(take, notes, regreen):
    regreen("memory", "add", "--kind", "pitfall", "--title", "Retry the gateway 3 times")
    assert take(pitfall("Retry the gateway 5 times"), pitfall("Totals are in cents")) == ["add"] * 2
    listed = regreen("memory", "list", "--json")["notes"]
    regreen("memory", "verify", next(n["id"] for n in listed if "cents" in n["title"]), "--wrong")
    assert take(pitfall("Totals are in cents")) == []
    assert "pitfall: Retry the gateway 3 times" in notes()


def test_the_off_switch(history, regreen, monkeypatch):
    monkeypatch.setenv("REGREEN_MEMORY", "false")
    assert "turned off" in regreen("learn", "history", status=2)
