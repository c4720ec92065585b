"""Seeded fuzzing of the transcript reader, and its limits."""

import json
import random

import pytest

from regreen_experts.core.errors import RegreenError
from regreen_experts.learning.transcripts import jsonl
from regreen_experts.learning.transcripts.batching import MAX_BYTES, batches_of
from regreen_experts.learning.transcripts.turns import Cursor, unread_in
from regreen_memory.masking import Gate
from tests.server.api.learning.talks import line

WORDS = [
    *("price", "价格", "😀", " ", "\n\n", "\r\n", "\u2028", "\0", '"', "\\", "[", "{", "```\n"),
    *("<system-reminder>", "</system-reminder>", "[Image", "TOKEN=abc123", "long " * 400),
]
KEYS = ["type", "message", "content", "text", "cwd", "uuid", "timestamp", "is_error", "isMeta"]
ODD = [
    *(
        None,
        True,
        0,
        -1.5,
        10**30,
        float("nan"),
        "",
        "\ud83d",
        "/\0",
        "user",
        "text",
        "tool_result",
    ),
    *("0001-01-01T00:00+23:59", "9" * 40, "1/2/3", "99:99", "1e999 pm", "2026-01-01 10:00 +99:00"),
]


def words(rng):
    return "".join(rng.choices(WORDS, k=rng.randrange(12)))


def value(rng, depth=0):
    pick = rng.randrange(4 if depth < 3 else 2)
    if pick == 2:
        return [value(rng, depth + 1) for _ in range(rng.randrange(3))]
    if pick == 3:
        return {key: value(rng, depth + 1) for key in rng.sample(KEYS, 4)}
    return words(rng) if pick else rng.choice(ODD)


def valid(rng, root):
    error = {"type": "tool_result", "is_error": True, "content": words(rng)}
    content = rng.choice([words(rng), [{"type": "text", "text": words(rng)}, error]])
    return line(root, rng.choice(["user", "assistant"]), content, uuid=f"{rng.random()}"[2:])


def reshaped(rng, data):
    entry = json.loads(data)
    content = entry["message"]["content"]
    part = rng.choice([entry, entry["message"], *(content if isinstance(content, list) else ())])
    part[rng.choice(list(part))] = value(rng)
    return json.dumps(entry).encode() + b"\n"


def garbled(rng, data):
    at = rng.randrange(len(data))
    rest = rng.choice([b"", data[at + rng.randrange(9) :], data[:at]])
    return data[:at] + rng.randbytes(rng.randrange(4)) + rest + b"\n"


def read(path, cursor=None):
    unread = unread_in(path, path.parent, cursor or Cursor(), Gate())
    return unread.turns, list(batches_of(unread.turns, unread.start))


@pytest.fixture
def path(tmp_path):
    return tmp_path.resolve() / "talk.jsonl"


@pytest.mark.parametrize("seed", range(10))
def test_a_damaged_line_spoils_no_other(path, seed):
    rng, lines = random.Random(seed), []
    for number in range(150):
        lines.append(rng.choice([reshaped, garbled])(rng, valid(rng, path.parent)))
        lines.append(line(path.parent, "user", f"Marker {number}"))
    path.write_bytes(b"".join(lines))

    turns, batches = read(path)
    texts = [passage.text for batch in batches for passage in batch.passages]
    assert [t for t in texts if t.startswith("Marker")] == [f"Marker {n}" for n in range(150)]
    assert any(turn.fault for turn in turns)
    assert all(len("\n\n".join(map(str, b.passages)).encode()) <= MAX_BYTES for b in batches)
    assert batches[-1].after.lines == b"".join(lines).count(b"\n")


@pytest.mark.parametrize("seed", range(10))
def test_a_file_read_as_it_grows_gives_what_it_gives_at_once(path, seed):
    rng = random.Random(seed)
    data = b"".join(valid(rng, path.parent) + rng.choice([b"", b" \r\n"]) for _ in range(40))
    ends = {at + shift for at, byte in enumerate(data) if byte == 10 for shift in (-1, 0, 1)}
    cursor, passages = Cursor(), []
    for end in sorted(
        [*rng.sample(range(len(data)), 10), *rng.sample(sorted(ends), 20), len(data)]
    ):
        path.write_bytes(data[:end])
        for batch in read(path, cursor)[1]:
            cursor, passages = batch.after, [*passages, *batch.passages]
    assert passages == [passage for batch in read(path)[1] for passage in batch.passages]


def test_a_file_that_was_replaced_is_read_from_its_start(path):
    path.write_bytes(line(path.parent, "user", "One") + line(path.parent, "user", "Two"))
    cursor = read(path)[0][-1].after
    for count in (1, 3):
        path.write_bytes(line(path.parent, "user", "Another") * count)
        assert len(read(path, cursor)[0]) == count


@pytest.mark.parametrize(
    ("make", "fault"),
    [
        (lambda: b"[" * 5_000_000, "nested over 100 deep"),
        (lambda: b'{"a":' * 101 + b"1" + b"}" * 101, "nested over 100 deep"),
        (lambda: b'{"a":[' + b"[]," * 3_000_000 + b"1]}", "over 200,000 strings and brackets"),
        (lambda: b'{"a":"' + b"x" * 2 * jsonl.MAX_LINE_BYTES + b'"}', "over 10 MB"),
        (lambda: b"x" * jsonl.MAX_LINE_BYTES, "over 10 MB"),
    ],
)
def test_a_line_over_a_limit_is_refused_before_it_is_parsed(path, monkeypatch, make, fault):
    path.write_bytes(make() + b"\n" + line(path.parent, "user", "The next line"))
    parsed = []
    monkeypatch.setattr(json, "loads", lambda text, real=json.loads: parsed.append(1) or real(text))
    refused, following = read(path)[0]
    assert fault in refused.fault
    assert (following.said, parsed) == ((("User", "The next line"),), [1])


def test_what_is_at_the_limit_and_brackets_in_text_are_read(path):
    deep = json.loads("[" * 99 + "]" * 99)
    path.write_bytes(line(path.parent, "user", '\\"[Image' * 200_000, extra=deep))
    [turn] = read(path)[0]
    assert turn.said[0][1].startswith('\\"[Image')


def test_a_file_over_a_limit_is_refused(path, monkeypatch):
    with path.open("wb") as file:
        file.truncate(jsonl.MAX_FILE_BYTES + 1)
    with pytest.raises(RegreenError, match="over 500 MB"):
        next(jsonl.lines_of(path))
    path.write_bytes(b"\n" * (jsonl.MAX_LINES + 1))
    with pytest.raises(RegreenError, match="over 200,000 lines"):
        list(jsonl.lines_of(path))
