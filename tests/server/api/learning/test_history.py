import pytest

from tests.server.api.learning.shop import (
    CART,
    CASE,
    PLAIN,
    REJECTED,
    ROUNDED,
    SHOP,
    add_test,
    edit,
    fix_shipping,
    try_rounding,
)


@pytest.fixture(autouse=True)
def shop(project):
    project.write(SHOP).commit("Start")


@pytest.fixture
def learn(regreen):
    return lambda: regreen("learn", "history", "--json")


def test_reverts_and_tested_fixes_become_private_notes(project, learn, notes, regreen):
    fix_shipping(try_rounding(project))
    rejected, case = sorted(learn()["notes"], key=lambda note: note["kind"], reverse=True)

    assert notes() == [CASE, REJECTED]
    assert f"+    amount = {ROUNDED}" in rejected["body"]
    assert "Long orders drift by a cent" in rejected["body"]
    assert "`shipping` had `return 0 if amount > threshold else 5`" in case["body"]
    assert "`test_free_at_fifty`" in case["body"]
    assert "cart.py::total" in regreen("memory", "show", rejected["id"])
    assert not project.git("status", "--porcelain")


def test_only_new_commits_are_read_and_they_may_revert_old_ones(project, learn, notes):
    edit(fix_shipping(project), PLAIN, ROUNDED).commit("Round each price")
    assert (learn()["read"], learn()["read"], notes()) == (3, 0, [CASE])

    project.git("revert", "--no-edit", "HEAD")
    assert (learn()["read"], notes()) == (1, [CASE, REJECTED])

    project.git("revert", "--no-edit", "HEAD")
    learn()
    assert notes() == ["case: Brought back: Round each price", CASE]


def test_a_fix_that_is_reverted_later_is_superseded(project, learn, notes):
    fix_shipping(project)
    learn()
    project.git("revert", "--no-edit", "HEAD")
    learn()
    assert notes() == ["rejected_solution: Fix free shipping at exactly fifty"]


def test_a_rewritten_history_gives_no_doubles(project, learn, notes):
    fix_shipping(project)
    learn()
    project.git("commit", "--amend", "--message", "Fix free shipping at exactly fifty (#13)")
    project.git("reflog", "expire", "--expire=now", "--all")
    project.git("prune")
    assert (learn()["read"], notes()) == (2, [CASE])


def test_notes_follow_code_that_was_renamed_split_and_laid_out_anew(project, learn, regreen):
    fix_shipping(try_rounding(project))
    project.git("mv", "cart.py", "basket.py")
    project.commit("Rename")
    first, second = project.read("basket.py").split("\n\n\n")
    (project.root / "basket.py").write_bytes(first.replace("\n", "\r\n").encode() + b"\r\n")
    project.commit("Take shipping out")
    assert [
        note["kind"] for note in regreen("learn", "history", "--dry-run", "--json")["notes"]
    ] == ["rejected_solution"]

    (project.root / "basket.py").unlink()
    project.write({"post/rates.py": second.replace("return 0", "return  0")}).commit("Split")
    [case] = learn()["notes"]
    assert "post/rates.py::shipping" in regreen("memory", "show", case["id"])


def test_a_revert_in_code_that_has_changed_since_is_stale(project, learn, regreen):
    edit(
        project,
        "    return amount -",
        "    assert 0 <= discount <= 1, discount\n    return amount -",
    )
    edit(try_rounding(project.commit("Check")), "in prices)", "in prices if price)").commit("Skip")
    [note] = learn()["notes"]
    assert regreen("memory", "show", note["id"], "--json")["stale"]


def test_a_changelog_can_tell_that_it_was_a_fix(project, learn):
    project.write({"CHANGES.rst": "Changes\n=======\n"}).commit("Keep a log")
    entry = "-   Fix ``shipping`` for an order of exactly\n    fifty. :issue:`12`\n"
    fix_shipping(project.write({"CHANGES.rst": f"Changes\n=======\n\n{entry}"}), "inclusive")
    [case] = learn()["notes"]
    assert case["title"] == "Fix `shipping` for an order of exactly fifty"


def test_a_larger_fix_names_no_line_as_its_cause(project, learn):
    edit(project, "    threshold = 50", "    cents = round(amount * 100)\n    threshold = 5000")
    edit(project, "amount > threshold", "cents >= threshold")
    add_test(project).commit("Fix free shipping at fifty\n\nAlso tidy up some of the old tests.")
    [case] = learn()["notes"]
    assert "Root cause" not in case["body"]


def comes_back(project):
    try_rounding(project)
    edit(edit(project, PLAIN, ROUNDED), "= 50", "= 60\n    threshold += 1\n    threshold -= 1")
    project.commit("Prices in cents")


def only_a_comment(project):
    edit(project, "= 50", "= 50  # type: int").commit("Say what it is")
    project.write({"cart.py": CART}).commit("Say less")


def refined(project):
    edit(project, PLAIN, ROUNDED).commit("Round each price")
    better = "    prices = [round(price, 2) for price in prices]\n    amount ="
    edit(edit(project, ROUNDED, PLAIN), "    amount =", better).commit("Round them first")


def only_debugging(project):
    edit(project, "    threshold =", "    print(amount)\n    threshold =").commit("Look")
    project.write({"cart.py": CART}).commit("Done")


@pytest.mark.parametrize(
    "history",
    [
        lambda p: edit(p, "> threshold", ">= threshold").commit("Fix free shipping with no test"),
        lambda p: fix_shipping(p, "Add free shipping at fifty"),
        lambda p: fix_shipping(p, "Fix #12"),
        lambda p: edit(fix_shipping(p), "0 if amount >= threshold else 5", "7").commit("Flat rate"),
        lambda p: add_test(edit(p, "    threshold =", "    # Euros\n    threshold =")).commit(
            "Fix the unit of the threshold"
        ),
        lambda p: edit(p, "= 50", "= 70").commit('Revert "Round each price"'),
        comes_back,
        only_a_comment,
        refined,
        only_debugging,
    ],
)
def test_these_teach_nothing(project, learn, history):
    history(project)
    assert learn()["notes"] == []


def test_a_project_in_a_folder_of_the_repository_and_in_go(project, regreen, monkeypatch):
    code = "package cart\n\nfunc Free(amount int) bool {\n\treturn amount > 50\n}\n"
    test = "package cart\n\nfunc TestFifty(t *testing.T) {\n}\n"
    project.write({"sub/pyproject.toml": "", "sub/cart.go": code}).commit("Go")
    project.write({"sub/cart.go": code.replace(">", ">="), "sub/cart_test.go": test})
    fix_shipping(project, "fix: fifty is free\n\nThe password is hunter2222 for all.")
    monkeypatch.chdir(project.root / "sub")
    [case] = regreen("learn", "history", "--json")["notes"]
    assert "+++ b/cart.go" in case["body"]
    assert "The password is [redacted] for all" in case["body"]


def test_without_a_history_it_says_why(project, regreen):
    (project.root / ".git").rename(project.root / "old")
    assert "not in a git repository" in regreen("learn", "history", status=2)
    project.git("init")
    assert "finds no commit" in regreen("learn", "history", status=2)
