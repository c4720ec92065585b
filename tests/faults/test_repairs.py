"""Whole repairs in which the failure looks like something that it is not."""

import socket

import pytest

from regreen_experts.core.errors import RegreenError
from tests.server.workspaces.rows import changed_lines, fix, locate


def test_an_inverted_assertion_in_a_new_line(project):
    source = "def age(users, name):\n    user = users.get(name)\n{}    return user['age']\n"
    test = "from shop import age\n\ndef test_age():\n    assert age({'a': {'age': 3}}, 'a') == 3\n"
    project.write({"shop.py": source.format(""), "test_shop.py": test}).commit()
    project.write({"shop.py": source.format("    assert user is None\n")})
    assert changed_lines(fix(project)) == [("shop.py", "assert user is not None")]


def test_a_removed_import_is_not_simply_put_back(project):
    source = "{}def one():\n    return {}\n\ndef has():\n    return bool(shutil.which('no such'))\n"
    test = "from shop import has\n\ndef test_has():\n    assert not has()\n"
    before = source.format("import shutil\n\n", "shutil.which('')")
    project.write({"shop.py": before, "test_shop.py": test}).commit()
    repair = fix(project.write({"shop.py": source.format("", "None")}), budget=10)
    assert repair.status in ("doubtful", "unfixed")
    assert repair.causes[0].explanation.startswith("You removed the import of `shutil`")


def test_cases_whose_ids_change_between_processes(project):
    source = "def gap(a, b):\n    if a > b:\n        return a + b\n    return b - a\n"
    test = """
        import pytest
        from shop import gap

        @pytest.mark.parametrize("pair", {(str(a), str(b)) for a in range(9) for b in range(9)})
        def test_gap(pair):
            a, b = map(int, pair)
            assert gap(a, b) == abs(a - b)
        """
    repair = fix(project.write({"shop.py": source, "test_shop.py": test}))
    assert (repair.status, changed_lines(repair)) == ("fixed", [("shop.py", "return a - b")]), (
        repair.message
    )


CLIENT = """\
import socket

def download(path):
    socket.create_connection(("127.0.0.1", {port}))

def get(path, transport=None):
    send = transport if transport {test} None else download
    return send(path).upper()
"""
MOCKED = """\
import pytest
from shop import get

@pytest.mark.parametrize("path", "abcd")
def test_get(path):
    assert get(path, str) == path.upper()
"""


@pytest.fixture
def closed_port():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


@pytest.mark.parametrize("is_committed", [False, True])
def test_a_slip_that_bypasses_a_mock(project, closed_port, is_committed):
    source = CLIENT.format(port=closed_port, test="is not")
    project.write({"shop.py": source, "test_shop.py": MOCKED}).commit()
    project.write({"shop.py": source.replace("is not", "is")})
    if is_committed:
        project.commit()
    repair = fix(project)
    assert len(repair.failures) == 4
    assert changed_lines(repair) == [("shop.py", source.splitlines()[6].strip())]


def test_a_service_that_the_earlier_source_needs_too(project, closed_port):
    source = CLIENT.format(port=closed_port, test="is")
    project.write({"shop.py": source, "test_shop.py": MOCKED}).commit()
    project.write({"shop.py": source.replace("upper", "title")})
    with pytest.raises(RegreenError, match="4 tests could not reach"):
        fix(project)


@pytest.mark.parametrize("called", ["rate", "price"])
def test_a_cached_function_that_was_first_called_at_import(project, called):
    source = """
        import functools

        @functools.cache
        def rate(base, extra):
            return base - extra

        def price(base, extra):
            return rate(base, extra)

        USUAL = rate(10, 2)
        """
    test = f"import shop\n\ndef test_it():\n    assert shop.{called}(10, 2) == 12\n"
    repair = fix(project.write({"shop.py": source, "test_shop.py": test}))
    assert "rate" in [suspect.symbol.name for suspect in repair.suspects]
    assert called == "price" or changed_lines(repair) == [("shop.py", "return base + extra")]


def test_a_main_module_at_the_top_is_not_taken_for_a_shadowed_one(project):
    test = "import shop\n\ndef test_sum():\n    assert 1 + 1 == 3\n    shop.later()\n"
    files = {"__main__.py": "print(1)\n", "shop.py": "def later():\n    pass\n"}
    repair = fix(project.write(files | {"test_shop.py": test}))
    assert (repair.status, repair.suspects, repair.run.shadowed) == ("unfixed", (), {})


def test_a_failure_at_import_is_named_by_its_line_once(project):
    test = "from shop import *\n\ndef test_it():\n    assert LIMIT == 77\n"
    files = {"shop.py": "import os\nos.no_such_thing(1, 2)\n", "test_a.py": test, "test_b.py": test}
    repair = fix(project.write(files), budget=5)
    assert "Look at shop.py:2" in repair.message
    assert "<module>" not in repair.message
    assert [suspect.line for suspect in repair.suspects].count(2) == 1


def test_names_stand_in_for_a_trace_that_is_lost(project):
    source = """
        import os

        def close(code):
            os._exit(code)

        def finish():
            close(3)

        def other():
            pass
        """
    test = "from shop import finish\n\ndef test_finish():\n    finish()\n"
    suspects = locate(project.write({"shop.py": source, "test_shop.py": test})).suspects
    assert {suspect.symbol.name for suspect in suspects} == {"finish", "close"}
    assert any(reason.startswith("can be reached by") for reason in suspects[0].reasons)


def test_a_loop_that_never_ends_in_nine_cases(project):
    source = (
        "def up_to(n):\n    total = 0\n    while n >= 0:\n        total += n\n"
        "        n -= 0\n    return total\n"
    )
    test = """
        import pytest
        from shop import up_to

        @pytest.mark.parametrize("n", range(1, 10))
        def test_up_to(n):
            assert up_to(n) == n * (n + 1) // 2
        """
    # A case that waited out this limit would take longer than the tests may.
    repair = fix(project.write({"shop.py": source, "test_shop.py": test}), test_timeout=3600)
    assert changed_lines(repair) == [("shop.py", "n -= 1")]


def test_a_function_that_has_returned_before_a_conftest_fails(project):
    source = """
        def is_valid(name):
            return not name

        def register(name):
            if not is_valid(name):
                raise ValueError(name)
        """
    files = {"shop.py": source, "conftest.py": "import shop\nshop.register('tea')\n"}
    suspects = locate(project.write(files | {"test_shop.py": "def test_it(): ...\n"})).suspects
    assert {suspect.symbol.name for suspect in suspects} == {"register", "is_valid"}
