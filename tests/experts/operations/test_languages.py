# ruff: noqa: E101, E501
"""Renames and moves in the languages with braces. tests/languages has them with real runners."""

import pytest

from tests.experts.operations.changes import HalfDone

GO_MOD = {"go.mod": "module example.com/shop\n"}
CARGO = {"Cargo.toml": '[package]\nname = "shop"\n'}
JAVA = "src/main/java/shop/"
CASES = {
    "an exported function": {
        "src/tax.js": "export function «addTax|withTax»(a) { return a * 1.2; }\n",
        "src/index.js": "export { ⟦addTax|withTax⟧ } from './tax.js';\n",
        "src/cart.js": """
            import { ⟦addTax|withTax⟧ } from './index.js';
            import { ⟦addTax|withTax⟧ as taxed } from './tax.js';
            import * as tax from './tax.js';
            export const all = { ⟦addTax|addTax: withTax⟧, a: `${⟦addTax|withTax⟧(1)}` };
            const own = (addTax) => addTax(tax.⟦addTax|withTax⟧(1)) + other.addTax;
        """,
        "src/cart.test.js": """
            import * as tax from './tax.js';
            vi.mock('./tax.js', () => ({ ⟦addTax|withTax⟧: vi.fn() }));
            vi.spyOn(tax, '⟦addTax|withTax⟧');
        """,
    },
    "CommonJS": {
        "tax.js": """
            function «addTax|withTax»(a) { return a * 1.2; }
            module.exports = { ⟦addTax|withTax⟧ };
        """,
        "cart.js": """
            const { ⟦addTax|withTax⟧ } = require('./tax');
            const tax = require('./tax');
            ⟦addTax|withTax⟧(tax.⟦addTax|withTax⟧(require('./tax').⟦addTax|withTax⟧(1)));
        """,
    },
    "an export that keeps its name": {
        "tax.js": "function «addTax|withTax»(a) { return a; }\nexport { «|withTax as »addTax };\n",
        "cart.js": "import { addTax } from './tax.js';\naddTax(1);\n",
    },
    "TypeScript's members": {
        "cart.ts": """
            export interface Priced { «total|amount»(): number; «owner|customer»: string }
            export class Cart implements Priced {
              ⟦owner|customer⟧ = "";
              ⟦total|amount⟧(): number { return this.⟦owner|customer⟧.length; }
            }
            export class Invoice { total() { return 1; } }
        """,
        "use.ts": """
            import { Cart, Invoice, Priced } from './cart';
            function f(a: Priced, b: Invoice) {
              const { ⟦owner|customer: owner⟧ } = a;
              const c = new Cart();
              return a.⟦total|amount⟧() + b.total() + c.⟦total|amount⟧();
            }
        """,
    },
    "a key of a result": {
        "a.js": "export function level() { return { «onHand|inStock»: 4, shelf: 1 }; }\n",
        "b.js": "import { level } from './a.js';\nconsole.log(level().⟦onHand|inStock⟧);\n",
    },
    "a script that moves": {
        "src/rates.ts": "export const RATE = 1;\n",
        "src/«|util/»money.ts": "import { RATE } from '⟦.|..⟧/rates';\nexport const fmt = () => RATE;\n",
        "src/a.ts": "import { fmt } from './⟦|util/⟧money.js';\nimport('./⟦|util/⟧money');\n",
        "src/b.ts": "export * from '@/⟦|util/⟧money';\njest.mock('./⟦|util/⟧money');\n",
    },
    "a function that moves between scripts": {
        "cart.js": '«export function fmt(c) { return c / 100; }\n|»⟦|import { fmt } from "./money.js";\n\n⟧export const show = () => fmt(1);\n',
        "«|money.js»": "export function fmt(c) { return c / 100; }\n",
        "a.js": "import { ⟦fmt, |⟧show } from './cart.js';⟦|\nimport { fmt } from './money.js';⟧\n",
    },
    "a parameter in TypeScript": {
        "a.ts": "function pad(«t: string, w: number|w: number, t: string») {}\npad(⟦'a', 1|1, 'a'⟧);\n",
    },
    "Go's functions, fields and interfaces": GO_MOD
    | {
        "tax/tax.go": """
            package tax

            type Priced interface{ «Total|Amount»() int }
            type Cart struct{ «Owner|Customer» string }
            type Pet struct{ Owner string }

            func (c *Cart) ⟦Total|Amount⟧() int { return len(c.⟦Owner|Customer⟧) }
            func «Add|With»(a int) int { return a * 2 }
        """,
        "tax/more.go": "package tax\n\nvar two = ⟦Add|With⟧(1)\n",
        "main.go": """
            package main

            import "example.com/shop/tax"

            func f(p tax.Pet, w sync.WaitGroup) {
            	c := tax.Cart{⟦Owner|Customer⟧: p.Owner}
            	w.Add(tax.⟦Add|With⟧(c.⟦Total|Amount⟧()))
            }
        """,
    },
    "a package that moves": GO_MOD
    | {
        "«money|util/cash»/money.go": "package «money|cash»\n\nfunc Fmt(c int) int { return c }\n",
        "a.go": """
            package shop

            import "example.com/shop/⟦money|util/cash⟧"

            var a = ⟦money|cash⟧.Fmt(1)
        """,
    },
    "a function that moves between packages": GO_MOD
    | {
        "cart/cart.go": """
            package cart
            ⟦|
            import "example.com/shop/money"
            ⟧
            «func Fmt(c int) int { return c }
            |»var a = ⟦|money.⟧Fmt(1)
        """,
        "«|money/money.go»": "package money\n\nfunc Fmt(c int) int { return c }\n",
        "a.go": 'package shop\n\nimport "example.com/shop/⟦cart|money⟧"\n\nvar a = ⟦cart|money⟧.Fmt(1)\n',
    },
    "Rust's items, fields and traits": CARGO
    | {
        "src/lib.rs": "pub mod tax;\npub mod cart;\npub use tax::⟦add_tax|with_tax⟧;\n",
        "src/tax.rs": """
            pub fn «add_tax|with_tax»(a: u32) -> u32 { a * 2 }
            pub struct Cart { pub «owner|customer»: u32 }
            pub trait Priced { fn «total|amount»(&self) -> u32; }
            impl Cart { pub fn owner(&self) -> u32 { self.⟦owner|customer⟧ } }
            impl Priced for Cart { fn ⟦total|amount⟧(&self) -> u32 { self.owner() } }
            #[cfg(test)]
            mod tests {
                use super::*;
                #[test]
                fn adds() { assert_eq!(⟦add_tax|with_tax⟧(1), 2); }
            }
        """,
        "src/cart.rs": """
            use crate::tax::{self, ⟦add_tax|with_tax⟧, Cart};
            fn f(owner: u32) -> u32 {
                let c = Cart { ⟦owner|customer: owner⟧ };
                println!("{}", c.⟦owner|customer⟧ + tax::⟦add_tax|with_tax⟧(1));
                ⟦add_tax|with_tax⟧(crate::tax::⟦add_tax|with_tax⟧(c.⟦total|amount⟧()))
            }
        """,
        "tests/all.rs": "use shop::⟦add_tax|with_tax⟧;\n",
    },
    "a module of Rust's that is renamed": CARGO
    | {
        "src/lib.rs": "pub mod ⟦money|cash⟧;\nmod a;\nfn f() { ⟦money|cash⟧::fmt(1); }\n",
        "src/«money|cash».rs": "pub fn fmt(c: u32) -> u32 { c }\n",
        "src/a.rs": "use crate::⟦money|cash⟧;\nfn f(money: u32) { ⟦money|cash⟧::fmt(money); }\n",
        "tests/all.rs": "use shop::{⟦money|cash⟧::fmt, f};\n",
    },
    "a module of Rust's that moves": CARGO
    | {
        "src/lib.rs": "pub mod «money|util»;\nmod a;\n",
        "«|src/util/mod.rs»": "pub mod money;\n",
        "src/«|util/»money.rs": "pub fn fmt(c: u32) -> u32 { c }\n",
        "src/a.rs": "use crate::⟦|util::⟧money;\nfn f() { money::fmt(1); }\n",
    },
    "a function that moves between modules": CARGO
    | {
        "src/lib.rs": "pub mod cart;\npub mod money;\nmod a;\n",
        "src/cart.rs": "«pub fn fmt(c: u32) -> u32 { c }\n|»pub fn show() {}\n",
        "src/money.rs": "pub const A: u32 = 1;\n«|pub fn fmt(c: u32) -> u32 { c }\n»",
        "src/a.rs": """
            use crate::cart::{⟦fmt, |⟧show};⟦|
            use crate::money::fmt;⟧
            fn f() { fmt(crate::⟦cart|money⟧::fmt(1)); }
        """,
    },
    "a parameter in Rust": CARGO
    | {
        "src/lib.rs": """
            pub struct A;
            impl A { pub fn f(&self, a: i32«, debug: bool|») -> i32 { a } }
            pub fn g(x: &A) -> i32 { x.f(1⟦, true|⟧) + A::f(x, 2⟦, false|⟧) }
        """,
    },
    "parameters in Go": GO_MOD
    | {
        "a.go": "package shop\n\nfunc Fmt(«|ctx Ctx, »cents int) int { return cents }\n",
        "b.go": "package shop\n\nfunc Use(ctx Ctx) int { return Fmt(⟦|ctx, ⟧1) }\n",
    },
    "parameters in Java": {
        JAVA
        + "A.java": "class A { A(int a«, int x|») {} void f(«int a, String b|String b, int a») {} }",
        JAVA + "B.java": 'class B { void g() { A a = new A(1⟦, 2|⟧); a.f(⟦1, "x"|"x", 1⟧); } }',
    },
    "Java's class and methods": {
        JAVA + "«Cart|Basket».java": """
            package shop;
            public class «Cart|Basket» {
                int total;
                public ⟦Cart|Basket⟧() {}
                public int «total|amount»() { return total * 2; }
                static int twice(⟦Cart|Basket⟧ c) { return c.⟦total|amount⟧() + c.total; }
            }
        """,
        JAVA + "Invoice.java": "package shop;\nclass Invoice { int total() { return total(); } }\n",
        JAVA + "web/Gift.java": """
            package shop.web;
            import shop.⟦Cart|Basket⟧;
            class Gift extends ⟦Cart|Basket⟧ {
                @Override public int ⟦total|amount⟧() { return super.⟦total|amount⟧(); }
                int f(Invoice i) { g(⟦Cart|Basket⟧::⟦total|amount⟧); return ⟦total|amount⟧() + i.total(); }
            }
        """,
    },
    "a class that moves": {
        JAVA + "«|util/»Money.java": """
            package «shop|shop.util»;
            ⟦|
            import shop.Rates;
            ⟧
            public class Money { public static int fmt(int c) { return Rates.A; } }
        """,
        JAVA
        + "Rates.java": "package shop;\n⟦|\nimport shop.util.Money;\n⟧\npublic class Rates { Money m; }\n",
        JAVA
        + "web/A.java": "package shop.web;\nimport static shop.⟦|util.⟧Money.fmt;\nclass A {}\n",
    },
    "a static method that moves": {
        JAVA + "Cart.java": """
            package shop;
            class Cart {
            «    static int fmt(int c) { return c / 100; }
            |»    int show() { return ⟦|Money.⟧fmt(1); }
            }
        """,
        JAVA + "Money.java": """
            package shop;
            class Money {
            «|    static int fmt(int c) { return c / 100; }
            »}
        """,
        JAVA + "A.java": "package shop;\nclass A { int a = ⟦Cart|Money⟧.fmt(1); }\n",
    },
    "a function of another Go module": {
        "go.work": "go 1.21\n\nuse (\n\t./money // shared\n\t./till\n)\n",
        "money/go.mod": "module example.com/money\n",
        "money/tax/tax.go": "package tax\n\nfunc «Add|With»(a int) int { return a * 2 }\n",
        "till/go.mod": "module example.com/till\n",
        "till/till.go": 'package till\n\nimport "example.com/money/tax"\n\nvar A = tax.⟦Add|With⟧(1)\n',
    },
    "a function of a replaced Go module": {
        "go.mod": "module example.com/money\n",
        "tax/tax.go": "package tax\n\nfunc «Add|With»(a int) int { return a * 2 }\n",
        "till/go.mod": "module example.com/money/till\n\nreplace example.com/money => ..\n",
        "till/till.go": 'package till\n\nimport "example.com/money/tax"\n\nvar A = tax.⟦Add|With⟧(1)\n',
        "pinned/go.mod": "module pinned\n\nrequire example.com/money v1.0.0\n",
        "pinned/a.go": 'package pinned\n\nimport "example.com/money/tax"\n\nvar A = tax.Add(1)\n',
    },
    "a function of another crate": {
        "Cargo.toml": '[workspace.dependencies]\nshop-money = { path = "money" }\n',
        "money/Cargo.toml": '[package]\nname = "shop-money"\n',
        "money/src/lib.rs": "pub fn «add_tax|with_tax»(a: u32) -> u32 { a * 2 }\n",
        "till/Cargo.toml": "[dependencies]\nshop-money.workspace = true\n",
        "till/src/lib.rs": "use shop_money::⟦add_tax|with_tax⟧;\nfn a() -> u32 { ⟦add_tax|with_tax⟧(1) }\n",
        "web/Cargo.toml": '[dependencies]\ncash = { package = "shop-money", path = "../money" }\n',
        "web/src/lib.rs": "fn a() -> u32 { cash::⟦add_tax|with_tax⟧(1) }\n",
    },
    "a method of another Java module": {
        "settings.gradle.kts": 'include(":libs:money", "till")\n',
        f"libs/money/{JAVA}Tax.java": "package shop;\npublic class Tax { public static int «add|with»(int a) { return a * 2; } }\n",
        f"till/{JAVA}A.java": "package shop;\nclass A { int a = Tax.⟦add|with⟧(1); }\n",
        f"till/{JAVA}web/B.java": "package shop.web;\nimport shop.Tax;\nclass B { int a = Tax.⟦add|with⟧(1); }\n",
    },
}


@pytest.mark.parametrize("name", CASES)
def test_the_change_is_carried_to_each_use(project, saved, name):
    HalfDone(project, CASES[name], saved).check()
