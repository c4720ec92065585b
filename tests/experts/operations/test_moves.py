# ruff: noqa: E501
from tests.experts.operations.changes import HalfDone

FMT = "def fmt(cents):\n    return f'{cents / 100:.2f}'\n"


def test_a_module_is_followed_by_each_kind_of_import(project, saved):
    files = {
        "shop/__init__.py": "",
        "shop/rates.py": "RATE = 1\n",
        "«|shop/util/__init__.py»": "",
        "shop/«money|util/cash».py": f"from ⟦.|..⟧rates import RATE\n{FMT}",
        "shop/a.py": "from ⟦shop.money|shop.util.cash⟧ import fmt\n",
        "shop/b.py": "from .⟦money|util.cash⟧ import fmt\n",
        "shop/c.py": "import shop.⟦money|util.cash⟧\nshop.⟦money|util.cash⟧.fmt(1)\n",
        "shop/d.py": """
            from shop import ⟦money, |⟧rates⟦|
            from shop.util import cash⟧

            def show(other):
                return ⟦money|cash⟧.fmt(1), other.money, "money.txt"
        """,
        "shop/e.py": "from ⟦.|.util⟧ import ⟦money|cash⟧ as m\n",
        "tests/test_a.py": "mock.patch('shop.⟦money|util.cash⟧.fmt')\n",
    }
    HalfDone(project, files, saved).check("moved `shop.money` to `shop.util.cash`")


def test_a_whole_package_is_renamed(project, saved):
    files = {
        "src/shop/__init__.py": "",
        "src/shop/«util|tools»/__init__.py": "",
        "src/shop/«util|tools»/money.py": FMT,
        "src/shop/a.py": "from shop.⟦util|tools⟧ import money\nfrom .⟦util|tools⟧.money import fmt\n",
    }
    HalfDone(project, files, saved).check()


def test_a_function_is_moved_to_another_module(project, saved):
    files = {
        "shop/__init__.py": "",
        "shop/cart.py": f"import os\n⟦|from shop.money import fmt\n⟧\n«{FMT}\n|»def show():\n    return fmt(1)\n",
        "shop/money.py": f"RATE = 1\n«|{FMT}»",
        "shop/a.py": "from shop.cart import ⟦fmt, |⟧show⟦|\nfrom shop.money import fmt⟧\nfmt(1)\n",
        "shop/b.py": "from .⟦cart|money⟧ import fmt as f\n",
        "shop/c.py": "from shop import cart⟦|, money⟧\n⟦cart|money⟧.fmt(1), cart.show()\n",
        "tests/test_a.py": "mock.patch('shop.cart.fmt')\n",
    }
    HalfDone(project, files, saved).check("moved `fmt` from `shop.cart` to `shop.money`")


def test_a_module_is_merged_into_another(project, saved):
    files = {
        "«old.py|»": FMT,
        "money.py": f"RATE = 1\n«|{FMT}»",
        "a.py": "from ⟦old|money⟧ import fmt\n",
    }
    HalfDone(project, files, saved).check()


def test_members_leave_their_class(project, saved):
    files = {
        "cart.py": """
            from money import Money⟦|, weight⟧

            class Cart:«
                @staticmethod
                def shown(cents):
                    return f"{cents / 100:.2f} EUR"

                def weight(self, unit):
                    return sum(item.grams for item in self.items) / unit
            |»
                def line(self):
                    return ⟦self|Money⟧.shown(1), ⟦self.weight(|weight(self, ⟧1000)
            """,
        "money.py": """
            class Money:
                cents = 0«|

                @staticmethod
                def shown(cents):
                    return f"{cents / 100:.2f} EUR"

            def weight(cart, unit):
                return sum(item.grams for item in cart.items) / unit»
            """,
    }
    HalfDone(project, files, saved).check("moved `shown` from `Cart` to `Money`")
