"""Tests that Hypothesis drives."""

import pytest

from regreen_experts.core.job import Job
from tests.applications.parts import workspace
from tests.server.workspaces.rows import BUGGY, assert_fixed

pytestmark = pytest.mark.usefixtures("real_parts")


def test_a_property_that_fails_at_once_gets_the_time_for_all_its_examples(project):
    test = """
        import time
        from hypothesis import example, given, strategies as st
        from shop import total

        @given(st.just(7))
        def test_no_tax(price):
            assert total(price, 0) == price

        @given(st.integers(), st.integers())
        @example(7, 5)
        def test_total(price, tax):
            assert total(price, tax) == sum([price, tax])
            until = time.process_time() + 0.01
            while time.process_time() < until:
                pass
        """
    repair = workspace(project.write({"shop.py": BUGGY, "test_shop.py": test})).repairs.fix(Job())
    assert "price=7" in repair.failures[0].message
    assert_fixed(repair)
