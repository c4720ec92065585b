"""From a model's reply to the text of the files."""

import ast
import inspect
import random
import textwrap
from pathlib import Path

import pytest

from regreen_experts.context.context import Context
from regreen_experts.core.patch import Patch
from regreen_experts.core.sources import Sources
from regreen_experts.evidence.results import Coverage, Failure, Frame
from regreen_experts.evidence.suspect import Suspect, SuspectLine
from regreen_experts.languages.shared.replies.reply import Unusable
from regreen_experts.models import Reply
from regreen_experts.strategies.model.passage import passage_of
from regreen_experts.strategies.model.reply import edits_in
from regreen_experts.symbols import Symbol, SymbolIndex

ADD = "def add(a, b):\n    return a - b\n"
FIXED = ADD.replace("-", "+")
CART = '''\
"""Carts."""

import os
from functools import cache

RATE = 2


class Cart:
    @staticmethod
    @cache
    def total(prices: list, tax: int = 0) -> int:
        """Their sum.

        With tax.
        """
        # Nothing is free.
        result = sum(prices,
                     0)  # start at zero

        label = 'net'
        return result - tax  # in cents
'''
TOTAL = """\
def total(prices, tax=0):
    result = sum(prices, 0)
    label = "net"
    return result + tax
"""


def fence(code):
    return f"```python\n{code}```\n"


def after(files, reply, suspects=None, failure=None, cut_off=False, literal=False):
    """The changed files. A suspect is a symbol's name or a line; by default, every function."""
    files = files if isinstance(files, dict) else {"m.py": files}
    index = SymbolIndex(Sources(Path("nowhere"), files))
    symbols = [symbol for symbol in index.symbols() if symbol.kind == "function"]
    if suspects:
        symbols = [
            index.definitions(at)[-1]
            if isinstance(at, str)
            else Symbol("m.py", "<module>", "constant", at, at, at, 0)
            for at in suspects
        ]
    found = tuple(Suspect(s, 1, (SuspectLine(s.end_line, 1),), ()) for s in symbols)
    failures = (failure or Failure("test_m.py::test", "AssertionError", ""),)
    problem = Context(index, None, failures, found, Coverage())
    passages = [passage_of(problem, suspect) for suspect in found]
    edits = edits_in(problem, passages, Reply(reply, cut_off), literal=literal)
    changed = {c.file: c.after for c in Patch.of(index.sources, edits.values()).changes}
    return changed if len(files) > 1 else changed["m.py"]


@pytest.mark.parametrize(
    "reply",
    [
        fence(FIXED),
        f"You wrote:\n{fence(ADD)}It should be:\n{fence(FIXED)}and not:\n{fence(ADD)}",
        fence(FIXED) + "Try it:\n" + fence("from m import add\nx = add(1, 2)\nprint(x)\n"),
        fence(FIXED + "\ndef test_add():\n    assert add(1, 1) == 2\n"),
        fence(FIXED + "\ndef test_add():\n"),
        f"Here it is:\n\n{FIXED}\nThat adds them.",
        f"Here it is: ```python\n{FIXED.rstrip()}```",
        f"```python\nThe sign is wrong.\n```python\n{FIXED}",
        "1. Change it:\n" + textwrap.indent(fence(FIXED), "   "),
        f"~~~\n{FIXED}~~~".replace("\n", "\r\n"),
        fence(FIXED.replace("    ", "  ")),
        fence(FIXED.replace("add", "add_fixed")),
        fence('def add(a, b):\n    """Adds."""\n    return a + b\n'),
        fence("import unused\n\ndef unused_helper():\n    pass\n\n" + FIXED),
        fence("<<<<<<< SEARCH\nreturn a - b\n=======\nreturn a + b\n>>>>>>> REPLACE\n"),
        "```diff\n--- a/m.py\n+++ b/m.py\n@@ -1 +1 @@\n-    return a - b\n+    return a + b\n```",
    ],
)
def test_the_function_is_found_by_parsing(reply):
    assert after(ADD, reply) == FIXED


@pytest.mark.parametrize(
    ("reply", "complaint"),
    [
        ("The test is wrong.", "no corrected code"),
        (fence("def add(a,b):\n  return a-b  # fixed\n"), "changed nothing"),
        (fence("def add(a, b):\n    a = 1\n    # ... rest unchanged\n"), "left code out"),
        (fence("def add(a, b):\n    a = 1\n    ...\n"), "left code out"),
        (fence("def add(a, b):\n    return (a +\n"), "syntax error"),
        (fence("def add(a, b):\n    a = 1\n    return a + b b)\n"), "syntax error"),
        (
            fence("<<<<<<< SEARCH\nreturn a\n=======\nreturn b\n>>>>>>> REPLACE\n"),
            "not in the code",
        ),
    ],
)
def test_an_unusable_reply_says_why(reply, complaint):
    with pytest.raises(Unusable, match=complaint):
        after(ADD, reply)


def test_a_cut_off_function_is_never_taken():
    with pytest.raises(Unusable, match="cut off"):
        after(ADD, "```python\ndef add(a, b):\n    return a", cut_off=True)
    assert after(ADD, fence(FIXED) + "Because", cut_off=True) == FIXED


@pytest.mark.parametrize(
    "saved",
    [
        str,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r\n", 12),
        lambda text: text.replace("    ", "\t"),
        lambda text: text.replace("    ", "  "),
        lambda text: text.replace("free", "免费").rstrip(),
    ],
)
@pytest.mark.parametrize(
    "written",
    [
        TOTAL,
        "@staticmethod\n" + textwrap.indent(TOTAL, "    "),
        "class Cart:\n    # ... other methods\n" + textwrap.indent(TOTAL, "    "),
        "<<<<<<< SEARCH\n  return result - tax\n=======\n  return result + tax\n>>>>>>> REPLACE\n",
    ],
)
def test_only_the_fixed_line_differs(saved, written):
    assert after(saved(CART), fence(written)) == saved(CART.replace("- tax", "+ tax"))


def test_lines_that_move_into_a_block_keep_their_comments():
    before = "def f(x):\n    # Why.\n    y = g(x,\n          1)  # How.\n    return y\n"
    reply = "def f(x):\n  try:\n    y = g(x, 1)\n  except E:\n    y = 0\n  return y\n"
    assert after(before, fence(reply)) == (
        "def f(x):\n    try:\n        # Why.\n        y = g(x,\n              1)  # How.\n"
        "    except E:\n        y = 0\n    return y\n"
    )


def test_the_inside_of_a_string_is_not_reindented():
    before = 'class A:\n    def f(self):\n        return """\n        a\n        """ * 2\n'
    reply = 'def f(self):\n    return """\n    a\n    """ * 3\n'
    assert after(before, fence(reply)) == before.replace("2", "3")


def test_imports_helpers_and_constants_find_their_places():
    reply = (
        "import os, decimal\nfrom functools import reduce\n\nFEE = 1\n\n"
        "def _cents(x):\n  return decimal.Decimal(x) + FEE\n\n"
        + TOTAL.replace("result + tax", "math.ceil(reduce(_cents(result)))")
    )
    assert after(CART, fence(reply)) == (
        CART.replace("import os", "import decimal\nimport math\nimport os")
        .replace("import cache", "import cache\nfrom functools import reduce")
        .replace("result - tax", "math.ceil(reduce(_cents(result)))")
        .replace(
            "class Cart",
            "FEE = 1\n\n\ndef _cents(x):\n    return decimal.Decimal(x) + FEE\n\n\nclass Cart",
        )
    )


def test_a_first_import_goes_below_the_shebang():
    reply = fence("from operator import add as plus\ndef add(a, b):\n    return plus(a, b)\n")
    assert after("#!/usr/bin/env python\n" + ADD, reply) == (
        "#!/usr/bin/env python\nfrom operator import add as plus\n\n\n"
        "def add(a, b):\n    return plus(a, b)\n"
    )


def test_a_new_method_joins_its_class():
    before = "class A:\n    def f(self):\n        return 1"
    reply = "def g(self):\n    return 2\n\ndef f(self):\n    return self.g()\n"
    assert after(before, fence(reply)) == (
        "class A:\n    def f(self):\n        return self.g()\n\n"
        "    def g(self):\n        return 2\n"
    )


def test_a_name_that_the_failure_misses_is_added():
    before = "def f():\n    return sqrt(twice(2))\n"
    reply = fence("from math import sqrt\n\ndef twice(x):\n    return sqrt(x)\n")
    failure = Failure("t.py::t", "NameError", "name 'twice' is not defined")
    added = "from math import sqrt\n\n\ndef twice(x):\n    return sqrt(x)\n\n\n"
    assert after(before, reply, failure=failure) == added + before


def test_functions_of_one_name_go_to_their_own_files_and_classes():
    classes = "".join(f"class {name}:\n    def f(self):\n        return 0\n" for name in "AB")
    files = {"a.py": ADD, "b.py": ADD, "c.py": classes}
    reply = fence("# a.py\n" + FIXED) + "In `A`:\n" + fence("def f(self):\n    return 1\n")
    assert after(files, reply) == {"a.py": FIXED, "c.py": classes.replace("0", "1", 1)}


def test_a_setter_does_not_replace_its_getter():
    before = (
        "class A:\n    @property\n    def x(self):\n        return self._x\n\n"
        "    @x.setter\n    def x(self, value):\n        self._y = value\n"
    )
    reply = fence("def x(self, value):\n    self._x = value\n")
    assert after(before, reply) == before.replace("_y", "_x")


def test_an_inner_function_can_come_alone():
    before = "def outer():\n" + textwrap.indent(ADD, "    ") + "    return add\n"
    assert after(before, fence(FIXED)) == before.replace("-", "+")


def test_a_stub_does_not_replace_a_function_that_was_not_shown():
    other = "def other(x):\n    for y in x:\n        yield from sorted(y, key=len)\n"
    assert after(other + ADD, fence("def other(x):\n    pass\n" + FIXED), ["add"]) == other + FIXED


def test_a_table_keeps_its_comments():
    before = "DAYS = {\n    # Winter\n    'jan': 31,  # long\n    'feb': 30,\n}\n"
    reply = fence('DAYS = {\n    "jan": 31,\n    "feb": 28,\n}\n')
    assert after(before, reply, ["DAYS"]) == before.replace("'feb': 30", '"feb": 28')


@pytest.mark.parametrize("whole", [False, True])
def test_a_statement_outside_any_definition(whole):
    before = "import os\nfrom math import sqroot\nregister('a', 1)\n" + ADD
    for line, old, new in [(2, "sqroot", "sqrt"), (3, "1", "2")]:
        fixed = before.replace(old, new)
        reply = fixed if whole else fixed.splitlines(True)[line - 1]
        assert after(before, fence(reply), [line]) == fixed


@pytest.mark.parametrize("part", [slice(None), slice(4, 8), slice(5, 6)])
@pytest.mark.parametrize(("right", "wrong"), [("if x:", "if x"), ("if x:", "if (x:")])
def test_a_file_that_does_not_parse(part, right, wrong):
    good = ADD + "\n\ndef f(x):\n    if x:\n        return 1\n    return 2\n\n\nprint(f(0))\n"
    failure = Failure("t.py", "SyntaxError", "invalid syntax", (Frame("m.py", 6),), "collect")
    reply = fence("".join(good.splitlines(True)[part]))
    assert after(good.replace(right, wrong), reply, [6], failure) == good


@pytest.mark.parametrize("seed", range(25))
def test_any_change_to_real_code_arrives_whatever_the_layout(seed):
    chance = random.Random(seed)
    functions = [f for kind in (textwrap.TextWrapper, random.Random) for f in vars(kind).values()]
    source = inspect.getsource(chance.choice([f for f in functions if inspect.isfunction(f)]))
    before = "class A:\n" + source
    tree = ast.parse(before)
    function = tree.body[0].body[0]
    body = chance.choice(
        [n.body for n in ast.walk(function) if isinstance(n, ast.If | ast.For)] or [function.body]
    )
    at = chance.randrange(body is function.body and len(body) > 1, len(body))
    if isinstance(body[at], ast.Expr) or chance.random() < 0.5:
        body.append(ast.parse("changed = True").body[0])
    else:
        body[at] = ast.If(ast.Name("changed"), [body[at]], [])
    result = after(before, fence(ast.unparse(function) + "\n"))
    assert ast.unparse(ast.parse(result)) == ast.unparse(tree)
    assert result.count("#") == before.count("#")


@pytest.mark.parametrize("seed", range(10))
def test_a_mangled_reply_is_an_edit_or_a_complaint(seed):
    chance = random.Random(seed)
    reply = fence("import re\nclass Cart:\n" + textwrap.indent(TOTAL, "    ")) + fence(FIXED)
    for _ in range(30):
        start = chance.randrange(len(reply))
        junk = chance.choice(["", "\n", "```", "(", '"""', "\\\n", "\t", "@", "\f", "好", "\n-"])
        try:
            result = after(CART + ADD, reply[:start] + junk + reply[start + chance.randrange(9) :])
        except Unusable as complaint:
            assert "last reply" in str(complaint)
        else:
            assert "RATE = 2\n" in result
            assert "With tax." in result


def test_an_annotation_can_be_the_whole_fix():
    route = "@app.get('/{id}')\ndef item(id: str):  # By key.\n    return ITEMS[id]\n"
    fixed = route.replace("str", "int")
    edit = "<<<<<<< SEARCH\ndef item(id: str):\n=======\ndef item(id: int):\n>>>>>>> REPLACE\n"
    assert after(route, fence(fixed), literal=True) == fixed
    assert after(route, fence(edit)) == fixed
