"""Whole repairs of a change that is half done."""

from tests.server.workspaces.rows import changed_lines, fix

CART = """\
class Cart:
    def total(self):
        return 3

class Invoice:
    def total(self):
        return 7
"""
VIEWS = """\
from cart import Cart

def show(thing):
    return thing.total()

def bill(paper):
    return paper.total() + 1

def untested(cart: Cart):
    return -cart.total()
"""
TESTS = """\
from cart import Cart, Invoice
from views import bill, show

def test_show():
    assert show(Cart()) == 3

def test_bill():
    assert bill(Invoice()) == 8
"""


def test_a_rename_reaches_untested_code_and_spares_a_namesake(project):
    project.write({"cart.py": CART, "views.py": VIEWS, "test_views.py": TESTS}).commit()
    repair = fix(project.write({"cart.py": CART.replace("total", "amount", 1)}))
    assert (repair.status, repair.cause.name) == ("fixed", "unfinished_change")
    assert changed_lines(repair) == [
        ("views.py", "return thing.amount()"),
        ("views.py", "return -cart.amount()"),
    ]
    assert "No test covers the edit at views.py:10." in repair.message


def test_a_new_variable_that_nothing_reads_is_put_to_use(project):
    test = "from label import label\n\ndef test_label():\n    assert label('a') == '[a]'\n"
    source = "def label(name):\n    return '[' + name + ']'\n"
    project.write({"label.py": source, "test_label.py": test}).commit()
    source = source.replace("    return", "    loud = name.upper()\n    return")
    repair = fix(project.write({"label.py": source, "test_label.py": test.replace("[a]", "[A]")}))
    assert repair.cause.explanation == "You added `loud` to `label`, and nothing uses it yet."
    assert repair.status == "fixed"
    assert changed_lines(repair) == [("label.py", "return '[' + loud + ']'")]


def test_to_drop_the_uses_of_a_lost_variable_is_only_a_guess(project):
    rebate = "    rebate = 2 * member\n"
    source = (
        f"def price(net, member):\n{rebate}    if rebate:\n        net -= rebate\n    return net\n"
    )
    test = "from price import price\n\ndef test_price():\n    assert price(10, False) == 10\n"
    project.write({"price.py": source, "test_price.py": test}).commit()
    repair = fix(project.write({"price.py": source.replace(rebate, "")}))
    assert (repair.status, repair.cause.name) == ("doubtful", "unfinished_change")


def test_an_edit_is_not_repeated_so_that_it_cancels_itself(project):
    source = "def share(a, b):\n    top = abs(a)\n    bottom = abs(b)\n    return top / bottom\n"
    test = "from share import share\n\ndef test_share():\n    assert share(30, 40) == 0.75\n"
    project.write({"share.py": source, "test_share.py": test}).commit()
    repair = fix(project.write({"share.py": source.replace("abs(a)", "abs(a) * len('percent')")}))
    assert repair.status != "fixed"
    assert repair.cause.name != "unfinished_change"
