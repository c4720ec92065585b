import pytest

from tests.experts.operations.changes import HalfDone

TAX = {
    "shop/__init__.py": """
        from shop.tax import ⟦add_tax as add_tax|with_tax as with_tax⟧

        __all__ = ["⟦add_tax|with_tax⟧"]
    """,
    "shop/tax.py": '''
        def «add_tax|with_tax»(amount):
            """Adds the tax. The word add_tax stays in prose.

            >>> ⟦add_tax|with_tax⟧(10)
            """
            return amount * 1.2
    ''',
    "shop/cart.py": """
        import shop.tax
        from shop import tax as rules
        from . import ⟦add_tax|with_tax⟧
        from .tax import ⟦add_tax|with_tax⟧ as taxed

        def total(prices):
            "é", shop.tax.⟦add_tax|with_tax⟧(1), rules.⟦add_tax|with_tax⟧(1), taxed(1)
            return f"{⟦add_tax|with_tax⟧(1)}", getattr(rules, "⟦add_tax|with_tax⟧")

        def shadowed(add_tax, other):
            return add_tax(1), other.add_tax, dict(add_tax=1), "add_tax"
    """,
    "shop/starred.py": "from shop.cart import *\n⟦add_tax|with_tax⟧(1)",
    "shop/half.py": "from shop.tax import «add_tax|with_tax»\n⟦add_tax|with_tax⟧(1)\n",
    "shop/own.py": "def add_tax(): ...\nadd_tax()\n",
    "shop/foreign.py": "from billing import add_tax\nadd_tax()\n",
    "tests/test_cart.py": """
        from shop import cart

        @mock.patch("shop.cart.⟦add_tax|with_tax⟧")
        @mock.patch("shop.own.add_tax")
        def test_total(monkeypatch):
            monkeypatch.setattr(cart, "⟦add_tax|with_tax⟧", None)
    """,
}


def test_a_function_is_renamed_in_imports_calls_and_strings(project, saved):
    HalfDone(project, TAX, saved).check("renamed `add_tax` to `with_tax`")


def test_a_method_is_told_from_its_namesakes(project):
    files = {
        "cart.py": """
            class Cart:
                def «total|amount»(self):
                    return sum(self.prices)

                def show(self):
                    return self.⟦total|amount⟧()

            class Gift(Cart):
                def ⟦total|amount⟧(self):
                    return super().⟦total|amount⟧() + 1

            class Invoice:
                def total(self): ...
        """,
        "report.py": """
            from collections import Counter
            from cart import Cart, Gift, Invoice

            def report(one: "Cart", other: Invoice, many: list[Gift], cart, invoice, thing):
                one.⟦total|amount⟧(), other.total(), Gift().⟦total|amount⟧(), Counter().total()
                [each.⟦total|amount⟧() for each in many]
                cart.⟦total|amount⟧(), invoice.total()
                thing.total()
                mock.patch("cart.Cart.⟦total|amount⟧"), mock.patch.object(Invoice, "total")
        """,
    }
    assert HalfDone(project, files).check("renamed `Cart.total` to `amount`").unsure == [
        "report.py:8"
    ]


def test_a_class_its_field_and_a_constant_at_once(project):
    files = {
        "cart.py": """
            «LIMIT|MOST_ITEMS» = 10

            class «Cart|Basket»:
                __slots__ = ("⟦owner|customer⟧",)

                def __init__(self, name):
                    self.«owner|customer» = name

                def clear(self) -> "⟦Cart|Basket⟧":
                    self.⟦owner|customer⟧ = None
                    return ⟦Cart|Basket⟧(⟦LIMIT|MOST_ITEMS⟧)
        """,
        "use.py": "from cart import ⟦Cart|Basket⟧\n⟦Cart|Basket⟧('a').⟦owner|customer⟧\n",
    }
    HalfDone(project, files).check()


def test_a_records_field_is_renamed_in_its_constructor_too(project):
    files = {
        "order.py": "@dataclass\nclass Order:\n    «cents|amount»: int\n    note: str = ''\n",
        "use.py": """
            from order import Order
            print(Order(⟦cents|amount⟧=1).⟦cents|amount⟧, Order(1), dict(cents=1))
        """,
    }
    HalfDone(project, files).check()


@pytest.mark.parametrize(
    "text",
    [
        "def «old|new»(a):\n    return a + 1\n«|old = new\n»old(1)\n",
        "def f(a):\n    return a «+|-» 1\nf(1)\n",
        "«def old(a):\n    return a + 1|def new():\n    print('something else')»\nold(1)\n",
        "«A = 1\n|»B = 2\n«|C = 1\n»print(A)\n",
    ],
)
def test_what_is_no_rename_gets_no_edit(project, text):
    HalfDone(project, {"a.py": text}).check()


def test_the_definition_itself_can_be_what_was_left_behind(project):
    files = {
        "tax.py": "def ⟦add_tax|with_tax⟧(a):\n    return a\n",
        "cart.py": "from tax import «add_tax|with_tax»\n«add_tax|with_tax»(1)\n",
    }
    HalfDone(project, files).check_guess()


def test_a_mistyped_use_is_no_reason_to_rename_the_definition(project):
    done = HalfDone(project, {"a.py": "def total():\n    return 1\n\n«total|totl»()\n"})
    assert not any(own.guesses for own in done.operations)


def test_a_member_is_renamed_in_patterns_and_keys(project):
    kinds = """
        from enum import Enum
        from typing import TypedDict

        class State(Enum):
            «DONE|FINISHED» = "done"
            NEW = "new"

        class Row(TypedDict):
            «mail|email»: str
            name: str
        """
    uses = """
        from kinds import Row, State

        def shown(state, row: Row, other: dict):
            match state:
                case State.⟦DONE|FINISHED⟧:
                    return State["⟦DONE|FINISHED⟧"], other["DONE"], other["mail"]
            return row["⟦mail|email⟧"], row.get("⟦mail|email⟧"), Row(⟦mail|email⟧="a", name="b")
        """
    HalfDone(project, {"kinds.py": kinds, "uses.py": uses}).check()
