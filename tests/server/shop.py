"""The demo's shop, whose `shipping` has `>` for `>=`, and notes on it."""

import shutil
from pathlib import Path

import regreen
from regreen.api import Workspace
from regreen_memory import Note

FAILING = "tests/test_checkout.py::test_fifty_exactly_ships_free"
LOG = """\
Traceback (most recent call last):
  File "/srv/shop/checkout.py", line 6, in total
    goods = subtotal - discount(subtotal, coupon)
  File "/srv/shop/pricing.py", line 7, in discount
    percent = COUPONS.get(coupon, 0)
TypeError: unhashable type: 'list'
"""
MARKUP = '"><script>alert(1)</script><img src=x onerror=alert(1)>'
BODY = f"""{MARKUP}

![a](https://pictures.invalid/a.png) [b](javascript:alert(1)) [c](/notes/x) [d](//other.invalid)
[e](data:text/html,x) <javascript:alert(1)> [f](JaVa&#115;cript:alert(1)) \u202e

| a |
| -: |
| b |

```{MARKUP}
{MARKUP}
```

```diff
+{MARKUP}
```
"""


def open_shop(root):
    demo = Path(regreen.__file__).with_name("demo_project")
    shutil.copytree(demo, root, dirs_exist_ok=True, ignore=shutil.ignore_patterns("__pycache__"))
    return Workspace(root)


def write_note(workspace, kind, title, body="", at=(), **fields):
    return workspace.notes.add(Note(kind=kind, title=title, body=body, **fields), at)


def files_in(root):
    return {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}
