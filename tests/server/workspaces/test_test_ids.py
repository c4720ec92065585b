"""Which tests there are, and what they are called."""

import pytest

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.job import Job
from tests.server.workspaces.rows import BUGGY, SHOP, assert_fixed, fix, repairs

ODD_IDS = """
    import unittest
    import pytest
    from shop import total

    @pytest.mark.parametrize(
        "tax", [0, 5, 6, 7, 0], ids=["a b", "a b [1]", "x::y", "价格", "a b [1] "]
    )
    def test_ids(tax):
        assert total(7, tax) == 7 + tax

    class TestOuter:
        class TestInner:
            def test_nested(self):
                assert total(7, 5) == 12

        def test_nested(self):
            assert total(7, 0) == 7

    class Old(unittest.TestCase):
        def test_parts(self):
            for tax in (0, 5, 0):
                with self.subTest(tax=tax):
                    self.assertEqual(total(7, tax), 7 + tax)
    """


def test_each_failure_is_on_the_right_test(project):
    repair = fix(project.write({"shop.py": BUGGY, "test_shop.py": ODD_IDS}))
    assert_fixed(repair)
    found = {f.test.partition("::")[2]: f.message.splitlines()[0] for f in repair.run.failures}
    assert found == {
        "test_ids[a b [1]]": "assert 2 == (7 + 5)",
        "test_ids[x::y]": "assert 1 == (7 + 6)",
        r"test_ids[\u4ef7\u683c]": "assert 0 == (7 + 7)",
        "TestOuter::TestInner::test_nested": "assert 2 == 12",
        "Old::test_parts": "2 != 12",
    }


def test_an_odd_id_can_be_named(project):
    named = ["test_shop.py::test_ids[x::y]", "test_shop.py::test_ids[a b [1]]"]
    run = repairs(project.write({"shop.py": BUGGY, "test_shop.py": ODD_IDS})).run_tests(
        Job(), named
    )
    assert run.outcomes == dict.fromkeys(named, "failed")


FRESH_IDS = """
    import uuid
    import pytest
    from shop import total

    @pytest.mark.parametrize("order, tax", [(str(uuid.uuid4()), tax) for tax in (0, 5)])
    def test_total(order, tax):
        assert total(7, tax) == 7 + tax

    @pytest.mark.parametrize("order", [str(uuid.uuid4())])
    def test_other(order):
        assert OTHER
    """


def test_ids_that_change_at_each_collection(project):
    project.write({"shop.py": BUGGY, "test_shop.py": FRESH_IDS.replace("OTHER", "total(1, 0)")})
    repair = fix(project)
    assert_fixed(repair)
    assert_fixed(repairs(project).verify_again(Job(), repair))
    project.write({"test_shop.py": FRESH_IDS.replace("OTHER", "total(7, 5) == 2")})
    assert repairs(project).verify_again(Job(), repair) is None


@pytest.mark.parametrize(
    ("files", "named", "told"),
    [
        (SHOP, ["test_shop.py::test_total", "test_shop.py::test_gone"], "test_gone"),
        (SHOP, ["shop.py"], "shop.py"),
        (SHOP | {"pytest.ini": "[pytest]\naddopts = --no-such-option"}, [], "--no-such-option"),
    ],
)
def test_what_pytest_cannot_run_is_an_error(project, files, named, told):
    with pytest.raises(RegreenError, match=told):
        fix(project.write(files), *named)


@pytest.mark.parametrize(("named", "told"), [([], "no test"), (["test_gone.py"], "test_gone.py")])
def test_no_test_at_all_is_wrong_use(project, named, told):
    answer = project.write({"shop.py": BUGGY}).json("fix", *named)
    assert (answer["status"], answer["exit"]) == ("error", 2)
    assert told in answer["message"]
