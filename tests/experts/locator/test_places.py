"""Faults that no test is seen to run, and failures that have different causes."""

import pytest

from regreen.api import Workspace
from regreen_experts.core.job import Job

PRICE = "\n\ndef price(kind):\n    return RATES[kind] * 10\n"
TEST = "def test_price():\n    {}\n    assert price('food') == 20\n"


def locate(project, *tests, **options):
    return Workspace(project.root).repairs.locate(Job(), tests, **options)


def places(suspects):
    return [(suspect.symbol.name, suspect.line) for suspect in suspects]


@pytest.mark.parametrize("lazily", [False, True])
def test_what_shaped_a_table_at_import_is_suspect(project, lazily):
    shop = (
        "BASE, OTHER = 1, 2\n"
        "UNUSED = 5\n"
        "RATES = {'food': BASE}\n"
        "RATES['food'] += 3\n"
        "def register(kind):\n"
        "    RATES[kind] = 1\n"
        "register('toys')\n"
        "for kind in ['books']:\n"
        "    RATES.update({kind: 4})\n"
    )
    load = "from shop import price"
    test = TEST.format(load) if lazily else f"{load}\n" + TEST.format("pass")
    suspects = locate(project.write({"shop.py": shop + PRICE, "test_shop.py": test})).suspects
    assert {(s.symbol.name, s.symbol.line, s.symbol.end_line) for s in suspects} >= {
        ("price", 12, 13),
        ("RATES", 3, 3),
        ("<module>", 1, 1),
        ("<module>", 4, 4),
        ("register", 5, 6),
        ("<module>", 7, 7),
        ("<module>", 8, 9),
    }
    assert "UNUSED" not in [suspect.symbol.name for suspect in suspects]
    assert sum(suspect.score for suspect in suspects) == pytest.approx(1)
    assert next(s.score for s in suspects if s.symbol.name == "RATES") > 0.01


def test_the_failing_statement_outweighs_those_that_passed(project):
    project.write(
        {
            "shop.py": """
                def first(n):
                    n = n + 1
                    return n

                def second(n):
                    n = n - 2
                    return n
                """,
            "test_shop.py": """
                import pytest
                from shop import first, second

                @pytest.fixture
                def tidy():
                    yield
                    first(0)

                def test_both(tidy):
                    assert first(1) == 2
                    got = second(1)
                    assert got == 3
                """,
        }
    )
    best, other = locate(project).suspects
    assert best.symbol.name == "second"
    assert best.score > 2 * other.score


def test_unrelated_failures_get_their_own_suspects_and_values_come_on_request(project):
    project.write(
        {
            "shop.py": "def add(a, b):\n    return a - b\n\ndef half(a):\n    return a * 2\n",
            "test_shop.py": """
                from shop import add, half

                def test_add():
                    assert add(1, 2) == 3

                def test_zero():
                    assert add(1, 0) == 1

                def test_half():
                    assert half(4) == 2
                """,
        }
    )
    location = locate(project)
    assert not location.visits
    assert {e.failures[0].test: places(e.suspects) for e in location.groups} == {
        "test_shop.py::test_add": [("add", 2)],
        "test_shop.py::test_half": [("half", 5)],
    }

    named = locate(project, "test_shop.py::test_add", values=True)
    assert list(named.run.outcomes) == ["test_shop.py::test_add"]
    assert "run by 1 failing test and 1 passing test" in named.suspects[0].reasons
    visits = named.visits[named.suspects[0].symbol]
    assert [(visit.failing, visit.result.text) for visit in visits] == [(True, "-1"), (False, "1")]
