"""Suspects in the languages with braces, when the runner measures no coverage."""

import pytest

from regreen_experts.context.context import Context
from regreen_experts.core.sources import Sources
from regreen_experts.evidence.results import Failure, Frame
from regreen_experts.locator.ranking import rank
from regreen_experts.locator.reached import with_reach
from regreen_experts.symbols import SymbolIndex

PROJECTS = {
    "src/cart.test.ts::Cart::%s": {
        "src/tax.ts": """
            const RATE = 20
            export const tax = (net: number) => (net > 0 ? (net * RATE) / 100 : 0)
            export function unused() { return 1 }
        """,
        "src/cart.ts": """
            import { tax } from './tax'
            export class Cart {
              net() { return 5 }
              gross() { return this.net() + tax(this.net()) }
            }
        """,
        "src/cart.test.ts": """
            import { Cart } from './cart'
            describe('Cart', () => {
              it('fails', () => { expect(new Cart().gross()).toBe(6) })
              it('passes', () => { expect(new Cart().net()).toBe(5) })
            })
        """,
    },
    "cart_test.go::Test_%s": {
        "go.mod": "module example.com/shop\n",
        "rates/tax.go": """
            package rates
            const RATE = 20
            func Tax(net int) int { return net * RATE / 100 }
            func unused() int { return 1 }
        """,
        "cart.go": """
            package shop
            import "example.com/shop/rates"
            type Cart struct{}
            func (c *Cart) Net() int { return 5 }
            func (c *Cart) Gross() int { return c.Net() + rates.Tax(c.Net()) }
        """,
        "cart_test.go": """
            package shop
            func Test_fails(t *testing.T) { c := &Cart{}; same(t, c.Gross(), 6) }
            func Test_passes(t *testing.T) { c := &Cart{}; same(t, c.Net(), 5) }
        """,
    },
    "src/lib.rs::tests::%s": {
        "Cargo.toml": '[package]\nname = "shop"\n',
        "src/rates.rs": """
            const RATE: u32 = 20;
            pub fn tax(net: u32) -> u32 { net * RATE / 100 }
            pub fn unused() -> u32 { 1 }
        """,
        "src/lib.rs": """
            mod rates;
            pub struct Cart;
            impl Cart {
                fn net(&self) -> u32 { 5 }
                fn gross(&self) -> u32 { self.net() + rates::tax(self.net()) }
            }
            #[cfg(test)]
            mod tests {
                use super::*;
                fn cart() -> Cart { Cart }
                #[test]
                fn fails() { assert_eq!(cart().gross(), 6); }
                #[test]
                fn passes() { assert_eq!(cart().net(), 5); }
            }
        """,
    },
    "src/test/java/shop/CartTest.java::CartTest::%s": {
        "src/main/java/shop/Rates.java": """
            package shop;
            class Rates {
              static final int RATE = 20;
              static int tax(int net) { return net * RATE / 100; }
              static int unused() { return 1; }
            }
        """,
        "src/main/java/shop/Cart.java": """
            package shop;
            class Cart {
              int net() { return 5; }
              int gross() { return net() + Rates.tax(net()); }
            }
        """,
        "src/test/java/shop/CartTest.java": """
            package shop;
            class CartTest {
              private final Cart cart = new Cart();
              @Test void fails() { assertEquals(6, cart.gross()); }
              @Test void passes() { assertEquals(5, cart.net()); }
            }
        """,
    },
}


def suspects(project, files, failure, passing=()):
    index = SymbolIndex(Sources(project.write(files).root))
    return rank(with_reach(Context(index, None, (failure,)), passing))


@pytest.mark.parametrize(("test", "files"), PROJECTS.items())
def test_what_only_the_failing_test_reaches_comes_first(project, test, files):
    found = suspects(project, files, Failure(test % "fails", "Error", ""), [test % "passes"])

    reasons = {suspect.symbol.short_name.lower(): suspect.reasons for suspect in found}
    assert set(reasons) == {"gross", "tax", "rate", "net"}
    assert next(iter(reasons)) in ("gross", "tax")
    assert "can be reached by 1 failing test and no passing test" in reasons["tax"]
    assert "can be reached by 1 failing test and 1 passing test" in reasons["net"]


def test_a_compile_error_is_where_the_compiler_says(project):
    failure = Failure(".", "CompileError", "undefined: x", (Frame("cart.go", 5),), "collect")

    (suspect,) = suspects(project, PROJECTS["cart_test.go::Test_%s"], failure)

    assert (suspect.symbol.name, suspect.line) == ("Cart.Gross", 5)
    assert "the compiler reports an error at line 5" in suspect.reasons
