import pytest

from regreen_experts.core.sources import Sources
from regreen_experts.symbols import SymbolIndex
from regreen_experts.symbols.resolution import symbol_named_at

SHOP = {
    "src/shop/__init__.py": "from . import cart\nfrom .cart import Cart as Cart, parse\n",
    "src/shop/cart.py": """
        class Base:
            def total(self): ...
            def get(self): ...
        class Cart(Base):
            def total(self): ...
            def __enter__(self): return self
            @classmethod
            def empty(cls): return cls()
            @property
            def twin(self) -> "Cart": ...
        def parse(text): ...
        def load() -> Cart | None: ...
    """,
    "src/shop/json.py": "def loads(text): ...\n",
    "other.py": "def parse(text): ...\n",
    "tests/conftest.py": """
        import pytest, shop
        @pytest.fixture
        def basket():
            yield shop.Cart()
    """,
}
CART = "from shop import Cart\n"


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("def ^own(): ...", "own"),
        ("def own(): ...\n'é😀'; ^own(\nif", "own"),
        ("from shop.cart import ^parse", "parse"),
        ("from shop import parse as read\n^read()", "parse"),
        ("from shop.cart import *\n^parse()", "parse"),
        ("import shop.cart\nshop.cart.^parse()", "parse"),
        ("import shop.cart as c\nc.^parse()", "parse"),
        ("def f():\n    from shop import cart\n    cart.^parse()", "parse"),
        (CART + "Cart().^total()", "Cart.total"),
        (CART + "def f():\n    c = Cart()\n    c.^get()", "Base.get"),
        (CART + "def f(c: 'Cart'): c.^total()", "Cart.total"),
        (CART + "Cart.empty().twin.^total()", "Cart.total"),
        (CART + "with Cart() as c: c.^total()", "Cart.total"),
        (CART + "class A(Cart):\n    def total(self): super().^total()", "Cart.total"),
        (CART + "class A(Cart):\n    def f(me): me.^get()", "Base.get"),
        (
            CART + "class A:\n  def a(self): self.c = Cart()\n  def b(self): self.c.^get()",
            "Base.get",
        ),
        ("from shop.cart import load\nload().^total()", "Cart.total"),
        ("def test(basket): basket.^total()", "Cart.total"),
        ("^parse()", None),
        ("from dateutil.parser import parse\n^parse()", None),
        ("import json\njson.^loads()", None),
        ("from shop import parse\ndef f(parse): ^parse()", None),
        ("from shop import parse\ndef f(^parse=1): ...", None),
        ("from shop import parse\n[^parse() for parse in x]", None),
        ("from shop import parse\nf(^parse=1)", None),
        ("from shop import parse\nx.^parse()", None),
        ("from shop import parse\n# ^parse()", None),
        ("from shop import parse\n'^parse()'", None),
        ("from shop import parse\nif x:\n    from other import parse\n^parse()", None),
        (CART + "{}.^get()", None),
        (CART + "def f(c: list[Cart]): c.^get()", None),
        (CART + "def f():\n    c = Cart()\n    c = {}\n    c.^get()", None),
        (CART + "class A(Cart):\n    @staticmethod\n    def f(x): x.^get()", None),
        ("class A:\n    def own(self): ...\n    def f(self): ^own()", None),
        ("a = b\nb = a\nclass C(C): ...\na.x; C().^x()", None),
        ("a = b\nb = a\na.^x()", None),
    ],
)
def test_a_name_means_what_python_would_take_it_for(project, code, expected):
    before = code[: code.index("^")].split("\n")
    sources = Sources(project.write(SHOP).root, {"tests/test_it.py": code.replace("^", "")})

    found = symbol_named_at(SymbolIndex(sources), "tests/test_it.py", len(before), len(before[-1]))

    assert (found and found.name) == expected
    assert not found or found.file != "other.py"


@pytest.mark.parametrize("code", ["def f(x):\n    x = x.y\n", "def f():\n    return f().y\n"])
def test_a_name_that_is_defined_by_itself_means_nothing(project, code):
    index = SymbolIndex(Sources(project.root, {"m.py": code}))

    assert symbol_named_at(index, "m.py", 2, len(code.splitlines()[1]) - 1) is None
