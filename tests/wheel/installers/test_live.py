"""Edits are swapped into a warm process on each Python, whose bytecode differs."""

import pytest
import uv

from tests.following import User, workers
from tests.wheel.installers.test_installers import install, python

FILES = {
    "shop/__init__.py": "",
    "shop/cart.py": """
        import functools

        def logged(function):
            @functools.wraps(function)
            def call(*arguments):
                return function(*arguments)

            return call

        def fee():
            return 5

        class Cart:
            def __init__(self, prices: list):
                self.prices = prices

            @logged
            def total(self):
                return sum(price for price in self.prices) + fee()
        """,
    "tests/__init__.py": "",
    "tests/conftest.py": "import pytest\n\n@pytest.fixture\ndef prices():\n    return [1, 2]\n",
    "tests/test_cart.py": """
        from shop.cart import Cart

        def test_total(prices):
            assert Cart(prices).total() == 8
        """,
}


@pytest.mark.parametrize("version", ["3.9", "3.12", "3.13", "3.14", "3.15"])
def test_edits_are_swapped_in(project, tmp_path, version):
    install(uv.find_uv_bin(), "venv", "--python", python(version), theirs := tmp_path / "venv")
    needed = {"3.9": "pytest==7.0.0", "3.12": "pytest==8.0.0"}.get(version, "pytest")
    install(uv.find_uv_bin(), "pip", "install", "--python", theirs, needed)
    with User(project.write(FILES), python=str(theirs)) as user:
        assert user.save(rests=True) == []
        before = workers()
        edits = [
            ("shop/cart.py", "return 5", "more = 1\n    return 5 + more"),
            ("shop/cart.py", "return function(*arguments)", "return -function(*arguments)"),
            ("shop/cart.py", "self.prices = prices", "self.costs = prices"),
            ("shop/cart.py", "sum(price for", "sum(2 * price for"),
            ("tests/test_cart.py", "== 8", "== 9"),
        ]
        for file, old, new in edits:
            assert user.edit(file, old, new) == ["test_total"]
            assert user.shown["test_total"].lines
            assert user.edit(file, new, old) == []
        assert workers() == before != set()
