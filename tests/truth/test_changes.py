"""Whole repairs after a change to the source: a slip, a decision, an old commit or a merge."""

from regreen_experts.core.events import Explained
from regreen_experts.core.job import Job
from tests.server.changes import FEES, raise_the_fee
from tests.server.workspaces.rows import changed_lines, fix, repairs

CART = "def total(prices, coupon=0, fee=0):\n    result = sum(prices)\n    return result\n"
TEST = "from cart import total\n\ndef test_{}():\n    assert total({}) == {}\n"


def with_line(line):
    return CART.replace("    return", f"    {line}\n    return")


def test_a_slip_is_mended_and_the_rest_of_the_change_is_kept(project):
    project.write({"cart.py": CART, "test_sum.py": TEST.format("sum", "[1, 2]", 3)}).commit()
    meant = with_line("if coupon and result > coupon:\n        result -= coupon + 1")
    project.write({"test_coupon.py": TEST.format("coupon", "[5, 5], coupon=3", 6)})
    repair = fix(project.write({"cart.py": meant.replace(" and ", " or ")}))
    assert (repair.status, repair.cause.name, repair.alternatives) == ("fixed", "bug", ())
    assert "slip at cart.py:3" in repair.cause.explanation
    assert [change.after for change in repair.patch.changes] == [meant]


def test_a_decision_gets_both_sides_and_a_rejection_is_told_next_time(project):
    own, events = repairs(raise_the_fee(project)), []
    repair = own.fix(Job(events.append))
    assert (repair.status, repair.cause.name) == ("doubtful", "changed_behaviour")
    assert changed_lines(repair) == [("fees.py", "return 0 if total >= 50 else 5")]
    [update] = repair.alternatives
    assert changed_lines(update) == [("test_cart.py", "assert total(10) == 16")]
    stages = [
        "cause" if isinstance(own, Explained) else getattr(own, "stage", "") for own in events
    ]
    assert stages.index("cause") < stages.index("locate")

    own.rejected(repair, "The fee really is 6")
    again = own.fix(Job())
    assert "The fee really is 6" in again.message
    assert [offer.side for offer in (again, *again.alternatives) if offer.patch.changes] == [
        "tests"
    ]

    project.write({"fees.py": FEES["fees.py"].replace("else 5", "else 7")})
    assert own.verify_again(Job(), update) is None


def test_lines_that_an_old_commit_lost_are_offered(project):
    test = TEST.format("coupon", "[5], coupon=9", 0)
    line = "result = max(result - coupon, 0)"
    project.write({"cart.py": with_line(line), "test_cart.py": test}).commit()
    project.write({"cart.py": CART}).commit("Simplify the total")
    for n in range(6):
        project.write({"cart.py": CART + f"VERSION = {n}\n"}).commit()
    repair = fix(project)
    assert "(Simplify the total) changed `total`" in repair.cause.explanation
    assert (repair.status, changed_lines(repair)) == ("doubtful", [("cart.py", line)])


def test_a_line_that_a_merge_lost_is_offered_from_its_other_parent(project):
    line = "result = max(result - coupon, 0)"
    project.write({"cart.py": CART}).commit().git("checkout", "-qb", "coupon")
    test = TEST.format("coupon", "[5, 5], coupon=3", 7)
    project.write({"cart.py": with_line(line), "test_coupon.py": test}).commit()
    project.git("checkout", "-q", "-")
    test = TEST.format("fee", "[5, 5], fee=2", 12)
    project.write({"cart.py": with_line("result += fee"), "test_fee.py": test}).commit()
    project.git("merge", "-q", "-X", "ours", "--no-edit", "coupon")
    repair = fix(project)
    assert f"lost `{line}` from cart.py" in repair.cause.explanation
    assert changed_lines(repair) == [("cart.py", line)]
    assert "result += fee" in repair.patch.changes[0].after


def test_tests_that_do_not_start_get_their_cause_and_its_command(project):
    declared = '[project]\nname = "shop"\nversion = "1"\ndependencies = ["parcelkit"]\n'
    files = FEES | {"pyproject.toml": declared, "conftest.py": "import parcelkit\n"}
    repair = fix(project.write(files))
    assert (repair.status, repair.cause.name) == ("unfixed", "environment")
    assert "install" in repair.cause.next_steps[0]


def test_to_turn_a_new_condition_round_is_no_fix(project):
    tests = TEST.format("free", "[], fee=2", 2)
    old = with_line("result += fee")
    project.write({"cart.py": old, "test_cart.py": tests}).commit()
    new = old.replace("    result =", "    if not prices:\n        return 0\n    result =")
    repair = fix(project.write({"cart.py": new}))
    assert (repair.status, repair.cause.name) == ("doubtful", "unknown")
    assert [changed_lines(own) for own in repair.alternatives] == [
        [("test_cart.py", "assert total([], fee=2) == 0")]
    ]
