"""What counts as a slip, and as a change, without running any test."""

import pytest

from regreen_experts.causes.slips.judging import mends
from regreen_experts.core.sources import Sources
from regreen_experts.evidence.results import Failure, Frame
from regreen_experts.symbols import SymbolIndex
from regreen_experts.symbols.rows import statements
from regreen_experts.vcs.history import History
from regreen_experts.vcs.timeline import Code, Timeline
from regreen_experts.verifier.intent.assertions import written_in
from regreen_experts.verifier.intent.removals import taken_out


def rows(text, file="shop.py"):
    return [each.words for each in statements(file, text, 1, text.count("\n") + 1)]


@pytest.mark.parametrize(
    ("file", "one", "other"),
    [
        ("a.py", "x = f('a', (b))", 'x = f(\n    "a",\n    b,\n)  # Why.'),
        ("a.py", 'def f():\n    """Old."""\n    return 1', "def f():\n\treturn (1)"),
        ("a.ts", "const x: T = f('a')", 'const x: T = f(\n  "a",\n);'),
        ("a.go", "func f() { g(1) }", "func f() {\n\tg(\n\t\t1,\n\t)\n}"),
        ("a.rs", "fn f() -> u8 { g(1) }", "fn f() -> u8 {\n    g(1,)\n}"),
        (
            "A.java",
            "class A { int f() { return 1; } }",
            "class A {\n int f()\n {\n return (1);\n }\n}",
        ),
    ],
)
def test_formatting_changes_no_statement(file, one, other):
    assert rows(one, file) == rows(other, file)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("x = (a + b) / 2", "x = a + b / 2"),
        ("if a:\n    b()\nc()", "if a:\n    b()\n    c()"),
        ('x = f"{a} b"', 'x = f"{g(a)} b"'),
    ],
)
def test_brackets_indentation_and_what_fills_a_string_do(one, other):
    assert rows(one) != rows(other)


@pytest.mark.parametrize(
    ("added", "old", "new", "is_slip"),
    [
        ("if total < 20: fee = 7", "<", "<=", True),
        ("if total > 0: raise Low", ">", "<", True),
        ("assert total is None", "is", "is not", True),
        ("fee = rates[len(rates)]", ")]", ") - 1]", True),
        ("fee += totl", "totl", "total", True),
        ("fee = fee * 100 / 10", "/ 10", "/ 100", True),
        ("fee = min(fee, 0)", "min", "max", True),
        ("if total < 20: fee = 7", "<", ">", False),
        ("if total < SMALL: fee = 7", "if", "if not", False),
        ("if total < 20: fee = 7", "20", "2", False),
        ("if total < 20: fee = 7", "7", "5", False),
        ("fee = min(fee, 4)", "min", "max", False),
        ("fee += 1", "1", "0", False),
        ("fee.sort()", "fee", "total", False),
        ("fee += 1", "fee", "total", False),
        ("fee = fee + 1", "+", "*", False),
        ("fee = escape(fee)", "escape", "unescape", False),
        ("fee = escape(fee)", "escape(fee)", "unescape(escape(fee))", False),
    ],
)
def test_a_slip_in_a_new_line(added, old, new, is_slip):
    earlier, now, patched = (
        rows(f"def f(total):\n    fee = 5\n    {line}\n    return fee")
        for line in ("", added, added.replace(old, new, 1))
    )
    assert mends(earlier, now, patched) == is_slip


@pytest.mark.parametrize(
    ("was", "now", "patched"),
    [
        ("a > 50", "a >= 50", "a - 1 >= 50"),
        ("a > 50", "a > 50 and b", "a > 50 or b"),
        ("f(a, b)", "f(b, a)", "f((a), b)"),
        ("a + b", "a - b", "a * b"),
    ],
)
def test_an_edit_of_an_old_line_is_a_decision(was, now, patched):
    assert not mends(*(rows(f"x = {each}") for each in (was, now, patched)))


@pytest.mark.parametrize(
    ("patched", "what"),
    [
        ("if a and b: return\nreturn '<' + name + '>'", "escape"),
        ("if a and b: return\nreturn f'<{str(name)}>'", "escape"),
        ("if a and b: return\nreturn '<' + unescape(escape(name)) + '>'", "escape"),
        ("if a and b: return\nif c: return '<' + name\nreturn '<' + escape(name) + '>'", "escape"),
        ("if a: return\nreturn '<' + escape(name) + '>'", "and"),
        ("return '<' + escape(name) + '>'", "if"),
        ("if a or b: return\nreturn '<' + escape(name) + '>'", ""),
        ("if a and b: return\nreturn '<' + quote(name) + '>'", ""),
        ("if a and b: return\nif not name: return name\nreturn '<' + escape(name) + '>'", ""),
    ],
)
def test_what_a_patch_takes_out(patched, what):
    now = "if a and b: return\nreturn '<' + escape(name) + '>'"
    assert taken_out(rows(now), rows(patched)) == what


def test_a_definition_is_followed_through_a_merge_and_an_uncommitted_move(project):
    fee = "def fee(total):\n    return total * 5\n"
    test = "def test_fee():\n    assert fee(1) == 5\n"
    project.write({"app/shop.py": fee + "\n\nA = 1\n"}).commit("Start")
    project.git("checkout", "-qb", "side")
    project.write({"app/test_shop.py": test}).commit("Test it")
    project.write({"app/shop.py": fee.replace("5", "6") + "\n\nA = 1\n"}).commit("Dearer")
    project.git("checkout", "-q", "-")
    project.write({"README": ""}).commit().git("merge", "--no-ff", "--no-edit", "side")
    project.write(
        {"app/shop.py": "A = 1\n", "app/fées.py": fee.replace("5", "6").replace("\n", "\r\n")}
    )
    index = SymbolIndex(Sources(project.root / "app"))
    timeline = Timeline(History(index))
    failure = Failure("test_shop.py::test_fee", "AssertionError", "", (Frame("test_shop.py", 2),))
    written = written_in(index, timeline, failure)
    steps = timeline.steps(Code(index, "fées.py", index.definitions("fee")[0]), written.id)
    assert written.title.endswith("(Test it)")
    assert [step.commit.title.partition(" ")[2] for step in steps] == ["(Dearer)"]
