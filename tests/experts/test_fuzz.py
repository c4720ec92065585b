"""Seeded damage to what our parsers read. Each gives a result or its own error, and no other."""

import io
import json
import random
import re
import zipfile

import msgspec
import pytest

from regreen.api import Workspace
from regreen_experts.core.errors import RegreenError
from regreen_experts.core.job import Job
from regreen_experts.core.yaml_file import mapping_in
from regreen_experts.languages.shared.replies.reply import Unusable
from regreen_experts.models import Message, ModelSettings, Reply, Request, find_model, http
from regreen_experts.models.records import ask_for_record
from regreen_experts.notes.logs import symptoms_in
from regreen_experts.notes.replay import replayed
from regreen_experts.registry import packages
from regreen_memory import Note, body_of
from regreen_memory.masking import Gate
from regreen_memory.memory import prepared
from regreen_memory.notes import markdown
from regreen_memory.notes.errors import Malformed
from tests.experts.strategies.model import test_braces, test_replies
from tests.model_server import ModelServer, Say

JUNK = (
    *"()[]{}\"'`\\:#@*&!|>-_=,;\t\n\r\f\0 好😀\x1b\x85\u2028\ufeff",
    *("\n\n", "```", '"""', "---\n", "\n- ", "? ", "&a ", "*a", "\\ud800", "\\Uffffffff"),
    *("9" * 5000, "1e999", "nan", "../", "@@", "<<<<<<< SEARCH\n", "=======\n", "\nE   "),
)


def damaged(text, count, seed=0):
    chance = random.Random(seed)
    for _ in range(count):
        own = text
        for _ in range(chance.randint(1, 4)):
            at, size = chance.randrange(len(own) + 1), chance.choice([0, 0, 1, 3, 30])
            other = chance.randrange(len(text))
            piece = chance.choice([*chance.choices(JUNK, k=3), "", text[other : other + 40]])
            own = own[:at] + piece + own[at + size :]
        yield own


def share_read(parse, inputs, error):
    """A test in which everything or nothing is read would show little."""
    results = []
    for each in inputs:
        try:
            parse(each)
            results.append(1)
        except error:
            results.append(0)
        except Exception as unexpected:
            unexpected.add_note(f"On {each!r:.3000}")
            raise
    return sum(results) / len(results)


CODE = {
    "m.py": test_replies.CART,
    "m.ts": test_braces.TS,
    "m.go": test_braces.GO,
    "m.rs": test_braces.RUST,
    "M.java": test_braces.JAVA,
}


def read_reply(file, reply):
    test_replies.after({file: CODE[file], "other.txt": ""}, reply)


@pytest.mark.parametrize("file", CODE)
def test_a_reply_with_code(file):
    fixed = re.sub("-(?!>)", "+", CODE[file])
    reply = f"Try this:\n```\n{fixed}```\nIt adds."
    assert 0.2 < share_read(lambda own: read_reply(file, own), damaged(reply, 60), Unusable) < 1


@pytest.mark.parametrize("file", ["m.py", "m.ts"])
def test_a_reply_that_is_too_deep_or_too_long(file):
    def reply(value):
        return f"```\n{CODE[file].replace('- tax', f'+ {value}')}```"

    read_reply(file, reply("(" * 50 + "tax" + ")" * 50))
    for value in ("(" * 3000 + "tax" + ")" * 3000, "tax" + " + 1" * 3000, "1" * 300_000):
        with pytest.raises(Unusable, match=r"nested too deeply|too long"):
            read_reply(file, reply(value))


class Answer(msgspec.Struct):
    cause: str
    lines: list[int] = []
    confidence: float = 0


def record_in(text):
    class Model:
        def complete(self, job, request):
            return Reply(text)

    if (found := ask_for_record(Job(), Model(), [Message("user", "Why?")], Answer)) is None:
        raise LookupError
    msgspec.json.encode(found)


def test_a_reply_with_a_record():
    reply = 'So: {"cause": "It subtracts the \\"tax\\".", "lines": [2, 3], "confidence": 0.5}'
    odd = ['{"cause": "\\ud83d"}', '{"cause": ' * 1200, '{"cause": "", "lines": ' + "[" * 9999]
    assert 0.1 < share_read(record_in, [*damaged(reply, 300), *odd], LookupError) < 0.9


def test_a_model_server_that_sends_too_much(monkeypatch):
    def ask(server):
        settings = ModelSettings("openai:x").with_first(url=server.url)
        request = Request((Message("user", "Why?"),), 100)
        return find_model(settings, "repair", print).complete(Job(), request)

    flood = Say("word " * 100_000, streamed=False)
    with ModelServer(flood, pages={"/v1/models": "[" * 100_000}) as server:
        reply = ask(server)
        assert reply.cut_off and len(reply.text) < 100_000
        monkeypatch.setattr(http, "MAX_REPLY_BYTES", 200_000)
        with pytest.raises(RegreenError, match="over 200,000 bytes"):
            ask(server)


NOTE = """\
---
format: 1
kind: case
created: 25 Dec 2026
tags: [tax, "a b"]
confidence: 0.5
links: {variant: [b]}
anchors:
  - {file: shop.py, symbol: total, fingerprint: ab12-cd34}
---
# The tax was subtracted

## Fix

```diff
--- a/shop.py
+++ b/shop.py
@@ -1,2 +1,2 @@ total
 def total(price, tax):
-    return price - tax
+    return price + tax
```

## Failure

```text
FAILED test_shop.py::test_total
  | assert total(7, 5) == 12
  in shop.py::total
AssertionError: assert 2 == 12
```
"""
SHOP = {"shop.py": "def total(price, tax):\n    return price - tax\n"}


def test_a_note_and_all_that_is_made_of_it(project):
    workspace = Workspace(project.write(SHOP).root)
    index = workspace.snapshot()

    def read(text):
        note = markdown.parse(text.replace("\r", "\n"), "a")
        msgspec.json.encode([note, note.symptoms, note.prose, replayed(index, note)])
        assert markdown.parse(markdown.render(prepared(note, Gate())), "a").kind == note.kind

    assert 0.2 < share_read(read, damaged(NOTE, 600), Malformed) < 0.9


def test_a_note_with_endless_context(project):
    context = " # more\n" * 20_000
    text = NOTE.replace(" def total", context + " def total").replace(
        "+ tax\n", "+ tax\n" + context
    )
    assert replayed(Workspace(project.write(SHOP).root).snapshot(), markdown.parse(text, "a"))


LOG = """\
rootdir: /ci/shop
=========== FAILURES ===========
___________ Cart.test_total[1] ___________

    def test_total():
>       assert total(7, 5) == 12

test_shop.py:5:
_ _ _ _ _ _ _ _
/ci/shop/shop.py:2: in total
    return price - tax
E   TypeError: unsupported operand
----------- Captured stderr call -----------
Traceback (most recent call last):
  File "/ci/shop/shop.py", line 2, in total
    return price - tax
KeyError: 'a'
=========== short test summary info ===========
FAILED test_shop.py::Cart::test_total[1] - TypeError: unsupported
"""


def test_a_log(project):
    def read(log):
        symptoms = symptoms_in(log, project.root)
        note = Note(kind="case", title="It fails", body=body_of(symptoms=symptoms))
        assert len(prepared(note, Gate()).symptoms) == len(symptoms) > 0
        if symptoms[0].exception != "TypeError":
            raise LookupError

    assert 0.5 < share_read(read, damaged(LOG, 400), LookupError) < 1


EXPERT = """\
name: redis
version: "1.0"
type: generated
trigger_keywords: &words [redis, "缓存"]
trigger_min_confidence: 0.7
evidence: {imports: *words, files: ["*.lua"]}
pipeline: [locator, generator]
system_prompt: "Check the expiry first."
"""


def packed(members):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return data.getvalue()


def test_a_package(tmp_path):
    def install(data):
        (path := tmp_path / "a.kwx").write_bytes(data)
        package = packages.read_package(path)
        home = packages.install(package, tmp_path / "deep" / "experts", None)
        packages.export(package.expert, path)
        packages.remove(msgspec.structs.replace(package.expert, path=str(home)), home.parent)

    whole, chance = packed({"expert.yaml": EXPERT, "test_cases/a.json": "{}"}), random.Random(0)
    flipped = []
    for _ in range(400):
        flipped.append(data := bytearray(whole))
        data[chance.randrange(len(data))] = chance.choice([0, 255, chance.randrange(256)])
    texts = [packed({"expert.yaml": text}) for text in damaged(EXPERT, 150)]
    names = [*damaged("test_cases/a/b.json", 40), "test_cases/" + "a/" * 1500 + "b"]
    named = [packed({"expert.yaml": EXPERT, name: ""}) for name in names]
    for inputs in (flipped, texts, named):
        assert 0.05 < share_read(install, inputs, RegreenError) < 1
    assert {path.name for path in tmp_path.rglob("*")} == {"a.kwx", "deep", "experts"}


def test_settings(project):
    text = "budget: 2m\nworkers: 2\nenv: {A: b}\nmodel:\n  - &m {model: 'ollama:a', window: 4096}\n"
    text += "models: {repair: *m, max_cost: 1.5}\nmemory:\n  min_score: 0.5\n"

    def read(own):
        Workspace(project.write({".regreen/config.yaml": own.encode()}).root).settings()

    assert 0 < share_read(read, damaged(text, 200), RegreenError) < 0.9


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a: " + "[" * 100_000, "nested too deeply"),
        ("".join(f"{' ' * depth}a:\n" for depth in range(500)), "nested too deeply"),
        ("0: &0 x\n" + "".join(f"{n}: &{n} [*{n - 1}]\n" for n in range(1, 99)), "too deeply"),
        (
            "0: &0 x\n" + "".join(f"{n}: &{n} [{f'*{n - 1}, ' * 9}]\n" for n in range(1, 15)),
            "large",
        ),
        ("a: &a [*a]", "recursive"),
    ],
    ids=["brackets", "blocks", "chained aliases", "multiplied aliases", "a loop"],
)
def test_yaml_over_a_limit(text, cause):
    with pytest.raises(RegreenError, match=cause):
        mapping_in(text, "config.yaml")


def test_yaml_takes_json_with_an_emoji():
    assert mapping_in(json.dumps({"a": "😀"}), "expert.yaml") == {"a": "😀"}
