"""When one survivor is singled out, and which edits count as the same."""

import pytest

from regreen_experts.core.patch import Change, Patch
from regreen_experts.evidence.results import Call, Result
from regreen_experts.verifier.chance import FIXED, SHOWN, of_likelihood
from regreen_experts.verifier.observing import Observation
from regreen_experts.verifier.rivals import Contender, camps, judge

CODE = {
    "a.py": "def f(a, b):\n    return HERE\n",
    "a.go": "package a\n\nfunc f(a, b int) bool {\n\treturn HERE\n}\n",
}


def contender(code, likelihood=0.05, results=(), file="a.py"):
    patch = Patch((Change(file, CODE[file], CODE[file].replace("HERE", code)),))
    seen = tuple(
        Observation(Call("failing", call), Result("", "", 1), Result("float", text, hash(text)))
        for call, text in zip(("f(0)", "f(10)"), results, strict=False)
    )
    return Contender(code, patch, of_likelihood(likelihood), seen)


def test_a_lone_survivor_must_be_a_likely_edit():
    likely, unusual, absurd = (judge([contender("a", own)])[0] for own in (0.05, 2e-4, 1e-7))
    assert likely.chance > FIXED > unusual.chance > SHOWN > absurd.chance
    assert not likely.candidate.doubt and "unusual" in unusual.candidate.doubt


def test_an_edit_as_likely_that_had_no_turn_casts_doubt():
    (best,) = judge([contender("a")], untried=of_likelihood(0.05))
    assert "ended before" in best.candidate.doubt


def test_the_test_that_tells_rivals_apart_does_not_rest_on_the_sign_of_zero():
    rivals = [contender("-a", results=("-0.0", "-0.05")), contender("a", results=("0.0", "0.05"))]
    assert "A test of f(10) would" in judge(rivals)[0].candidate.doubt


@pytest.mark.parametrize(
    ("file", "one", "other", "is_same"),
    [
        ("a.go", "a > -1", "a >= 0", True),
        ("a.go", "a+1 <= b", "b > a", True),
        ("a.go", "!(a == b)", "(b != a)", True),
        ("a.py", "not a in b", "a not in b", True),
        ("a.py", "a <= b - 1", "not a >= b", True),
        ("a.py", "a / 2 > 0", "a / 2 >= 1", False),
        ("a.py", "a < b < 3", "a < b <= 3", False),
        ("a.py", "a in b", "b in a", False),
        ("a.py", "(a - b) * 2", "a - b * 2", False),
        ("a.go", "a > b", "a >= b", False),
    ],
)
def test_other_spellings_are_no_rivals_even_with_no_calls_to_compare(file, one, other, is_same):
    found = camps([contender(code, file=file) for code in (one, other)])
    assert len(found) == (1 if is_same else 2)
