"""The source is not bent to a slip in the tests, and a new test may still expose a bug."""

import pytest

from regreen_experts.core.job import Job
from tests.languages.shops import package
from tests.server.workspaces.rows import fix, repairs
from tests.truth.test_undoing import doubts, edit

CART = """\
def total(lines):
    return sum(line["price"] * line["quantity"] for line in lines)
"""
FIXTURE = """\
import pytest

@pytest.fixture
def lines():
    return [{"price": 3, "quantity": 4}]
"""
TESTS = "from shop import total\n\ndef test_total(lines):\n    assert total(lines) == 12\n"


@pytest.fixture
def cart(project):
    return project.write({"shop.py": CART, "conftest.py": FIXTURE, "test_shop.py": TESTS}).commit()


@pytest.mark.parametrize("is_committed", [False, True])
def test_a_misspelt_key_in_a_fixture(cart, is_committed):
    edit(cart, "conftest.py", "quantity", "quantiy")
    if is_committed:
        cart.commit().write({"README": ""}).commit()
    found = doubts(cart, ("quantity", "quantiy"), ('line["quantity"]', "[*line.values()][-1]"))
    assert all("`quantity` became `quantiy` in conftest.py" in doubt for doubt in found), found


def test_a_fixture_that_no_longer_fits_its_assertion(cart):
    edit(cart, "conftest.py", "4", "9")
    assert "`4` became `9`" in doubts(cart, ("] * line", "] + line"))[0]


def test_digits_in_the_wrong_order(cart):
    edit(cart, "test_shop.py", "12", "21")
    assert "`12` became `21`" in doubts(cart, ('line["quantity"]', "sum(line.values())"))[0]


def test_a_second_spelling_from_a_new_test_needs_no_git(project):
    test = (
        'from shop import *\ndef test_one():\n    assert total([{"price": 3, "quantiy": 1}]) == 3'
    )
    project.write({"shop.py": CART, "test_shop.py": test})
    both = ('line["quantity"]', 'line.get("quantity", line.get("quantiy"))')
    assert "typo in the tests" in doubts(project, both)[0]


def test_a_new_test_exposes_a_typo_in_the_source(project):
    project.write({"shop.py": CART.replace("quantity", "quantiy")}).commit()
    project.write({"conftest.py": FIXTURE, "test_shop.py": TESTS})
    assert doubts(project, ("quantiy", "quantity")) == [""]


def test_a_better_fixture_exposes_a_bug(project):
    two = FIXTURE.replace("3", "2").replace("4", "2")
    buggy = CART.replace("*", "+")
    project.write({"shop.py": buggy, "conftest.py": two, "test_shop.py": TESTS.replace("12", "4")})
    edit(project.commit(), "conftest.py", '"price": 2', '"price": 4', ": 2", ": 1")
    assert doubts(project, ("+", "*")) == [""]


def test_in_javascript(project):
    test = """
        const { total } = require("./cart");
        const line = { price: 3, quantity: 4 };
        require("node:test")("total", () => {
          require("node:assert").equal(total(line), 12);
        });
        """
    source = "exports.total = (line) => line.price * line.quantity;\n"
    project.write({"cart.js": source, "cart.test.js": test, "package.json": package("node --test")})
    edit(project.commit(), "cart.test.js", "quantity", "quantiy")
    assert "became `quantiy`" in doubts(project, ("quantity", "quantiy"), file="cart.js")[0]


def test_the_last_green_run_is_the_measure_when_there_is_one(cart):
    repairs(cart).run_tests(Job())
    edit(cart, "conftest.py", "4", "9").commit("A slip")
    edit(cart, "test_shop.py", "", "# The cart.\n").commit("Say what is tested")
    repair = fix(cart, budget=20)
    assert repair.status == "doubtful" and "`4` became `9`" in repair.doubt
