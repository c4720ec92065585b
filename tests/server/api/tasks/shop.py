"""A small project for tasks, and replies for it."""

SHOP = {
    "pyproject.toml": "",
    "shop/__init__.py": "",
    "shop/cart.py": """
        LIMIT = 50


        def shipping(total, express=False):
            # Free from the limit on.
            if total >= LIMIT:
                cost = 0
            else:
                cost = 5
            return cost + 10 * express


        def average(prices):
            return sum(prices) // len(prices)


        class Cart:
            def __init__(self):
                self.items = []

            def merged(self, other): return self.items + other.items
    """,
    "tests/test_shipping.py": """
        from shop.cart import shipping

        def test_shipping():
            assert [shipping(49), shipping(50), shipping(50, True)] == [5, 0, 10]
    """,
}


def code(text):
    return f"Here you are:\n```python\n{text}\n```\nThat should do it."
