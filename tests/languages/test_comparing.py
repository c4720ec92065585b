# ruff: noqa: E101
"""Versions of a function are called on the tests' inputs, and on inputs near them."""

import pytest

from regreen.api import Workspace
from regreen_experts.core.job import Job
from regreen_experts.core.patch import Patch
from tests.languages.shops import GO, JEST, NODE, VITEST, install, package

SHOPS = {"node": NODE, "jest": JEST, "vitest": VITEST}
CART = """
    const { writeFileSync } = require("node:fs");
    const double = ({ count: n, step = 1 }, ...rest) => n * 2 + step + rest.length;

    class Cart {
      items = new Map([["é", [1]]]);
      add(name, count) { this.items.set(name, [double({ count })]); }
    }

    class Safe {
      #code = 1;
      opens(code) { return code === this.#code; }
    }

    function note(folder, count) {
      if (count === 2) writeFileSync(`${folder}/note`, "");
      return count;
    }

    module.exports = { Cart, Safe, note };
"""
CART_TEST = """
    const { test } = require("node:test");
    const { Cart, Safe, note } = require("./cart");

    test("all", () => {
      new Cart().add("tea", 2);
      new Safe().opens(1);
      note(FOLDER, 1);
    });
"""
GO_CART = {
    "go.mod": GO["go.mod"],
    "cart/cart.go": """
        package cart

        import "time"

        type Cart struct{ counts map[string]int }

        func double[T ~int](n T) T { return n * 2 }

        func (c *Cart) Add(time time.Duration, counts ...int) (n int, err error) {
        	c.counts["thé"] += double(counts[0])
        	return
        }
    """,
    "cart/cart_test.go": """
        package cart

        import "testing"

        func TestAdd(t *testing.T) { (&Cart{map[string]int{}}).Add(0, 2) }
    """,
}


def compared(shop, file, name, edits, failing, passing=()):
    """For each edit that could be tried, the calls whose outcome it changes. Then all calls."""
    (symbol,) = (own for own in shop.index.outline(file).symbols if own.short_name == name)
    patches = (Patch.of(shop.index.sources, [shop.edit(file, *edit)]) for edit in edits)
    trials = [(), *(patch.edits() for patch in patches)]
    comparer = shop.session.capabilities(file).comparer
    behaviour = comparer.compare(Job(), symbol, trials, failing, passing)
    changes = {
        edits[at - 1][1]: {
            call.text: new.text
            for call, old, new in zip(
                behaviour.calls, behaviour.versions[0].results, version.results, strict=True
            )
            if old.digest != new.digest
        }
        for at, version in behaviour.versions.items()
        if at
    }
    return changes, {call.text: call.origin for call in behaviour.calls}


@pytest.mark.parametrize("runner", SHOPS)
def test_edits_that_mean_the_same_are_told_from_a_near_miss(sit, project, runner):
    install(project, "jest", "vitest")
    shop = sit(SHOPS[runner])
    run, file = shop.run(), "src/cart.ts" if runner == "vitest" else "cart.js"
    edits = [
        ("total > 50", "total >= 50"),
        ("total > 50", "!(total < 50)"),
        ("total > 50", "total > 50 || total % 10 === 0 && total"),
        ("total > 50", "total >= 50 && total !== 100"),
        ("return 5", "while (total === 50); return 5"),
        ("shipping(total", "shipping(total, more"),
    ]
    failing = [failure.test for failure in run.failures]
    changes, calls = compared(shop, file, "shipping", edits, failing, run.passed)
    free = {"shipping(total=50)": "0"}
    assert changes == {
        "total >= 50": free,
        "!(total < 50)": free,
        edits[2][1]: free | {f"shipping(total={n})": "0" for n in (-50, 10, -900)},
        edits[3][1]: free | {"shipping(total=100)": "5"},
        edits[4][1]: {"shipping(total=50)": "Timeout"},
    }
    origins = [calls[f"shipping(total={n})"] for n in (50, 49.9, 100, 901)]
    assert origins == ["failing", "passing", "near failing", "near passing"]


def test_methods_helpers_and_what_an_invented_call_may_not_do(sit, tmp_path):
    test = CART_TEST.replace("FOLDER", repr(tmp_path.as_posix()))
    shop = sit({"package.json": package("node --test"), "cart.js": CART, "cart.test.js": test})
    tests = shop.run().passed
    # The method returns nothing, so only its receiver shows the helper's change.
    changes, _ = compared(shop, "cart.js", "add", [("n * 2", "n + 2")], tests)
    assert {call.rpartition(", name=")[2] for call in changes["n + 2"]} == {
        f"'tea', count={count})" for count in (3, 1, -2, 4, 0, 12)
    }
    assert compared(shop, "cart.js", "opens", [("code ===", "code >=")], tests) == ({}, {})
    changes, calls = compared(shop, "cart.js", "note", [("return count", "return 1")], tests)
    assert any(call.endswith("count=2)") for call in calls)
    assert not (tmp_path / "note").exists()


def test_in_go_too(sit):
    shop = sit(GO_CART)
    edits = [
        ("n * 2", "n + 2"),
        ("n * 2", "n + n"),
        ("\treturn\n", "\tfor len(counts) > 1 {}; return\n"),
    ]
    changes, calls = compared(shop, "cart/cart.go", "Add", edits, shop.run().passed)
    call = "Add(c=Cart{{counts: {{}}}}, time=0, counts={})".format
    assert changes["n + 2"] == {call([n]): "0, nil" for n in (3, 1, -2)}
    assert (changes["n + n"], changes[edits[2][1]][call([2, 2])]) == ({}, "Timeout")
    assert (calls[call([2])], calls[call([])]) == ("failing", "near failing")


@pytest.mark.parametrize("setting", [{"confinement": "off"}, {"allow_services": True}], ids=str)
def test_no_call_is_invented_where_it_could_reach_something_real(sit, setting):
    shop = sit(NODE, **setting)
    assert shop.run().failures and shop.session.capabilities("cart.js").comparer is None


def test_another_spelling_of_the_fix_is_no_rival(project):
    # For whole numbers, `total > 49` is `total >= 50`.
    flags = {"budget": 240}
    repair = Workspace(project.write(GO).root, flags=flags).repairs.fix(Job())
    assert repair.status == "fixed", repair.message
    assert "+\tif total >= 50 {" in repair.patch.diff()
