"""Where the fault is, and how it shows."""

import pytest

from tests.server.workspaces.rows import (
    BUGGY,
    FIXED,
    SHOP,
    TEST,
    assert_fixed,
    changed_lines,
    fix,
    left_running,
    locate,
)

IN_A_POOL = """
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
    from shop import total

    def test_total():
        with POOL as pool:
            assert pool.submit(total, 7, 5).result() == 12
    """
ELSEWHERE = {
    "thread": {"test_shop.py": IN_A_POOL.replace("POOL", "ThreadPoolExecutor(1)")},
    "process": {
        "test_shop.py": IN_A_POOL.replace(
            "POOL", "ProcessPoolExecutor(1, multiprocessing.get_context('spawn'))"
        )
    },
    "import": {
        "shop.py": BUGGY + "\n\nPRICES = [total(7, 5), total(3, 3)]\n",
        "test_shop.py": "from shop import PRICES\n\ndef test_all():\n    assert PRICES == [12, 6]",
    },
    "doctest": {
        "pytest.ini": "[pytest]\naddopts = --doctest-modules",
        "shop.py": BUGGY.replace(":\n", ':\n    """\n    >>> total(7, 5)\n    12\n    """\n'),
    },
}


@pytest.mark.parametrize("where", ELSEWHERE)
def test_the_fault_runs_outside_the_tests_own_call(project, where):
    repair = fix(project.write({"shop.py": BUGGY} | ELSEWHERE[where]))
    assert_fixed(repair)
    assert "total" in [suspect.symbol.name for suspect in repair.suspects[:2]]


@pytest.mark.parametrize(
    ("source", "line"),
    [
        (
            "def up_to(n, i=0):\n    while i < n:\n        i -= 1\n    return sum(range(i + 1))\n",
            "i += 1",
        ),
        (
            "def up_to(n):\n    if n == 0:\n        return 0\n    return n + up_to(n + 1)\n",
            "return n + up_to(n - 1)",
        ),
    ],
    ids=["loop", "recursion"],
)
def test_the_failing_test_never_ends(project, source, line):
    test = "from shop import up_to\n\ndef test_up_to():\n    assert [up_to(3), up_to(4)] == [6, 10]"
    repair = fix(project.write({"shop.py": source, "test_shop.py": test}), test_timeout=0.5)
    assert_fixed(repair, line=line)
    assert repair.suspects[0].symbol.name == "up_to"
    assert left_running() == []


def test_the_fault_is_in_a_table(project):
    source = """
        POSTED = {
            "voucher": True,
        }

        def is_posted(kind):
            return POSTED[kind]
        """
    test = """
        from shop import POSTED, is_posted

        def test_voucher():
            assert (is_posted("voucher"), POSTED) == (False, {"voucher": False})
        """
    repair = fix(project.write({"shop.py": source, "test_shop.py": test}))
    assert_fixed(repair, line='"voucher": False,')
    assert repair.suspects[0].symbol.name == "POSTED"


@pytest.mark.parametrize(
    ("source", "exception", "line"),
    [
        (FIXED.replace(":", ""), "SyntaxError", "def total(price, tax):"),
        ("from money import roundd\n" + FIXED, "ImportError", "from money import rounded"),
    ],
    ids=["syntax", "import"],
)
def test_an_error_stops_collection(project, source, exception, line):
    project.write(SHOP | {"shop.py": source, "money.py": "def rounded(x):\n    return x\n"})
    location = locate(project)
    (failure,) = location.failures
    assert (failure.exception, failure.frames[-1].file, failure.frames[-1].line) == (
        exception,
        "shop.py",
        1,
    )
    assert (location.suspects[0].symbol.file, location.suspects[0].line) == ("shop.py", 1)
    assert_fixed(fix(project), line=line)


TWO_CAUSES = SHOP | {
    "stock.py": "def left(held, sold):\n    return held + sold\n",
    "test_stock.py": "from stock import left\n\ndef test_left():\n    assert left(9, 2) == 7",
}


def test_another_test_fails_for_its_own_reason(project):
    repair = fix(project.write(TWO_CAUSES), "test_shop.py::test_total")
    assert_fixed(repair)
    assert "test_left" in repair.message


def test_failures_are_repaired_cause_by_cause(project):
    repair = fix(project.write(TWO_CAUSES))
    assert (repair.status, len(repair.groups)) == ("fixed", 2)
    assert changed_lines(repair) == [
        ("shop.py", "return price + tax"),
        ("stock.py", "return held - sold"),
    ]


def test_one_cause_out_of_two_is_partial(project):
    hopeless = "def test_hopeless():\n    assert 1 == 2"
    answer = project.write(SHOP | {"test_more.py": hopeless}).json("fix", "--budget", "10")
    assert (answer["status"], answer["exit"]) == ("partial", 1)
    assert "+    return price + tax" in answer["diff"]
    assert "test_hopeless" in answer["message"]


def test_the_user_changed_the_behaviour_on_purpose(project):
    project.write({"shop.py": FIXED, "test_shop.py": TEST}).commit().write({"shop.py": BUGGY})
    answer = project.json("fix", "--apply")
    assert (answer["status"], answer["exit"], answer["applied"]) == ("doubtful", 1, False)
    assert "+    return price + tax" in answer["diff"]
    assert "revert" in answer["doubt"] or "undo" in answer["doubt"]
    assert project.read("shop.py") == BUGGY
