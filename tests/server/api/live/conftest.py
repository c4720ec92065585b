import pytest

from tests.following import User

SHOP = {
    "shop.py": """
        import json, pathlib

        FEE = 5

        def fee():
            return FEE

        def total(prices):
            net = sum(prices)
            if net > 100:
                return net
            return net + fee()

        def label(name):
            return name.title()

        def rate():
            return json.loads(pathlib.Path(__file__).with_name("rate.json").read_text())

        def greeting():
            return "hello"

        GREETING = greeting()
        """,
    "rate.json": "3",
    "conftest.py": "import pytest\n\n@pytest.fixture\ndef name():\n    return 'tea'\n",
    "test_total.py": """
        from shop import total

        def test_small():
            prices = [1, 2]
            assert total(prices) == 8

        def test_large():
            assert total([200]) == 200
        """,
    "test_words.py": """
        import shop

        def test_label(name):
            assert shop.label(name) == "Tea"

        def test_rate():
            assert shop.rate() == 3

        def test_greeting():
            assert shop.GREETING == "hello"
        """,
}


@pytest.fixture
def user(project):
    """At rest, in a green project."""
    with User(project.write(SHOP)) as user:
        assert user.save(rests=True) == []
        yield user
