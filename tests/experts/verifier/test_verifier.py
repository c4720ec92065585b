"""What may be called fixed. Runs are dear, so each test holds several patches to one project."""

from contextlib import contextmanager

import pytest

from regreen_experts.context.context import Context
from regreen_experts.context.limits import Limits
from regreen_experts.core.job import Job
from regreen_experts.core.patch import Change, Patch
from regreen_experts.core.sources import Sources
from regreen_experts.evidence.attempt import Candidate
from regreen_experts.evidence.results import Failure
from regreen_experts.symbols import SymbolIndex
from regreen_experts.verifier.intent.undoing import Undoing
from regreen_experts.verifier.verifier import Verifier
from tests.runners import pytest_runner


def patch_of(project, old, new):
    before = project.read("shop.py")
    assert before.count(old) == 1
    return Patch((Change("shop.py", before, before.replace(old, new)),))


@contextmanager
def verifying(project):
    """A function from a replacement in shop.py to its attempt."""
    index = SymbolIndex(Sources(project.root))
    with pytest_runner(workers=1).open(index) as session:
        baseline = session.run(Job())
        # With no traced worker, each repeat of a passing test is a fresh process.
        context = Context(
            index, session, baseline.failures, baseline=baseline, limits=Limits(repeats=1)
        )
        verifier = Verifier(context)
        yield lambda old, new: verifier.verify(
            Job(), Candidate(patch_of(project, old, new), "model", "A change")
        )


def test_only_a_real_pass_that_breaks_nothing_is_a_fix(project):
    source = """
        import os
        TAXES = [0, 5]
        STATE = "open"
        SIZE = 1

        def total(price, tax):
            return price - tax
        """
    tests = """
        import pytest
        import shop

        @pytest.fixture
        def till():
            yield
            assert shop.STATE != "stuck"

        @pytest.mark.parametrize("tax", shop.TAXES)
        def test_total(till, tax):
            if tax and shop.STATE == "closed":
                pytest.skip()
            if tax and shop.STATE == "known":
                pytest.xfail()
            assert shop.total(7, tax) == 7 + tax or shop.STATE == "stuck"

        def test_size():
            if not shop.SIZE:
                pytest.skip()
        """
    project.write({"shop.py": source, "test_shop.py": tests})
    before = project.read("shop.py")
    tail = before[before.index("SIZE") :]
    with verifying(project) as verify:
        for state in ("closed", "known", "stuck"):
            assert verify("open", state).verdict == "failed", state
        assert verify("price - tax", "price + tax if not tax else os._exit(0)").verdict == "failed"
        assert "test_total[5] no longer runs" in verify("[0, 5]", "[0]").reason
        skips = verify(tail, tail.replace("1", "0").replace("-", "+"))
        assert (skips.verdict, skips.reason) == ("broke", "It breaks test_shop.py::test_size")
        # Of the same size as the last, so that stale bytecode would pass for it.
        fix = verify("-", "+")
    assert fix.evidence == "1 failing test now passes, the other 2 still pass."
    assert (fix.verdict, project.read("shop.py")) == ("fixed", before)
    assert sorted(path.name for path in project.root.iterdir()) == ["shop.py", "test_shop.py"]


def test_a_revert_in_other_words_is_doubtful(project):
    old = "def total(price, tax):\n    return price + tax\n"
    new = "round(float(price) * 2 + max(tax, 0))"
    test = "from shop import total\ndef test_total():\n    assert total(7, 5) == 12"
    project.write({"shop.py": old, "test_shop.py": test}).commit()
    project.write({"shop.py": old.replace("price + tax", new)})
    with verifying(project) as verify:
        disguised = verify(new, "sum((tax, price))")
    assert (disguised.verdict, disguised.reverts) == ("doubtful", True)


TILL = """
class Till:
    def open(self):
        return True

    @staticmethod
    def add(prices, total):
        for price in prices:
            total += price
        return total

    @property
    def cash(self):
        return self._cash + 1

    @cash.setter
    def cash(self, value):
        self._cash = value
"""


@pytest.mark.parametrize(
    ("old", "new", "name"),
    [
        ("        return total", "            return total", "Till.add"),
        ("    @staticmethod\n    def add", "    def add", "Till.add"),
        ("self._cash + 1", "self._cash - 1", "Till.cash"),
    ],
    ids=["indentation", "decorator", "property"],
)
def test_a_revert_is_seen_whatever_was_changed(project, old, new, name):
    project.write({"shop.py": TILL, "test_shop.py": "def test_till(): pass"}).commit()
    project.write({"shop.py": TILL.replace(old, new)})
    index = SymbolIndex(Sources(project.root))
    failures = [Failure("test_shop.py::test_till", "AssertionError", "")]
    reason = Undoing(Context(index, None, failures)).in_text(patch_of(project, new, old))
    assert reason.startswith(f"It reverts your uncommitted change to {name}.")


def test_a_candidate_that_hangs_one_test_costs_one_time_limit(project):
    tests = """
        import sys
        sys.path.append("../app_shared")
        import shop, neighbour

        def test_first(): shop.wait()
        def test_second(): shop.wait()
        """
    # The neighbour's path starts with the project's, and is not inside it.
    project.write({".git/HEAD": "", "app_shared/neighbour.py": "", "app/test_shop.py": tests})
    project.write({"app/shop.py": "def wait():\n    pass\n"})
    index = SymbolIndex(Sources(project.root / "app"))
    before = index.sources.read("shop.py")
    hangs = Patch(
        (Change("shop.py", before, before.replace("pass", "__import__('time').sleep(99)")),)
    )
    with pytest_runner(test_timeout=2).open(index) as session:
        assert session.run(Job()).imported == {"shop.py", "test_shop.py"}
        run = session.run(Job(), ["test_shop.py"], hangs)
    assert ([failure.hung for failure in run.failures], run.complete) == ([True], False)
