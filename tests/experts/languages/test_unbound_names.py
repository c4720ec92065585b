import pytest

from regreen_experts.core.patch import Change
from regreen_experts.verifier.soundness import unsound


@pytest.mark.parametrize(
    ("before", "after", "said"),
    [
        ("", "def f(a): return a + rate", "It uses rate,"),
        ("", "def f(rate): ...\ndef g(): return rate", "It uses rate,"),
        ("", "def f():\n global rate\n return rate", "It uses rate,"),
        ("", "def f():\n global rate\n rate = 1\ndef g(): return rate", ""),
        ("x = rate", "x = rate + 1", ""),
        ("", "from rates import *\nx = rate", ""),
        ("", "def f(a: 'Cart'): return __file__, __path__", ""),
        ("", "return 1", "It leaves a syntax error in a.py"),
    ],
)
def test_a_name_that_nothing_binds_is_found(before, after, said):
    reason = unsound(Change("a.py", before, after))
    assert reason.startswith(said) and bool(reason) == bool(said)
