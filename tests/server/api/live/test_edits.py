"""What each kind of edit runs and restarts, before the run of all tests has begun."""

import sys

import pytest

from tests.following import User, workers
from tests.server.api.live.conftest import SHOP

forks = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux keeps its process.")


@forks
def test_bodies_test_files_and_data_keep_the_process(user):
    assert user.save({"test_extra.py": "import missing\n"}, rests=True) == ["test_extra.py"]
    user.marks.clear()
    before = workers()
    assert user.edit("shop.py", "net + fee()", "net - fee()") == ["test_small"]
    assert user.ran == ["test_small", "test_large"]
    assert user.marks["test_total.py::test_small"].message.startswith("assert -2 == 8")

    # The lines of the functions below it move.
    moved = "net + fee()\n\n\n\ndef label(name):\n    name = name.missing\n"
    assert user.edit("shop.py", "net - fee()\n\ndef label(name):\n", moved) == ["test_label"]
    assert user.edit("shop.py", "    name = name.missing\n", "") == []
    assert user.save({"rate.json": "{"}) == ["test_rate"]
    line = user.project.read("shop.py").splitlines().index("def rate():") + 2
    assert user.marks["test_words.py::test_rate"].frames[-1].line == line
    assert user.save({"rate.json": "3"}) == []
    assert user.ran[0] == "test_rate"

    added = "def test_new(name):\n    assert name == 'coffee'\n\ndef test_large"
    assert user.edit("test_total.py", "def test_large", added) == ["test_extra.py", "test_new"]
    assert user.marks["test_total.py::test_new"].message.startswith("assert 'tea' == 'coffee'")
    assert len(workers() & before) == 1


def test_what_a_swap_would_miss_starts_anew(user):
    edits = [
        ("shop.py", "FEE = 5", "FEE = 6", ["test_small"]),
        ("shop.py", 'return "hello"', 'return "hi"', ["test_greeting"]),
        ("shop.py", "def label(name)", "def label(name, case)", ["test_label"]),
        ("conftest.py", "'tea'", "'coffee'", ["test_label"]),
    ]
    for file, old, new, red in edits:
        assert user.edit(file, old, new) == red
        assert user.edit(file, new, old) == []
    assert user.edit("shop.py", "FEE = 5", "FEE = (")
    assert {failure.exception for failure in user.marks.values()} == {"SyntaxError"}
    assert user.edit("shop.py", "FEE = (", "FEE = 5") == []


def test_a_file_that_the_suite_leaves_out_gets_no_mark(project):
    manual = "from shop import total\n\ndef test_manual():\n    assert total([1]) == 0\n"
    files = {"test_shop.py": manual, "pytest.ini": "[pytest]\naddopts = --ignore=test_shop.py\n"}
    with User(project.write(SHOP | files)) as user:
        user.save()
        assert user.edit("shop.py", "net + fee()", "net - fee()") == ["test_small"]


def test_the_run_of_all_tests_finds_what_the_map_hides(project):
    cached = "import functools, shop\n\nfee = functools.cache(shop.fee)\n\n"
    tests = "def test_first():\n    assert fee()\n\ndef test_second():\n    assert fee() == 5\n"
    files = {"test_z.py": cached + tests}
    with User(project.write(SHOP | files)) as user:
        user.save(rests=True)
        assert user.edit("shop.py", "return FEE", "return FEE + 1") == ["test_small"]
        assert user.save(rests=True) == ["test_second", "test_small"]


def test_a_test_that_needs_another_before_it_is_not_run_alone_again(project):
    tests = """
        import shop
        seen = []

        def test_first():
            seen.append(1)

        def test_second():
            assert shop.label("a") and seen
        """
    with User(project.write(SHOP | {"test_z.py": tests})) as user:
        user.save(rests=True)
        assert user.edit("shop.py", "name.title()", "str(name).title()", rests=True) == []
        assert user.edit("shop.py", "str(name).title()", "name.title()") == []


@pytest.mark.parametrize("flags", [{"fork": False}, {"runner": "unittest"}], ids=str)
def test_other_runners_and_systems_keep_no_state_of_older_code(project, flags):
    files = {
        "shop.py": "import functools\r\n\r\n@functools.cache\r\ndef fee():\r\n    return 5\r\n",
        "test_shop.py": """
            import unittest, shop

            class Fees(unittest.TestCase):
                def test_fee(self):
                    self.assertEqual(shop.fee(), 5)
            """,
    }
    files["shop.py"] = ("\ufeff# Gebühr\r\n" + files["shop.py"]).encode()
    with User(project.write(files), **flags) as user:
        user.save(rests=True)
        assert user.edit("shop.py", "return 5", "return 6") == ["test_fee"]
        assert user.broke == {"test_fee": ("shop.py", 6)}
        assert user.edit("shop.py", "return 6", "return 5") == []
        assert user.edit("test_shop.py", "(), 5", "(), 7") == ["test_fee"]


def test_a_slow_suite_runs_the_likely_files_first_and_then_all(project):
    many = {f"other/test_{n}.py": "" for n in range(151)}
    hidden = "def test_far():\n    assert __import__('sh' + 'op').total([1]) == 6\n"
    files = {"far/test_far.py": hidden, "pytest.ini": "[pytest]\ntestpaths = test_*.py far\n"}
    with User(project.write(SHOP | many | files)) as user:
        user.save()
        assert "test_small" in user.edit("shop.py", "net + fee()", "net - fee()")
        assert user.ran[0] == "test_small"
        assert user.save(rests=True) == ["test_far", "test_small"]
        assert user.edit("shop.py", "net - fee()", "net + fee()") == []
        assert user.edit("conftest.py", "import pytest", "import missing") == ["."]
        assert user.edit("conftest.py", "import missing", "import pytest") == []
