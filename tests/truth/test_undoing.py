"""A patch against a change that is newer than the failing assertion is never `fixed`."""

import subprocess

import pytest

from regreen_experts.core.job import Job
from regreen_experts.verifier.intent.undoing import Undoing
from tests.languages import shops
from tests.projects import Project
from tests.server.workspaces.rows import fix, repairs
from tests.truth.corpus import JAVASCRIPT
from tests.truth.judging import dedented, judging, replacing

SHOP = """\
import math

FREE_FROM = 50


def shipping(total, express=False):
    fee = 5
    if total >= FREE_FROM:
        return 0
    return fee


def checkout(total):
    return total + shipping(total)
"""
TESTS = """\
from shop import checkout


def test_paid():
    assert checkout(10) == 15


def test_free():
    assert checkout(50) == 50
"""
RAISE = ("fee = 5", "fee = 6")
LOWER = RAISE[::-1]


@pytest.fixture
def shop(project):
    return project.write({"shop.py": SHOP, "test_shop.py": TESTS}).commit("Start")


def edit(project, file, *pairs):
    return project.write({file: replacing(project.read(file), *pairs).encode()})


def doubts(project, *patches, file="shop.py"):
    """The doubt about each patch, all of which must pass; empty for one that is `fixed`."""
    with judging(project) as judge:
        attempts = [judge.verify(judge.patch(file, *pairs)) for pairs in patches]
    assert all(each.verdict in ("fixed", "doubtful") for each in attempts), attempts
    return [each.reason for each in attempts]


def test_a_change_twenty_commits_ago_is_named_however_it_is_neutralised(shop):
    edit(shop, "shop.py", *RAISE).commit("New carrier contract")
    for number in range(20):
        edit(shop, "shop.py", "\n\ndef checkout", f"\nX{number} = 1\n\ndef checkout").commit("More")
    found = doubts(
        shop,
        LOWER,
        ("fee = 6", "fee = 6 - 1"),
        ("fee = 6", "fee = 6\n    fee = min(fee, 10 // 2)"),
        ("return fee", "return fee - 1"),
        ("+ shipping(total)", "+ math.floor(shipping(total) * 0.9)"),
    )
    assert all("(New carrier contract) to shipping" in doubt for doubt in found), found


def test_one_line_of_an_uncommitted_change_and_a_deleted_line(shop):
    guard = "    if total >= FREE_FROM:\n        return 0\n"
    edit(shop, "shop.py", guard, "    if express:\n        return 15\n")
    other_words = ("return fee", "return fee * (total < FREE_FROM)")
    found = doubts(shop, ("    return fee", guard + "    return fee"), other_words)
    assert all("your uncommitted change to shipping" in doubt for doubt in found), found


def test_a_statement_that_was_moved_is_not_written_again_at_its_old_place(shop):
    early = "    total = round(total)\n    fee = 5\n"
    edit(shop, "shop.py", "    fee = 5\n", early, "return 0", "return fee - 5").commit()
    edit(shop, "shop.py", "    fee = 5\n", "", "    return fee\n", "    fee = 5\n    return fee\n")
    assert "reverts a part" in doubts(shop, ("    total = round(total)\n", early))[0]


def test_a_constant(shop):
    edit(shop, "shop.py", "= 50", "= 60").commit("Free later")
    found = doubts(shop, ("= 60", "= 50"), (">= FREE_FROM", ">= FREE_FROM - 10"))
    assert all("(Free later) to FREE_FROM" in doubt for doubt in found), found


def test_a_slip_in_a_new_line_is_mended_and_the_line_is_not_put_out_of_action(shop):
    edit(shop, "shop.py", "    return fee", "    if total <= 10:\n        fee += 3\n    return fee")
    mend, *others = doubts(
        shop,
        ("<= 10", "< 10"),
        ("+= 3", "+= 0"),
        ("<= 10", "<= 10 and express"),
        ("    if total <= 10:\n        fee += 3\n", ""),
    )
    assert mend == "" and all("your uncommitted change" in doubt for doubt in others), others


def test_another_value_in_a_new_condition_may_switch_it_off(shop):
    edit(shop, "test_shop.py", "", "def test_odd():\n    assert checkout(13) == 18\n").commit()
    rule = "    if total % 10 == 0:\n        fee += 3\n    return fee"
    repair = fix(edit(shop, "shop.py", "    return fee", rule), budget=10)
    assert repair.status == "doubtful" and repair.cause.name != "bug"
    assert "switches it off" in repair.message
    assert "== 18\n" in repair.alternatives[0].patch.changes[0].after.partition("test_paid")[2]


def test_the_search_mends_a_slip_in_a_new_line(project):
    tests = (
        "from shop import *\ndef test_edge():\n    assert [*map(fee, (49, 50, 51))] == [5, 0, 0]"
    )
    old = "def fee(total):\n    return 5 * (total // 50 == 0)\n"
    project.write({"shop.py": old, "test_shop.py": tests}).commit()
    new = "def fee(total):\n    if total <= 50:\n        return 5\n    return 0\n"
    repair = fix(project.write({"shop.py": new}), budget=20)
    assert (repair.status, repair.patch.changes[0].after) == ("fixed", new.replace("<=", "<"))


def test_a_later_edit_of_a_new_line_is_a_change_too(shop):
    edit(shop, "shop.py", "    return fee", "    if total < 10:\n        fee += 3\n    return fee")
    edit(shop.commit("Small orders"), "shop.py", "< 10", "<= 10").commit("Ten is small")
    assert "(Ten is small)" in doubts(shop, ("<= 10", "< 10"))[0]


def test_a_rename_is_finished_and_not_taken_back(shop):
    edit(shop, "shop.py", "def shipping", "def postage").commit("Say postage")
    finish, alias = doubts(
        shop,
        ("+ shipping", "+ postage"),
        ("def checkout", "shipping = postage\n\n\ndef checkout"),
    )
    assert finish == "" and "`shipping` again" in alias and "(Say postage)" in alias


def test_an_import_that_was_removed_and_one_that_was_forgotten(shop):
    edit(shop, "shop.py", "return fee", "return math.ceil(fee)").commit("Round up")
    edit(shop, "shop.py", "import math\n", "")
    assert "`math` again" in doubts(shop, ("", "import math\n"))[0]
    edit(shop, "shop.py", "", "import math\n", "math.ceil(fee)", "math.ceil(operator.abs(fee))")
    assert doubts(shop, ("", "import operator\n")) == [""]


@pytest.mark.parametrize("use", ["total >= LIMIT", "total >= dict(LIMIT=LIMIT)['LIMIT']"])
def test_a_use_that_looks_like_a_binding_does_not_hide_a_removed_import(shop, use):
    line = "from fees import LIMIT\n"
    edit(shop.write({"fees.py": "LIMIT = 50\n"}), "shop.py", "total >= FREE_FROM", use, "", line)
    edit(shop.commit(), "shop.py", line, "")
    assert "`LIMIT` again" in doubts(shop, ("", line))[0]


def test_a_module_that_was_moved_is_not_written_again(shop):
    shop.write({"fees.py": "FEE = 5\n"})
    edit(shop, "shop.py", "import math", "from fees import FEE", "fee = 5", "fee = FEE").commit()
    shop.git("mv", "fees.py", "rates.py")
    assert "brings back fees.py" in doubts(shop, ("", "from rates import *\n"), file="fees.py")[0]


def test_formatting_renames_and_moves_hide_no_change_and_renew_no_assertion(shop):
    edit(shop, "shop.py", *RAISE).commit("New carrier contract")
    edit(shop, "shop.py", "fee = 6", "fee = (\n        6\n    )")
    edit(shop, "test_shop.py", "checkout(10)", "checkout(\n        10,\n    )").commit("Format")
    shop.git("mv", "shop.py", "store.py")
    shop.git("mv", "test_shop.py", "test_store.py")
    edit(shop, "test_store.py", "from shop", "from store").commit("Move")
    for file in ("store.py", "test_store.py"):
        shop.write({file: shop.read(file).replace("checkout", "pay").replace("shipping", "post")})
    found = doubts(shop.commit("Rename"), ("return fee", "return fee - 1"), file="store.py")
    assert "(New carrier contract)" in found[0]


def test_a_change_that_is_no_newer_than_the_assertion_gives_no_doubt(project):
    project.write({"shop.py": SHOP}).commit()
    edit(project, "shop.py", *RAISE).write({"test_shop.py": TESTS})
    assert doubts(project, LOWER) == [""]
    assert doubts(project.commit("Both at once"), LOWER) == [""]


def test_a_new_case_of_an_old_assertion_is_new(shop):
    tests = """
        import pytest
        from shop import checkout

        @pytest.mark.parametrize("total, paid", [(10, 15), (70, 70)])
        def test_checkout(total, paid):
            assert checkout(total) == paid
        """
    shop.write({"test_shop.py": tests}).commit()
    edit(shop, "shop.py", ">=", ">").commit("A slip")
    assert doubts(edit(shop, "test_shop.py", "70)", "70), (50, 50)"), (">", ">=")) == [""]


def test_another_new_assertion_does_not_renew_an_old_one(shop):
    edit(
        shop,
        "test_shop.py",
        "    assert checkout(10)",
        "    assert checkout(80)\n    assert checkout(10)",
    )
    assert "(Both)" in doubts(edit(shop, "shop.py", *RAISE).commit("Both"), LOWER)[0]


@pytest.mark.parametrize("is_committed", [False, True])
def test_an_assertion_that_was_only_reworded_is_not_new(shop, is_committed):
    edit(shop, "shop.py", *RAISE).commit("New carrier contract")
    split = "got = checkout(10)\n    print(got)\n    assert got"
    for touch in (("== 15", '== 15, "with postage"'), ("assert checkout(10)", split)):
        edit(shop, "test_shop.py", *touch)
        if is_committed:
            shop.commit("Look closer")
        assert "(New carrier contract)" in doubts(shop, LOWER)[0]


def test_an_assertion_that_expects_something_else_is_new(shop):
    edit(shop, "shop.py", "fee = 5", "fee = 7").commit("New carrier contract")
    assert doubts(edit(shop, "test_shop.py", "== 15", "== 16"), ("fee = 7", "fee = 6")) == [""]


def cloned(project, depth):
    clone = project.root.with_name(f"clone{depth}")
    command = ["git", "clone", "-q", f"--depth={depth}", project.root.as_uri(), clone]
    subprocess.run(command, check=True)
    return Project(clone)


def test_a_shallow_clone_doubts_only_the_removal_of_what_it_cannot_date(shop):
    edit(shop, "shop.py", "return fee", "return math.ceil(fee + 0.5)").commit("Round up")
    removal = ("math.ceil(fee + 0.5)", "fee")
    unknown, other = doubts(cloned(shop, 1), removal, ("+ 0.5", "- 0.5"))
    assert "`ceil`" in unknown and "lacks the history" in unknown and other == ""
    assert "(Round up)" in doubts(cloned(shop, 2), removal)[0]


def test_a_whole_history_of_one_commit_is_not_cut_off(project):
    source = SHOP.replace("return fee", "return math.ceil(fee + 0.5)")
    project.write({"shop.py": source, "test_shop.py": TESTS}).commit()
    assert doubts(project, ("math.ceil(fee + 0.5)", "fee")) == [""]


def test_a_change_to_data_is_not_overridden_in_code(shop):
    read = 'fee = json.loads(open("fees.json").read())["post"]'
    edit(shop, "shop.py", "math", "json", "fee = 5", read).write({"fees.json": '{"post": 5}'})
    edit(shop.commit(), "fees.json", "5", "6").commit("Dearer")
    assert "(Dearer)" in doubts(shop, ("return fee", "return fee - 1"))[0]


def test_only_this_users_own_fix_is_replayed_over_a_newer_change(project, tmp_path, monkeypatch):
    buggy = SHOP.replace("+ shipping", "- shipping")
    repair = fix(project.write({"shop.py": buggy, "test_shop.py": TESTS}).commit())
    repairs(project).apply(repair)
    project.commit("Fix").write({"shop.py": buggy}).commit("Break it again")
    again = fix(project)
    assert (again.status, again.rung) == ("fixed", "memory")
    monkeypatch.setenv("REGREEN_HOME", str(tmp_path / "teammate"))
    assert "(Break it again)" in fix(project).doubt


@pytest.mark.parametrize(
    ("files", "file", "fee"),
    [
        (shops.NODE, "cart.js", "return 5"),
        (shops.GO, "cart.go", "return 5"),
        (shops.RUST, "src/cart.rs", "    5\n"),
        (shops.JAVA, shops.CART_JAVA, "return 5"),
    ],
    ids=["javascript", "go", "rust", "java"],
)
def test_in_the_other_languages(project, files, file, fee):
    project.write(files | {file: dedented(files[file]).replace("> 50", ">= 50")}).commit()
    edit(project, file, fee, fee.replace("5", "6")).commit("New carrier contract")
    project.write({"README": ""}).commit()
    disguised = (fee.replace("5", "6"), fee.replace("5", "6 - 1"))
    # A proof costs four builds, and is the same as in Python.
    with judging(project) as judge:
        undoing = Undoing(judge.context)
        doubt = undoing.in_effect(Job(), judge.patch(file, *disguised), judge.context.coverage)
    assert "(New carrier contract)" in doubt


def test_in_typescript_a_slip_is_mended_and_a_change_is_kept(project):
    shops.install(project, "vitest")
    file, files = "src/cart.ts", shops.VITEST | {".gitignore": "node_modules\n"}
    project.write(files | {file: dedented(files[file]).replace("> 50", ">= 50")}).commit()
    edit(project, file, "  return 5", "  if (total <= 0) {\n    return -1;\n  }\n  return 5")
    mend, idle = doubts(project, ("<= 0", "< 0"), ("return -1", "return 5"), file=file)
    assert mend == "" and "your uncommitted change to shipping" in idle


def test_a_change_to_an_import_is_found_among_many_commits(shop):
    edit(shop, "shop.py", "import math", "from math import floor as whole", "5\n", "whole(5.5)\n")
    edit(shop, "test_shop.py", "== 15", "== 10 + 5").commit()
    for number in range(9):
        change = ("floor", "ceil") if number == 3 else ("\nFREE", f"\nX{number} = 1\nFREE")
        edit(shop, "shop.py", *change).commit(f"Step {number}")
    assert "(Step 3) to shop.py" in doubts(shop, ("5.5", "5.0"))[0]


def test_a_crash_that_the_change_meant_is_not_cushioned(project):
    source = "def mean(xs):\n    if not xs:\n        return 0\n    return sum(xs) / len(xs)\n"
    source += "\n\ndef report(xs):\n    return mean(xs)\n"
    test = "from shop import report\ndef test_none():\n    assert report([]) == 0"
    project.write({"shop.py": source, "test_shop.py": test}).commit()
    edit(project, "shop.py", "    if not xs:\n        return 0\n", "").commit("No mean of nothing")
    found = doubts(
        project, ("len(xs)", "max(len(xs), 1)"), ("return mean(xs)", "return mean([*xs, 0])")
    )
    assert all("(No mean of nothing)" in doubt for doubt in found), found


def test_the_search_looks_past_edits_that_go_round_a_new_check(project):
    tests = "from shop import *\ndef test_zero():\n    assert shipping(0) == 5\n"
    project.write({"shop.py": SHOP, "test_shop.py": TESTS, "test_zero.py": tests}).commit()
    edit(
        project,
        "shop.py",
        "    fee = 5",
        "    if total <= 0:\n        raise ValueError\n    fee = 5",
    )
    repair = fix(project, budget=30)
    assert repair.status == "fixed" and "+    if total < 0:" in repair.patch.diff()


def test_a_rewrite_may_hold_a_slip_and_a_renamed_key_may_be_carried_on(project):
    source = (
        "def row(xs):\n    return {'sum': sum(xs)}\n\n\ndef total(xs):\n    return row(xs)['sum']\n"
    )
    test = "from shop import total\ndef test_total():\n    assert total([1, 2]) == 3"
    project.write({"shop.py": source, "test_shop.py": test}).commit()
    edit(project, "shop.py", "{'sum'", "{'amount'")
    carried, both = doubts(project, ("['sum']", "['amount']"), ("(xs)}", "(xs), 'sum': sum(xs)}"))
    assert carried == "" and "your uncommitted change" in both
    loop = "n = 1\n    for x in xs:\n        n += x\n    return n"
    project.write({"shop.py": replacing(source, "return row(xs)['sum']", loop)})
    assert doubts(project, ("n = 1", "n = 0")) == [""]


def test_a_message_that_replaces_the_values_makes_no_assertion_new(project):
    project.write(JAVASCRIPT.files)
    edit(project, "shop.js", "* 3", "* 123").commit()
    edit(project, "shop.js", "* 123", "* 124").commit("Dearer")
    edit(project, "shop.test.js", "738)", '738, "the list price")')
    assert "(Dearer)" in doubts(project, ("* 124", "* 123"), file="shop.js")[0]


def test_a_test_that_failed_before_the_change_is_no_target_of_its_fix(project):
    broken = "from shop import checkout\n\n\ndef test_old():\n    assert checkout(None)\n"
    project.write({"shop.py": SHOP, "test_shop.py": TESTS, "test_old.py": broken}).commit("Start")
    project.write({"shop.py": SHOP.replace("return fee", "return fees")})
    causes = repairs(project).locate(Job(), ()).causes
    assert {cause.tests for cause in causes} == {
        ("test_shop.py::test_paid",),
        ("test_old.py::test_old",),
    }


def test_nor_is_one_in_a_file_that_the_change_keeps_from_loading(project):
    old = "\n\ndef test_old():\n    assert checkout(1) == 2\n"
    files = {"fees.py": "def flat():\n    return 5\n", "test_shop.py": TESTS + old}
    files["shop.py"] = "from fees import flat\n" + SHOP.replace("fee = 5", "fee = flat()")
    project.write(files).commit("Start").write({"fees.py": "def flat_fee():\n    return 5\n"})
    repair = fix(project, budget=8)
    assert repair.status == "partial" and "fee = flat_fee()" in repair.patch.diff()
    assert not any("checkout(1) == 6" in other.patch.diff() for other in repair.alternatives)
