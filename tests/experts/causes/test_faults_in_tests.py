import pytest

from regreen_experts.causes import test_bug as finder
from regreen_experts.causes.misspellings import may_be_meant
from regreen_experts.evidence.results import Failure, Frame
from tests.experts.causes.failing import TEST, found, shop, texts

CART = 'def total(lines):\n    return sum(line["price"] for line in lines)\n\nCOLOUR = "colour"\n'
HEAD = "from shop.cart import COLOUR, total"
FIXTURE = "import pytest\n\n@pytest.fixture\ndef lines():\n    return []\n"


@pytest.fixture
def cart(project):
    return project.write(shop(CART, "assert total([]) == 0", HEAD)).commit()


@pytest.mark.parametrize(
    ("head", "body", "mended"),
    [
        (HEAD, "assert total([] == 0", "    assert total([]) == 0"),
        (HEAD, "assert json.dumps(1)", "import json"),
        (HEAD, "lines = []; assert liens == []", "    lines = []; assert lines == []"),
        ("from shop.cart import COLOUR", "assert total([]) == 0", "from shop.cart import total"),
    ],
)
def test_an_error_that_shows_the_fault_needs_no_run(cart, head, body, mended):
    cause = found(finder, cart.write(shop(CART, body, head)))
    assert cause.places[0].file == TEST
    assert mended in texts(cause.test_edits)[TEST].splitlines()


@pytest.mark.parametrize(
    ("fixture", "asked", "file", "mended"),
    [
        (FIXTURE, "liens", TEST, "def test_it(lines): ...\n"),
        (FIXTURE.replace("lines", "order"), "lines", TEST, "def test_it(order): ...\n"),
        (FIXTURE.replace("@pytest.fixture\n", ""), "lines", "conftest.py", FIXTURE),
    ],
)
def test_a_fixture_that_is_not_found(project, fixture, asked, file, mended):
    project.write({"conftest.py": FIXTURE, TEST: "def test_it(lines): ...\n"}).commit()
    project.write({"conftest.py": fixture, TEST: f"def test_it({asked}): ...\n"})
    message = f"('{asked}', <FixtureRequest for <Function test_it>>)"
    failure = Failure(f"{TEST}::test_it", "FixtureLookupError", message, place=Frame(TEST, 1))
    assert texts(found(finder, project, failure).test_edits) == {file: mended}


@pytest.mark.parametrize(
    "body",
    [
        "assert total([]) == 1",
        "assert total([{}]) == 0",
        "assert total([], tax=1) == 0",
        'assert total([{"prices": [1]}]) == 1',
        'assert COLOUR == "color"',
        "discount([])",
    ],
)
def test_a_test_that_asks_for_something_else_is_not_at_fault(cart, body):
    assert found(finder, cart.write(shop(CART, body, HEAD))) is None


@pytest.mark.parametrize(
    ("word", "known", "is_meant"),
    [
        ("receive", "recieve", True),
        ("normalize", "normalise", True),
        ("userId", "user_id", True),
        ("carts", "cart", True),
        ("recieve", "receive", False),
        ("add_itme", "add_item", False),
    ],
)
def test_a_correction_or_a_variant_is_no_typo(word, known, is_meant):
    assert may_be_meant(word, known) == is_meant
