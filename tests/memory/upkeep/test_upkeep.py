from datetime import timedelta
from pathlib import Path

from regreen_memory.store.ledger import now
from regreen_memory.upkeep import ageing as upkeep


def aged(book, title, days):
    return book.add(title, created=now() - timedelta(days=days))


def test_decay_lowers_the_rank_until_the_next_hit(book):
    idle, used = aged(book, "EPIPE idle", 31), aged(book, "EPIPE used", 31)
    aged(book, "EPIPE young", 29)
    book.memory.hit([used.id])
    text = Path(idle.path).read_text()
    assert upkeep.decay(book.memory) == [idle]
    assert upkeep.decay(book.memory) == []
    assert Path(idle.path).read_text() == text
    scores = {each.note.title: each.score for each in book.recall("EPIPE")}
    assert scores["EPIPE idle"] < scores["EPIPE young"]
    book.memory.hit([idle.id])
    assert book.titles("EPIPE")[-1] == "EPIPE young"


def test_reverify_lists_what_nobody_confirmed_lately(book):
    old, confirmed = aged(book, "Old", 91), aged(book, "Confirmed", 200)
    aged(book, "Young", 89)
    assert upkeep.due(book.memory) == [confirmed, old]
    book.memory.verify(confirmed.id, True)
    assert upkeep.due(book.memory) == [old]


def test_doctor_mends_what_it_can(book):
    path = book.save(
        "a.md", "---\nkind: case\nlinks: {variant: gone}\n---\n# A\n\nIn /home/kim/x\n"
    )
    book.save(".0123.staged", "half")

    def doctor(fix):
        return upkeep.doctor(book.memory, lambda note: iter(()), fix=fix)

    assert [(f.fixable, f.fixed) for f in doctor(False)] == [(True, False)] * 3
    assert [f.fixed for f in doctor(True)] == [True] * 3
    assert doctor(False) == []
    assert path.read_text() == "---\nkind: case\n---\n\n# A\n\nIn ~/x\n"

    broken = book.save("b.md", "# No front matter\n")
    assert [(f.path, f.fixed) for f in doctor(True)] == [(str(broken), False)]
    assert broken.read_text() == "# No front matter\n"
