"""Whole repairs of a change that is half done."""

from tests.server.workspaces.rows import changed_lines, fix
from tests.truth.judging import judging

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


def test_a_name_that_is_gone_is_not_swapped_for_any_other_that_passes(project):
    source = (
        "import sys\n\ndef fee(net, is_member):\n    is_big = net > 100\n"
        "    if is_member or sys.maxsize < 0:\n        return is_big\n    return 5\n"
    )
    test = "from fee import fee\n\ndef test_fee():\n    assert [fee(1, 0), fee(1, 1)] == [5, 0]\n"
    project.write({"fee.py": source, "test_fee.py": test}).commit()
    repair = fix(project.write({"fee.py": source.removeprefix("import sys\n\n")}))
    assert (repair.status, changed_lines(repair)) == ("doubtful", [("fee.py", "if is_member:")])


def test_a_reexport_is_not_fixed_by_offering_another_name(project):
    files = {
        "shop/__init__.py": "from shop.rates import old_vat as vat\n\nFEE = 5\n",
        "shop/rates.py": "_vat = 1\nold_vat = 2\n",
        "test_shop.py": "import shop\n\ndef test_fee():\n    assert shop.FEE == 5\n",
    }
    project.write(files).commit()
    project.write({"shop/__init__.py": "from shop.rates import vat\n\nFEE = 5\n"})
    with judging(project) as judge:
        attempt = judge.verify(judge.patch("shop/__init__.py", "import vat", "import _vat"))
    assert attempt.reason == "shop/__init__.py now offers `_vat` in place of `vat`."


def test_a_test_that_no_longer_crashes_at_once_is_not_flaky_for_taking_longer(project, tmp_path):
    test = f"""
        import time
        from cart import total

        def test_total():
            assert total() == 3
            with open({str(tmp_path / "runs")!r}, "a") as log:
                log.write(".")
                end = time.process_time() + 0.8 * (log.tell() % 2)
            while time.process_time() < end:
                pass
        """
    source = "def fee():\n    return 3\n\ndef total():\n    return fee()\n"
    project.write({"cart.py": source, "test_cart.py": test}).commit()
    assert fix(project.write({"cart.py": source.replace("fee", "cost", 1)})).status == "fixed"


def test_no_edit_by_trial_is_offered_for_a_name_that_only_the_user_can_supply(project):
    source = "def note(text):\n    print(text)\n    return MARK\n"
    test = "from note import note\n\ndef test_note():\n    assert note('a')\n"
    project.write({"note.py": "from marks import MARK\n\n" + source, "test_note.py": test})
    project.write({"marks.py": "MARK = 'x'\n"}).commit().git("rm", "marks.py")
    repair = fix(project.write({"note.py": source}))
    assert (repair.status, repair.cause.name) == ("unfixed", "unfinished_change")
    assert repair.patch.changes == ()
