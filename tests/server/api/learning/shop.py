"""A small project, and the commits that its history is made of."""

CART = """\
def total(prices, discount):
    amount = sum(price for price in prices)
    return amount - amount * discount


def shipping(amount):
    threshold = 50
    return 0 if amount > threshold else 5
"""
TESTS = """\
from cart import shipping, total


def test_total():
    assert total([10, 10], 0.5) == 10
"""
SHOP = {"pyproject.toml": "", "cart.py": CART, "test_cart.py": TESTS}
AT_FIFTY = "\n\ndef test_free_at_fifty():\n    assert shipping(50) == 0\n"
PLAIN, ROUNDED = "sum(price for price", "sum(round(price, 2) for price"
CASE = "case: Fix free shipping at exactly fifty"
REJECTED = "rejected_solution: Round each price"


def edit(project, old, new, file="cart.py"):
    text = project.read(file)
    assert old in text
    return project.write({file: text.replace(old, new).encode()})


def add_test(project, test=AT_FIFTY):
    return project.write({"test_cart.py": project.read("test_cart.py") + test})


def fix_shipping(project, message="Fix free shipping at exactly fifty (#12)"):
    return add_test(edit(project, "> threshold", ">= threshold")).commit(message)


def try_rounding(project, message="Long orders drift by a cent"):
    edit(project, PLAIN, ROUNDED).commit("Round each price")
    return edit(project, ROUNDED, PLAIN).commit(message)
