"""Damaged notes and logs give a result or their own error."""

import msgspec

from regreen.api import Workspace
from regreen_experts.notes.logs import symptoms_in
from regreen_experts.notes.replay import replayed
from regreen_memory import Note, body_of
from regreen_memory.masking import Gate
from regreen_memory.memory import prepared
from regreen_memory.notes import markdown
from regreen_memory.notes.errors import Malformed
from tests.fuzzing import damaged, share_read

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
