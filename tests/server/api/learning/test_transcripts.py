import json
import re
import threading

import pytest

from regreen.folders import config_folder
from tests.model_server import ModelServer, Refuse
from tests.server.api.learning.shop import SHOP
from tests.server.api.learning.talks import lesson, lessons, line, reader

CENTS, ISLANDS, LEAP = (
    "Prices arrive in cents from the warehouse",
    "Islands never get free delivery",
    "Coupons expire early in leap years",
)
FILLER = "\n\n".join(f"Paragraph {n} goes on about nothing much at all. " * 20 for n in range(15))


@pytest.fixture
def talk(project, tmp_path):
    project.write(SHOP)
    (tmp_path / "talks").mkdir()
    return tmp_path / "talks" / "one.jsonl"


@pytest.fixture
def said(project):
    return lambda text, type="user", **fields: line(project.root, type, text, **fields)


@pytest.fixture
def learn(regreen, talk, use):
    def learned(*answers, status=0, options=()):
        with ModelServer(*answers or [reader]) as server:
            use(server)
            found = regreen("learn", "transcripts", talk.parent, "--json", *options, status=status)
        return found | {"prompts": server.prompts}

    return learned


def pitfalls(*titles):
    return sorted(f"pitfall: {title}" for title in titles)


def test_noise_secrets_and_other_projects_never_reach_the_model(talk, said, learn, project):
    blocks = [
        {"type": "thinking", "thinking": "NOISE"},
        {"type": "tool_use", "id": "1", "name": "Bash", "input": {"command": "NOISE"}},
        {"type": "text", "text": "The rate was a percentage.\n\nI saved NOISE with save_bug_case."},
    ]
    results = [
        {"type": "tool_result", "tool_use_id": "1", "content": "NOISE"},
        {"type": "tool_result", "is_error": True, "content": [{"type": "text", "text": "Exit 3"}]},
    ]
    talk.write_bytes(
        b'{"type": "summary", "summary": "NOISE"}\n'
        + b"".join(
            said("NOISE", **{m: True}) for m in ("isMeta", "isSidechain", "isCompactSummary")
        )
        + said("NOISE", cwd=f"{project.root}-other")
        + said("<system-reminder>NOISE</system-reminder>Use API_KEY=NOISE123 for staging")
        + said(blocks, "assistant", cwd=str(project.root / "docs"))
        + said(results)
        + said("ok")
    )
    [prompt] = learn()["prompts"]
    assert re.findall(r"(?m)^\[\d\] (.*)", prompt) == [
        "User: Use API_KEY=[redacted] for staging",
        "Assistant: The rate was a percentage.",
        "Tool error: Exit 3",
    ]


def test_a_note_must_rest_on_a_passage_that_was_kept(talk, said, learn, regreen):
    tried = "Rounding each price in `total` made long orders drift."
    rule, own_rule = "Never call the live gateway from a test.", "Every module must have a logger."
    talk.write_bytes(said(rule) + said(f"{tried}\n\n{own_rule}\n\n{CENTS}", "assistant"))
    found = learn(
        '{"keep": [1, 2, 3, 99]}',
        lessons(
            lesson(tried, "rejected_solution", "Rounding each price in `total`"),
            lesson(rule, "constraint"),
            lesson(own_rule, "constraint"),
            lesson(CENTS),
            lesson("The cache is never cleared on a restart."),
            lesson(tried, title="Rounding each price in `round_all` made orders drift"),
            lesson(tried, title="Long orders drift by 12 when rounding each price"),
        ),
    )
    assert CENTS not in found["prompts"][1]
    constraint, rejected = sorted(found["notes"], key=lambda note: note["kind"])
    assert (constraint["title"], constraint["created"][:10]) == (rule, "2026-03-01")
    assert tried in rejected["body"]
    assert "cart.py::total" in regreen("memory", "show", rejected["id"])


def test_the_cursor_waits_for_a_partial_line_and_knows_a_resumed_talk(talk, said, learn, notes):
    first, second = said(f"Beware: {CENTS}"), said(f"Beware: {ISLANDS}")
    talk.write_bytes(first + second[:40])
    assert len(learn(options=["--dry-run"])["notes"]) == 1
    assert notes() == []
    assert (learn()["warnings"], notes(), learn()["prompts"]) == ([], pitfalls(CENTS), [])

    talk.write_bytes(first + second)
    talk.with_name("a-resumed.jsonl").write_bytes(first + said(f"Beware: {LEAP}"))
    assert not [prompt for prompt in learn()["prompts"] if CENTS in prompt]
    assert notes() == pitfalls(CENTS, ISLANDS, LEAP)


def test_an_interrupted_run_resumes_without_loss_or_doubles(talk, said, learn, notes, regreen):
    titles = (CENTS, ISLANDS, LEAP)
    talk.write_bytes(b"".join(said(f"Beware: {t}") + said(FILLER, "assistant") for t in titles))

    failed = learn(lambda p: Refuse(401) if ISLANDS in p else reader(p), status=2)
    assert "401" in failed["message"] or "key" in failed["message"]
    assert notes() == pitfalls(CENTS)

    garbled = learn(lambda p: "Sure!" if LEAP in p else reader(p), status=1)
    assert sum(LEAP in prompt for prompt in garbled["prompts"]) == 2
    assert "left unread" in garbled["warnings"][0]
    assert notes() == pitfalls(CENTS, ISLANDS)

    assert [note["title"] for note in learn()["notes"]] == [LEAP]
    regreen("learn", "undo")
    assert [note["title"] for note in learn()["notes"]] == [LEAP]
    assert notes() == pitfalls(*titles)


def test_batches_keep_to_one_talk_15_kb_and_three_at_once(talk, said, regreen, use):
    for name in "abc":
        text = FILLER.replace("Paragraph", f"Talk-{name}")
        talk.with_name(f"{name}.jsonl").write_bytes(said(text + "\n\n价格" * 5 + "价格" * 900))
    together, busy, most = threading.Barrier(3), [], []

    def answer(prompt):
        busy.append(prompt)
        together.wait(60)
        most.append(len(busy))
        together.wait(60)
        busy.remove(prompt)
        return '{"keep": []}'

    with ModelServer(answer) as server:
        use(server)
        assert "Reading excerpt 1 of 6" in regreen("learn", "transcripts", talk.parent)
    texts = [re.search(r"(?s)<conversation>\n(.*)\n</", prompt)[1] for prompt in server.prompts]
    assert (len(texts), max(most)) == (6, 3)
    assert all(len(text.encode()) <= 15_000 for text in texts)
    assert all(len(set(re.findall(r"Talk-\w", text))) <= 1 for text in texts)


def test_it_falls_down_the_chain(talk, said, regreen, notes, monkeypatch):
    talk.write_bytes(said(f"Beware: {CENTS}"))
    monkeypatch.delenv("REGREEN_MODEL")

    with ModelServer(Refuse(404)) as gone, ModelServer(reader) as server:
        chain = [{"model": "openai:scripted", "url": f"{each.url}/v1"} for each in (gone, server)]
        config_folder().mkdir(parents=True, exist_ok=True)
        (config_folder() / "config.yaml").write_text(json.dumps({"models": {"distil": chain}}))
        regreen("learn", "transcripts", talk)
    assert gone.requests
    assert notes() == pitfalls(CENTS)


def test_a_file_as_windows_saves_it_reads_the_same(talk, said, learn, notes):
    data = (
        said(f"Hello\r\n\r\nBeware: {CENTS}")
        + b"\n"
        + said(f"Beware: {LEAP}", "User", timestamp="?")
    )
    talk.with_suffix(".JSONL").write_bytes(b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n").strip())
    assert (learn()["warnings"], notes()) == ([], pitfalls(CENTS, LEAP))


def test_wrong_use_is_named(talk, said, regreen, learn):
    assert "needs a model" in regreen("learn", "transcripts", talk.parent, status=2)
    assert "no file's name ends in .jsonl" in learn(status=2)["message"]
    talk.write_bytes(said("Hello there") + b"[" * 500 + b"\n{oops\n")
    [warning] = learn()["warnings"]
    assert warning.endswith("one.jsonl:2: it is nested over 100 deep. Also skipped: 1 line.")
    talk.write_bytes((said("Hello there") * 2).replace(b"\n", b"\r"))
    assert learn()["warnings"][0].endswith("one.jsonl:1: it is not a JSON object.")
