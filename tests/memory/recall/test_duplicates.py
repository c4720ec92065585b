import pytest

from regreen_memory import Anchor, Hunk, Symptom, body_of
from tests.memory.notebook import Notebook


@pytest.fixture(scope="module")
def embedding(tmp_path_factory):
    return Notebook(tmp_path_factory.mktemp("duplicates") / "project", embedder="local")


def merges(book, one, other):
    ids = {book.add(one).id, book.add(other).id}
    for id in ids:
        book.memory.delete(id)
    return len(ids) == 1


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Close the cursor after each query", "close the cursor after each query."),
        ("Never call close twice on the pool", "Do not call close twice on the connection pool"),
        (
            "The connection pool is exhausted under load",
            "Connection pool gets exhausted under heavy load",
        ),
        (
            "Retrying the payment call charges twice",
            "Retrying the payment API call charges the card twice",
        ),
    ],
)
def test_the_same_advice_is_one_note(embedding, one, other):
    assert merges(embedding, one, other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Always retry failed payment calls", "Never retry failed payment calls"),
        ("Cache the user's session token", "Don't cache the user's session token"),
        ("Indent the files with tabs, not spaces", "Indent the files with spaces, not tabs"),
        ("Prefer httpx to requests for HTTP calls", "Prefer requests to httpx for HTTP calls"),
        ("Store all order timestamps in UTC time", "Store all order timestamps in local time"),
        ("Take the lock before reading the queue", "Take the lock after reading the queue"),
        ("Set the request timeout to 5 seconds", "Set the request timeout to 50 seconds"),
        (
            "Sharing the client between threads is safe",
            "Sharing the client between threads is unsafe",
        ),
        ("Sharing the client between threads", "Sharing the client between threads is wrong"),
        ("Enable the query cache in tests", "Disable the query cache in tests"),
        ("Validate input on the server side", "No need to validate input on the server side"),
        ("在测试中要使用真实的数据库连接", "在测试中不要使用真实的数据库连接"),
    ],
)
def test_opposite_advice_is_never_merged(embedding, book, one, other):
    assert not merges(embedding, one, other)
    assert not merges(book, one, other)


def test_an_update_loses_nothing(book):
    body = "The pool keeps ten connections and the export job holds them all."
    old = book.add("The pool runs dry", body, tags=("db",))
    new = book.add("The pool runs dry", f"{body} Seen nightly.", tags=("jobs",))
    assert book.notes == [new]
    assert (new.id, new.tags, new.created) == (old.id, ("db", "jobs"), old.created)
    assert new.body.startswith(body) and "Seen nightly." in new.body and new.updated


def test_other_code_other_fixes_and_other_failures_are_other_notes(book):
    for name in ("f", "g"):
        book.add("Off by one", anchors=(Anchor("a.py", name),))
        book.add("Fix", body_of(hunks=[Hunk("a.py", "f", ("-x", f"+{name}"))]), "case")
        book.add("Failed", body_of(symptoms=[Symptom("no", f"t.py::{name}", "KeyError")]), "case")
    assert len(book.notes) == 6


def test_a_dead_end_that_a_person_rejects_becomes_their_note(book):
    def add(title, fingerprint, **fields):
        body = body_of(hunks=[Hunk("a.py", "f", ("-x", "+y"))])
        anchors = (Anchor("a.py", "f", fingerprint),)
        return book.add(title, body, "rejected_solution", anchors=anchors, **fields)

    guess = add("A guess", "01", status="dead_end", shared=False)
    note = add("Rejected", "02")
    assert book.notes == [note]
    assert (note.id, note.status, note.shared) == (guess.id, "active", True)
    assert note.anchors == (Anchor("a.py", "f", "02"),)


def test_an_update_keeps_a_title_that_says_more(book):
    book.add("The export job holds every pooled connection")
    note = book.add("The export job holds every pooled connection overnight")
    assert book.notes == [note]
    assert "overnight" in note.body


def test_a_finding_of_regreens_leaves_the_shared_note_alone(book):
    body = body_of(hunks=[Hunk("a.py", "f", ("-x", "+y"))])
    shared, found = (
        book.add("No", body, "rejected_solution", anchors=(Anchor("a.py", "f", code),), shared=own)
        for code, own in (("01", True), ("02", False))
    )
    assert book.notes == [shared] == [found]
