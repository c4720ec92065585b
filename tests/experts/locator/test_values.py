"""What sets a function apart when passing tests run all its lines too."""

from tests.experts.locator.test_places import locate

SHOP = """
    _rates = {}

    def rates():
        if not _rates:
            _rates["usual"] = 2
            _rates["reduced"] = 1
        return _rates

    def first(items):
        return max(items, default=-1)

    def second(count):
        return max(count, 1)

    def bill(items, count):
        return first(items), second(count), len(rates())
    """
TESTS = """
    import pytest
    from shop import bill

    @pytest.mark.parametrize("n", range(2, 8))
    def test_some(n):
        assert bill([n], n) == (n, n, 2)

    def test_other():
        assert bill([], 5) == (0, 5, 2)
    """


def test_a_value_that_no_passing_test_has(project):
    suspects = locate(project.write({"shop.py": SHOP, "test_it.py": TESTS})).suspects
    by_name = {suspect.symbol.name: suspect for suspect in suspects}
    told = "`items` is an empty list in a failing test, and was not seen so in a passing one"
    assert told in by_name["first"].reasons
    assert by_name["first"].score > 2 * by_name["second"].score


def test_lines_that_run_once_in_a_process_are_not_rare(project):
    """They fill a table, so only the first passing test shows them."""
    lazy = locate(project.write({"shop.py": SHOP, "test_it.py": TESTS})).suspects
    filled = SHOP.replace("_rates = {}", "_rates = {'usual': 2, 'reduced': 1}")
    eager = locate(project.write({"shop.py": filled})).suspects
    scores = [next(s.score for s in own if s.symbol.name == "rates") for own in (lazy, eager)]
    assert scores[0] < 2 * scores[1]


def test_no_code_of_a_value_is_run(project):
    shop = """
        class Meta(type):
            def __eq__(cls, other):
                raise SystemExit("compared")

        class Odd(list, metaclass=Meta):
            def __len__(self):
                raise SystemExit("measured")

        def keep(value):
            return [value]
        """
    test = "from shop import *\n\ndef test_it():\n    assert keep(Odd()) is None\n"
    suspects = locate(project.write({"shop.py": shop, "test_it.py": test})).suspects
    assert [suspect.symbol.name for suspect in suspects] == ["keep"]
    assert suspects[0].line == 10
