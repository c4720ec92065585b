import os
import random
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

import pytest
from msgspec.structs import replace

from regreen_memory import Anchor, Hunk, Note, NoteError, Symptom, body_of
from regreen_memory.notes import markdown
from regreen_memory.notes.errors import Malformed
from tests.memory.notebook import Notebook

BY_HAND = """\
---
kind: rejected_solution
# Agreed in review.
severity: high
created: 2026-03-25
tags: [money, 2024]
verified: true
anchors:
  - shop/cart.py::Cart.total
owner: billing
---

# Rounding each line

Totals drift by a cent.

```diff
 for line in lines:

-    total += line.price
+    total += round(line.price)
```
"""


@pytest.mark.parametrize(
    "saved",
    [
        BY_HAND,
        "\ufeff" + BY_HAND,
        BY_HAND.replace("\n", "\r\n"),
        "\n" + BY_HAND.replace("---\n", "--- \n").rstrip(),
        BY_HAND.replace("kind: rejected_solution", "Kind: Rejected Solution").replace(
            "high", "HIGH"
        ),
        BY_HAND.replace("true", "Yes").replace("[money, 2024]", "money, 2024"),
        BY_HAND.replace("shop/", ".\\shop\\").replace("```diff", "```Diff"),
        *(
            BY_HAND.replace("2026-03-25", date)
            for date in (
                *("2026/3/25", "25.03.2026", "03/25/2026", "March 25, 2026", "25 Mar 2026"),
                *("2026年3月25日", "2026-03-25T08:00:00+08:00", "'2026-03-25 00:00'"),
            )
        ),
    ],
)
def test_a_note_reads_the_same_however_it_was_saved(book, saved):
    book.save("Rounding.md", saved)
    (note,) = book.notes
    assert replace(note, path="", body="") == Note(
        id="rounding",
        kind="rejected_solution",
        title="Rounding each line",
        severity="high",
        created=datetime(2026, 3, 25, tzinfo=UTC),
        tags=("money", "2024"),
        verified=True,
        anchors=(Anchor("shop/cart.py", "Cart.total"),),
    )
    (hunk,) = note.hunks
    assert (hunk.file, hunk.symbol) == ("shop/cart.py", "Cart.total")
    assert hunk.before == ("for line in lines:", "", "    total += line.price")
    assert hunk.added == ("    total += round(line.price)",)


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("high", "huge", 4, "one of low, medium"),
        ("2026-03-25", "03/04/2026", 5, "more than one day"),
        ("2026-03-25", "soon", 5, "not a date"),
        ("2024]", "2024", 6, "not YAML"),
        ("severity: high", "severity: high: very", 4, "not YAML"),
        ("shop/cart.py", "../outside.py", 8, "project's root"),
        ("owner: billing", "id: ../x", 10, "no id"),
        ("owner: billing", "format: 2", 10, "upgrade"),
        ("owner: billing", "a: &a [1]\nb: *a", 11, "aliases"),
        pytest.param("billing", "[" * 100_000, 10, "nest", id="deep"),
        ("kind: rejected_solution\n", "", 1, "needs a `kind`"),
        ("# Rounding each line", "", 1, "needs a title"),
        ("billing\n---", "billing", 1, "front matter"),
        ("Totals", "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> x\n", 15, "merge conflict"),
        ("Totals", "Tot\udce9ls", 15, "not UTF-8"),
    ],
)
def test_a_broken_note_is_reported_skipped_and_left_alone(book, old, new, line, cause):
    data = BY_HAND.replace(old, new).encode(errors="surrogateescape")
    path = book.save("broken.md", data)
    good = book.add("Fine")
    assert book.notes == book.notes == [good]
    (warning,) = book.warnings
    assert f"{path}:{line}: " in warning and cause in warning
    assert path.read_bytes() == data


def test_a_change_keeps_the_rest_of_the_file(book):
    path = book.save("rounding.md", BY_HAND.replace("\n", "\r\n"))
    book.memory.verify("round", False)
    assert path.read_bytes().decode() == BY_HAND.replace("true", "false").replace("\n", "\r\n")


def test_reading_and_hits_leave_the_repository_quiet(book, project):
    note = book.add("EPIPE")
    project.commit()
    book.recall("EPIPE")
    book.memory.hit([note.id])
    book.add("A guess", shared=False)
    book.add("Everywhere", layer="pattern")
    assert project.git("status", "--porcelain", "--ignored") == b""
    assert [n.title for n in Notebook(project.root.with_name("other")).notes] == ["Everywhere"]


def test_a_confirmed_note_moves_into_the_repository(book):
    guess = book.add("A guess", shared=False)
    confirmed = book.memory.verify(guess.id, True)
    assert Path(confirmed.path).parent == book.folders.shared
    assert book.notes == [confirmed] and not os.path.exists(guess.path)


def test_two_branches_merge_without_conflict(book, project):
    book.add("First")
    project.commit().git("branch", "other")
    book.add("Same title", "Ours.")
    project.commit().git("checkout", "--quiet", "other")
    book.add("Same title", "Theirs.")
    project.commit().git("merge", "--no-edit", "-")
    assert sorted(note.body for note in book.notes) == ["", "Ours.", "Theirs."]


def test_refresh_tells_of_changes_on_disk(book):
    path = book.save("a.md", BY_HAND)
    assert book.memory.refresh() and not book.memory.refresh()
    path.write_text(BY_HAND.replace("cent", "dime"))
    assert book.memory.refresh() and "dime" in book.notes[0].body
    path.unlink()
    assert book.memory.refresh() and book.notes == []


def test_deleting_a_note_takes_the_links_to_it(book):
    cause, effect = book.add("Cause"), book.add("Effect")
    assert book.memory.link(effect.id, "caused_by", cause.id).links == {"caused_by": (cause.id,)}
    book.memory.delete(cause.id)
    assert book.notes == [effect]


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege")
def test_a_cloned_link_leads_nowhere(book, tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "a.md").write_text(BY_HAND)
    book.folders.shared.mkdir(parents=True)
    (book.folders.shared / "a.md").symlink_to(outside / "a.md")
    assert book.notes == []
    book.folders.shared.rename(tmp_path / "moved")
    book.folders.shared.symlink_to(outside)
    assert book.notes == [] and len(book.warnings) == 2
    with pytest.raises(NoteError, match="link out of the project"):
        book.add("New")
    assert os.listdir(outside) == ["a.md"]


def test_a_folder_that_cannot_be_written_is_named(book):
    (book.folders.root / ".regreen").write_text("")
    with pytest.raises(NoteError, match=r"Can't write .*\.regreen"):
        book.add("New")
    assert book.memory.capture(Note(kind="case", title="New")) is None
    assert "Kept no note" in book.warnings[0]


PIECES = (
    *(
        "a",
        " ",
        "```",
        "````diff",
        "---",
        "# ",
        ": ",
        "null",
        "0012e3",
        "é漢😀",
        "\t",
        "- ",
        "'",
        '"',
    ),
    *("@@", "\\", "\x0c", "\u2028", "[", "*", "<<<<<<< ", "=======", "~~~", "++ ", "-- "),
)


def test_any_note_comes_back_as_it_was_written(book):
    chance = random.Random(1)

    def words():
        return "".join(chance.choices(PIECES, k=chance.randrange(5)))

    for number in range(150):
        lines = ("-old", *(chance.choice(" +-") + words() for _ in range(5)), "+new")
        hunks = (Hunk("a b/é.py", "A.f", lines, 3), Hunk("c.py", "", ("+x",), 1))
        symptom = Symptom(
            f"x{words()}.\n{words()}x", "t.py::t[a b]", "E", ("a.py::f",), (words() + "x",)
        )
        note = Note(
            kind="case",
            title=f"{number} {words()}",
            body=body_of(hunks=hunks, symptoms=[symptom]),
            tags=(words(),),
            environment={"key": words()},
            anchors=(Anchor(f"{number}.py", "f", "001e23"),),
        )
        stored = book.memory.add(note)
        read = book.memory.delete(stored.id)
        assert read == stored
        assert (read.hunks, read.symptoms) == (hunks, (symptom,))


def test_a_mangled_note_is_read_or_refused():
    chance, refused = random.Random(2), 0
    for _ in range(1500):
        at = chance.randrange(len(BY_HAND))
        text = BY_HAND[:at] + chance.choice([*PIECES, "\n", "\0", "{", "? "]) + BY_HAND[at + 2 :]
        try:
            note = markdown.parse(text, "a")
        except Malformed:
            refused += 1
        else:
            changed = replace(note, verified=False, links={"variant": ("b",)})
            assert markdown.parse(markdown.revise(text, note, changed), "a") == changed
    assert 100 < refused < 1000


WRITER = """
import sys
from pathlib import Path
from tests.memory.notebook import Notebook
book = Notebook(Path(sys.argv[1]))
for number in range(int(sys.argv[3])):
    note = book.add(f"w{sys.argv[2]}n{number}", "Some text. " * 50)
    book.memory.hit(["common"])
    book.memory.link("common", "variant", note.id)
    print(note.id, flush=True)
"""


def writer(book, name, count):
    command = [sys.executable, "-c", WRITER, book.folders.root, str(name), str(count)]
    return subprocess.Popen(
        command, cwd=Path(__file__).parents[3], stdout=subprocess.PIPE, text=True
    )


def test_eight_writers_lose_nothing(book):
    book.add("Common", id="common")
    writers = [writer(book, name, 6) for name in range(8)]
    ids = {id for each in writers for id in each.communicate()[0].split()}
    assert len(ids) == 48
    assert {note.id for note in book.notes} == ids | {"common"}
    assert set(book.memory.get("common").links["variant"]) == ids
    assert book.memory.ledger.usage()["common"].hits == 48


def test_killed_writers_lose_nothing_that_was_acknowledged(book):
    book.add("Common", id="common")
    ids = set()
    writers = [writer(book, name, 10_000) for name in range(6)]
    for each in writers:
        ids |= {each.stdout.readline().strip() for _ in range(2)}
        each.kill()
        ids |= set(each.communicate()[0].split())
    assert ids < {note.id for note in book.notes}
    assert ids <= set(book.memory.get("common").links["variant"])
    assert book.memory.ledger.usage()["common"].hits >= len(ids)
    assert book.add("After") in book.notes and book.warnings == []
