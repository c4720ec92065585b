import os
import shutil

import pytest

from regreen_memory import Anchor, Symptom, body_of
from regreen_memory.recall.terms import normalised
from tests.memory.notebook import Notebook

NOTES = {
    "redis": (
        "Redis is not up when the tests start",
        "Fails with ECONNREFUSED. Wait for the health check.",
    ),
    "listener": ("Oracle has no listener", "ORA-12541 after a reboot: start it with lsnrctl."),
    "service": (
        "Oracle does not know the service",
        "ORA-12514 when the SID is used as a service name.",
    ),
    "pool": ("数据库连接池耗尽", "高并发时连接没有释放，导致请求超时。"),
    "garbled": ("导出文件中文乱码", "写文件时需要指定编码。"),
    "money": (
        "Never use floats for money",
        "Totals were a cent off. Use Decimal and round half even.",
    ),
    "zones": (
        "Store timestamps in UTC",
        "Naive datetimes broke reports at the daylight saving change.",
    ),
    "date": ("parse_date accepts two-digit years", "It puts them in the 1900s."),
    "queries": (
        "The order list runs one query for each row",
        "Prefetch the customers, or the page takes seconds.",
    ),
    "upload": (
        "Large uploads are cut off by the proxy",
        "nginx answers 413 above client_max_body_size.",
    ),
    "defaults": ("A mutable default argument is shared between calls", "The list kept old items."),
    "deadlock": (
        "Workers deadlock on the two locks",
        "Take the queue lock before the account lock.",
    ),
    "emails": ("Retries send the receipt twice", "The mail job is not idempotent."),
    "imports": ("Circular import between models and views", "Import inside the function."),
}
EXACT = {
    "ECONNREFUSED": "redis",
    "econnrefused": "redis",
    "Error: connect ECONNREFUSED 127.0.0.1:6379": "redis",
    "ORA-12541": "listener",
    "ORA-12514: TNS:listener does not currently know of service": "service",
    "连接池": "pool",
    "数据库连接超时怎么办": "pool",
    "乱码": "garbled",
    "parse_date": "date",
    "dates.parse_date": "date",
    "client_max_body_size": "upload",
    "circular imports": "imports",
    "deadlocks": "deadlock",
}
PARAPHRASED = {
    "rounding errors in currency amounts": "money",
    "timezone bug with DST": "zones",
    "customers get duplicate receipt emails": "emails",
    "can't upload big files": "upload",
    "orders page is slow, too many SQL queries": "queries",
    "threads hang waiting for each other's lock": "deadlock",
    "cannot connect to redis in CI": "redis",
}
UNRELATED = (
    *("how do I bake sourdough bread", "center a div with CSS", "ORA-00942", "ETIMEDOUT"),
    *("parse_time", "今天天气怎么样", "用户登录页面样式错误", "kubernetes pod is evicted"),
    *("the", "segfault in the image decoder", "upgrade React to the new router", "?!"),
    *("password reset link has expired", "git rebase conflict", "the login page is blank"),
)


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    book = Notebook(tmp_path_factory.mktemp("recall") / "project")
    for title, body in NOTES.values():
        book.add(title, body)
    return book


@pytest.mark.parametrize("embedder", ["none", "local"])
def test_codes_names_and_chinese_hit_exactly(filled, embedder):
    filled.configure(embedder=embedder)
    assert {q: filled.titles(q) for q in EXACT} == {q: [NOTES[k][0]] for q, k in EXACT.items()}
    assert filled.warnings == []


@pytest.mark.parametrize("embedder", ["none", "local"])
def test_nothing_is_recalled_when_nothing_is_relevant(filled, embedder):
    filled.configure(embedder=embedder)
    assert {q: filled.titles(q) for q in UNRELATED} == {q: [] for q in UNRELATED}


def test_embeddings_find_other_words_for_the_same_thing(filled):
    filled.configure(embedder="local")
    found = {q: filled.titles(q) for q in PARAPHRASED}
    assert found == {q: [NOTES[k][0]] for q, k in PARAPHRASED.items()}
    assert filled.configure(embedder="none").titles("timezone bug with DST") == []


@pytest.mark.parametrize("embedder", ["none", "local"])
def test_a_failure_finds_a_note_that_only_names_it(filled, embedder):
    filled.configure(embedder=embedder)
    raised = Symptom("ORA-12541: TNS:no listener", "tests/test_db.py::test_open", "DatabaseError")
    plain = Symptom("assert 413 == 1900", "tests/test_sum.py::test_sum", "AssertionError")
    assert filled.titles(symptoms=(raised,)) == [NOTES["listener"][0]]
    assert filled.titles(symptoms=(plain,)) == []


def failure(test, message, exception="AssertionError", frames=(), code=()):
    return Symptom(message, f"tests/test_shop.py::{test}", exception, frames, code)


@pytest.mark.parametrize("embedder", ["none", "local"])
def test_a_failure_finds_its_own_case_and_not_a_neighbours(book, embedder):
    book.configure(embedder=embedder)
    crash = failure("test_checkout", "'sku'", "KeyError", ("shop.py::price_of",))
    total = failure("test_total[a]", "assert 100 == 90", code=("assert total(cart) == expected",))
    book.add("Crash", body_of(symptoms=[crash]), "case")
    book.add("Total", body_of(symptoms=[total]), "case")

    def ask(*arguments, **options):
        return book.titles(symptoms=(failure(*arguments, **options),))

    assert ask("test_invoice", "'sku'", "KeyError", ("bill.py::bill", *crash.frames)) == ["Crash"]
    assert ask("test_total[b]", "assert 7 == 5", code=total.code) == ["Total"]
    assert ask("test_weight", "assert 3 == 4", code=("assert weight(cart) == 4",)) == []
    assert ask("test_login", "'user'", "KeyError", ("auth.py::login",)) == []


def test_a_suspect_brings_its_warnings_but_not_its_other_bugs(book):
    at = (Anchor("shop.py", "total"),)
    book.add("Clamping hides it", kind="rejected_solution", anchors=at)
    book.add("Elsewhere", anchors=(Anchor("other.py", "total"),))
    book.add(
        "Old bug",
        body_of(symptoms=[failure("test_none", "no len", "TypeError")]),
        "case",
        anchors=at,
    )
    asked = (failure("test_discount", "assert 1 == 2"),)
    assert book.titles(symptoms=asked, suspects=at) == ["Clamping hides it"]


def test_what_differs_between_runs_is_left_out():
    text = "<Cart at {}> in {}/x.json, shop.py:{} (line {})"
    one = text.format("0x7f3a9c001e50", "/tmp/pytest-of-a/pytest-1/test_x0", 12, 3)
    other = text.format("0x000001F2B3C4D5E6", r"C:\Users\b\AppData\Local\Temp\pytest-9", 40, 77)
    assert normalised(one) == normalised(other) == "<Cart> in TMP, shop.py ()"


def test_weights_order_the_relevant_and_admit_nothing(book):
    words = ("plain", "used", "verified", "rejected", "unsure")
    notes = {
        word: book.add(
            f"EPIPE {word}",
            kind="rejected_solution" if word == "rejected" else "pitfall",
            confidence=0.3 if word == "unsure" else 1,
        )
        for word in words
    }
    book.add("Unrelated", kind="rejected_solution", verified=True)
    book.memory.verify(notes["verified"].id, True)
    book.memory.hit([notes["used"].id])
    order = ["rejected", "verified", "used", "plain", "unsure"]
    assert book.titles("EPIPE") == [f"EPIPE {word}" for word in order]
    assert book.titles("EPIPE", kinds=("rejected_solution",)) == ["EPIPE rejected"]


def test_wrong_superseded_dead_and_other_experts_notes_stay_out(book):
    wrong, old, new = (book.add(f"EPIPE {word}") for word in ("wrong", "old", "new"))
    book.add("EPIPE guess", kind="rejected_solution", status="dead_end")
    book.add("EPIPE typing", layer="expert", expert="typing")
    book.memory.verify(wrong.id, False)
    book.memory.link(old.id, "superseded_by", new.id)
    assert book.titles("EPIPE", expert="bugfix") == ["EPIPE new"]


def test_an_answer_keeps_to_its_limits(book):
    for number in range(8):
        book.add(f"EPIPE {number}", "word " * 40 * number**2)
    found = book.recall("EPIPE")
    assert len(found) == 6
    assert 2500 < sum(len(each.text) for each in found) <= 3000
    assert len(book.recall("EPIPE", limit=8)) == 8


def test_the_off_switches(book):
    note = book.add("EPIPE")
    assert book.configure(recall=False).titles("EPIPE") == []
    assert book.configure(recall=True, capture=False).titles("EPIPE") == ["EPIPE"]
    assert book.memory.capture(type(note)(kind="case", title="New")) is None
    assert book.configure(capture=True, enabled=False).titles("EPIPE") == []
    assert book.memory.capture(type(note)(kind="case", title="New")) is None
    assert len(book.notes) == 1


def test_with_no_model_it_matches_words_and_says_so_once(book, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    book.configure(embedder="local:nobody/no-such-model").add("EPIPE on close")
    later = Notebook(book.folders.root, embedder=book.settings.embedder)
    assert (
        book.titles("EPIPE") == book.titles("close") == later.titles("close") == ["EPIPE on close"]
    )
    assert len(book.warnings + later.warnings) == 1
    assert "words only" in book.warnings[0]


@pytest.mark.parametrize("damage", ["delete", "garble"])
def test_caches_hold_nothing_of_their_own(book, damage):
    # With fewer notes, or newer files, nothing is worth a cache.
    for number in range(100):
        path = book.save(f"{number}.md", f"---\nkind: pitfall\n---\n# Pin tool {number}\n")
        os.utime(path, (0, 0))
    note = book.configure(embedder="local").add(*NOTES["money"], shared=False)
    book.memory.hit([note.id])
    before = book.recall("rounding errors in currency amounts")
    files = list(book.folders.cache.iterdir())
    assert len(before) == 1 and len(files) == 3
    for file in files:
        file.write_bytes(b"garbage" * 100)
    if damage == "delete":
        shutil.rmtree(book.folders.cache)
    again = Notebook(book.folders.root, embedder="local")
    assert again.recall("rounding errors in currency amounts") == before
    assert again.warnings == []
