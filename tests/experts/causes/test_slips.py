import ast

import pytest
from hypothesis import given
from hypothesis import strategies as st

from regreen_experts.causes.slips.edits import slip_edits
from regreen_experts.causes.slips.judging import mends
from regreen_experts.core.patch import apply_edits
from regreen_experts.symbols.rows import statements
from tests.properties import quick


def mendings(file, text, lines=range(99), unknown=()):
    slips = slip_edits(file, text, lines, unknown)
    return [apply_edits(text.encode(), [slip.edit]).decode() for _, slip in slips]


@pytest.mark.parametrize(
    ("file", "code", "wrong", "right"),
    [
        ("a.py", "x = a {} b", "is", "is not"),
        ("a.py", "x = a {} b", "not in", "in"),
        ("a.py", "if {}a.b(): pass", "", "not "),
        ("a.py", "x = [a for a in b if {}a]", "not ", ""),
        ("a.py", "f(strict={})", "True", "False"),
        ("a.py", "x = a[{}]", ":1", "1:"),
        ("a.js", "if (a {} b) f();", "!==", "==="),
        ("a.ts", "if ({}a) f();", "", "!"),
        ("a.go", "package a\nfunc f() bool {{ return a {} b }}", "||", "&&"),
        ("a.rs", "fn f() -> bool {{ a {} b }}", "<", "<="),
        ("A.java", "class A {{ void f() {{ a {} 1; }} }}", "-=", "+="),
    ],
)
def test_a_mistyped_token_is_mended(file, code, wrong, right):
    assert code.format(right) in mendings(file, code.format(wrong))


def test_only_code_in_the_given_lines_is_edited():
    text = "a = b + c\ndef f(*x, y: Literal[True] = z): 'a or b'  # a == b\n"
    assert mendings("a.py", text, [2]) == []


def test_a_name_is_respelled_only_if_an_error_complains_of_it():
    text = "total = g\nf(totla)\n"
    assert mendings("a.py", text, [2]) == []
    assert mendings("a.py", text, [2], ["totla"]) == ["total = g\nf(total)\n"]


PAIRS = [("==", "!="), ("and", "or"), ("+", "-"), ("<", "<="), (">", ">="), ("is", "is not")]
EXPRESSIONS = st.recursive(
    st.sampled_from(["a", "é", "'ü or'", "f(0)", "b[1:]", "True"]),
    lambda inner: st.builds("({} {} {})".format, inner, st.sampled_from(sum(PAIRS, ())), inner),
    max_leaves=4,
)


@quick
@given(EXPRESSIONS, EXPRESSIONS, st.sampled_from(PAIRS).flatmap(st.permutations), st.booleans())
def test_every_slip_can_be_mended_and_every_edit_parses(left, right, pair, is_crlf):
    code = f"def f():\n    if {left} {{}} {right}:\n        return a\n"
    wrong, meant = (code.format(word).replace("\n", "\r\n" if is_crlf else "\n") for word in pair)
    mended = mendings("a.py", wrong)
    assert meant in mended
    assert wrong not in mended
    for text in mended:
        ast.parse(text)


@pytest.mark.parametrize(
    ("was", "now", "mended", "is_slip"),
    [
        ("abs(a)", "abs(a) * 100", "abs(a) % 100", False),
        ("a + b", "a + b * len(c)", "a + b ** len(c)", False),
        ("a", "rate * a", "rate ** a", False),
        ("f(a, b, c)", "f(a, b, c) if a < n else b", "f(a, b, c) if a <= n else b", True),
    ],
)
def test_to_bring_a_new_term_to_nothing_mends_no_slip(was, now, mended, is_slip):
    rows = (
        [own.words for own in statements("a.py", f"top = {code}", 1, 1)]
        for code in (was, now, mended)
    )
    assert mends(*rows) == is_slip
