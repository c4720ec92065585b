import pytest
from msgspec.structs import replace

from regreen_experts.causes import missing_code
from regreen_experts.core.job import Job
from regreen_experts.evidence.cause import RecentChange
from regreen_experts.vcs.difference import put_back
from tests.experts.causes.failing import context_of, error, found, shop

CART = """
    class Cart:
        def __init__(self, owner=None):
            if owner:
                self.owner = owner

        def calculte(self): ...

    def make(**options):
        return Cart(**options)

    def total(lines, **options): ...

    def slug(title):  # (lower case, with dashes)
        return helper(title)

    def refund(order):
        raise NotImplementedError
    """
STAR = "from shop.cart import *"


@pytest.mark.parametrize(
    ("head", "body", "steps"),
    [
        (STAR, 'slug("a, b", sep="_")', ["Make it `slug(title, sep=...)` in shop/cart.py:13"]),
        (
            STAR,
            "make(limit=3)",
            ["Make it `Cart.__init__(self, owner=None, limit=...)` in shop/cart.py:2"],
        ),
        (
            STAR,
            "vat = 1; total([], vat)",
            ["Make it `total(lines, vat, **options)` in shop/cart.py:11"],
        ),
        (
            STAR,
            "Cart().merge(Cart(), strict=True); Cart().merge(Cart(), 2)",
            ["Add `Cart.merge(self, cart, count=..., strict=...)` to shop/cart.py"],
        ),
        (STAR, "Cart().is_empty", ["Add `Cart.is_empty` to shop/cart.py"]),
        (STAR, "refund(1)", ["Write the body of `refund` in shop/cart.py"]),
        (
            "from shop.cart import Empty, pay, slug",
            "raises(Empty, pay(1.5))",
            ["Add the exception `Empty` to shop/cart.py", "Add `pay(number)` to shop/cart.py"],
        ),
        ("from shop.tax import vat", "vat(1)", ["Create shop/tax.py with `vat(count)`"]),
        (
            "import shop",
            "shop.slug",
            ["Export `slug`, which shop/cart.py defines, from shop/__init__.py"],
        ),
    ],
)
def test_a_new_test_names_the_place_and_the_signature(project, head, body, steps):
    project.write(shop(CART, "pass")).commit().write(shop(CART, body, head))
    assert list(found(missing_code, project).next_steps) == steps


@pytest.mark.parametrize("body", ["slug('a')", "Cart().owner", "Cart().calculate()", "'a'.shout()"])
def test_a_fault_in_the_source_is_not_missing_code(project, body):
    assert found(missing_code, project.write(shop(CART, body))) is None


@pytest.mark.parametrize("is_committed", [False, True])
def test_a_name_that_the_user_removed_is_not_missing_code(project, is_committed):
    project.write(shop(CART, "make()")).commit()
    project.write({"shop/cart.py": CART.replace("def make", "def build")})
    context = context_of(project.commit() if is_committed else project)
    old_source, _ = put_back(context.index, context.history, "HEAD")
    context = replace(context, change=RecentChange(old_source=old_source))
    assert missing_code.find(Job(), context) is None


@pytest.mark.parametrize(
    ("files", "exception", "message", "step"),
    [
        (
            {
                "cart.ts": "export class Cart {}",
                "cart.test.ts": 'import {slug} from "./cart"; slug("a")',
            },
            "TypeError",
            "(0 , cart_1.slug) is not a function",
            "Add `slug(text)` to cart.ts",
        ),
        (
            {"cart.js": "export class Cart {}", "cart.test.js": "let c; c = new Cart(); c.clear()"},
            "TypeError",
            "c.clear is not a function",
            "Add `Cart.clear()` to cart.js",
        ),
        (
            {
                "a.go": "package a",
                "cart.go": "package a",
                "cart_test.go": 'package a; var _ = Slug("a")',
            },
            "CompileError",
            "./cart_test.go:1:20: undefined: Slug",
            "Add `Slug(text string)` to cart.go",
        ),
        (
            {"src/lib.rs": "pub struct Cart;", "tests/a.rs": "fn a() { assert!(c.has(2, 'x')); }"},
            "CompileError",
            "error[E0599]: no method named `has` found for struct `Cart` in the current scope",
            "Add `Cart.has(&self, count: i64, text: &str)` to src/lib.rs",
        ),
        (
            {
                "Cart.java": "class Cart {}",
                "CartTest.java": "class CartTest { { c.clear(true); } }",
            },
            "CompileError",
            "CartTest.java:1: cannot find symbol\n  symbol:   method clear(boolean)\n"
            "  location: variable c of type shop.Cart",
            "Add `Cart.clear(boolean flag)` to Cart.java",
        ),
    ],
)
def test_the_other_languages(project, files, exception, message, step):
    failure = error(exception, message, list(files)[-1])
    assert found(missing_code, project.write(files), failure).next_steps == (step,)
