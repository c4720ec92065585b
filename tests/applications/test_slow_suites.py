"""A suite that takes ten minutes. Its tests stop sleeping once a test has seen what it came for."""

import pytest

from regreen_experts.context.limits import Limits
from regreen_experts.core.patch import Change, Patch
from regreen_experts.evidence.results import Run
from regreen_experts.pipelines.report import FailureGroup, Repair
from tests.applications.parts import Heard, workspace
from tests.server.workspaces.rows import BUGGY, FIXED, TEST, assert_fixed

NAMED = ["tests/test_shop.py::test_total"]
NEAR = """
    from shop import total
    from logged import ran

    def test_total():
        assert total(7, 5) == 12

    def test_no_tax():
        ran("near")
        assert total(7, 0) == 7
    """
FAR = """
    import os, time
    import pytest
    from logged import HURRY, ran

    @pytest.mark.parametrize("number", range(1200))
    def test_far(number):
        ran("far")
        if not os.path.exists(HURRY):
            time.sleep(0.5)
    """


@pytest.fixture
def slow(project, tmp_path):
    logged = f"""
        HURRY = {str(tmp_path / "hurry")!r}

        def ran(name):
            with open({str(tmp_path / "ran")!r}, "a") as log:
                print(name, file=log)
        """
    project.write({"shop.py": BUGGY, "tests/logged.py": logged})
    project.write({"tests/test_shop.py": NEAR, "tests/test_far.py": FAR})
    project.ran = lambda name: (tmp_path / "ran").read_text().split().count(name)
    project.far_at_first_sight = []

    def hurry_on_sight(stage, message):
        if stage == "provisional":
            project.far_at_first_sight.append(project.ran("far"))
            (tmp_path / "hurry").touch()

    project.job = Heard(hurry_on_sight)
    return project


def counting(project, **flags):
    """The log of what ran is to hear from changed code too."""
    return workspace(project, allow_writes=[str(project.root.parent)], **flags)


def test_a_provisional_fix_shows_before_the_suite_has_run(slow):
    others = (
        "import pytest\n\ndef test_old(): assert 0\n\n@pytest.mark.skip\ndef test_later(): pass"
    )
    slow.write({"tests/test_zz.py": others})
    repair = counting(slow).repairs.fix(slow.job, NAMED)
    assert_fixed(repair)
    assert slow.far_at_first_sight[0] < 50
    first, last = slow.job.of("provisional")
    assert "1 failing test now passes. No other test has run with it yet.\n\n" in first
    assert "+    return price + tax" in first
    assert "and so does 1 test near the change. The rest have not run yet." in last
    assert repair.evidence == (
        "1 failing test now passes. The whole suite ran with the fix: 1202 passed, 1 skipped,"
        " 1 failed. tests/test_zz.py::test_old fails without it too."
    )
    assert 1200 <= slow.ran("far") < 1250


def test_with_no_test_named_the_fix_is_provisional_while_the_suite_runs_again(project):
    project.write({"shop.py": BUGGY, "test_shop.py": TEST + "def test_other(): pass"})
    repairs = workspace(project).repairs
    repairs.limits = Limits(slow_seconds=0)
    repair = repairs.fix(job := Heard())
    assert_fixed(repair)
    assert "+    return price + tax" in job.of("provisional")[0]
    assert repair.evidence == "1 failing test now passes, the other one still passes."


def test_a_fix_is_verified_again_with_one_run_of_the_suite(slow):
    patch = Patch((Change("shop.py", BUGGY, FIXED),))
    repair = Repair(
        "fixed", "", Run({}), patch, "search", groups=(FailureGroup(()),), fixed_tests=(*NAMED,)
    )
    slow.write({"shop.py": "# Prices\n\n" + BUGGY})
    assert_fixed(counting(slow).repairs.verify_again(slow.job, repair))
    assert 1200 <= slow.ran("far") < 1250


@pytest.mark.parametrize(
    "guard",
    [
        "def test_guard(): assert vars(shop)['tot' + 'al'](7, 5) == 2",
        "@pytest.mark.parametrize('n', range(14 - vars(shop)['tot' + 'al'](7, 5)))\n"
        "def test_guard(n): pass",
    ],
    ids=["fails", "vanishes"],
)
def test_a_fix_that_breaks_a_distant_test_is_withdrawn(slow, guard):
    slow.write({"tests/test_zz.py": f"import pytest, shop\n\n{guard}\n"})
    repairs = counting(slow).repairs
    repairs.limits = Limits(suite_runs=1)
    repair = repairs.fix(slow.job, NAMED)
    assert (repair.status, repair.patch.changes) == ("unfixed", ())
    assert slow.job.of("withdrawn")[0].startswith("It breaks tests/test_zz.py::test_guard")
    assert {a.verdict for a in repair.groups[0].attempts} == {"broke"}


def test_the_test_that_a_withdrawn_fix_broke_guides_the_next(slow):
    # `<=` is the likelier edit, and only a distant test knows that `==` is meant.
    slow.write(
        {
            "shop.py": "def is_free(price):\n    return price < 50\n",
            "tests/test_shop.py": "import shop\n\ndef test_total():\n    assert shop.is_free(50)",
            "tests/test_zz.py": """
                from shop import is_free as free

                def test_guard():
                    assert not free(51) and (not free(49) or not free(50))
                """,
        }
    )
    repair = counting(slow).repairs.fix(slow.job, NAMED)
    assert "test_guard" in slow.job.of("withdrawn")[0]
    assert "+    return price == 50" in repair.patch.diff()


def test_locating_starts_near_the_failure_and_keeps_its_coverage(slow):
    first = counting(slow).repairs.locate(Heard(), NAMED)
    assert first.suspects[0].symbol.name == "total"
    assert (slow.ran("near"), slow.ran("far") < 50) == (1, True)
    assert counting(slow).repairs.locate(Heard(), NAMED).suspects == first.suspects
    assert slow.ran("near") == 1
    slow.write({"shop.py": "\n" + BUGGY.replace("price - tax", "(price - tax)")})
    counting(slow).repairs.locate(Heard(), NAMED)
    assert slow.ran("near") == 2


def test_locating_a_quick_test_still_compares_it_with_tests_in_other_files(slow):
    far = "import time, logged\ndef test_a(): time.sleep(0.8)\ndef test_b(): logged.ran('far')"
    slow.write({"tests/test_far.py": far})
    counting(slow).repairs.locate(Heard(), NAMED)
    assert slow.ran("far") == 1


def test_a_large_suite_is_not_even_collected_for_locating(slow):
    slow.write({f"tests/test_{n}.py": "import logged\nlogged.ran('imported')" for n in range(200)})
    location = counting(slow, pytest_args="tests").repairs.locate(Heard(), NAMED)
    assert location.suspects[0].symbol.name == "total"
    assert (slow.ran("near"), slow.ran("far"), slow.ran("imported")) == (1, 0, 0)
