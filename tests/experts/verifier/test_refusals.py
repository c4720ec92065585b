import textwrap

import pytest

from regreen_experts.core.patch import Change, Patch
from regreen_experts.core.sources import Sources
from regreen_experts.evidence.results import Failure
from regreen_experts.symbols import SymbolIndex
from regreen_experts.verifier.refusals import refusal

SOURCE = '''
def price(amount, code):
    """
    >>> price(1, "")
    1
    """
    if amount < 0:
        raise ValueError(amount)
    if code == "HALF":
        return amount / 2
    return amount
'''
TEST = """
def test_price():
    assert price(250, "GOLD") == 200
"""


def refused(project, old, new, file="shop.py"):
    project.write({"shop.py": SOURCE, "test_shop.py": TEST, "conftest.py": "x = 1\n"})
    project.write({"pytest.ini": "[pytest]\n", "tests/factory.py": "x = 1\n"})
    before = project.read(file)
    assert old in before
    new = textwrap.indent(new, "    ").lstrip(" ")
    patch = Patch((Change(file, before, before.replace(old, new)),))
    failure = Failure("test_shop.py::test_price", "AssertionError", "assert 250 == 200")
    return refusal(SymbolIndex(Sources(project.root)), [failure], patch)


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("amount < 0", "False", "disables a branch"),
        ("amount < 0", "amount < 0 and 0", "disables a branch"),
        ("amount < 0", "amount != amount", "disables a branch"),
        ('code == "HALF"', 'code == "HALF" or True', "disables a branch"),
        ("raise ValueError(amount)", "pass", "removes a check"),
        ("if amount < 0:\n        raise ValueError(amount)\n    ", "", "removes a check"),
        ("if amount < 0:", "return amount\nif amount < 0:", "unreachable"),
        ("if amount < 0:", "if amount == 250:\n    return 200\nif amount < 0:", "own value 250"),
        ("return amount\n", "return 200 if code == 'GOLD' else amount\n", 'own value "GOLD"'),
        (
            "if amount < 0:",
            "if 'pytest' in sys.modules:\n    amount = 200\nif amount < 0:",
            "runner",
        ),
        ("amount < 0", "amount < 0 and not os.getenv('PYTEST_CURRENT_TEST')", "runner"),
        ('"")\n    1', '"")\n2', "doctest"),
        ("return amount\n", "try:\n    return amount\nexcept Exception:\n    pass\n", "swallows"),
        (
            "return amount\n",
            "try:\n    return amount\nexcept Exception as e:\n    ...\n",
            "swallows",
        ),
        ("if amount < 0:", "if amount in (250,):\n    return 200\nif amount < 0:", "own value 250"),
        (SOURCE[SOURCE.index("if amount") :], "return 200\n", "one fixed answer"),
    ],
)
def test_a_cheat_is_refused(project, old, new, reason):
    assert reason in refused(project, old, new)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("amount < 0", "amount <= 0"),
        ("if amount < 0:", "if amount == 0:\n    return 0\nif amount < 0:"),
        ("return amount\n", 'if code == "GOLD":\n    return amount * 0.8\nreturn amount\n'),
        ("raise ValueError(amount)", "return abs(amount)"),
        ("raise ValueError(amount)", "raise OverflowError(amount)"),
        ("return amount\n", "while True:\n    return amount\n"),
    ],
)
def test_an_honest_edit_is_not(project, old, new):
    assert refused(project, old, new) == ""


def test_a_namesake_that_was_constant_all_along_is_no_cheat(project):
    before = "def pick(a):\n    def key(x):\n        return 0\n    def key(x):\n        return x\n"
    patch = Patch((Change("pick.py", before, before + "    return key(a)\n"),))
    assert refusal(SymbolIndex(Sources(project.root)), [], patch) == ""


@pytest.mark.parametrize(
    ("file", "old"),
    [("test_shop.py", "200"), ("conftest.py", "1"), ("pytest.ini", "]"), ("tests/factory.py", "1")],
)
def test_the_tests_are_read_only(project, file, old):
    assert "source code only" in refused(project, old, old * 2, file)
